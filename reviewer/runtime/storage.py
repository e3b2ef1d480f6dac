"""Where recordings are kept, as an entry of Django's `STORAGES`. Nothing here needs Django."""

from typing import Any

from reviewer.runtime.home import Home


def from_environment(home: Home) -> dict[str, Any]:
    return {"BACKEND": "django.core.files.storage.FileSystemStorage"}
