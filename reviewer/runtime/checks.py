"""What `check --deploy` adds to Django's own checks."""

from typing import Any
from uuid import uuid4

from django.conf import settings
from django.core import checks
from django.core.files.base import ContentFile
from django.core.files.storage import storages

from reviewer.runtime import storage


def check_bucket(**options: Any) -> list[checks.CheckMessage]:
    """Do with a trial object all that is done with a recording."""
    if not storage.bucket_url(settings.HOME):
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
