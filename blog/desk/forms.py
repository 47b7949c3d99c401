"""The editor's form. It only reads what was typed: `blog.lifecycle` says what is valid."""

import re
from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from blog.content import FIELDS, Content
from blog.desk.times import ZonedTimeField
from blog.models import Article, Kind

_COMMAS = ",，、"
_TAG = re.compile(rf'\s*+(?:"((?:[^"]|"")*+)"\s*+(?=[{_COMMAS}]|$)|([^{_COMMAS}]+))')
_MARKDOWN_LINK = re.compile(r"\[(.*)\]\((\S+)\)")

_HELP = {
    "slug": _("Left empty, it is made from the title."),
    "summary": _("Shown in lists, feeds and search engines."),
    "tags": _("Separated by commas."),
    "cover_alt": _("What the picture shows, for those who cannot see it."),
    "language": _("A tag such as en, zh-CN or zh-TW."),
    "translation_group": _("Translations share a name here. To add one, name the group and save."),
    "references": _("One a line: a title, and then its address."),
    "aliases": _("One path a line. Each redirects to this article."),
}
_ROWS = {
    "title": 1,
    "body": 24,
    "summary": 3,
    "cover_alt": 2,
    "cover_prompt": 2,
    "references": 3,
    "aliases": 2,
}

IF_PAST = _(
    "That time has passed. The article would go out at the publisher's next pass, dated then."
)


def label_of(name: str) -> str:
    """What the desk calls a field of the content."""
    return str(capfirst(getattr(Article, name).field.verbose_name)) if name in FIELDS else ""


def as_typed(content: Content) -> dict[str, str]:
    """Each field as it stands in the form."""
    quoted = (
        '"{}"'.format(tag.replace('"', '""')) if re.search(f'^"|[{_COMMAS}]', tag) else tag
        for tag in content.tags
    )
    return content.as_fields() | {
        "tags": ", ".join(quoted),
        "references": "\n".join(f"{r.title} {r.url}".strip() for r in content.references),
        "aliases": "\n".join(content.aliases),
    }


def typed_fields(data: Mapping[str, Any], base: Content | None = None) -> dict[str, Any]:
    """The fields for the lifecycle: those that were sent, and that differ from `base`.

    A field that was left alone is never read back, so approving or scheduling cannot edit it.
    """
    shown = as_typed(base) if base else {}
    typed = {name: data[name].replace("\r\n", "\n") for name in FIELDS if name in data}
    return {name: _read(name, text) for name, text in typed.items() if text != shown.get(name)}


def _read(name: str, text: str) -> Any:
    if name == "tags":
        tags = (quoted.replace('""', '"') or bare for quoted, bare in _TAG.findall(text.strip()))
        return [tag.strip() for tag in tags if tag.strip()]
    if name in ("aliases", "references"):
        lines = [line.strip() for line in text.split("\n") if line.strip()]
        return lines if name == "aliases" else [_reference(line) for line in lines]
    return text


def _reference(line: str) -> dict[str, str]:
    # The length keeps a line of brackets from costing more than it is worth.
    if len(line) < 5_000 and (link := _MARKDOWN_LINK.fullmatch(line)):
        return {"title": link[1], "url": link[2]}
    *title, url = line.rsplit(maxsplit=1)
    return {"title": "".join(title), "url": url}


class ArticleForm(forms.Form):
    """The inputs, holding `typed`. It is never bound: problems come from the lifecycle."""

    def __init__(self, typed: Mapping[str, str], *, readonly: bool) -> None:
        super().__init__(initial=dict(typed), label_suffix="", use_required_attribute=False)
        for name in FIELDS:
            field = self.fields[name] = forms.CharField(
                label=label_of(name), help_text=_HELP.get(name, ""), widget=_widget(name)
            )
            field.widget.attrs["disabled" if name == "kind" else "readonly"] = readonly
            field.widget.attrs["aria-describedby"] = f"problems-{name}" + (
                f" help-{name}" if name in _HELP else ""
            )


def _widget(name: str) -> forms.Widget:
    attrs: dict[str, Any] = {}
    if name == "kind":
        return forms.Select(choices=Kind.choices)
    if name == "cover":
        return forms.HiddenInput()
    if name in ("title", "body"):
        attrs["placeholder"] = _("Title") if name == "title" else _("Write in Markdown…")
    if name in ("tags", "category", "language"):
        attrs["list"] = f"choices-{name}"
    if name in _ROWS:
        return forms.Textarea(attrs | {"rows": _ROWS[name]})
    return forms.TextInput(attrs)


class ScheduleForm(forms.Form):
    at = ZonedTimeField(
        label=_("Time"),
        if_past=IF_PAST,
        error_messages={"required": _("Choose a date and a time.")},
    )
