from typing import Self

from django.db import models
from django.db.models import Q

from blog import addresses, clock
from blog.models.article import Status


class PublicationQuerySet(models.QuerySet["Publication"]):
    def public(self) -> Self:
        """What readers may have now. Everything public starts here."""
        now = clock.sql_now()
        return self.filter(
            Q(article__expires_at=None) | Q(article__expires_at__gt=now),
            article__status=Status.PUBLISHED,
            published_at__lte=now,
        )


class Publication(models.Model):
    """The approved, rendered copy that readers get. It can be rebuilt from its Revision."""

    article = models.OneToOneField(
        "blog.Article", models.PROTECT, primary_key=True, related_name="publication"
    )
    version = models.PositiveIntegerField()
    fingerprint = models.CharField(max_length=80)
    published_at = models.DateTimeField()
    modified_at = models.DateTimeField()

    kind = models.CharField(max_length=4)
    slug = models.CharField(max_length=200, unique=True)
    language = models.CharField(max_length=35)
    translation_group = models.CharField(max_length=200, blank=True)
    title = models.CharField(max_length=300)
    summary = models.TextField(blank=True)
    html = models.TextField()

    objects = PublicationQuerySet.as_manager()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return addresses.path_of(self.kind, self.slug)
