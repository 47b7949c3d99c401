"""The web server."""

import os

from deploy.settings.environment import env

WEB_HOST: str = env.str("WEB_HOST", "127.0.0.1")
WEB_PORT: int = env.positive("WEB_PORT", 8000, most=65535)
WEB_WORKERS: int = env.positive("WEB_WORKERS", min(os.cpu_count() or 1, 4))
WEB_THREADS: int = env.positive("WEB_THREADS", 4)
