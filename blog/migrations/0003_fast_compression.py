"""PostgreSQL's own compression of a long text takes longer than the rest of its INSERT."""

from typing import Any

from django.db import migrations

_LONG_TEXTS = {
    "blog_article": "body",
    "blog_revision": "body",
    "blog_publication": "html",
    "blog_searchentry": "terms",
}
_HAS_LZ4 = (
    "SELECT 1 FROM pg_settings WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals)"
)


def use_lz4(apps: Any, editor: Any) -> None:
    if editor.connection.vendor != "postgresql":
        return
    with editor.connection.cursor() as cursor:
        cursor.execute(_HAS_LZ4)
        if cursor.fetchone():
            for table, column in _LONG_TEXTS.items():
                cursor.execute(f"ALTER TABLE {table} ALTER {column} SET COMPRESSION lz4")


class Migration(migrations.Migration):
    dependencies = [("blog", "0002_search_index")]

    operations = [migrations.RunPython(use_lz4, migrations.RunPython.noop)]
