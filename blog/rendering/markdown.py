"""The Markdown dialect: GitHub's, with emphasis that works beside Chinese punctuation."""

from functools import cache
from typing import Any

_EXTENSIONS = (
    "alerts",
    "autolink",
    "cjk_friendly_emphasis",
    "footnotes",
    "strikethrough",
    "table",
    "tasklist",
)


def to_html(source: str) -> str:
    """HTML that still holds whatever the author wrote. It must be sanitised."""
    import comrak

    return comrak.render_markdown(source, **_options())


@cache
def _options() -> dict[str, Any]:
    import comrak

    extensions, output = comrak.ExtensionOptions(), comrak.RenderOptions()
    for name in _EXTENSIONS:
        setattr(extensions, name, True)
    output.unsafe_ = True
    return {"extension_options": extensions, "render_options": output}
