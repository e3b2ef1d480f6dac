"""Where recordings are kept, as an entry of Django's `STORAGES`. Nothing here needs Django."""

import errno
from typing import Any

from reviewer.runtime.environment import BUCKET_URL
from reviewer.runtime.home import Home

RETRY_AFTER_S = 30


class Unavailable(OSError):
    """The bucket cannot be used just now. `strerror` says why, and holds no key and nothing of a call."""

    def __init__(self, cause: str) -> None:
        super().__init__(errno.EIO, f"the recordings' bucket is unavailable ({cause})")


def from_environment(home: Home) -> dict[str, Any]:
    """Without a bucket, recordings are kept in the data folder."""
    if not (place := BUCKET_URL.fullmatch(home.addresses.bucket_url)):
        return {"BACKEND": "django.core.files.storage.FileSystemStorage"}
    return {
        "BACKEND": "reviewer.runtime.bucket.Bucket",
        "OPTIONS": {"bucket_name": place["bucket"], "location": place["prefix"].lstrip("/")},
    }
