import pytest

from blog import lifecycle, publications
from blog.models import AuditEvent, Publication
from blog.rendering import markdown
from tests.blog.public.reader import Reader, image, served, texts, withdraw
from tests.commands import manage
from tests.factories import SYSTEM, published, seen
from tests.records import snapshot

pytestmark = pytest.mark.django_db


def upgrade_the_renderer(monkeypatch):
    monkeypatch.setattr(markdown, "to_html", lambda source: f"<p>Upgraded {source}</p>")


def test_a_rebuild_renders_the_approved_revision_and_moves_no_date(time, monkeypatch):
    reader, cover = Reader(), image()
    article = published(slug="a", title="A", body="approved", tags=["x"], cover=cover.name)
    lifecycle.save(SYSTEM, **seen(article), fields={"body": "unapproved"})
    kept = Publication.objects.values("version", "fingerprint", "published_at", "modified_at")
    before = kept.get()
    assert texts(reader.page("/posts/a/"), ".prose p") == ["approved"]
    time.advance(days=1)
    upgrade_the_renderer(monkeypatch)

    ran = manage("rebuild_publications", "--json")

    assert (ran.code, ran.json["rebuilt"]) == (0, 1)
    assert texts(reader.page("/posts/a/"), ".prose p") == ["Upgraded approved"]
    assert reader.titles("/tags/x/") == reader.titles("/search/", q="upgraded") == ["A"]
    assert reader.status(served(cover)) == 200
    assert kept.get() == before
    assert AuditEvent.objects.get(action="site.rebuild").details["rebuilt"] == 1


def test_a_dry_run_writes_nothing(monkeypatch):
    published()
    upgrade_the_renderer(monkeypatch)
    before = snapshot()
    assert "Would rebuild: 1." in manage("rebuild_publications", "--dry-run").out
    assert snapshot() == before


def test_a_publication_whose_revision_is_not_the_approved_one_is_left_and_named(monkeypatch):
    published(slug="sound")
    published(slug="altered")
    Publication.objects.filter(slug="altered").update(fingerprint="v1:other")
    upgrade_the_renderer(monkeypatch)
    ran = manage("rebuild_publications", "--json")
    assert (ran.code, ran.json["unproven"]) == (3, ["altered"])
    assert Publication.objects.get(html__contains="Upgraded").slug == "sound"


def test_a_rebuild_does_not_undo_a_withdrawal(monkeypatch):
    article, prepare = published(), publications.prepare

    def overtaken(*arguments):
        withdraw(article)
        return prepare(*arguments)

    monkeypatch.setattr(publications, "prepare", overtaken)
    assert manage("rebuild_publications", "--json").json["overtaken"] == 1
    assert not Publication.objects.exists()
