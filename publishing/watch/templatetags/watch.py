import re

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from blog.desk.times import zoned
from publishing.watch.conditions import Condition

register = template.Library()


@register.filter
def with_code(text: str) -> SafeString:
    """Words that a terminal also shows, with each `command` set as code."""
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))


@register.filter
def summary(condition: Condition) -> str:
    """With its times as the rest of the admin writes them."""
    return condition.summary_with(zoned)
