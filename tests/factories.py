"""People and articles for tests. Articles come through the lifecycle, as real ones do."""

import factory
from django.contrib.auth.models import Group, Permission, User

from blog import lifecycle
from blog.actors import Actor

SYSTEM = Actor.system("test")

AUTHOR = ["add_article", "change_article"]
EDITOR = [*AUTHOR, "view_article", "change_any_article", "approve_article", "schedule_article"]


class UserFactory(factory.django.DjangoModelFactory):
    """A member of staff with these of the blog's permissions: `UserFactory(rights=EDITOR)`."""

    class Meta:
        model = User
        skip_postgeneration_save = True

    username = factory.Sequence("person{}".format)
    password = factory.django.Password("a long pass phrase")
    is_staff = True

    @factory.post_generation
    def rights(self, create, codenames):
        granted = Permission.objects.filter(content_type__app_label="blog")
        self.user_permissions.set(granted.filter(codename__in=codenames or []))


class Fields(factory.DictFactory):
    title = factory.Sequence("Article {}".format)
    body = factory.Sequence("The words of article {}.".format)


def person(rights):
    return Actor.of(UserFactory(rights=rights))


def seen(article):
    """The arguments that name this version of an article: `lifecycle.trash(a, **seen(article))`."""
    return {"article_id": article.pk, "version": article.version}


def draft(actor=SYSTEM, **fields):
    return lifecycle.create(actor, fields=Fields(**fields))


def approved(actor=SYSTEM, **fields):
    return lifecycle.approve(SYSTEM, **seen(draft(actor, **fields)))


def scheduled(at, actor=SYSTEM, **fields):
    return lifecycle.schedule(SYSTEM, **seen(draft(actor, **fields)), at=at, approve=True)


def published(actor=SYSTEM, **fields):
    """Live, and dated by the clock: set the `time` fixture first for another date."""
    return lifecycle.publish(SYSTEM, **seen(draft(actor, **fields)), approve=True)


def withdrawn(actor=SYSTEM, **fields):
    return lifecycle.withdraw(SYSTEM, **seen(published(actor, **fields)))


def scheduled_pair(at, group="pair"):
    """An English and a Chinese article that go out together."""
    members = [approved(language=tag, translation_group=group) for tag in ("en", "zh-CN")]
    return lifecycle.schedule_together(SYSTEM, versions={a.pk: a.version for a in members}, at=at)


def member(role):
    """A member of staff in one of the three groups."""
    user = UserFactory()
    user.groups.add(Group.objects.get(name=role))
    return user
