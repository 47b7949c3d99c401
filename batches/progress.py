"""A progress bar for long work, where a person is watching a terminal."""

import sys
from collections.abc import Collection, Iterable
from typing import TypeVar

T = TypeVar("T")

_WORTH_SHOWING = 20


def track(items: Collection[T], description: str) -> Iterable[T]:
    if len(items) < _WORTH_SHOWING or not sys.stderr.isatty():
        return items
    from rich import console, progress

    terminal = console.Console(stderr=True)
    return progress.track(items, description, total=len(items), console=terminal, transient=True)
