"""Sends a stored file so that a browser shows it and never runs it."""

import re

from django.core.files.storage import default_storage
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseNotModified
from django.http.response import HttpResponseBase

from blog import assets
from blog.public.freshness import is_held

# An SVG keeps its own styles and embedded pictures, and gets no script and no origin.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src 'self'; sandbox"
_SHOWN = ("image/", "audio/", "video/", "application/pdf", "text/plain")
_RANGE = re.compile(r"bytes=([0-9]{1,15})-([0-9]{0,15})")
_LARGEST_PART = 4_000_000


def file_response(
    name: str, content_type: str, request: HttpRequest | None = None
) -> HttpResponseBase:
    """Send `media/<name>`, or the part of it that `request` asks for. It checks no right."""
    # The name is the hash of the bytes, so a browser that has them is spared the storage.
    etag = f'"{name}"'
    if request and is_held(request, etag):
        response: HttpResponseBase = HttpResponseNotModified()
    else:
        response = _contents(name, content_type, request)
    # On a 304 too, because its headers replace those that the browser has kept.
    disposition = "inline" if content_type.startswith(_SHOWN) else "attachment"
    response["Content-Disposition"] = f'{disposition}; filename="{name}"'
    response["X-Content-Type-Options"] = "nosniff"
    response["Accept-Ranges"] = "bytes"
    response["ETag"] = etag
    # Browsers will not start their PDF viewer in a sandbox.
    if content_type != "application/pdf":
        response["Content-Security-Policy"] = _POLICY
    return response


def _contents(name: str, content_type: str, request: HttpRequest | None) -> HttpResponseBase:
    file = default_storage.open(assets.storage_path(name))
    response: HttpResponseBase
    # Safari plays no video that it cannot fetch in parts.
    if request and (wanted := _RANGE.fullmatch(request.headers.get("Range", ""))):
        with file:
            first, size = int(wanted[1]), file.size
            last = min(int(wanted[2] or size), size - 1, first + _LARGEST_PART)
            if first > last:
                return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
            file.seek(first)
            response = HttpResponse(file.read(last - first + 1), content_type, status=206)
        response["Content-Range"] = f"bytes {first}-{last}/{size}"
    else:
        response = FileResponse(file, content_type=content_type)
        response.block_size = 1 << 16
    return response
