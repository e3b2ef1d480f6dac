"""The embedded Postgres and Valkey, on private sockets, shared by every command that uses a data folder.

Liveness rests on file locks, which the kernel releases however a process ends. Each command holds a
shared lock, so the last one out can tell. Each server inherits a lock of its own, so a stale process
id is never mistaken for a running server.
"""

import fcntl
import os
import pwd
import shutil
import signal
import subprocess
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
import psycopg
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from reviewer.runtime import programs
from reviewer.runtime.environment import SetupError
from reviewer.runtime.home import Home, is_root

POSTGRES_VERSION = 17
PACKAGES = (f"postgresql {POSTGRES_VERSION}.*", "valkey-server")
DATABASE = "autoreview"
START_TIMEOUT_S = 300  # recovery after a crash replays the log first
STOP_TIMEOUT_S = 60
POSTGRES_SETTINGS = {
    "listen_addresses": "",
    "max_connections": "320",  # enough for the most web processes and workers that `serve` allows
    "jit": "off",
    "random_page_cost": "1.1",
    "shared_buffers": "256MB",
    "default_toast_compression": "lz4",  # transcripts are stored several times faster than with pglz
    "work_mem": "16MB",
    # Failed statements and their errors quote values, so they stay out of the log.
    "log_min_messages": "log",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


def program(name: str) -> Path:
    """The path of one of the servers' programs, such as `pg_dump`."""
    return programs.installed(f"servers-{POSTGRES_VERSION}", PACKAGES) / "bin" / name


@contextmanager
def _opened(home: Home, name: str) -> Iterator[int]:
    descriptor = home.open_private(name)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextmanager
def _in_control(home: Home) -> Iterator[None]:
    """Only one process at a time starts or stops servers."""
    with _opened(home, "control.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _account(home: Home) -> pwd.struct_passwd:
    """Whom root runs the servers as, since Postgres refuses to run as root."""
    with suppress(FileNotFoundError, KeyError):
        if owner := home.postgres.stat().st_uid:
            return pwd.getpwuid(owner)
    with suppress(KeyError):
        return pwd.getpwnam("postgres")
    return pwd.getpwnam("nobody")


class Server(ABC):
    name: str
    stop_signal: signal.Signals

    def __init__(self, home: Home) -> None:
        self.home = home

    @abstractmethod
    def answers(self) -> bool: ...

    @abstractmethod
    def prepare(self) -> list[str | Path]:
        """Get the files ready, knowing that no earlier instance is alive; returns the command."""

    def start(self) -> None:
        """Return once the server answers, launching it unless it is already on its way."""
        deadline, launched = time.monotonic() + START_TIMEOUT_S, False
        while not self.answers():
            with _opened(self.home, f"{self.name}.lock") as lock:
                dead = _try_lock(lock)
                if (dead and launched) or time.monotonic() > deadline:
                    log = self.home.path / f"{self.name}.log"
                    last_lines = log.read_text(errors="replace").splitlines()[-5:]
                    raise SetupError("\n".join([f"{self.name} did not start. From {log}:", *last_lines]))
                if dead:
                    self._launch(lock)
                    launched = True
            time.sleep(0.02)

    def stop(self) -> None:
        with _opened(self.home, f"{self.name}.lock") as lock:
            if _try_lock(lock):
                return
            with suppress(psutil.Error, ValueError):
                process = psutil.Process(int(os.read(lock, 20)))
                if process.name() == self.name:
                    process.send_signal(self.stop_signal)
            deadline = time.monotonic() + STOP_TIMEOUT_S
            while not _try_lock(lock) and time.monotonic() < deadline:
                time.sleep(0.02)

    def _launch(self, lock: int) -> None:
        self._make_private_folder(self.home.sockets)
        command = self.prepare()
        with _opened(self.home, f"{self.name}.log") as log:
            # A session of its own: another command may still need it when this one gets Ctrl-C.
            process = subprocess.Popen(
                command, stdout=log, stderr=log, pass_fds=[lock], start_new_session=True, **self._options()
            )
        os.ftruncate(lock, 0)
        os.write(lock, str(process.pid).encode())
        threading.Thread(target=process.wait, daemon=True).start()  # leaves no zombie

    def _options(self) -> dict[str, Any]:
        options = {"cwd": "/", "env": {"LC_ALL": "C", "PATH": os.defpath}, "stdin": subprocess.DEVNULL}
        if not is_root():
            return options
        account = _account(self.home)
        return {**options, "user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}

    def _make_private_folder(self, folder: Path) -> None:
        owner = _account(self.home).pw_uid if is_root() else os.geteuid()
        folder.mkdir(mode=0o700, exist_ok=True)
        if folder.is_symlink() or folder.stat().st_uid not in (owner, os.geteuid()):
            raise SetupError(f"{folder} belongs to another user. Run as that user, or remove it.")
        os.chown(folder, owner, -1)
        folder.chmod(0o700)
        if is_root() and subprocess.run(["test", "-w", folder], **self._options()).returncode:
            raise SetupError(
                f"Postgres cannot run as root, and user {_account(self.home).pw_name} cannot reach {folder}. "
                "Set AUTOREVIEW_HOME to a folder whose parents anyone may enter, or run as another user."
            )


class Postgres(Server):
    name = "postgres"
    stop_signal = signal.SIGINT  # the fast shutdown, which does not wait for clients

    def connect(self, database: str = "postgres") -> psycopg.Connection:
        return psycopg.connect(
            host=str(self.home.sockets), port=5432, user=DATABASE, dbname=database, autocommit=True
        )

    def answers(self) -> bool:
        try:
            with self.connect() as connection:
                if not connection.execute("SELECT FROM pg_database WHERE datname = %s", [DATABASE]).rowcount:
                    connection.execute(f"CREATE DATABASE {DATABASE}")
        except psycopg.OperationalError:
            return False
        return True

    def prepare(self) -> list[str | Path]:
        if not self.home.postgres.exists():
            self._create_cluster()
        for stale in (self.home.postgres / "postmaster.pid", self.home.sockets / ".s.PGSQL.5432.lock"):
            stale.unlink(missing_ok=True)
        settings = [f"--{name}={value}" for name, value in POSTGRES_SETTINGS.items()]
        return [program("postgres"), "-D", self.home.postgres, "-k", self.home.sockets, *settings]

    def _create_cluster(self) -> None:
        """Build it aside, so that an interruption leaves no half-made database."""
        draft = self.home.path / "postgres-draft"
        shutil.rmtree(draft, ignore_errors=True)
        self._make_private_folder(draft)
        options = ["--auth=trust", "--encoding=UTF8", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        command = [str(program("initdb")), f"--pgdata={draft}", f"--username={DATABASE}", *options]
        done = subprocess.run(
            [*command, "--data-checksums"], capture_output=True, text=True, **self._options()
        )
        if done.returncode:
            raise SetupError(f"Could not create the database in {self.home.path}:\n{done.stderr}")
        draft.rename(self.home.postgres)


class Valkey(Server):
    """Holds only job ids, which the sweep can recreate, so it never writes to disk."""

    name = "valkey-server"
    stop_signal = signal.SIGTERM

    @property
    def socket(self) -> Path:
        return self.home.sockets / "valkey.sock"

    def answers(self) -> bool:
        try:
            with redis.Redis(unix_socket_path=str(self.socket), retry=Retry(NoBackoff(), 0)) as client:
                return bool(client.ping())
        except redis.RedisError:
            return False

    def prepare(self) -> list[str | Path]:
        address: list[str | Path] = ["--port", "0", "--unixsocket", self.socket, "--dir", self.home.sockets]
        return [program(self.name), *address, "--save", "", "--loglevel", "warning"]


def _embedded(home: Home) -> list[Server]:
    addresses = home.addresses
    servers = [(Postgres(home), addresses.database_url), (Valkey(home), addresses.redis_url)]
    return [server for server, external in servers if not external]


def in_use(home: Home) -> bool:
    """Whether any command is running on this data folder."""
    with _in_control(home), _opened(home, "users.lock") as lease:
        return not _try_lock(lease)


def revive(home: Home) -> None:
    """Restart any embedded server that has died. Call it only inside `running`."""
    with _in_control(home):
        for server in _embedded(home):
            server.start()


@contextmanager
def running(home: Home) -> Iterator[None]:
    """Keep the embedded servers up for the block. The last process to leave stops them."""
    home.create()
    pid = os.getpid()
    with _opened(home, "users.lock") as lease:
        with _in_control(home):
            fcntl.flock(lease, fcntl.LOCK_SH)
        try:
            revive(home)
            yield
        finally:
            if os.getpid() == pid:  # a forked child shares its parent's lease, and must leave it alone
                _leave(home, lease)


def _leave(home: Home, lease: int) -> None:
    with _in_control(home):
        if _try_lock(lease):
            Valkey(home).stop()
            Postgres(home).stop()
            shutil.rmtree(home.sockets, ignore_errors=True)
        fcntl.flock(lease, fcntl.LOCK_UN)
