"""MDX and raw HTML. What the sanitiser will take out is reported here, where its line is known."""

import re
from html import escape, unescape

from django.utils.translation import gettext as _

from batches.sources.dialects.page import Page, excerpt, html_tag
from blog.frontmatter.source import Edit
from blog.rendering.sanitiser import removed_from

_MDX = re.compile(
    r"""^import (?:(?:\{[^{}]*+\}|[\w*, ]){1,200}? from )?["'][^"'\n]++["'];?[ \t]*+$"""
    r"|^export (?:const \w++ *+=|(?:default )?function[ (])[^\n]*+(?:\n[^\n]++)*+"
    r"|\{/\*(?P<comment>(?:(?!\{/\*).)*?)\*/\}"
    r"""|(?<==)\{(?:require|useBaseUrl)\(["'](?P<file>[^"'\n]++)["']\)(?:\.default)?\}""",
    re.MULTILINE | re.DOTALL,
)
_FRAME = re.compile(r"<iframe\s([^<>]*+)>(?P<at>)(?:\s*+</iframe>)?", re.IGNORECASE)
_SRC = re.compile(r"""(?<![\w-])src=["']?((?:https?:)?//[^\s"']++)""", re.IGNORECASE)
_TAG = re.compile(r"(?<!\\)(?<!\]\()(?<!\]: )<[A-Za-z][A-Za-z0-9-]*+(?:\s[^<>]*+)?/?>(?P<at>)")


def convert(page: Page) -> None:
    source = page.source
    source.apply([_mdx(page, match) for match in source.find(_MDX)])
    source.apply(filter(None, [_frame(page, match) for match in source.find(_FRAME)]))
    for tag in source.find(_TAG):
        if removed := removed_from(tag[0]):
            message = _("readers do not get this HTML: %(names)s.")
            page.warn(tag.start(), message % {"names": excerpt(", ".join(removed))})


def _mdx(page: Page, match: re.Match[str]) -> Edit:
    if match["file"]:
        return Edit(*match.span(), f'"{escape(match["file"])}"')
    if (match["comment"] or "").strip() == "truncate":
        return Edit(*match.span(), "<!-- truncate -->")
    page.warn(match.start(), _("%(text)s is MDX, and is removed.") % {"text": excerpt(match[0])})
    return page.removal(*match.span())


def _frame(page: Page, match: re.Match[str]) -> Edit | None:
    if not (src := _SRC.search(match[1])):
        return None
    address = re.sub("^//", "https://", unescape(src[1]))
    message = _("the frame of %(address)s is not embedded, and becomes a link.")
    page.warn(match.start(), message % {"address": excerpt(address)})
    return Edit(*match.span(), f"{html_tag('a', href=address)}{escape(address)}</a>")
