"""Keeps the database's tables in step with the code."""

from functools import cache

from django.apps.registry import Apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from reviewer.runtime.environment import SetupError

MIGRATION_LOCK = 0x6175746F  # an arbitrary key for Postgres's advisory locks


@cache
def _latest_migrations() -> frozenset[tuple[str, str]]:
    return frozenset(MigrationLoader(None).graph.leaf_nodes())


def is_migrated() -> bool:
    return _latest_migrations() <= MigrationRecorder(connection).applied_migrations().keys()


def models_as_stored() -> Apps:
    """The models that fit the database as it stands, which an earlier version may have left."""
    loader = MigrationLoader(connection)
    return loader.project_state([key for key in loader.applied_migrations if key in loader.graph]).apps


def check_database() -> None:
    """An external database was made by someone else, and may not be able to hold ours."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT current_setting('server_encoding'), has_schema_privilege(current_schema, 'CREATE')"
        )
        encoding, may_create = cursor.fetchone()
    if encoding != "UTF8":
        raise SetupError(f"The database in DATABASE_URL is encoded as {encoding}. Create it as UTF8.")
    if not may_create:
        raise SetupError("The user in DATABASE_URL may not create tables. Make it the database's owner.")


def _refuse_later_tables() -> None:
    """This version would neither keep a later one's promises nor erase from its tables."""
    known = MigrationLoader(None).disk_migrations
    if any(
        key[0] == "reviewer" and key not in known
        for key in MigrationRecorder(connection).applied_migrations()
    ):
        raise SetupError(
            "A later Auto Review has migrated this database. Upgrade here too, or restore a backup from "
            "before that into an empty installation."
        )


def migrate() -> None:
    """Apply what is missing. Several processes, on any hosts, may call this at once."""
    _refuse_later_tables()
    if is_migrated():
        return
    check_database()
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    try:
        call_command("migrate", interactive=False, verbosity=0)
    finally:
        connection.close()  # releases the lock
