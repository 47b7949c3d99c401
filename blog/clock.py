"""The one source of "now": the database's clock, which every machine of a site shares."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from django.db import connection
from django.db.models import DateTimeField, Expression, Value
from django.db.models.functions import Now

_frozen: datetime | None = None


def now() -> datetime:
    """Read the clock, at the cost of one statement."""
    return _frozen or _read_database()


def sql_now() -> Expression:
    """The clock as an expression to compare with. Values to be stored come from `now`."""
    return Value(_frozen, DateTimeField()) if _frozen else Now()


def frozen_at() -> datetime | None:
    """The injected time, for SQL written by hand. Nothing where the clock runs."""
    return _frozen


def running() -> Callable[[], datetime]:
    """Read the clock once, and return a function that counts on from there without a query."""
    start, since = now(), time.monotonic()
    return lambda: _frozen or start + timedelta(seconds=time.monotonic() - since)


def skew() -> timedelta:
    """How far this host's clock is ahead of the database's."""
    database = _read_database()
    return datetime.now(UTC) - database


@contextmanager
def frozen(at: datetime) -> Iterator[None]:
    """Stop the clock for the whole process: for dry runs at another time, and for tests."""
    global _frozen
    previous, _frozen = _frozen, at
    try:
        yield
    finally:
        _frozen = previous


def _read_database() -> datetime:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT strftime('%Y-%m-%dT%H:%M:%fZ', 'now')")
            return datetime.fromisoformat(cursor.fetchone()[0])
        cursor.execute("SELECT clock_timestamp()")
        moment: datetime = cursor.fetchone()[0]
        return moment
