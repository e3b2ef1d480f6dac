"""Our additions to Django's system checks."""

import ctypes
import platform
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.core import checks
from django.core.files.base import ContentFile
from django.core.files.storage import storages


def check_openmp(**options: Any) -> list[checks.CheckMessage]:
    """XGBoost's macOS wheel needs libomp, which `./run` provides and pip cannot.

    Without this, it would first show in a worker, whose log keeps no exception's message.
    """
    package = find_spec("xgboost") if platform.system() == "Darwin" else None
    for library in Path(package.origin or "").parent.glob("lib/*.dylib") if package else ():
        try:
            ctypes.CDLL(str(library))
        except OSError as error:
            return [
                checks.Error(
                    f"XGBoost cannot load: {error}", "Run `brew install libomp`.", id="reviewer.E003"
                )
            ]
    return []


def check_bucket(**options: Any) -> list[checks.CheckMessage]:
    """Do with a trial object all that is done with a recording."""
    if not settings.HOME.addresses.bucket_url:
        return []
    try:
        public = _try_out(storages["default"])
    except OSError as error:
        hint = "Check AUTOREVIEW_S3_URL and the AWS_ variables. The key must list, read, write and delete."
        return [checks.Error(f"A trial failed: {error.strerror}.", hint, id="reviewer.E001")]
    if public:
        hint = "Turn off the bucket's public access."
        return [checks.Error("Anyone can read the recordings' bucket.", hint, id="reviewer.E002")]
    return []


def _try_out(bucket: Any) -> bool:
    """Returns whether the object was public."""
    name = bucket.save(f"recordings/trial-{uuid4().hex}", ContentFile(b"trial"))
    try:
        with bucket.open(name) as trial:
            trial.read()
        public: bool = bucket.is_public(name)
    finally:
        bucket.delete(name)
    bucket.exists(name)  # without the right to list, S3 refuses to say that an object is missing
    return public
