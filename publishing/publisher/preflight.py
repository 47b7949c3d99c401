"""What must hold before a pass makes its first write."""

import pkgutil
from datetime import timedelta
from pathlib import Path

from django.apps import apps
from django.db import OperationalError, ProgrammingError, connection

from blog.errors import SystemFailure

MAX_SKEW = timedelta(minutes=1)


def require_clocks_agree(skew: timedelta) -> None:
    if abs(skew) > MAX_SKEW:
        raise SystemFailure(
            f"clock: expected host and database within {MAX_SKEW.total_seconds():.0f} s, "
            f"saw the host {skew.total_seconds():+.0f} s off"
        )


def require_migrated() -> None:
    if missing := sorted(_migrations_on_disk() - _migrations_applied()):
        app, name = missing[0]
        raise SystemFailure(
            f"schema: expected every migration applied, saw {len(missing)} unapplied, "
            f"such as {app}.{name}; run `migrate`"
        )


def _migrations_on_disk() -> set[tuple[str, str]]:
    # File names are enough. Django's own loader imports every migration, at each pass's cost.
    return {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path) / "migrations")])
    }


def _migrations_applied() -> set[tuple[str, str]]:
    with connection.cursor() as cursor:
        try:
            cursor.execute("SELECT app, name FROM django_migrations")
        except (OperationalError, ProgrammingError):
            if "django_migrations" in connection.introspection.table_names(cursor):
                raise
            return set()
        return set(cursor.fetchall())
