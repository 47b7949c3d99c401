import re
from dataclasses import replace
from datetime import date, datetime

from django import template
from django.utils.formats import date_format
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
    facts = dict(condition.facts)
    for name in facts.keys() & {"since", "due"}:
        facts[name] = zoned(datetime.fromisoformat(facts[name]))
    if "day" in facts:
        facts["day"] = date_format(date.fromisoformat(facts["day"]))
    return replace(condition, facts=facts).summary
