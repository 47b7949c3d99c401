"""Names the present public state, in one statement."""

from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple

from django.db import DEFAULT_DB_ALIAS, connections

from blog import clock

_CLOCKS = {"postgresql": "statement_timestamp()", "sqlite": "strftime('%Y-%m-%d %H:%M:%f', 'now')"}


class Stamp(NamedTuple):
    # The content token, and the next moments at which time alone changes what is public. Once
    # such a moment passes the key is another, though nothing has been written.
    key: str
    seconds_to_expiry: float | None


def read() -> Stamp | None:
    """The stamp, or nothing where the database has no content token."""
    connection = connections[DEFAULT_DB_ALIAS]
    frozen = getattr(clock.sql_now(), "value", None)
    with connection.cursor() as cursor:
        if frozen:
            moment = connection.ops.adapt_datetimefield_value(frozen)
            cursor.execute(_statement("%s"), [moment] * 3)
        else:
            cursor.execute(_statement(_CLOCKS[connection.vendor]))
        row = cursor.fetchone()
    if row is None:
        return None
    token, expiry, arrival, now = row
    left = (_instant(expiry) - _instant(now)).total_seconds() if expiry else None
    return Stamp(f"{token} {expiry} {arrival}", left)


@cache
def _statement(now: str) -> str:
    return (
        "SELECT value, (SELECT min(expires_at) FROM blog_article "
        f"WHERE expires_at > {now} AND status = 'PUBLISHED'), "
        f"(SELECT min(published_at) FROM blog_publication WHERE published_at > {now}), {now} "
        "FROM blog_contenttoken WHERE id = 1"
    )


def _instant(value: datetime | str) -> datetime:
    return datetime.fromisoformat(value).replace(tzinfo=UTC) if isinstance(value, str) else value
