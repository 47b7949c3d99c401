"""The entry point of both `presstime` and `manage.py`."""

import os
import sys
from importlib import import_module

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    module = os.environ.setdefault("DJANGO_SETTINGS_MODULE", "deploy.settings")
    try:
        # Django would swallow the reason, and answer that the command is unknown.
        import_module(module)
    except (ImproperlyConfigured, OSError, ValueError) as error:
        sys.exit(f"The settings cannot be read. {error}")
    execute_from_command_line(sys.argv)
