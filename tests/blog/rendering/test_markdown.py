import pytest
from bs4 import BeautifulSoup

from blog.models import Asset
from blog.rendering import code, render


def soup(body, assets=None):
    return BeautifulSoup(render(body, assets or {}).html, "html.parser")


@pytest.mark.parametrize(
    ("source", "html"),
    [
        ("**注意：**请先备份", "<strong>注意：</strong>请先备份"),
        ("定时\n发布", "定时发布"),
        ("定时\n**发布**", "定时<strong>发布</strong>"),
        ("好了。\nDjango", "好了。Django"),
        ("two\nwords", "two\nwords"),
        ("it’s\n“so”", "it’s\n“so”"),
        ("두\n단어", "두\n단어"),
        ("~~gone~~", "<del>gone</del>"),
        (
            "见 https://example.org/a，然后",
            '见 <a href="https://example.org/a">https://example.org/a</a>，然后',
        ),
    ],
)
def test_a_paragraph(source, html):
    assert render(source, {}).html == f"<p>{html}</p>\n"


def test_chinese_lines_of_code_stay_apart():
    assert soup("```\n定时\n发布\n```").code.text == "定时\n发布\n"


def test_a_table_keeps_its_alignment_and_scrolls_by_keyboard():
    page = soup("| a | b |\n| :-: | --: |\n| 1 | 2 |")
    assert [cell["align"] for cell in page.select(".table[tabindex] td")] == ["center", "right"]


def test_a_footnote_links_there_and_back_and_its_mark_is_no_word():
    body = "Text.[^a]\n\n[^a]: Note."
    page = soup(body)
    there, back = page.select("a")
    assert "Note." in page.find(id=there["href"][1:]).text
    assert page.find(id=back["href"][1:]) is there
    assert render(body, {}).text == "Text. Note."


def test_a_task_list_cannot_be_ticked():
    boxes = soup("- [x] done\n- [ ] open").select("input[type=checkbox][disabled]")
    assert [box.has_attr("checked") for box in boxes] == [True, False]


def test_code_is_coloured_and_keeps_its_text():
    source = 'if a < b:\n    print("</code> &amp;")\n'
    page = soup(f"```Python\n{source}```")
    assert page.code.text == source
    assert page.select_one(".k").text == "if"


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("", "if"),
        ("no-such", "if"),
        ("raw", "Token.Text\t'a'"),
        ("python", "if " * code.MAX_LINE),
        ("python", "if\n" * code.MAX_BLOCK),
    ],
    ids=["none", "unknown", "raw", "long line", "long block"],
)
def test_other_code_stays_plain(language, source):
    page = soup(f"```{language}\n{source}\n```")
    assert (page.code.text, page.span) == (f"{source}\n", None)


def test_each_heading_has_an_address_of_its_own():
    page = soup(
        '## Set-up, *again*\n## 定时发布\n## Same\n## Same\n## ！\n<h2 id="mine">Given</h2>'
    )
    ids = ["set-up-again", "定时发布", "same", "same-1", "section", "mine"]
    assert [heading["id"] for heading in page.select("h2")] == ids
    assert [link["href"][1:] for link in page.select(".anchor")] == ids


def test_a_body_with_an_h1_moves_every_heading_down():
    assert [tag.name for tag in soup("# a\n## b\n###### c").select("[id]")] == ["h2", "h3", "h6"]


def test_an_image_keeps_the_authors_width_and_its_own_proportions():
    name = f"{'a' * 64}.svg"
    asset = Asset(name=name, content_type="image/svg+xml", width=400, height=200)
    image = soup(f'<img src="/media/{name}" width="100" height="7">', {name: asset}).img
    assert (image["width"], image["height"], image["alt"]) == ("100", "50", "")


def test_a_file_that_is_only_quoted_is_not_served():
    name = f"{'a' * 64}.pdf"
    assets = {name: Asset(name=name, content_type="application/pdf")}
    assert render(f"`/media/{name}` <!-- /media/{name} -->", assets).files == {}
    assert render(f"[a](/media/{name}#page=2)", assets).files == {name: "application/pdf"}
