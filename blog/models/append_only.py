"""Triggers that keep revisions and audit events as they were written."""

from django.db import connection

TABLES = ("blog_revision", "blog_auditevent")

_FUNCTION = """
CREATE OR REPLACE FUNCTION blog_append_only() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation USING MESSAGE = TG_TABLE_NAME || ' is append-only';
END $$
"""


def install() -> bool:
    """Create the triggers, and say whether the tables were there to take them.

    This follows every `migrate`, because SQLite drops a table's triggers when it rebuilds it.
    """
    if not set(TABLES) <= set(connection.introspection.table_names()):
        return False
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(_FUNCTION)
        for table in TABLES:
            if connection.vendor == "postgresql":
                cursor.execute(
                    f"CREATE OR REPLACE TRIGGER {table}_append_only "
                    f"BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
                    "EXECUTE FUNCTION blog_append_only()"
                )
                continue
            for verb in ("update", "delete"):
                cursor.execute(
                    f"CREATE TRIGGER IF NOT EXISTS {table}_no_{verb} BEFORE {verb} ON {table} "
                    f"BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
                )
    return True


def remove() -> None:
    """Drop the triggers, to empty the whole database. The next `migrate` puts them back."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("DROP FUNCTION IF EXISTS blog_append_only CASCADE")
            return
        for table in TABLES:
            for verb in ("update", "delete"):
                cursor.execute(f"DROP TRIGGER IF EXISTS {table}_no_{verb}")
