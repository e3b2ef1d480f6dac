"""The database as plain SQL: written by pg_dump, and read back through our own connection.

psql would commit on a connection of its own. On ours, loading shares one transaction with the migrations.
"""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from itertools import takewhile
from typing import IO, Any

from django.db import connection
from psycopg.conninfo import make_conninfo

from reviewer.runtime import servers
from reviewer.runtime.environment import SetupError

OPTIONS = (
    *("--no-password", "--encoding=UTF8", "--no-owner", "--no-privileges", "--no-comments"),
    *("--no-tablespaces", "--no-publications", "--no-subscriptions", "--no-security-labels"),
    "--exclude-table-data=*.django_session",  # a session's key is as good as a password
    "--exclude-table-data=*.reviewer_recordingplace",  # they will be wherever the backup is restored
)
NOT_ON_A_COMMAND_LINE = ("password", "sslpassword")
# psql's own commands, the schema that is already there, and a setting that servers before 17 lack.
SKIPPED = (b"\\", b"CREATE SCHEMA ", b"SET transaction_timeout ")
END_OF_ROWS = b"\\.\n"


def ask(query: str) -> list[Any]:
    """The first column of each row."""
    with connection.cursor() as cursor:
        cursor.execute(query)
        return [row[0] for row in cursor.fetchall()] if cursor.description else []


def schema_name() -> str:
    return str(ask("SELECT current_schema()")[0])


def snapshot_begin() -> str:
    """Call it first in a transaction, which then sees exactly what `dump` will."""
    ask("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
    ask("SET LOCAL idle_in_transaction_session_timeout = 0")
    return str(ask("SELECT pg_export_snapshot()")[0])


def dump(snapshot: str, target: IO[bytes]) -> None:
    given = connection.get_connection_params()
    address = {
        name: value
        for name, value in given.items()
        if isinstance(value, str | int) and name not in (*NOT_ON_A_COMMAND_LINE, "prepare_threshold")
    }
    command = [_pg_dump(), *OPTIONS, f"--snapshot={snapshot}", f'--schema="{schema_name()}"']
    environment = os.environ | ({"PGPASSWORD": given["password"]} if "password" in given else {})
    with (
        tempfile.TemporaryFile() as complaints,
        subprocess.Popen(
            [*command, f"--dbname={make_conninfo('', **address)}"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=complaints,
            env=environment,
        ) as process,
    ):
        assert process.stdout
        shutil.copyfileobj(process.stdout, target, 1 << 20)
        if process.wait():
            complaints.seek(0)
            raise SetupError(f"pg_dump failed. {complaints.read(2000).decode(errors='replace').strip()}")


def foreign_tables() -> list[str]:
    """Those in our schema that are not ours."""
    return sorted(set(_tables()) - {*connection.introspection.django_table_names(), "django_migrations"})


def tables_lock() -> None:
    ask(f"LOCK TABLE {_table_list()}")


def replace_with(lines: Iterable[bytes]) -> None:
    """Drop our tables and run a dump in their place. Call it inside a transaction."""
    ask(f"DROP TABLE {_table_list()}")
    for function in ask(
        "SELECT oid::regprocedure FROM pg_proc "
        "WHERE pronamespace = current_schema()::regnamespace AND starts_with(proname, 'reviewer_')"
    ):
        ask(f"DROP FUNCTION {function}")
    _run(lines)
    ask("RESET ALL")  # the dump has emptied the search path, among other things
    connection.ensure_timezone()
    ask(f"ANALYZE {_table_list()}")


def others_connected() -> bool:
    """Whether the app is at work on this database, on any host."""
    others = (
        "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND usename = session_user "
        "AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
    )
    return bool(ask(others))


def _run(lines: Iterable[bytes]) -> None:
    stream = iter(lines)
    statements: list[bytes] = []
    with connection.wrap_database_errors, connection.connection.cursor() as cursor:
        for line in stream:
            if line.startswith(b"COPY ") and line.endswith(b" FROM stdin;\n"):
                cursor.execute(b"".join(statements))
                statements.clear()
                with cursor.copy(line) as copy:
                    for row in takewhile(END_OF_ROWS.__ne__, stream):
                        copy.write(row)
            elif not line.startswith(SKIPPED):
                statements.append(line)
        cursor.execute(b"".join(statements))


def _tables() -> list[str]:
    return ask("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")


def _table_list() -> str:
    return ", ".join(map(connection.ops.quote_name, _tables()))


def _pg_dump() -> str:
    """It refuses a server newer than itself, which an external one may be."""
    needed = int(ask("SHOW server_version_num")[0]) // 10_000
    if needed <= servers.POSTGRES_VERSION:
        return str(servers.program("pg_dump"))
    if (found := shutil.which("pg_dump")) and _version(found) >= needed:
        return found
    raise SetupError(
        f"The database runs Postgres {needed}, and the app's own pg_dump reads up to "
        f"{servers.POSTGRES_VERSION}. Put pg_dump {needed} or later on PATH."
    )


def _version(program: str) -> int:
    said = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    return int(found[0]) if (found := re.search(r"\d+", said)) else 0
