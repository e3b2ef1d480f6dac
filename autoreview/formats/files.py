"""Opens a file, tells what it holds and hands it to the right reader."""

import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path

from autoreview.calls import Call
from autoreview.errors import InputError
from autoreview.fields import Form
from autoreview.formats.documents import BrokenStream, split_documents
from autoreview.formats.parsing import parse_call
from autoreview.formats.records import Problem

GZIP_MAGIC = b"\x1f\x8b"


def read_calls(
    path: Path | str, form: Form | None = None, bot: str | None = None
) -> Iterator[Call | Problem]:
    """The file's calls in order, with a `Problem` for each part that cannot be read. Never raises."""
    source = str(path)
    try:
        with open(path, "rb") as file:
            plain = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MAGIC) else file
            text = io.TextIOWrapper(plain, encoding="utf-8-sig", errors="surrogateescape")
            for line, document in split_documents(text):
                try:
                    yield parse_call(document)
                except InputError as error:
                    yield Problem(source, line, str(error))
    except BrokenStream as error:
        yield Problem(source, error.line, f"{error}; nothing after it was read")
    except (EOFError, zlib.error, gzip.BadGzipFile):
        yield Problem(source, None, "the gzip data is damaged or cut short; nothing after that was read")
    except OSError as error:
        yield Problem(source, None, error.strerror or "cannot be read")
