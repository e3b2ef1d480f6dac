"""The data folder: where it is, and what lives in it. Nothing here needs Django."""

import hashlib
import os
import re
import secrets
import stat
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from reviewer.runtime.environment import Addresses, Folders, SetupError

OUR_ENTRIES = re.compile(
    r"postgres(-draft)?|recordings|sockets|secret-key|identity|holds-the-demo"
    r"|(postgres|valkey-server)\.(lock|log)|(control|users|demo)\.lock"
)


def is_root() -> bool:
    return os.geteuid() == 0


def default_folder(name: str = "autoreview") -> Path:
    if is_root():  # Postgres runs as another user, who cannot enter root's own folder
        return Path("/var/lib") / name
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support" / name
    return (Folders().user_data or Path.home() / ".local/share") / name


def cache_folder() -> Path:
    """Downloaded programs, shared by all of a user's data folders."""
    if is_root():
        return Path("/var/cache/autoreview")
    return (Folders().user_cache or Path.home() / ".cache") / "autoreview"


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def from_environment(cls) -> Self:
        return cls((Folders().home or default_folder()).expanduser().resolve())

    @property
    def postgres(self) -> Path:
        return self.path / "postgres"

    @property
    def recordings(self) -> Path:
        return self.path / "recordings"

    @property
    def demo_marker(self) -> Path:
        return self.path / "holds-the-demo"

    @property
    def is_demo(self) -> bool:
        return os.path.isfile(self.demo_marker)

    @property
    def was_used(self) -> bool:
        return os.path.exists(self.path / "users.lock") or os.path.exists(self.postgres)

    @property
    def sockets(self) -> Path:
        """Inside the data folder, unless that path is too long for a socket or would need quoting."""
        inside = self.path / "sockets"
        if re.fullmatch(r"[A-Za-z0-9_./-]{1,80}", str(inside)):
            return inside
        return Path("/tmp") / f"autoreview-{hashlib.sha256(bytes(self.path)).hexdigest()[:16]}"

    @property
    def addresses(self) -> Addresses:
        """The demo has none, since it never leaves its own folder."""
        return Addresses.model_construct() if self.is_demo else Addresses()

    def create(self) -> None:
        """Make the folder, private to its owner. Root's lets Postgres pass through, but not look.

        A folder that holds other files too may be shared, so it stays open. Each entry of ours is private,
        even if a copy has loosened it.
        """
        try:
            for parent in reversed(self.path.parents):
                if not parent.exists():
                    parent.mkdir(mode=0o755, exist_ok=True)  # whoever can write there can swap the folder
            self.path.mkdir(mode=0o700, exist_ok=True)
            self.recordings.mkdir(mode=0o700, exist_ok=True)
            self._close_to_others()
        except OSError as error:
            raise SetupError(
                f"Cannot keep data in {self.path}: {error.strerror}. Set AUTOREVIEW_HOME to another folder."
            ) from None

    def _close_to_others(self) -> None:
        entries = [entry for entry in self.path.iterdir() if entry.name != "lost+found"]
        ours = [entry for entry in entries if OUR_ENTRIES.fullmatch(entry.name)]
        for entry in ours:
            with suppress(FileNotFoundError):  # the sockets go when the last command ends
                status = entry.lstat()
                mine = is_root() or status.st_uid == os.geteuid()
                if mine and status.st_mode & 0o077 and not stat.S_ISLNK(status.st_mode):
                    entry.chmod(status.st_mode & 0o700)
        status = self.path.stat()
        if status.st_uid == os.geteuid() and self.path != Path.home():
            mode = 0o700 if ours == entries else stat.S_IMODE(status.st_mode)
            self.path.chmod(mode | 0o011 if is_root() else mode)

    def open_private(self, name: str) -> int:
        """A descriptor for appending to a file that only the owner can read."""
        return os.open(self.path / name, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600)

    def secret_key(self) -> str:
        return self._random_text("secret-key")

    def identity(self) -> str:
        """Tells this folder from any other, whatever its host is called and wherever it is moved."""
        return self._random_text("identity")

    def _random_text(self, name: str) -> str:
        file = self.path / name
        if not file.exists():
            self.create()
            with tempfile.NamedTemporaryFile("w", dir=self.path) as draft:
                draft.write(secrets.token_urlsafe(50))
                draft.flush()
                os.fsync(draft.fileno())
                with suppress(FileExistsError):  # another process was first, and all must agree
                    os.link(draft.name, file)
        return file.read_text().strip()
