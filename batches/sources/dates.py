"""Dates as people type them. One that could mean two moments is refused, never guessed."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from dateutil import parser, tz

_EXAMPLE = "Write it as 2027-03-14, or 2027-03-14 09:30 +08:00."
_CHINESE_DAY = re.compile(r"(\d{4}) ?年 ?(\d\d?) ?月 ?(\d\d?) ?[日号]")
# dateutil reads GMT+8 as POSIX does, eight hours behind. People mean ahead.
_NAME_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[-+]\d)")
_NAME_AFTER_OFFSET = re.compile(r"(?<=[-+]\d{4}) [A-Z]{3,5}$")
_DATE_IN_PATH = re.compile(r"(?:^|/)(\d{4})[-/_](\d\d?)[-/_](\d\d?)(?=$|[-/_. ])")
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 2, 1)  # noqa: DTZ001


def parse_date(typed: str, zone: ZoneInfo) -> datetime:
    """The moment, in `zone` unless it has an offset. Raises ValueError, with the cause."""
    text = _NAME_AFTER_OFFSET.sub("", unicodedata.normalize("NFKC", typed[:100]).strip())
    text = _NAME_BEFORE_OFFSET.sub(" ", _CHINESE_DAY.sub(r"\1-\2-\3 ", text))
    year_first = bool(re.match(r"\d{4}", text))
    try:
        # What differs between two readings with other defaults was not in the text.
        one, other = (parser.parse(text, default=day, tzinfos=_offset) for day in _DEFAULTS)
        swapped = parser.parse(text, default=_DEFAULTS[0], tzinfos=_offset, dayfirst=not year_first)
        one.utcoffset()
    except _NamedZone as name:
        raise ValueError(f"“{typed}” is ambiguous: {name} is not an offset. {_EXAMPLE}") from None
    except (ValueError, ArithmeticError):
        raise ValueError(f"“{typed}” is not a date. {_EXAMPLE}") from None
    if one.date() != other.date() or f"{one.year:04}" not in text or len(typed) > 100:
        raise ValueError(f"“{typed}” needs a day, a month and a four-digit year. {_EXAMPLE}")
    if swapped.date() != one.date():
        raise ValueError(f"“{typed}” is ambiguous: write {one.date()} or {swapped.date()}.")
    if not 1900 <= one.year <= 9000:
        raise ValueError(f"expected a year from 1900 to 9000, saw “{typed}”.")
    if one.tzinfo:
        return one
    local = one.replace(tzinfo=zone)
    if one.hour != other.hour:
        return local.astimezone(UTC).astimezone(zone)
    if not tz.datetime_exists(local):
        raise ValueError(f"“{typed}” does not exist in {zone}: the clocks skip it.")
    if tz.datetime_ambiguous(local):
        offsets = f"{local:%z} or {local.replace(fold=1):%z}"
        raise ValueError(f"“{typed}” is ambiguous: it comes twice in {zone}. Add {offsets}.")
    return local


def day_in(path: str) -> str:
    """The day that a file's path or an old address names, or nothing."""
    days = _DATE_IN_PATH.findall(path)
    return "{}-{:0>2}-{:0>2}".format(*days[-1]) if days else ""


class _NamedZone(Exception):
    """An abbreviation such as CST, which means one thing in Chicago and another in Shanghai."""


def _offset(name: str | None, seconds: int | None) -> tzinfo | None:
    if seconds is None and name:
        raise _NamedZone(name)
    return None if seconds is None else timezone(timedelta(seconds=seconds))
