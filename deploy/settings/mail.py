"""Outgoing mail, which is off until EMAIL_URL is set."""

from urllib.parse import urlsplit

from deploy.settings.environment import SITE_URL, env

EMAIL_ENABLED = bool(env.str("EMAIL_URL", ""))
EMAIL_TIMEOUT = env.positive("EMAIL_TIMEOUT", 20)
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", f"presstime@{urlsplit(SITE_URL).hostname}")

if EMAIL_ENABLED:
    globals().update(env.mail_server("EMAIL_URL"))
