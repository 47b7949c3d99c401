"""Plain INSERT and UPDATE for the write path, without the ORM's query compiler.

Compiling a statement takes several times as long as the database takes to run it, and a
publication is ten statements. Columns and values still come from the models' own fields.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model

_ROWS_AT_ONCE = 200


def insert(rows: Iterable[Model], *, ignore_conflicts: bool = False) -> None:
    """Insert unsaved rows of one model. Each gets its id, unless conflicts are ignored."""
    if not (rows := list(rows)):
        return
    database, meta = connections[DEFAULT_DB_ALIAS], rows[0]._meta
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    places = f"({', '.join(['%s'] * len(fields))})"
    returns = meta.auto_field is not None and not ignore_conflicts
    ending = (
        " ON CONFLICT DO NOTHING" * ignore_conflicts + f' RETURNING "{meta.pk.column}"' * returns
    )
    with database.cursor() as cursor:
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            part = rows[start : start + _ROWS_AT_ONCE]
            values = ", ".join([places] * len(part))
            cursor.execute(
                f'INSERT INTO "{meta.db_table}" ({columns}) VALUES {values}{ending}',
                [
                    f.get_db_prep_save(getattr(row, f.attname), database)
                    for row in part
                    for f in fields
                ],
            )
            if returns:
                for row, (pk,) in zip(part, cursor.fetchall(), strict=True):
                    row.pk = pk
    for row in rows:
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def update(model: type[Model], values: Mapping[str, Any], **where: Any) -> int:
    """Set `values` on the rows whose fields equal `where`, None included, and count them."""
    database, fields = connections[DEFAULT_DB_ALIAS], _fields_of(model)
    settings = ", ".join(f'"{fields[name].column}" = %s' for name in values)
    conditions = " AND ".join(
        f'"{fields[name].column}" {"IS NULL" if value is None else "= %s"}'
        for name, value in where.items()
    )
    bound = [*values.items(), *(item for item in where.items() if item[1] is not None)]
    with database.cursor() as cursor:
        cursor.execute(
            f'UPDATE "{model._meta.db_table}" SET {settings} WHERE {conditions}',
            [fields[name].get_db_prep_save(value, database) for name, value in bound],
        )
        count: int = cursor.rowcount
    return count


@cache
def _fields_of(model: type[Model]) -> dict[str, Any]:
    return {field.attname: field for field in model._meta.concrete_fields} | {"pk": model._meta.pk}
