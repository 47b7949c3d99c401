from typing import Any

from django.db import migrations

_ADD = "INSERT INTO blog_search (rowid, terms) VALUES (new.id, new.terms);"
_DROP = "INSERT INTO blog_search (blog_search, rowid, terms) VALUES ('delete', old.id, old.terms);"

CREATE = {
    "postgresql": ["CREATE INDEX search_terms ON blog_searchentry USING gin (terms)"],
    "sqlite": [
        # The terms come ready cut, and the ascii tokenizer leaves all other scripts alone.
        "CREATE VIRTUAL TABLE blog_search USING "
        "fts5(terms, content=blog_searchentry, content_rowid=id, tokenize=ascii)",
        f"CREATE TRIGGER search_insert AFTER INSERT ON blog_searchentry BEGIN {_ADD} END",
        f"CREATE TRIGGER search_delete AFTER DELETE ON blog_searchentry BEGIN {_DROP} END",
        f"CREATE TRIGGER search_update AFTER UPDATE ON blog_searchentry BEGIN {_DROP} {_ADD} END",
    ],
}
DROP = {
    "postgresql": ["DROP INDEX search_terms"],
    "sqlite": [
        *(f"DROP TRIGGER search_{verb}" for verb in ("insert", "delete", "update")),
        "DROP TABLE blog_search",
    ],
}


def create(apps: Any, editor: Any) -> None:
    for statement in CREATE[editor.connection.vendor]:
        editor.execute(statement)


def drop(apps: Any, editor: Any) -> None:
    for statement in DROP[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("blog", "0001_initial")]

    operations = [migrations.RunPython(create, drop)]
