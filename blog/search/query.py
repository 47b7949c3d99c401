"""What a reader typed, as a value. No character of it is syntax to either database."""

from dataclasses import dataclass
from typing import Self

from blog.search import terms

MAX_LENGTH = 200
MAX_PARTS = 12
# From this length a word also finds those that begin with it: "publish" finds "publishing".
_SHORTEST_PREFIX = 4


@dataclass(frozen=True, slots=True)
class Part:
    """One word, or one run of Chinese characters."""

    text: str
    # The terms that must follow one another in the index.
    terms: tuple[str, ...]
    is_prefix: bool
    is_word: bool


@dataclass(frozen=True, slots=True)
class Query:
    """Finds the articles that have all of its parts."""

    parts: tuple[Part, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        found = dict.fromkeys(terms.runs(terms.fold(text[:MAX_LENGTH])))
        return cls(tuple(_part(run, word) for run, word in found)[:MAX_PARTS])

    def for_sqlite(self) -> str:
        return " ".join(f'"{" ".join(p.terms)}"{"*" if p.is_prefix else ""}' for p in self.parts)

    def for_postgresql(self) -> str:
        return " & ".join(
            " <-> ".join(f"'{term}'" for term in part.terms) + (":*" if part.is_prefix else "")
            for part in self.parts
        )


def _part(run: str, word: str) -> Part:
    if word:
        return Part(word, (word,), is_prefix=len(word) >= _SHORTEST_PREFIX, is_word=True)
    # A single character is the beginning of a pair.
    return Part(run, tuple(terms.pairs(run)[:-1] or run), is_prefix=len(run) == 1, is_word=False)
