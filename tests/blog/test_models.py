"""What the database refuses by itself."""

from datetime import UTC, datetime

import pytest
from django.db import IntegrityError, connection, transaction

from blog.models import Article, Revision, Slot
from tests.commands import manage
from tests.factories import draft, scheduled
from tests.records import fresh, tamper

pytestmark = pytest.mark.django_db

T = datetime(2027, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("constraint", "columns"),
    [
        ("article_known_status", {"status": "published", "published_at": T}),
        ("article_known_kind", {"kind": "note"}),
        ("article_draft_has_no_times", {"published_at": T}),
        ("article_draft_has_no_times", {"scheduled_at": T, "approved_fingerprint": "x"}),
        ("article_scheduled_has_its_time", {"status": "SCHEDULED", "approved_fingerprint": "x"}),
        ("article_waits_approved", {"status": "SCHEDULED", "scheduled_at": T}),
        ("article_once_public_has_its_date", {"status": "PUBLISHED"}),
        ("article_once_public_has_its_date", {"status": "WITHDRAWN"}),
        ("article_in_trash_is_idle", {"status": "PUBLISHED", "published_at": T, "trashed_at": T}),
    ],
)
def test_a_row_outside_the_state_machine_is_refused_by_name(constraint, columns):
    article = draft()
    with pytest.raises(IntegrityError, match=constraint):
        tamper(article, **columns)


@pytest.mark.parametrize("table", ["blog_revision", "blog_auditevent"])
@pytest.mark.parametrize("statement", ["UPDATE {} SET slug = 'x'", "DELETE FROM {}"])
def test_history_is_append_only(table, statement):
    draft()
    with pytest.raises(IntegrityError, match="append-only"), connection.cursor() as cursor:
        cursor.execute(statement.format(table))


def test_a_version_has_one_revision():
    article = draft()
    with pytest.raises(IntegrityError), transaction.atomic():
        Article.history.bulk_history_create([article], update=True)
    assert Revision.objects.get().version == 1


def test_an_article_has_one_open_slot():
    twin = Slot.objects.get(article=scheduled(T))
    twin.pk = None
    with pytest.raises(IntegrityError):
        twin.save()


@pytest.mark.parametrize(
    "write",
    [
        lambda article: article.save(),
        lambda article: article.delete(),
        lambda article: Article.objects.create(title="Other"),
        lambda article: Article.objects.update(title="Other"),
        lambda article: Article.objects.all().delete(),
        lambda article: Article.objects.bulk_update([article], ["title"]),
        lambda article: Revision.objects.get().instance.save(),
    ],
)
def test_there_is_no_way_round_the_lifecycle(write):
    article = draft(title="Mine")
    article.title = "Other"
    with pytest.raises(TypeError, match=r"blog\.lifecycle"):
        write(article)
    assert fresh(article).title == "Mine"


def test_the_shell_finds_every_model():
    said = manage("shell", "-c", "assert Revision is Article.history.model").out
    assert "imported automatically" in said
    assert "could not" not in said
