import re

import pytest
from django.contrib.auth.models import Group, User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from blog.actors import Actor
from tests.blog.accounts.test_signing_in import lock_out, sign_in
from tests.factories import AUTHOR, UserFactory, draft, member
from tests.pages import signed_in, texts
from tests.processes import free_port

pytestmark = pytest.mark.django_db

PEOPLE = "/admin/auth/user/"
NEW_PASSWORD = "seven green herons"


def member_of(role):
    user = member(role)
    client = signed_in(user)
    client.user = user
    return client


@pytest.fixture
def owner():
    return member_of("Administrators")


@pytest.fixture
def outbox(settings, mailoutbox):
    settings.EMAIL_ENABLED, settings.SITE_URL = True, "https://blog.example"
    return mailoutbox


def link_in(message):
    return re.search(r"https://blog\.example(/\S+)", message.body)[1]


def choose(link, password=NEW_PASSWORD):
    client = Client()
    page = client.get(link, follow=True)
    form = {"new_password1": password, "new_password2": password}
    return client.post(page.request["PATH_INFO"], form, follow=True)


def new_author(**fields):
    return {"username": "ann", "groups": [Group.objects.get(name="Authors").pk], **fields}


def act(client, action, *people):
    form = {"action": action, "_selected_action": [user.pk for user in people]}
    return client.post(PEOPLE, form, follow=True)


def test_without_mail_a_person_is_added_with_a_sound_password(owner):
    weak = owner.post(f"{PEOPLE}add/", new_author(password1="short", password2="short"))
    assert "at least 12 characters" in weak.text
    owner.post(f"{PEOPLE}add/", new_author(password1=NEW_PASSWORD, password2=NEW_PASSWORD))
    assert sign_in("ann", NEW_PASSWORD).status_code == 302
    assert User.objects.get(username="ann").has_perm("blog.add_article")


def test_without_mail_there_are_no_resets_and_no_invitations(owner, client):
    assert "/admin/password/reset/" not in client.get("/admin/login/").text
    assert client.get("/admin/password/reset/").status_code == 404
    assert "Send an invitation" not in owner.get(PEOPLE).text


def test_an_invited_person_chooses_a_password_once(
    owner, outbox, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        owner.post(f"{PEOPLE}add/", new_author(email="ann@example.org"))
    [invitation] = outbox
    assert invitation.to == ["ann@example.org"]
    assert not User.objects.get(username="ann").has_usable_password()
    assert "Your password has been set" in choose(link_in(invitation)).text
    assert "link was invalid" in choose(link_in(invitation), "another long phrase").text
    assert sign_in("ann", NEW_PASSWORD).status_code == 302


def test_an_invitation_that_was_not_sent_is_reported_so(owner, outbox, settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    assert "did not take" in act(owner, "invite", UserFactory(email="ann@example.org")).text


def test_the_link_of_a_deactivated_person_stops_working(owner, outbox):
    ann = UserFactory(email="ann@example.org")
    act(owner, "invite", ann)
    act(owner, "deactivate", ann)
    assert "link was invalid" in choose(link_in(outbox[0])).text


def test_a_reset_links_to_the_site_whatever_the_host_and_ends_a_lock_out(client, outbox):
    UserFactory(username="ann", email="ann@example.org")
    lock_out("ann")
    assert "/admin/password/reset/" in client.get("/admin/login/").text
    client.post("/admin/password/reset/", {"email": "Ann@example.org"}, HTTP_HOST="localhost")
    assert "localhost" not in outbox[0].body
    choose(link_in(outbox[0]))
    assert sign_in("ann", NEW_PASSWORD).status_code == 302


def test_asking_for_resets_neither_floods_a_mailbox_nor_shows_who_has_one(client, outbox):
    UserFactory(email="ann@example.org")
    asked = ["ann@example.org", "ann@example.org", "nobody@example.org"]
    answers = {client.post("/admin/password/reset/", {"email": email}).url for email in asked}
    assert (answers, len(outbox)) == ({"/admin/password/sent/"}, 1)


def test_a_reset_is_sent_while_the_cache_is_down(client, outbox, monkeypatch):
    def down(*args, **kwargs):
        raise ConnectionError

    monkeypatch.setattr("django.core.cache.backends.locmem.LocMemCache.add", down)
    UserFactory(email="ann@example.org")
    answer = client.post("/admin/password/reset/", {"email": "ann@example.org"})
    assert (answer.url, len(outbox)) == ("/admin/password/sent/", 1)


def test_someone_who_owns_articles_is_deactivated_and_not_deleted(owner):
    ann, unused = UserFactory(username="ann", rights=AUTHOR), UserFactory()
    draft(Actor.of(ann))
    assert owner.post(f"{PEOPLE}{ann.pk}/delete/", {"post": "yes"}).status_code == 403
    assert owner.post(f"{PEOPLE}{unused.pk}/delete/", {"post": "yes"}).status_code == 302
    act(owner, "deactivate", ann, owner.user)
    assert dict(User.objects.values_list("pk", "is_active")) == {ann.pk: False, owner.user.pk: True}


def test_an_administrator_clears_a_lock_out(owner):
    ann = UserFactory(username="ann")
    lock_out("ann")
    act(owner, "unlock", ann)
    assert sign_in("ann").status_code == 302


@pytest.mark.parametrize("role", ["Authors", "Editors"])
def test_only_administrators_reach_people_and_groups(role):
    client = member_of(role)
    paths = [PEOPLE, f"{PEOPLE}add/", f"{PEOPLE}{client.user.pk}/change/", "/admin/auth/group/"]
    assert {client.get(path).status_code for path in paths} == {403}


def test_the_list_of_people_makes_the_same_queries_at_any_size(owner, django_assert_num_queries):
    owner.get(PEOPLE)
    with CaptureQueriesContext(connection) as few:
        owner.get(PEOPLE)
    count = len(few)
    UserFactory.create_batch(5)
    with django_assert_num_queries(count):
        owner.get(PEOPLE)


def test_a_refusal_says_why_and_leads_home():
    page = member_of("Authors").get(PEOPLE)
    assert (page.status_code, texts(page, "#content h1")) == (
        403,
        ["Your role does not allow this"],
    )
    assert texts(page, "#content a") == ["Home"]


def test_each_language_is_offered_in_its_own_words(client):
    page = client.get("/admin/login/", headers={"Accept-Language": "zh-TW"})
    assert texts(page, ".languages button") == ["English", "简体中文", "繁體中文"]
