"""Colours for fenced code that names its language."""

import re
from functools import cache, lru_cache
from html import unescape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pygments.formatters import HtmlFormatter
    from pygments.lexer import Lexer

# Some lexers take time that grows with the square of their input. Past these, code stays plain.
MAX_BLOCK = 10_000
MAX_LINE = 1_000
MAX_TOTAL = 100_000

_BLOCK = re.compile(r'<pre><code class="language-([^" ]+)">([^<]*)</code></pre>')


def highlight(html: str) -> str:
    if "<pre" not in html:
        return html
    left = MAX_TOTAL

    def colour(block: re.Match[str]) -> str:
        nonlocal left
        source = unescape(block[2])
        if len(source) > min(MAX_BLOCK, left) or max(map(len, source.split("\n"))) > MAX_LINE:
            return block[0]
        if not (lexer := _lexer(block[1].lower())):
            return block[0]
        from pygments import highlight

        left -= len(source)
        coloured = highlight(source, lexer, _formatter())
        return f'<pre><code class="language-{block[1]}">{coloured}</code></pre>'

    # A block that scrolls sideways must be within reach of the keyboard.
    return _BLOCK.sub(colour, html).replace("<pre", '<pre tabindex="0"')


@lru_cache(maxsize=128)
def _lexer(language: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(language, stripnl=False) if language in _languages() else None


@cache
def _languages() -> frozenset[str]:
    """Asked for a name that it does not know, Pygments would search every installed package."""
    from pygments.lexers import get_all_lexers

    names = {name for _, aliases, _, _ in get_all_lexers(plugins=False) for name in aliases}
    # The "raw" lexer evaluates its input as a dump of tokens.
    return frozenset(names - {"raw"})


@cache
def _formatter() -> "HtmlFormatter[str]":
    from pygments.formatters.html import HtmlFormatter

    return HtmlFormatter(nowrap=True)
