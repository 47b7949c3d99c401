"""Choosing approved drafts in a form, at the versions that were shown."""

from uuid import UUID

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from blog.desk.actions import seen
from blog.models import Article, Status

_OFFERED = 200


def approved_drafts() -> QuerySet[Article]:
    drafts = Article.objects.filter(status=Status.DRAFT, trashed_at=None)
    return drafts.exclude(approved_fingerprint="").only("title", "language", "version")


def offered(articles: QuerySet[Article]) -> list[tuple[str, str]]:
    recent = articles.order_by("-updated_at", "-id")[:_OFFERED]
    choices = [(seen(article), f"{article.title} ({article.language})") for article in recent]
    return [("", _("Choose an approved draft")), *choices]


class ArticleVersionField(forms.Field):
    """Cleans to (id, version). One that has moved on since is for the write itself to refuse."""

    widget = forms.Select

    def clean(self, value: str | None) -> tuple[UUID, int]:
        try:
            article_id, version = (value or "").split(":")
            return UUID(article_id), int(version)
        except ValueError:
            raise forms.ValidationError(_("Choose an approved draft"), code="required") from None
