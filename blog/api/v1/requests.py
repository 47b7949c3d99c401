"""The shapes of request bodies. What their values may be is for the lifecycle to say."""

import codecs
from datetime import UTC, datetime
from typing import Annotated, Any, Literal
from uuid import UUID

import ninja.parser
import pydantic_core
from django.http import HttpRequest
from django.utils.translation import gettext as _
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from blog.api import schemas
from blog.content import FIELDS

MAX_GROUP = 50

_DRAFT = {"title": "Hello", "body": "The first words."}


class Parser(ninja.parser.Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        # Unlike json.loads, this refuses NaN, half a surrogate pair and bottomless nesting.
        text = request.body.removeprefix(codecs.BOM_UTF8)
        return pydantic_core.from_json(text, allow_inf_nan=False)


def _instant(value: object) -> datetime:
    try:
        moment = datetime.fromisoformat(value) if isinstance(value, str) else None
        if moment and moment.tzinfo:
            return moment.astimezone(UTC)
    except (ValueError, OverflowError):
        pass
    raise ValueError(_("Expected an ISO 8601 time with an offset, such as 2027-03-01T09:30+08:00."))


Instant = Annotated[datetime, BeforeValidator(_instant)]
Version = Annotated[int, Field(ge=1, lt=2**31, description="The version that you last saw.")]
Language = Annotated[str, Field(max_length=35)]


def _example(**body: Any) -> ConfigDict:
    """A body for the reference page that works as it stands."""
    return ConfigDict(json_schema_extra={"example": body})


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Citation(_Body):
    title: str = ""
    url: str


def _optional(description: str | None = None, kind: Any = str) -> Any:
    """A field that may be left out. A factory keeps a default out of the OpenAPI description."""
    return Field(default_factory=kind, description=description)


class Fields(_Body):
    title: str = _optional()
    body: str = _optional("Markdown.")
    slug: str = _optional("Empty: made from the title.")
    kind: Literal["post", "page"] = _optional(kind=lambda: "post")
    language: str = _optional("A tag such as `en` or `zh-CN`. Empty: the site's.")
    translation_group: str = _optional()
    summary: str = _optional()
    byline: str = _optional("The author's name, as readers see it.")
    category: str = _optional()
    tags: list[str] = _optional(kind=list)
    cover: str = _optional("The `name` of an uploaded image.")
    cover_alt: str = _optional()
    cover_prompt: str = _optional()
    references: list[Citation] = _optional(kind=list)
    aliases: list[str] = _optional("Old paths that redirect to it.", kind=list)

    def given(self) -> dict[str, Any]:
        """The content fields that the request has."""
        return self.model_dump(include=self.model_fields_set.intersection(FIELDS))


class Draft(Fields):
    model_config = _example(**_DRAFT)

    title: str
    body: str = Field(description="Markdown.")


class Write(_Body):
    write_id: str = Field(
        description="Yours to choose, and new for each write: a UUID will do.",
        json_schema_extra={"pattern": "^[A-Za-z0-9_.:-]{1,100}$"},
        examples=["a-new-id-1"],
    )


class Create(Draft, Write):
    model_config = _example(write_id="first-draft-1", **_DRAFT)


class Step(Write):
    version: Version


class Edit(Fields, Step):
    """Fields that are left out stay as they are."""

    model_config = _example(write_id="first-edit-1", version=1, body="Better words.")

    @model_validator(mode="before")
    @classmethod
    def _take_an_article_sent_back(cls, body: Any) -> Any:
        """An answer may be edited and sent back whole. Its read-only keys are then passed over."""
        if not (isinstance(body, dict) and "id" in body):
            return body
        read_only = schemas.Article.model_fields.keys() - cls.model_fields
        return {key: value for key, value in body.items() if key not in read_only}


class Publish(Step):
    approve: bool = Field(False, description="Approve it in the same write.")


class Schedule(Publish):
    at: Instant


class SendBack(Step):
    note: str


class SetExpiry(Step):
    at: Instant | None = Field(description="Null clears it.")


class Restore(Step):
    slug: str = Field("", description="A new slug, where its own has been taken.")


class RestoreRevision(Step):
    revision: Version = Field(description="The earlier version whose content comes back.")


class CreateGroup(Write):
    languages: list[Language] = Field(min_length=1, max_length=MAX_GROUP)
    articles: list[Draft] = Field(max_length=MAX_GROUP)


class Member(_Body):
    id: UUID = Field(strict=False)
    version: Version


class ScheduleGroup(Write):
    articles: list[Member] = Field(max_length=MAX_GROUP)
    at: Instant
