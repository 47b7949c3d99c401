"""The entry point of both `presstime` and `manage.py`."""

import os
import sys
from importlib import import_module
from tempfile import TemporaryDirectory

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

# These talk to a site elsewhere, and are not to leave one behind in an author's folder.
CLIENTS = ("pull", "push")


def main() -> None:
    if len(sys.argv) > 1 and sys.argv[1] in CLIENTS:
        with TemporaryDirectory(prefix="presstime-") as scratch:
            os.environ["DATA_DIR"] = scratch
            _run()
    else:
        _run()


def _run() -> None:
    module = os.environ.setdefault("DJANGO_SETTINGS_MODULE", "deploy.settings")
    try:
        # Django would swallow the reason, and answer that the command is unknown.
        import_module(module)
    except (ImproperlyConfigured, OSError, ValueError) as error:
        sys.exit(f"The settings cannot be read. {error}")
    execute_from_command_line(sys.argv)
