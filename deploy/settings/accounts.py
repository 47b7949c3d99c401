"""Who may sign in, and what they may do."""

from deploy.settings.environment import env

REQUIRE_SECOND_PERSON: bool = env.bool("REQUIRE_SECOND_PERSON", False)

AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AXES_VERBOSE = False
