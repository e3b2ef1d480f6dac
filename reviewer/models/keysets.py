"""A column that holds a set of primary keys as runs, so that a million consecutive ones take a few bytes."""

from typing import Any

from django.db import models
from psycopg.types.multirange import Int8Multirange
from psycopg.types.range import Range


class KeySetField(models.Field):
    """Written from keys or from what `KeySetOf` returned; read as Postgres's ranges."""

    def db_type(self, connection: Any) -> str:
        return "int8multirange"

    def get_prep_value(self, value: Any) -> Int8Multirange | None:
        if value is None:
            return None
        # Postgres joins the ranges that touch.
        return Int8Multirange(part if isinstance(part, Range) else Range(part, part + 1) for part in value)


@KeySetField.register_lookup
class Holds(models.Lookup):
    """`column__holds=key`, or as an expression of its own, `Holds(keys, F("key"))`."""

    lookup_name = "holds"
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        (keys, first), (key, second) = (
            side(compiler, connection) for side in (self.process_lhs, self.process_rhs)
        )
        return f"{keys} @> ({key})::bigint", [*first, *second]


class KeySetOf(models.Aggregate):
    """The distinct values of a column, gathered by Postgres. None if there are no rows."""

    template = "range_agg(int8range(%(expressions)s, %(expressions)s + 1))"
    output_field = KeySetField()
