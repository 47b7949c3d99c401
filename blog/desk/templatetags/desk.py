from datetime import datetime

from django import template
from django.utils.html import format_html

from blog.desk import times
from blog.models import Article, Review, Status

register = template.Library()


@register.filter
def zoned(moment: datetime | None, zone: times.Zone = None) -> str:
    """A time with its zone, which is the site's unless one is given."""
    return times.zoned(moment, zone) if moment else ""


@register.filter
def badges(article: Article) -> str:
    """An article's status, and where it is in review."""
    shown = format_html(
        '<span class="badge {}">{}</span>', article.status.lower(), Status(article.status).label
    )
    if not article.review:
        return shown
    label = Review(article.review).label
    return format_html('{} <span class="badge {}">{}</span>', shown, article.review, label)
