"""The static mirror, which is off until it has somewhere to go."""

from deploy.settings.environment import SITE_URL, env

MIRROR_GIT_URL: str = env.str("MIRROR_GIT_URL", "")
MIRROR_GIT_BRANCH: str = env.str("MIRROR_GIT_BRANCH", "site")
MIRROR_GIT_EMAIL: str = env.str("MIRROR_GIT_EMAIL", "presstime@localhost")
# Split where it is used, so that a slip in its quotes cannot stop the publisher.
MIRROR_DEPLOY_COMMAND: str = env.str("MIRROR_DEPLOY_COMMAND", "").strip()
MIRROR_ENABLED = bool(MIRROR_GIT_URL or MIRROR_DEPLOY_COMMAND)
MIRROR_URL: str = env.address("MIRROR_URL", SITE_URL)
MIRROR_CONFIRM_BYTES: bool = env.bool("MIRROR_CONFIRM_BYTES", True)

# In seconds.
MIRROR_LEASE: int = env.positive("MIRROR_LEASE", 120)
MIRROR_TIMEOUT: int = env.positive("MIRROR_TIMEOUT", 300)
MIRROR_CONFIRM_WAIT: int = env.int("MIRROR_CONFIRM_WAIT", 20)
MIRROR_CONFIRM_DEADLINE: int = env.int("MIRROR_CONFIRM_DEADLINE", 900)
