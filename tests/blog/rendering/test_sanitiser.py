import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from blog.rendering import render


@pytest.mark.parametrize(
    ("source", "html", "removed"),
    [
        ("<script>x()</script>", "", "<script>"),
        ("<style>p {}</style>", "", "<style>"),
        ('<iframe src="https://example.org"></iframe>', "", "<iframe>"),
        ('<form action="/admin/">a</form>', "a", "<form>"),
        ('<meta http-equiv="refresh" content="0">', "", "<meta>"),
        ('<p onclick="x()">a</p>', "<p>a</p>", "<p onclick>"),
        ('<p style="position:fixed">a</p>', "<p>a</p>", "<p style>"),
        ("[a](javascript:x())", "<p><a>a</a></p>", "<a href=javascript:>"),
        ('<a href=" Java&#9;Script:x()">a</a>', "<p><a>a</a></p>", "<a href=javascript:>"),
        ("[a](data:text/html,x)", "<p><a>a</a></p>", "<a href=data:>"),
    ],
)
def test_what_is_unsafe_is_taken_out_and_named(source, html, removed):
    rendered = render(source, {})
    assert (rendered.html.strip(), rendered.removed) == (html, (removed,))


def test_ordinary_html_stays():
    html = '<details open=""><summary>a</summary><kbd>b</kbd> <abbr title="c">d</abbr></details>'
    rendered = render(html, {})
    assert (rendered.html.strip(), rendered.removed) == (html, ())


def test_an_article_cannot_close_the_page_or_dress_as_the_site():
    html = render('</div></main><div class="masthead"><!-- private -->a', {}).html
    assert html.split() == ["<div>a", "</div>"]


@pytest.mark.parametrize("body", ["> " * 5000 + "a", "<div>" * 5000], ids=["quotations", "HTML"])
def test_runaway_nesting_is_shown_as_text(body):
    rendered = render(body, {})
    assert rendered.too_deep
    assert BeautifulSoup(rendered.html, "html.parser").text == body


# The steps after the sanitiser work by patterns, so these are pieces that could mislead one.
PIECES = [
    *("<h2", "</h2>", "<a", "</a>", "<img", "<pre", "</pre>", "<table>", "<svg", "<math>", "<p>"),
    *(' title="', ' id="', ' href="', ' alt="', '"', "'", ">", "<", "&quot;", "&lt;", "<!--"),
    *(" onload=x() ", "<script>", "javascript:", "<noscript>", "https://a.example/", "，", "字"),
    *("\n", "\n\n", "## ", "```", "python", "[a](", ")", '<code class="language-'),
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_mixture_of_markup_gives_script(body):
    for tag in BeautifulSoup(render(body, {}).html, "html.parser").find_all():
        assert tag.name not in ("script", "svg", "math", "noscript", "h1")
        assert not [name for name in tag.attrs if name.startswith("on")]
        assert not tag.get("href", "").strip().startswith("javascript:")
