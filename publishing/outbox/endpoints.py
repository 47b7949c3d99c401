"""The webhook addresses in the settings, under names that give away no token in them."""

import hashlib

from django.conf import settings


def configured() -> dict[str, str]:
    return {hashlib.sha256(url.encode()).hexdigest()[:16]: url for url in settings.WEBHOOK_URLS}
