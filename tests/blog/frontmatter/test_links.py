import pytest

from blog.frontmatter.links import links_in, rewrite
from blog.frontmatter.source import Edit, Source


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ('![a](x.png "A title")', [("x.png", True)]),
        ("[![a](x.png)](y.pdf)", [("x.png", True), ("y.pdf", False)]),
        (
            "![a](<my file.png>) ![b](my file (1).png)",
            [("my file.png", True), ("my file (1).png", True)],
        ),
        (
            "![a][one] [two]\n\n[one]: x.png\n[two]: <y.pdf> 'T'",
            [("x.png", True), ("y.pdf", False)],
        ),
        ("<a href='a&amp;b'><IMG\nSRC=x.png></a>", [("a&b", False), ("x.png", True)]),
        ("| a |\n| - |\n| ![a](x.png) |", [("x.png", True)]),
        ("- item\n\n    ![a](x.png)", [("x.png", True)]),
        ("a[^1]\n\n[^1]: note.txt\n\n[said]: it was late", []),
        ("`![a](x.png)` and ``a ` [b](c)``", []),
        ("> ~~~\n> ![a](x.png)\n> ~~~", []),
        ("text\n\n    ![a](x.png)", []),
        ("<pre>\n[a](b)\n</pre>\n\n<!-- ![a](x.png) -->", []),
    ],
)
def test_links_are_found_in_every_form_and_never_in_code(body, found):
    assert [(link.target, link.embedded) for link in links_in(Source(body))] == found


def test_rewriting_changes_only_the_targets_that_are_asked_for():
    body = '![a](x.png "T") `![a](x.png)`\n[b](y)'
    changed = rewrite(body, lambda link: f"/{link.line}" if link.embedded else None)
    assert changed == '![a](/1 "T") `![a](x.png)`\n[b](y)'


def test_edited_text_remembers_the_lines_of_its_file():
    source = Source("one\ntwo\nthree\nfour", first_line=10)
    source.apply([Edit(0, 3, "a\nb"), Edit(4, 8, "")])
    assert source.text == "a\nb\nthree\nfour"
    assert [source.line_at(source.text.index(word)) for word in ("a", "b", "th", "f")] == [
        10,
        10,
        12,
        13,
    ]
