"""Where recordings are kept, as an entry of Django's `STORAGES`. Nothing here needs Django."""

import errno
import os
import re
from typing import Any
from urllib.parse import urlsplit

from reviewer.runtime.home import Home, SetupError

BUCKET_URL = re.compile(r"s3://(?P<bucket>[A-Za-z0-9][\w.-]{1,254})(?P<prefix>(?:/[\w=-][\w.=-]*)*)/?", re.A)
KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
RETRY_AFTER_S = 30


class Unavailable(OSError):
    """The bucket cannot be used just now. `strerror` says why, and holds no key and nothing of a call."""

    def __init__(self, cause: str) -> None:
        super().__init__(errno.EIO, f"the recordings' bucket is unavailable ({cause})")


def bucket_url(home: Home) -> str | None:
    """None if recordings are kept in the data folder, as the demo's always are."""
    return home.external_url("AUTOREVIEW_S3_URL")


def from_environment(home: Home) -> dict[str, Any]:
    """boto reads its own variables. The errors quote no value, since a mistaken one may hold a key."""
    url = bucket_url(home)
    if not url:
        return {"BACKEND": "django.core.files.storage.FileSystemStorage"}
    place = BUCKET_URL.fullmatch(url)
    if not place:
        raise SetupError(
            "AUTOREVIEW_S3_URL must be s3://BUCKET or s3://BUCKET/PREFIX, in letters, digits and . _ - /. "
            f"The server's address goes in AWS_ENDPOINT_URL, and the keys in {' and '.join(KEYS)}."
        )
    _check_boto_variables()
    return {
        "BACKEND": "reviewer.runtime.bucket.Bucket",
        "OPTIONS": {"bucket_name": place["bucket"], "location": place["prefix"].lstrip("/")},
    }


def _check_boto_variables() -> None:
    """boto would find these faults only when the first recording arrives."""
    for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"):
        if (endpoint := os.environ.get(name)) and not _is_endpoint(endpoint):
            raise SetupError(f"{name} must be an address such as https://s3.example.org:9000.")
    if len(missing := [name for name in KEYS if not os.environ.get(name)]) == 1:
        raise SetupError(f"{missing[0]} is not set, though the other half of the key is.")


def _is_endpoint(url: str) -> bool:
    from botocore.utils import is_valid_endpoint_url, is_valid_ipv6_endpoint_url

    try:
        parts = urlsplit(url)
        plain = parts.scheme in ("http", "https") and parts.username is None and parts.port != 0
    except ValueError:
        return False
    return plain and bool(is_valid_endpoint_url(url) or is_valid_ipv6_endpoint_url(url))
