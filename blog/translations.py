"""How the members of a translation group stand to one another."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings

from blog.models import Article, Publication, Revision, Slot

# What a translator translates. A new time, tag or cover leaves a translation up to date.
_TEXT = ("title", "summary", "body")


@dataclass(frozen=True, slots=True)
class Member:
    article: Article
    is_original: bool
    # The original's text is no longer what it was when this one's text was last written.
    behind: bool


@dataclass(frozen=True, slots=True)
class Standing:
    # The original, and then its translations.
    members: list[Member]
    missing: list[str]


def standing_of(article: Article) -> Standing:
    """The article's group, drafts included: show of it only what the viewer may read.

    The original is the first that was written; of several imported together, the one in the
    site's language. A language is missing if a slot's rule asks for it or the site publishes in it.
    """
    group = [article]
    if article.translation_group and not article.trashed_at:
        same = Article.objects.filter(translation_group=article.translation_group, trashed_at=None)
        # Spelled as the condition of the index over groups is, so that SQLite uses it.
        group = list(same.exclude(translation_group="")) or group
    original, *others = sorted(group, key=_seniority)
    members = [Member(original, is_original=True, behind=False)]
    members += (Member(a, is_original=False, behind=_is_behind(a, original)) for a in others)

    wanted = set(Publication.objects.public().languages())
    for rules in Slot.objects.open().filter(article__in=group).values_list("rules", flat=True):
        wanted.update(rules.get("languages", ()))
    return Standing(members, sorted(wanted - {member.language for member in group}))


def _seniority(article: Article) -> tuple[Any, ...]:
    is_foreign = article.language.partition("-")[0] != settings.SITE_LANGUAGE.partition("-")[0]
    return article.created_at, is_foreign, article.language


def _is_behind(translation: Article, original: Article) -> bool:
    written = _last_written(translation)
    revisions = Revision.objects.filter(id=original.pk).values_list(*_TEXT)
    # Where both were made in one write, the original may be the later row.
    translated = revisions.filter(history_id__lt=written).first() or revisions.last()
    return translated not in (None, _text_of(original))


def _last_written(article: Article) -> int:
    """The place, among all revisions, of the one that gave the article its present text."""
    revisions = Revision.objects.filter(id=article.pk)
    other = revisions.exclude(**dict(zip(_TEXT, _text_of(article), strict=True)))
    before = other.values_list("version", flat=True).first() or 0
    place: int | None = (
        revisions.filter(version__gt=before).values_list("history_id", flat=True).last()
    )
    return place or 0


def _text_of(article: Article) -> tuple[str, ...]:
    return tuple(getattr(article, name) for name in _TEXT)
