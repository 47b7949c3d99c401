"""What every page shows of the site itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.conf import settings

from blog.models import Publication
from blog.public.models import NavigationLink, SiteSettings
from blog.rendering.media import picture, served_files

_state: ContextVar[str | None] = ContextVar("public state", default=None)


@dataclass(frozen=True)
class Site:
    given_name: str = ""
    description: str = ""
    logo: dict[str, Any] | None = None
    logo_files: dict[str, str] | None = None
    links: tuple[NavigationLink, ...] = ()
    # Those in which a post is public.
    languages: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.given_name or settings.SITE_NAME


def current() -> Site:
    state = _state.get()
    return _read_once(state) if state else _read()


@contextmanager
def remembered(state: str | None) -> Iterator[None]:
    """Within this block `current` reads the database once for each public state."""
    previous = _state.set(state)
    try:
        yield
    finally:
        _state.reset(previous)


@lru_cache(maxsize=1)
def _read_once(state: str) -> Site:
    return _read()


def _read() -> Site:
    languages = tuple(Publication.objects.public().posts().languages())
    if not (row := SiteSettings.objects.select_related("logo").first()):
        return Site(languages=languages)
    return Site(
        given_name=row.name,
        description=row.description,
        logo=picture(row.logo) if row.logo else None,
        logo_files=served_files(row.logo) if row.logo else None,
        links=tuple(row.links.all()),
        languages=languages,
    )
