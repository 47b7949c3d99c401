"""Where settings come from: the environment, `.env`, and secrets generated into DATA_DIR."""

import base64
import contextlib
import os
import secrets
import tempfile
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

from deploy.environment import Environment

env = Environment()
if os.environ.get("ENV_FILE") or Path(".env").is_file():
    env.load(Path(os.environ.get("ENV_FILE") or ".env"))

DATA_DIR = Path(env.str("DATA_DIR", "var")).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

SITE_URL: str = env.address("SITE_URL", "http://127.0.0.1:8000")
# Empty unless editors reach the server at another address than readers reach the site.
ADMIN_URL: str = env.address("ADMIN_URL")
STORAGE_URL: str = env.str("STORAGE_URL", "")


def secret(name: str, size: int = 32) -> str:
    """The secret in the environment, or else `size` random bytes in base64, kept in DATA_DIR."""
    if given := env.str(name, ""):
        return str(given)
    if STORAGE_URL:
        raise ImproperlyConfigured(f"Set {name}: machines that share storage must share it too.")
    path = DATA_DIR / name.lower()
    if not path.exists():
        with tempfile.NamedTemporaryFile(dir=DATA_DIR) as draft:
            draft.write(base64.b64encode(secrets.token_bytes(size)))
            draft.flush()
            os.fsync(draft.fileno())
            # Of two processes that start together, one link wins and both read its value.
            with contextlib.suppress(FileExistsError):
                os.link(draft.name, path)
    if not (kept := path.read_text(encoding="ascii").strip()):
        raise ImproperlyConfigured(f"{path} is empty. Put it back, or delete it for a new key.")
    return kept
