"""Folders and zip files into the files that they hold."""

import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from autoreview.formats import captions
from autoreview.formats.files import JSON_SUFFIXES, TABLE_SUFFIXES, suffix_of
from autoreview.formats.records import Problem
from autoreview.formats.sheets.archives import METHODS, directory_bytes
from autoreview.schema.errors import InputError, TooLarge

Source = tuple[str, Callable[[], AbstractContextManager[IO[bytes]]]]  # a name, and how to open it
SUFFIXES = (*JSON_SUFFIXES, *TABLE_SUFFIXES, *captions.SUFFIXES, ".txt", ".xls", ".zip")
NOTHING_TO_READ = f"it holds no file that ends in {', '.join(SUFFIXES[:-3])} or .txt"
MAX_DIRECTORY_BYTES = 8 << 20  # the zip's list of files: about 100,000
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)


def files_in(paths: Iterable[Path | str]) -> list[Path]:
    """Each folder gives way to the files under it, in order of name. One that has none stays."""
    return [file for path in map(Path, paths) for file in _under(path) or [path]]


def _under(folder: Path) -> list[Path]:
    if not os.path.isdir(folder):
        return []
    found = (path for path in folder.rglob("*") if _is_wanted(path.relative_to(folder).as_posix()))
    return [path for path in sorted(found) if path.is_file()]


def _is_wanted(name: str) -> bool:
    """Recordings and notes are not, nor what macOS and Excel leave beside a file."""
    is_litter = any(part.startswith((".", "~$", "__MACOSX")) for part in PurePosixPath(name).parts)
    return suffix_of(name) in SUFFIXES and not is_litter


def unzip(
    sources: list[Source], most_bytes: int | None, stack: ExitStack
) -> tuple[list[Source], list[Problem]]:
    """Each zip gives way to its files, which can be read until `stack` closes."""
    files: list[Source] = []
    problems = []
    for name, open_file in sources:
        if not name.lower().endswith(".zip"):
            files.append((name, open_file))
            continue
        try:
            files += _members(name, stack.enter_context(open_file()), most_bytes)
        except InputError as error:
            problems.append(Problem(name, None, str(error), too_large=isinstance(error, TooLarge)))
        except _DAMAGE:
            problems.append(Problem(name, None, "the zip is damaged or cut short"))
        except OSError as error:
            problems.append(Problem(name, None, error.strerror or "cannot be read"))
    return files, problems


def _members(name: str, file: IO[bytes], most_bytes: int | None) -> list[Source]:
    if directory_bytes(file) > MAX_DIRECTORY_BYTES:
        raise TooLarge(f"the zip's list of files is larger than {MAX_DIRECTORY_BYTES >> 20} MB")
    archive = zipfile.ZipFile(file)
    members = [one for one in archive.infolist() if not one.is_dir() and _is_wanted(_path_of(one))]
    if not members:
        raise InputError(NOTHING_TO_READ)
    if any(one.flag_bits & 1 or one.compress_type not in METHODS for one in members):
        raise InputError("the zip has a password or an unusual compression; unpack it first")
    if most_bytes and sum(one.file_size for one in members) > most_bytes:
        raise TooLarge(f"larger than {most_bytes >> 20} MB once decompressed")
    # Their own limits would multiply the zip's.
    if most_bytes and any(_path_of(one).lower().endswith(".gz") for one in members):
        raise InputError("the zip holds gzipped files; unpack it first")
    return [
        (f"{name}/{_path_of(one)}", partial(_open, archive, one)) for one in sorted(members, key=_path_of)
    ]


def _path_of(member: zipfile.ZipInfo) -> str:
    return member.filename.replace("\\", "/")


@contextmanager
def _open(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    try:
        with archive.open(member) as file:
            yield file
    except _DAMAGE:
        raise OSError(0, "the zip is damaged here; what was read of this file may be wrong") from None
