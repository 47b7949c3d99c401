import httpx
import pytest
from django.core.cache import cache
from django.test.signals import template_rendered

from blog.public.page_cache import PageCache
from tests.blog.public.reader import image, served, withdraw
from tests.factories import published

LISTING_IT = [
    *("/", "/tags/shared/", "/categories/notes/", "/languages/en/", "/search/?q=words"),
    *("/feed.xml", "/atom.xml", "/tags/shared/feed.xml", "/sitemap.xml"),
    *("/posts/neighbour/", "/posts/translation/", "/archive/"),
]


def test_a_withdrawal_holds_at_once_in_two_other_processes(processes):
    cover, filed = image(), {"category": "Notes", "translation_group": "g"}
    published(slug="neighbour", tags=["shared"], category="Notes")
    published(slug="translation", language="zh-CN", **filed)
    article = published(
        slug="secret", tags=["shared", "secret"], cover=cover.name, aliases=["/old/"], **filed
    )
    own = {"/posts/secret/": 410, "/old/": 410, "/tags/secret/": 404, served(cover): 404}
    servers = [processes.serve(), processes.serve()]

    with httpx.Client(timeout=60, trust_env=False, follow_redirects=True) as client:
        etags = {}
        for server in servers:
            for path in [*own, *LISTING_IT] * 2:
                warm = client.get(server + path).raise_for_status()
                assert path in own or "/secret/" in warm.text, path
                etags[server, path] = warm.headers["ETag"]
                held = {"If-None-Match": warm.headers["ETag"]}
                assert client.get(server + path, headers=held).status_code == 304

        withdraw(article)

        for (server, path), etag in etags.items():
            held = {"If-None-Match": etag, "If-Modified-Since": "Fri, 01 Jan 2100 00:00:00 GMT"}
            answer = client.get(server + path, headers=held)
            assert answer.status_code == own.get(path, 200), path
            assert "secret" not in answer.text, path


def test_a_page_that_was_withdrawn_while_it_was_rendered_is_kept_by_nobody(reader, settings):
    settings.PUBLIC_MAX_AGE = 60
    article = published(slug="a")

    def interrupt(**details):
        template_rendered.disconnect(interrupt)
        withdraw(article)

    template_rendered.connect(interrupt)
    overtaken = reader.get("/posts/a/")
    assert (overtaken.status_code, overtaken["Cache-Control"]) == (200, "no-cache")
    assert not cache._cache
    assert reader.status("/posts/a/") == 410


@pytest.mark.parametrize("path", ["/posts/secret/", "/", "/feed.xml", "/sitemap.xml"])
def test_a_page_that_is_stored_just_after_the_withdrawal_is_never_served(reader, monkeypatch, path):
    article, put = published(slug="secret"), PageCache.put

    def late(*arguments):
        monkeypatch.setattr(PageCache, "put", put)
        withdraw(article)
        put(*arguments)

    monkeypatch.setattr(PageCache, "put", late)
    assert "secret" in reader.get(path).text
    assert len(cache._cache) == 1
    assert "secret" not in reader.get(path).text
