from django import template
from django.conf import settings

register = template.Library()


@register.inclusion_tag("accounts/way_back_in.html")
def way_back_in() -> dict[str, bool]:
    """What to do about a forgotten password on this site."""
    return {"by_mail": settings.EMAIL_ENABLED}
