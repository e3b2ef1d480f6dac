"""Whether there is room to write.

This host's folders are measured. The disk of an external Postgres cannot be, so a write that fails for
want of room leaves a mark in Valkey, which needs no disk.
"""

import errno
import os
import shutil
import tempfile
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

import django_rq
from django.conf import settings
from psycopg.errors import DiskFull
from redis import RedisError

FULL_BYTES = 64 << 20  # a large request, and Postgres's log of it
LOW_BYTES = 2 << 30
MARK_S = 60  # a load balancer sends nothing while it stands, so it must lapse by itself
_MARK = "autoreview:disk-full"


class Room(StrEnum):
    OK = "ok"
    LOW = "low"
    FULL = "full"


def room() -> Room:
    """In the fullest place that the app writes to. The shares keep a small, empty volume from counting."""
    home = settings.HOME
    places = [home.path, home.postgres, home.recordings]
    with suppress(FileNotFoundError):  # what Python says when it can write to no temporary folder
        places.append(Path(tempfile.gettempdir()))
    disks = [shutil.disk_usage(place) for place in filter(os.path.exists, places)]
    if _is_marked() or any(disk.free < min(FULL_BYTES, disk.total / 20) for disk in disks):
        return Room.FULL
    return Room.LOW if any(disk.free < min(LOW_BYTES, disk.total / 10) for disk in disks) else Room.OK


def failure_note(error: BaseException | None) -> bool:
    """Returns whether a full disk caused `error`, and if so leaves the mark."""
    no_room = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    if not (no_room or (error and isinstance(error.__cause__, DiskFull))):
        return False
    with suppress(RedisError), django_rq.get_connection("score") as valkey:
        valkey.set(_MARK, 1, ex=MARK_S)
    return True


def is_news() -> bool:
    """True once an hour at most."""
    with django_rq.get_connection("score") as valkey:
        return bool(valkey.set(f"{_MARK}:told", 1, ex=3600, nx=True))


def _is_marked() -> bool:
    with suppress(RedisError), django_rq.get_connection("score") as valkey:
        return bool(valkey.exists(_MARK))
    return False
