"""Private storage for content, and the static files of the theme and the admin."""

from deploy.settings.environment import DATA_DIR

STORAGES = {
    "default": {
        "BACKEND": "blog.storage.DurableStorage",
        "OPTIONS": {"location": DATA_DIR / "storage"},
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

STATIC_URL = "/static/"
# Served from the packages themselves, so an install needs no collectstatic step.
WHITENOISE_USE_FINDERS = True
