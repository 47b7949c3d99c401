from urllib.parse import urlsplit

from bs4 import BeautifulSoup

from blog.content import Content
from blog.public import inventory
from blog.public.fetch import fetch
from blog.public.models import Redirect
from tests.blog.public.reader import image, series, update, withdraw
from tests.factories import draft, published


def test_the_public_paths_answer_as_for_a_reader_and_hold_every_link(reader):
    published(kind="page", slug="关于")
    published(language="zh-CN", category="笔记", tags=["C++"], cover=image().name)
    published()
    draft(tags=["private"], cover=image(1).name)
    paths = list(inventory.public_paths())
    assert len(paths) == len(set(paths))
    for path in paths:
        answer = reader.get(path)
        assert (answer.status_code, answer.getvalue()) == (200, fetch(path).content), path
        if answer["Content-Type"].startswith("text/html"):
            copy = BeautifulSoup(fetch(path, static=True).content, "html.parser")
            links = {tag.get("href") or tag["src"] for tag in copy.select("[href], [src]")}
            assert {urlsplit(link).path for link in links} <= {"", *paths}, path


def test_the_redirects_are_those_that_the_site_answers(reader):
    update(published(slug="old", aliases=["/2019/旧.html"]), slug="new")
    withdraw(published(aliases=["/gone/"]))
    Redirect.objects.create(source="/go", target="/posts/old/")
    found = dict(inventory.redirects())
    assert {"/posts/old/", "/2019/%E6%97%A7.html", "/go"} <= found.keys()
    assert {path: reader.redirect(path) for path in found} == found


def test_every_page_that_showed_a_withdrawn_article_is_named(reader, time):
    series(time, ["Older"], tags=["x"])
    (article,) = series(time, ["Secret"], tags=["x", "secret"], translation_group="g")
    series(time, ["Translated"], language="fr", translation_group="g")
    series(time, map(str, range(20)), tags=["x"])
    pages = [path for path in inventory.public_paths() if path != "/posts/secret/"]
    showing = {path for path in pages if b"/secret/" in fetch(path).content}
    assert {"/page/2/", "/posts/older/", "/posts/translated/", "/archive/"} <= showing
    withdraw(article)
    assert showing <= set(inventory.paths_showing(Content.of(article), article.published_at))
