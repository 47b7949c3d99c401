"""Reads settings as people type them: a slip is named, and never taken for a value."""

import io
import math
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured

_SWITCH = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}
_ASSIGNMENT = re.compile(r"(?:export\s+)?(\w+)\s*=\s*(.*)", re.ASCII)


class Environment(environ.Env):  # type: ignore[misc]
    def get_value(
        self, var: str, cast: Any = None, default: Any = environ.Env.NOTSET, **options: Any
    ) -> Any:
        """Unlike django-environ's, it reads "ture" as an error and a leading "$" as text."""
        text = os.environ.get(var, "").strip()
        if cast is list and var in os.environ:
            return text.replace(",", " ").split()
        if not text:
            if default is self.NOTSET:
                raise ImproperlyConfigured(f"Set {var}.")
            return default
        if cast is bool:
            if text.lower() not in _SWITCH:
                raise ImproperlyConfigured(f"{var}: expected true or false, saw {text!r}.")
            return _SWITCH[text.lower()]
        return _number(var, text, cast) if cast in (int, float) else text

    def url_of(
        self, var: str, parse: Callable[[str], dict[str, Any]], default: str = ""
    ) -> dict[str, Any]:
        """The parts of an address. The parser's own errors would quote its password."""
        try:
            return parse(self.get_value(var, default=default))
        except (ImproperlyConfigured, KeyError, ValueError):
            raise ImproperlyConfigured(
                f"{var}: expected SCHEME://USER:PASSWORD@HOST:PORT with a known scheme. "
                "In the password, write / as %2F, # as %23 and ? as %3F."
            ) from None

    def load(self, path: Path) -> None:
        """Add a file's settings to those that the environment lacks."""
        try:
            lines = path.read_text(encoding="utf-8-sig").split("\n")
        except UnicodeError:
            raise ImproperlyConfigured(f"Save {path} as UTF-8.") from None
        assignments = []
        for number, line in enumerate(map(str.strip, lines), 1):
            if found := _ASSIGNMENT.fullmatch(line):
                assignments.append("=".join(found.groups()))
            elif line and not line.startswith(("#", ";")):
                # The line is not quoted, because it may hold a secret.
                raise ImproperlyConfigured(f"{path}, line {number}: expected NAME=value.")
        self.read_env(io.StringIO("\n".join(assignments)))


def _number(var: str, text: str, cast: type[int] | type[float]) -> float:
    try:
        number = cast(text)
    except ValueError:
        number = -1
    if not 0 <= number < math.inf:
        kind = "whole number" if cast is int else "number"
        raise ImproperlyConfigured(f"{var}: expected a {kind} from 0 up, saw {text!r}.")
    return number
