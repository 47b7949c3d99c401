"""Querysets that are turned into SQL once, which is half the work of an uncached article."""

from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.db.models import Expression, Field

from blog import clock
from blog.models import Publication
from blog.models.publication import PublicationQuerySet


class _Argument(Expression):
    """Stands in the compiled parameters where each call's value goes."""

    def __init__(self, name: str) -> None:
        super().__init__(Field())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


def first_of(build: Callable[..., PublicationQuerySet]) -> Callable[..., Publication | None]:
    """Give the first row of `build`'s queryset. It may use its arguments in filters only."""

    # A frozen clock is a value in the statement, so each needs its own.
    @lru_cache(maxsize=1)
    def statement(names: tuple[str, ...], frozen_at: datetime | None) -> tuple[str, Any]:
        return build(**{name: _Argument(name) for name in names})[:1].query.sql_with_params()

    def first(**values: Any) -> Publication | None:
        sql, parameters = statement(tuple(values), clock.frozen_at())
        bound = [values[p.name] if isinstance(p, _Argument) else p for p in parameters]
        return next(iter(Publication.objects.raw(sql, bound)), None)

    return first
