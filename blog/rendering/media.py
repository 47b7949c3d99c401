"""Points images and links at the copies of stored files that readers may have."""

import re
from collections.abc import Mapping
from html import unescape
from typing import TYPE_CHECKING, Any

from blog.content import FILE_NAME

if TYPE_CHECKING:
    from blog.models import Asset

# The widest that the theme shows an image in the text, in CSS pixels.
COLUMN = 720

_TAG = re.compile(r"<(a|img|audio|video|source|input)\b([^>]*)>")
_ATTRIBUTE = re.compile(r' ([\w-]+)="([^"]*)"')
_STORED = re.compile(rf"/media/({FILE_NAME})([?#].*)?", re.DOTALL)


def served_files(asset: "Asset") -> dict[str, str]:
    """The content type of each file that readers get for an asset, narrowest first."""
    copies = {copy["name"]: "image/webp" for copy in asset.renditions}
    return copies or {asset.name: asset.content_type}


def picture(asset: "Asset") -> dict[str, Any]:
    """The `src`, `srcset`, `width` and `height` of an image, where it has them."""
    whole = {"name": asset.name, "width": asset.width, "height": asset.height}
    widest = asset.renditions[-1] if asset.renditions else whole
    return {
        "src": f"/media/{widest['name']}",
        "srcset": ", ".join(f"/media/{c['name']} {c['width']}w" for c in asset.renditions),
        "width": widest["width"],
        "height": widest["height"],
    }


class Linker:
    """Rewrites the tags of one body, and notes what it met."""

    def __init__(self, assets: Mapping[str, "Asset"]) -> None:
        self._assets = assets
        self.files: dict[str, str] = {}
        self.without_alt: list[str] = []

    def link(self, html: str) -> str:
        return _TAG.sub(self._rewrite, html)

    def _rewrite(self, tag: re.Match[str]) -> str:
        if tag[1] == "a" and "/media/" not in tag[2]:
            return tag[0]
        name, attributes = tag[1], dict(_ATTRIBUTE.findall(tag[2]))
        if name == "img":
            self._describe(attributes)
        elif name == "input":
            attributes |= {"disabled": "", "aria-label": "☑" if "checked" in attributes else "☐"}
        elif name in ("audio", "video"):
            attributes |= {"controls": "", "preload": "none"}
        for key in ("href", "src", "poster"):
            stored = _STORED.fullmatch(attributes.get(key, ""))
            if stored and (asset := self._assets.get(stored[1])):
                self.files |= served_files(asset)
                copy = picture(asset)
                attributes[key] = copy["src"] + (stored[2] or "")
                if name == "img":
                    attributes |= _dimensions(copy, attributes.get("width", ""))
        return "<{}{}>".format(name, "".join(f' {k}="{v}"' for k, v in attributes.items()))

    def _describe(self, image: dict[str, str]) -> None:
        if not image.setdefault("alt", "").strip():
            self.without_alt.append(unescape(image.get("src", "")))
        image |= {"loading": "lazy", "decoding": "async"}


def _dimensions(copy: Mapping[str, Any], wanted: str) -> dict[str, str]:
    """Keep the width in pixels that the author asked for, and the image's own proportions."""
    if not (copy["width"] and copy["height"]):
        return {}
    width = int(wanted) if re.fullmatch(r"[1-9][0-9]{0,3}", wanted) else copy["width"]
    found = {"width": str(width), "height": str(round(copy["height"] * width / copy["width"]))}
    if copy["srcset"]:
        shown = min(width, COLUMN)
        found |= {"srcset": copy["srcset"], "sizes": f"(max-width: {shown}px) 100vw, {shown}px"}
    return found
