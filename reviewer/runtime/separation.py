"""Keeps the demo's synthetic calls and a real installation's data apart, in both directions.

A marker file makes a data folder the demo's. Such a folder ignores `DATABASE_URL` and `REDIS_URL`.
"""

import os

from reviewer.runtime import servers
from reviewer.runtime.environment import Folders, SetupError
from reviewer.runtime.home import Home, default_folder

DEMO_USERS = ("admin", "supervisor", "reviewer")
FOR_REAL_CALLS = ("serve", "import_calls")
# What the demo's data would mix with, be sent to, or overwrite.
REAL_ROWS = {
    "reviewer_call": ("calls", "true"),
    "reviewer_field": ("field definitions", "true"),
    "reviewer_user": ("users with the demo's names", f"username IN {DEMO_USERS}"),
}


def choose_home(command: str) -> None:
    """Call before the settings are loaded, since they depend on the outcome."""
    if command == "demo":
        if not Folders().home:
            os.environ["AUTOREVIEW_HOME"] = str(default_folder("autoreview-demo"))
        _claim_for_demo(Home.from_environment())
    elif command in FOR_REAL_CALLS and (home := Home.from_environment()).is_demo:
        raise SetupError(
            f"{home.path} holds the demo, whose model learned from synthetic calls. "
            f"For {command}, set AUTOREVIEW_HOME to another folder."
        )


def _claim_for_demo(home: Home) -> None:
    if home.is_demo:
        return
    if home.was_used and (found := _real_content(home)):
        raise SetupError(
            f"{home.path} belongs to a real installation: {found}. "
            "Unset AUTOREVIEW_HOME, or name a new folder, for the demo."
        )
    home.create()
    os.close(home.open_private(home.demo_marker.name))


def _real_content(home: Home) -> str | None:
    if home.addresses.database_url or not home.postgres.exists():
        return "it may keep its calls in an external database"
    if servers.in_use(home):
        return "it is running"
    with servers.running(home), servers.Postgres(home).connect(servers.DATABASE) as connection:
        tables = {name for (name,) in connection.execute("SELECT tablename FROM pg_tables")}
        for table, (content, condition) in REAL_ROWS.items():
            if (
                table in tables
                and connection.execute(f"SELECT FROM {table} WHERE {condition} LIMIT 1").rowcount
            ):
                return f"it holds {content}"
    return None
