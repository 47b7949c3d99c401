"""What browsers and CDNs may keep, and how they learn that it still holds."""

from django.conf import settings
from django.http import HttpRequest
from django.utils.http import parse_etags

from blog.public.stamp import Stamp


def cache_control(stamp: Stamp | None) -> str:
    """Ask again each time, or after the owner's lifetime, which ends at the next expiry."""
    lifetime = int(min(settings.PUBLIC_MAX_AGE, stamp.seconds_left)) if stamp else 0
    return f"public, max-age={lifetime}, must-revalidate" if lifetime > 0 else "no-cache"


def is_held(request: HttpRequest, etag: str) -> bool:
    """Whether the visitor has these bytes already. A proxy that compresses makes an ETag weak.

    Dates are not compared: a withdrawal changes a list and leaves no later date on it.
    """
    held = request.META.get("HTTP_IF_NONE_MATCH")
    return bool(held and {etag, f"W/{etag}", "*"} & set(parse_etags(held)))
