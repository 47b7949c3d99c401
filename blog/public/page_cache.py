"""Rendered pages, each kept with the stamp that it was rendered under."""

import hashlib
import logging
import time
from typing import NamedTuple

from django.conf import settings
from django.core.cache import caches

from blog.errors import describe

logger = logging.getLogger(__name__)

MAX_PAGE_BYTES = 2_000_000
# How long a cache that has failed is left alone, so that each request does not wait on it.
REST_SECONDS = 5.0


class Page(NamedTuple):
    headers: dict[str, str]
    body: bytes


class PageCache:
    """Never raises: where the cache is down, every page is a miss."""

    def __init__(self) -> None:
        self._resting_until = 0.0

    def get(self, path: str, stamp: str) -> Page | None:
        if time.monotonic() < self._resting_until:
            return None
        try:
            entry = caches["default"].get(_key(path))
        except Exception as error:
            self._rest(error)
            return None
        return Page(*entry[1:]) if entry and entry[0] == stamp else None

    def put(self, path: str, stamp: str, page: Page) -> None:
        """One entry for each path, so a new state replaces old pages and does not add to them."""
        if len(page.body) > MAX_PAGE_BYTES or time.monotonic() < self._resting_until:
            return
        try:
            caches["default"].set(_key(path), (stamp, *page), settings.PAGE_CACHE_SECONDS)
        except Exception as error:
            self._rest(error)

    def _rest(self, error: Exception) -> None:
        self._resting_until = time.monotonic() + REST_SECONDS
        logger.warning("The page cache is not answering: %s", describe(error))


def _key(path: str) -> str:
    # A shared cache outlives a restart with other settings.
    site = (settings.SITE_URL, settings.SITE_NAME, settings.SITE_LANGUAGE, settings.TIME_ZONE)
    name = "\n".join([*site, settings.SUBSCRIPTIONS_URL if settings.EMAIL_ENABLED else "", path])
    return f"page:v1:{hashlib.sha256(name.encode()).hexdigest()}"
