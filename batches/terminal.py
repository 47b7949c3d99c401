"""How the batch commands lay out problems, times and tables."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from blog.errors import Problem


def problems_as_json(problems: Sequence[Problem]) -> dict[str, list[dict[str, str]]]:
    return {
        "errors": [problem.as_json() for problem in problems if not problem.warning],
        "warnings": [problem.as_json() for problem in problems if problem.warning],
    }


def problem_lines(problems: Sequence[Problem]) -> list[str]:
    """Errors last, where they are still on the screen."""
    ordered = sorted(problems, key=lambda problem: not problem.warning)
    return [f"{'warning' if problem.warning else 'error'}: {problem}" for problem in ordered]


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def when(moment: datetime | None, zone: ZoneInfo) -> str:
    return moment.astimezone(zone).isoformat(" ", "minutes") if moment else "no slot"


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Aligned columns. Only the last may hold wide characters, which `len` miscounts."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
