"""Markdown that is being edited, and still knows the line of its file that each part came from."""

import re
import secrets
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from blog.rendering.markdown import to_html

# The renderer lets `<` through only in tags and comments, so this finds the edges of code.
_EDGE = r"<(?P<closing>/?)(?:pre|code)(?=[\s>])|(?P<comment><!--|-->)"
_LONGEST_MARGIN = 200


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Source:
    def __init__(self, text: str, first_line: int = 1) -> None:
        self._set(text, range(first_line, first_line + text.count("\n") + 1))

    def line_at(self, offset: int) -> int:
        return self._lines[self._row(offset)]

    def before(self, offset: int) -> str:
        """What stands before this place on its line, or the end of that where it is long."""
        return self.text[max(self._starts[self._row(offset)], offset - _LONGEST_MARGIN) : offset]

    def find(self, pattern: re.Pattern[str]) -> list[re.Match[str]]:
        """The matches outside code and comments. A group named `at` says where to look."""
        matches = list(pattern.finditer(self.text))
        group = "at" if "at" in pattern.groupindex else 0
        hidden = self.in_code([match.start(group) for match in matches])
        return [match for match in matches if match.start(group) not in hidden]

    def in_code(self, offsets: Sequence[int]) -> set[int]:
        """Those of the ascending offsets that are in code or in a comment.

        The renderer itself is asked, by putting a word at each place and seeing where it comes
        out. No second parser can then disagree with it about fences, lists and indentation.
        """
        if not offsets:
            return set()
        word = f"x{secrets.token_hex(6)}x"
        marked = self._edited(Edit(at, at, f"{word}{at}x") for at in offsets)
        found, depth, commented = set(), 0, False
        for match in re.finditer(rf"{_EDGE}|{word}(?P<at>\d+)", to_html(marked)):
            if match["at"]:
                if depth or commented:
                    found.add(int(match["at"]))
            elif match["comment"]:
                commented = match["comment"] == "<!--"
            elif not commented:
                depth = max(depth - 1, 0) if match["closing"] else depth + 1
        return found

    def apply(self, edits: Iterable[Edit]) -> None:
        """Make edits that do not overlap. New lines count as the line that their edit is on."""
        if not (ordered := sorted(edits, key=lambda edit: edit[:2])):
            return
        lines, row = [self._lines[0]], 0
        for edit in ordered:
            first, last = self._row(edit.start), self._row(edit.end)
            lines += self._lines[row + 1 : first + 1]
            lines += [self._lines[first]] * edit.text.count("\n")
            if last > first and (edit.text or not self.before(edit.start)):
                lines[-1] = self._lines[last]
            row = last
        lines += self._lines[row + 1 :]
        self._set(self._edited(ordered), lines)

    def _set(self, text: str, lines: Sequence[int]) -> None:
        self.text, self._lines = text, lines
        self._starts = [0, *(match.end() for match in re.finditer("\n", text))]

    def _row(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def _edited(self, edits: Iterable[Edit]) -> str:
        parts, done = [], 0
        for start, end, text in edits:
            parts += [self.text[done:start], text]
            done = end
        return "".join([*parts, self.text[done:]])
