"""Writing many rows at once. Django's `bulk_create` and `bulk_update` spend ten times longer building SQL."""

import json
from collections.abc import Sequence
from typing import Any

from django.db import connection, models
from psycopg.sql import SQL, Identifier


def insert_rows(rows: Sequence[models.Model], *, binary: bool = False) -> None:
    """Insert rows of one model with COPY, giving each its primary key. Call it inside a transaction.

    `binary` is for rows of long texts, which then need no escaping on either side.
    """
    if not rows:
        return
    meta = rows[0]._meta
    columns = [field.attname for field in meta.concrete_fields]
    adapted = [
        (index, field)
        for index, field in enumerate(meta.concrete_fields)
        if isinstance(field, models.JSONField | models.FileField)
    ]
    command = SQL("COPY {} ({}) FROM STDIN (FORMAT {})").format(
        Identifier(meta.db_table),
        SQL(", ").join(map(Identifier, columns)),
        SQL("binary" if binary else "text"),
    )
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if rows[0].pk is None:
            cursor.execute(
                "SELECT nextval((SELECT pg_get_serial_sequence(%s, 'id')::regclass)) "
                "FROM generate_series(1, %s)",
                [meta.db_table, len(rows)],
            )
            for row, (pk,) in zip(rows, cursor.fetchall(), strict=True):
                row.pk = pk
        with cursor.copy(command) as copy:
            if binary:
                copy.set_types([field.db_type(connection) for field in meta.concrete_fields])
            for row in rows:
                values = [row.__dict__[column] for column in columns]
                for index, field in adapted:
                    values[index] = field.get_db_prep_save(values[index], connection)
                copy.write_row(values)
                row._state.adding, row._state.db = False, connection.alias


def update_rows(rows: Sequence[models.Model], fields: Sequence[str]) -> None:
    """Save `fields` of rows of one model in a single statement."""
    if not rows:
        return
    meta = rows[0]._meta
    columns = [field.attname for field in meta.concrete_fields if field.primary_key or field.name in fields]
    command = SQL(
        "UPDATE {table} AS old SET {changes} FROM json_populate_recordset(NULL::{table}, %s) AS new "
        "WHERE old.{pk} = new.{pk} AND old.{pk} = ANY(%s)"
    ).format(
        table=Identifier(meta.db_table),
        pk=Identifier(meta.pk.attname),
        changes=SQL(", ").join(
            SQL("{0} = new.{0}").format(Identifier(column)) for column in columns if column != meta.pk.attname
        ),
    )
    content = json.dumps([{column: getattr(row, column) for column in columns} for row in rows], default=str)
    with connection.cursor() as cursor:
        cursor.execute(command.as_string(), [content, [row.pk for row in rows]])


def update_locked(rows: models.QuerySet[Any], **changes: object) -> int:
    """Update the rows that a `select_for_update` gives. Call it inside a transaction.

    They are read first: as a subquery, Postgres runs it again for each row if it takes the table for empty.
    """
    return rows.model.objects.filter(pk__in=list(rows.values_list("pk", flat=True))).update(**changes)
