"""Obsidian's `![[image.png]]` and `[[another post]]` become Markdown's images and links."""

import re
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from batches.sources.dialects.page import Page, excerpt, html_tag, markdown_link
from blog.frontmatter.source import Edit

_LINK = re.compile(
    r"(?<![\\\[\]])(?P<embed>!)?\[\[(?P<name>[^\[\]|#\n]++)(?:#[^\[\]|\n]*+)?"
    r"(?:\|(?P<label>[^\[\]\n]*+))?\]\](?![(\[\]:])"
)
_IMAGES = (".avif", ".bmp", ".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp")


def convert(page: Page) -> None:
    page.source.apply(filter(None, [_edit(page, match) for match in page.source.find(_LINK)]))


def _edit(page: Page, match: re.Match[str]) -> Edit | None:
    # In a table, the bar is escaped.
    name, label = match["name"].removesuffix("\\").strip(), (match["label"] or "").strip()
    if match["embed"] and PurePosixPath(name).suffix.lower() in _IMAGES:
        if size := re.fullmatch(r"(\d+)(?:x(\d+))?", label):
            return Edit(*match.span(), html_tag("img", src=name, width=size[1], height=size[2]))
        return Edit(*match.span(), f"!{markdown_link(label, name)}")
    if match["embed"]:
        message = _("%(tag)s is not understood, and stays as text.")
        page.warn(match.start(), message % {"tag": excerpt(match[0])})
    # Unless it names a post, it is a citation or a matrix as often as a link.
    elif not name.isdecimal() and (post := page.find_post(name)):
        return Edit(*match.span(), markdown_link(label or name, post[0]))
    return None
