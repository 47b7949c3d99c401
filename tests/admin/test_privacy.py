"""What one author is writing is hidden from another."""

import pytest

from batches.daily import queue
from blog import lifecycle
from blog.actors import Actor
from publishing.publisher import run_pass
from tests.admin.routes import furnish, routes, url_of
from tests.factories import SYSTEM, approved, draft, member, scheduled, seen
from tests.pages import signed_in
from tests.records import tamper

pytestmark = pytest.mark.once

MARKER = "zebrafinch"


def marked(name):
    words = f"{MARKER}-{name}"
    return dict.fromkeys(["title", "slug", "summary", "body", "category"], words) | {
        "tags": [words]
    }


def test_a_marker_in_one_authors_drafts_shows_to_another_on_no_page(db, time, tmp_path):
    site, writer = furnish(time, tmp_path / "batch"), Actor.of(member("Authors"))
    hidden = lifecycle.submit(writer, **seen(draft(writer, **marked("submitted"))))
    queue.add(SYSTEM, **seen(approved(writer, **marked("queued"))))
    scheduled(time.later(days=1), writer, **marked("next"))
    tamper(scheduled(time.now, writer, **marked("returned")), body="By SQL")
    run_pass()
    scheduled(time.later(hours=-1), writer, **marked("overdue"))
    draft(writer, **marked("translation"), language="zh-CN", translation_group="shared")
    lifecycle.save(SYSTEM, **seen(site.article), fields={"translation_group": "shared"})

    urls = {url_of(site, name) for name, _ in routes() if name != "admin:logout"}
    urls |= {url_of(site, name, object_id=hidden.pk) for name, _ in routes() if "article" in name}
    articles = "/admin/blog/article/"
    urls |= {
        *(f"{articles}?show={tab}" for tab in ["drafts", "review", "returned", "scheduled"]),
        *(f"{articles}complete/?field={field}&q=zebra" for field in ["tags", "category"]),
        f"{articles}?q=zebra",
        f"{articles}add/?translate={hidden.pk}&language=zh-CN",
        f"{articles}actions/?action=submit&article={hidden.pk}:{hidden.version}",
        f"/admin/blog/auditevent/?q={hidden.slug.upper()}",
    }

    def showing(user):
        client = signed_in(user)
        return {url for url in urls if MARKER.encode() in client.get(url).content}

    assert showing(site.author) == set()
    assert showing(member("Editors")) >= {
        "/admin/",
        "/admin/overview/calendar/",
        "/admin/daily/queueentry/",
        "/admin/blog/auditevent/",
        f"/admin/blog/auditevent/?q={hidden.slug.upper()}",
        f"{articles}?q=zebra",
        f"{articles}complete/?field=tags&q=zebra",
        f"{articles}{site.article.pk}/change/",
    }
