import pytest
from bs4 import BeautifulSoup

from blog.public.views import feeds, sitemaps
from tests.blog.public.reader import image, series, served, update, values
from tests.factories import published

SITE = "http://127.0.0.1:8000"
both_formats = pytest.mark.parametrize("path", ["/feed.xml", "/atom.xml"])


@both_formats
def test_an_entry_has_the_full_text_with_absolute_links(reader, path):
    picture = image(size=(1000, 500))
    body = f"[Root](/about/) [near](../b/) [here](#end) ![A ramp](/media/{picture.name})\n\n"
    published(slug="a", byline="Ada", category="Notes", tags=["x"], body=body + "word " * 500)

    (entry,) = reader.feed(path).entries
    assert (entry.link, entry.author) == (f"{SITE}/posts/a/", "Ada")
    assert [tag.term for tag in entry.tags] == ["Notes", "x"]
    assert entry.published_parsed[:4] == (2027, 1, 4, 12)
    assert entry.content[0].value.count("word") == 500

    # Read past feedparser, which would itself make the links absolute and drop srcset.
    root = reader.xml(path)
    html = BeautifulSoup(
        root.findtext(".//{*}encoded") or root.findtext(".//{*}content"), "html.parser"
    )
    assert values(html, "a") == [f"{SITE}/about/", f"{SITE}/posts/b/", f"{SITE}/posts/a/#end"]
    assert html.img["src"] == SITE + served(picture)
    assert [copy.startswith(SITE) for copy in html.img["srcset"].split(", ")] == [True, True]


@both_formats
def test_an_id_and_a_date_outlive_the_slug_and_the_sites_address(reader, time, settings, path):
    article = published(slug="before")
    (before,) = reader.feed(path).entries
    time.advance(days=1)
    update(article, slug="after")
    settings.SITE_URL = "https://moved.example"
    (after,) = reader.feed(path).entries
    assert after.link == "https://moved.example/posts/after/"
    assert after.id == before.id == f"urn:uuid:{article.pk}"
    assert after.published == before.published
    assert reader.xml("/feed.xml").find(".//guid").attrib == {"isPermaLink": "false"}


def test_a_feed_holds_the_newest_posts(reader, time, monkeypatch):
    monkeypatch.setattr(feeds, "FEED_SIZE", 2)
    series(time, "abc")
    assert [entry.title for entry in reader.feed("/feed.xml").entries] == ["c", "b"]


def locations(root):
    return [element.text.removeprefix(SITE) for element in root.iterfind(".//{*}loc")]


def test_the_sitemap_dates_each_article_by_its_last_change(reader, time):
    article = published(slug="发布")
    time.advance(days=1)
    update(article, title="Corrected")
    root = reader.xml("/sitemap.xml")
    assert locations(root) == ["/", "/posts/%E5%8F%91%E5%B8%83/"]
    assert root.findtext(".//{*}lastmod") == "2027-01-05T12:00:00+00:00"
    assert f"Sitemap: {SITE}/sitemap.xml" in reader.get("/robots.txt").text


def test_a_large_sitemap_becomes_an_index(reader, time, monkeypatch):
    monkeypatch.setattr(sitemaps, "PART_SIZE", 2)
    series(time, "ab")
    assert reader.xml("/sitemap.xml").tag.endswith("urlset")
    assert reader.status("/sitemap-1.xml") == 404

    series(time, "c")
    index = reader.xml("/sitemap.xml")
    assert index.tag.endswith("sitemapindex")
    parts = [locations(reader.xml(part)) for part in locations(index)]
    assert parts == [["/", "/posts/a/", "/posts/b/"], ["/posts/c/"]]
    assert reader.status("/sitemap-3.xml") == 404
