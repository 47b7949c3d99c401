"""Real blogs, from their folders to the pages that readers get."""

import re

import pytest
from bs4 import BeautifulSoup

from batches.sources import read_folder
from blog.models import Publication
from tests.batches.sources.conftest import errors, warnings
from tests.commands import manage

CLOUDWEGO = "hugo-cloudwego-en-zh"


@pytest.mark.parametrize(
    ("name", "count", "slug", "expected"),
    [
        (
            CLOUDWEGO,
            36,
            "bytedance_gonet_practice-zh-cn",
            ("字节跳动在 Go 网络库上的实践", "2020-05-24T00:00:00+08:00", "Hchen, Pure White", 6),
        ),
        (
            "jekyll-news",
            15,
            "jekyll-sponsoring",
            ("Sponsoring Jekyll's development", "2018-08-01T15:00:00+02:00", "oe", 1),
        ),
        (
            "hexo-news",
            15,
            "hexo-2-8-released",
            ("Hexo 2.8 Released", "2014-07-13T00:00:00+00:00", "", 1),
        ),
        (
            "hexo-legacy-no-opening-dashes",
            3,
            "new-documentation-and-registry",
            ("New Documentation and Registry", "2015-02-27T00:00:00+00:00", "", 0),
        ),
        (
            "toml-rust-blog",
            10,
            "mir",
            ("Introducing MIR", "2016-04-19T00:00:00+00:00", "Niko Matsakis", 10),
        ),
    ],
)
def test_each_blog_is_read_whole(corpus, name, count, slug, expected):
    folder = read_folder(corpus(name))
    assert (len(folder.posts), errors(folder)) == (count, [])
    [post] = [post for post in folder.posts if post.content.slug == slug]
    assert (
        post.content.title,
        post.date.isoformat(),
        post.content.byline,
        len(post.files),
    ) == expected


def test_the_bilingual_blog_gives_pairs_and_names_its_missing_images(corpus):
    folder = read_folder(corpus(CLOUDWEGO))
    posts = {post.content.slug: post.content for post in folder.posts}
    english = [slug for slug, content in posts.items() if content.language == "en"]
    assert [posts[f"{slug}-zh-cn"].translation_group for slug in english] == english
    assert posts["volo-release-v030"].title == "Volo Release 0.3.0"
    assert "{{.ServiceName}}" in posts["release-v014"].body
    assert len(set(re.findall(r"the image (\S+) is missing", str(warnings(folder))))) == 10
    assert "](/posts/kitex_perf_optimize_practices/#serial" in "".join(
        c.body for c in posts.values()
    )


@pytest.mark.once
@pytest.mark.django_db
@pytest.mark.parametrize(
    "name", ["jekyll-news", "hexo-news", "hexo-legacy-no-opening-dashes", "toml-rust-blog"]
)
def test_a_blog_moves_in_with_its_dates_images_and_old_addresses(corpus, client, time, name):
    root = corpus(name)
    for command in ["seal_batch", root], ["import_batch", root], ["publish_due"]:
        assert manage(*command).code == 0
    for post in read_folder(root).posts:
        publication = Publication.objects.public().get(slug=post.content.slug)
        assert publication.published_at == post.date
        address = publication.get_absolute_url()
        page = BeautifulSoup(client.get(address).content, "html.parser")
        assert page.h1.get_text(strip=True) == post.content.title
        local = {image["src"] for image in page.select("article img[src^='/']")}
        assert [client.get(src).status_code for src in local] == [200] * len(post.files)
        assert {client.get(alias)["Location"] for alias in post.content.aliases} <= {address}
        for code in page.select("pre, code"):
            code.extract()
        assert not re.search(r"\{[%{#]|!\[", page.get_text())
