"""`autoreview-web` and `manage.py`: Django's commands, with the database and the queue started for them."""

import gc
import os
import signal
import sys

import django
from django.core.management import execute_from_command_line, get_commands
from django.db import OperationalError, connections

from reviewer.runtime import separation, servers
from reviewer.runtime.environment import SetupError
from reviewer.runtime.home import Home

NEED_NO_SERVERS = {"check", "collectstatic", "diffsettings", "findstatic", "sendtestemail"}
TAKE_THE_SCHEMA_AS_IT_IS = {
    "backup",
    "dbshell",
    "makemigrations",
    "migrate",
    "showmigrations",
    "sqlmigrate",
    "squashmigrations",
}


def main() -> None:
    gc.set_threshold(50_000)  # at the usual 700, looking for cycles takes a sixth of start-up
    os.environ["DJANGO_SETTINGS_MODULE"] = "reviewer.settings"
    for ending in (signal.SIGTERM, signal.SIGHUP):  # unwind, so that the servers are stopped
        if signal.getsignal(ending) is signal.SIG_DFL:
            signal.signal(ending, lambda number, frame: sys.exit(128 + number))
    try:
        _run(sys.argv)
    except SetupError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _run(argv: list[str]) -> None:
    command = argv[1] if len(argv) > 1 else "help"
    wants_help = bool({"-h", "--help"} & set(argv))
    if not wants_help:
        separation.choose_home(command)
    django.setup()
    if wants_help or command not in get_commands() or command in NEED_NO_SERVERS:
        execute_from_command_line(argv)
        return
    home = Home.from_environment()
    if command == "restore" and home.was_used and servers.in_use(home):
        raise SetupError(
            f"Auto Review is running in {home.path}. Stop `serve` and every other command first."
        )
    with servers.running(home):
        _connect()
        if command not in TAKE_THE_SCHEMA_AS_IT_IS:
            from reviewer.runtime.schema import migrate

            migrate()
        execute_from_command_line(argv)


def _connect() -> None:
    try:
        connections["default"].ensure_connection()
    except OperationalError as error:
        raise SetupError(f"Cannot reach the database; check DATABASE_URL. {error}") from None


if __name__ == "__main__":
    main()
