"""Recordings in an S3-compatible bucket, behaving as they do in a folder.

A missing recording raises `FileNotFoundError`, and every other failure `Unavailable`.
"""

import errno
import io
import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from typing import Any, NoReturn, Self

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

from reviewer.runtime.storage import Unavailable

logger = logging.getLogger(__name__)

READ_AHEAD_BYTES = 1 << 20
# boto's defaults would hold a web thread for five minutes on a silent server.
READING = Config(
    connect_timeout=3,
    read_timeout=5,
    retries={"mode": "standard", "total_max_attempts": 2},
    response_checksum_validation="when_required",  # some servers send the whole object's with a range
)
WRITING = READING.merge(
    Config(
        read_timeout=45,  # a server may digest a large upload before it answers
        request_checksum_calculation="when_required",  # many servers refuse the newer checksums
    )
)
# A killed upload in parts leaves them in the bucket, unlisted, where no erasure reaches them.
IN_ONE_PIECE = TransferConfig(multipart_threshold=5 << 30, use_threads=False)


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, Boto3Error, ClientError) as error:
        cause = _code(error) if isinstance(error, ClientError) else type(error).__name__
        if cause == "NoSuchKey":
            raise FileNotFoundError(errno.ENOENT, "the recording is not in the bucket") from None
        logger.error("The recordings' bucket is unavailable: %s", cause)
        raise Unavailable(cause) from None


def _code(error: ClientError) -> str:
    """An answer to HEAD has no body, and so only a status for its code."""
    code = error.response.get("Error", {}).get("Code") or "unknown"
    return {"403": "AccessDenied", "404": "NoSuchBucket"}.get(code, code)


class _Ranges(io.RawIOBase):
    """Fetches only what is read. django-storages' own file downloads the whole object first."""

    def __init__(self, stored: Any, size: int) -> None:
        self.stored, self.size, self.position = stored, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = offset + {io.SEEK_SET: 0, io.SEEK_CUR: self.position, io.SEEK_END: self.size}[whence]
        return self.position

    def readinto(self, buffer: Any) -> int:
        part = self._fetch(len(buffer))
        buffer[: len(part)] = part
        return len(part)

    def readall(self) -> bytes:
        return self._fetch(self.size)

    def _fetch(self, count: int) -> bytes:
        start, end = self.position, min(self.position + count, self.size)
        if start >= end:
            return b""
        with _as_os_errors(), closing(self.stored.get(Range=f"bytes={start}-{end - 1}")["Body"]) as body:
            part: bytes = body.read()
        self.position += len(part)
        return part


class _Recording(File):
    def __init__(self, name: str, stored: Any, size: int) -> None:
        super().__init__(None, name)
        self.stored, self.size = stored, size

    def open(self, mode: str | None = None, *args: Any, **kwargs: Any) -> Self:
        """Django would look for a closed file on the disk."""
        if self.closed:
            self.file = io.BufferedReader(_Ranges(self.stored, self.size), READ_AHEAD_BYTES)
        self.seek(0)
        return self


class Bucket(S3Storage):
    client_config = READING

    @cached_property
    def _writer(self) -> S3Storage:
        place = {"bucket_name": self.bucket_name, "location": self.location}
        return S3Storage(**place, client_config=WRITING, transfer_config=IN_ONE_PIECE)

    def _object(self, name: str) -> Any:
        return self.bucket.Object(self._normalize_name(name))

    def _open(self, name: str, mode: str = "rb") -> File:
        if mode != "rb":
            raise ValueError("A recording is written once, with save().")
        return _Recording(name, self._object(name), self.size(name)).open()

    def _save(self, name: str, content: File) -> str:
        with _as_os_errors():
            return self._writer.save(name, content)

    def size(self, name: str) -> int:
        with _as_os_errors():
            try:
                return super().size(name)
            except FileNotFoundError:  # which is also said when the whole bucket is missing
                self.bucket.meta.client.head_bucket(Bucket=self.bucket_name)
                raise

    def exists(self, name: str) -> bool:
        try:
            self.size(name)
        except FileNotFoundError:
            return False
        return True

    def delete(self, name: str) -> None:
        """django-storages takes a misnamed bucket for success, and an erased recording would stay."""
        try:
            with _as_os_errors():
                stored = self._object(name)
                if stored.delete().get("DeleteMarker"):  # the bucket keeps versions, so it is only hidden
                    for version in list(self.bucket.object_versions.filter(Prefix=stored.key)):
                        if version.object_key == stored.key:
                            version.delete()
        except FileNotFoundError:
            return

    def listdir(self, name: str) -> tuple[list[str], list[str]]:
        with _as_os_errors():
            return super().listdir(name)

    def get_modified_time(self, name: str) -> Any:
        self.size(name)  # tells a missing recording from a missing bucket
        with _as_os_errors():
            return super().get_modified_time(name)

    def url(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError("A link into the bucket would pass by the access check and the log.")

    def is_public(self, name: str) -> bool:
        """Whether the object can be read without a key."""
        with _as_os_errors():
            try:
                self.unsigned_connection.Object(self.bucket_name, self._normalize_name(name)).load()
            except ClientError:
                return False
        return True
