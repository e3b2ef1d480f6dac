"""All recordings lie in one place, since erasure could not reach a second host's folder."""

import errno
import socket

from django.conf import settings
from django.core.files.storage import default_storage

from reviewer.models import Call, RecordingPlace
from reviewer.runtime import dumps
from reviewer.runtime.storage import Unavailable

SAMPLE = 50  # of the oldest recordings, and as many of the newest, show whether they were copied here


class Elsewhere(Unavailable):
    """As with a bucket that is down, no recording can be stored or deleted from here."""

    def __init__(self, place: RecordingPlace | None) -> None:
        OSError.__init__(
            self,
            errno.EXDEV,
            f"this installation keeps its recordings in {place or 'another place'}, and this process has "
            f"{_here()}. Hosts that share a database need the same AUTOREVIEW_S3_URL",
        )


def place_is_known() -> bool:
    """False only before the first recording or `serve`, also after an upgrade or a restore."""
    return RecordingPlace.objects.exists()


def place_check() -> None:
    """Raises `Elsewhere` if the recordings are known to lie where this process cannot reach them."""
    if place := RecordingPlace.objects.exclude(key=_here().key).first():
        raise Elsewhere(place)


def place_claim() -> None:
    """Call it before storing a recording: the first place to be used is the only one. Raises `Elsewhere`."""
    if not place_is_known():
        if (names := _sample()) and not any(map(default_storage.exists, names)):
            raise Elsewhere(None)
        RecordingPlace.objects.bulk_create([_here()], ignore_conflicts=True)
    place_check()


def place_adopt(*, insist: bool = False) -> None:
    """As `place_claim`, but the place may move here, if the app is stopped and the recordings were copied."""
    try:
        place_claim()
    except Elsewhere:
        if not insist and (dumps.others_connected() or not all(map(default_storage.exists, _sample()))):
            raise
        _here().save()


def _here() -> RecordingPlace:
    if bucket := settings.HOME.addresses.bucket_url.rstrip("/"):
        return RecordingPlace(pk=1, key=bucket, name=f"the bucket {bucket}")
    name = f"the folder {settings.HOME.recordings} on {socket.gethostname()}"
    return RecordingPlace(pk=1, key=settings.HOME.identity(), name=name)


def _sample() -> set[str]:
    names = Call.objects.exclude(recording="").values_list("recording", flat=True)
    return {*names.order_by("pk")[:SAMPLE], *names.order_by("-pk")[:SAMPLE]}
