"""A page's cost does not follow the size of the site."""

import pytest

from blog.public import inventory
from blog.public.fetch import fetch
from tests.crowds import CROWD, crowd_out, work
from tests.factories import published

PATHS = [
    *("/", "/page/2/", "/tags/x/", "/languages/en/", "/archive/2027/01/", "/feed.xml"),
    *("/posts/seed/", "/search/?q=rare", "/posts/unknown/"),
]


def test_no_list_article_or_rare_search_reads_the_whole_site(reader):
    crowd_out(published(slug="seed", body="rare", tags=["x"], translation_group="g"))
    assert [path for path in PATHS if work(reader.get, path) > CROWD / 2] == []
    assert work(reader.get, "/sitemap.xml") >= CROWD


@pytest.mark.parametrize("path", ["/", "/tags/x/", "/languages/en/"])
def test_a_bookmark_spares_reading_the_pages_before(db, path):
    crowd_out(published(slug="seed", tags=["x"], translation_group="g"))
    bookmarks = {}
    fetch(f"{path}page/89/", bookmarks=bookmarks)
    assert work(fetch, f"{path}page/90/", bookmarks=bookmarks) < CROWD / 2
    assert work(fetch, f"{path}page/90/") > CROWD / 2


def test_bookmarks_give_the_same_pages_where_dates_are_equal(db, time):
    for number in range(45):
        published(slug=f"{'az文'[number % 3]}-{number}", tags=["x", "y"])
        if number % 15 == 7:
            time.advance(minutes=1)
    bookmarks, paths = {}, list(inventory.public_paths())
    assert "/tags/y/page/3/" in paths
    for path in paths:
        assert fetch(path, bookmarks=bookmarks).content == fetch(path).content
