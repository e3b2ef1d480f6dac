"""All recordings lie in one place, since erasure could not reach a second host's folder.

A trial restore names the same files as the real installation, so it is kept out of that one's place.
"""

import errno
import socket
from collections.abc import Collection
from contextlib import suppress

from django.conf import settings
from django.core.files.storage import default_storage

from autoreview.schema.errors import InputError
from reviewer.models import Call, LooseRecording, RecordingPlace
from reviewer.runtime import dumps
from reviewer.runtime.storage import Unavailable

SAMPLE = 50  # of the oldest recordings, and as many of the newest, show whether they were copied here


class Elsewhere(Unavailable):
    """As with a bucket that is down, no recording can be stored or deleted from here."""

    def __init__(self, place: RecordingPlace | None) -> None:
        advice = "Hosts that share a database need the same AUTOREVIEW_S3_URL"
        if place and place.is_trial:
            advice = "It was restored as a trial, and needs the AUTOREVIEW_S3_URL that it had then"
        OSError.__init__(
            self,
            errno.EXDEV,
            f"this installation keeps its recordings in {place or 'another place'}, and this process has "
            f"{_here()}. {advice}",
        )


def place_is_known() -> bool:
    """False only before the first recording or `serve`, also after an upgrade."""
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
        if not insist and (
            _is_trial() or dumps.others_connected() or not all(map(default_storage.exists, _sample()))
        ):
            raise
        _here().save()


def trial_check() -> None:
    """Call it before deleting. Raises `Elsewhere` if the files here may be the real installation's."""
    if _is_trial():
        place_check()


def trial_vet(names: Collection[str], present: Collection[str]) -> bool:
    """Before restoring without `--resume` a backup with these recordings, of which some are `present` here.

    Returns whether it makes a trial copy. Raises `InputError` if another installation's recordings are here.
    """
    known = recordings_owned() | set(LooseRecording.objects.values_list("name", flat=True))
    ours = set() if RecordingPlace.objects.exclude(key=_here().key).exists() else known
    if not ours.issuperset(present) or (not ours and _holds_any()):
        raise InputError(
            f"Another installation's recordings are in {_here()}, and a trial would delete them when it "
            "erases a call. Use another data folder and AUTOREVIEW_S3_URL. "
            "For a real recovery, add --resume."
        )
    return _is_trial() or (bool(names) and known.isdisjoint(names))


def place_restore(*, is_trial: bool) -> None:
    """A trial stays where it was restored. Otherwise the place is found again when it is first used."""
    if is_trial:
        place = _here()
        place.is_trial = True
        place.save()


def recordings_owned() -> set[str]:
    return set(Call.objects.exclude(recording="").values_list("recording", flat=True))


def _is_trial() -> bool:
    return RecordingPlace.objects.filter(is_trial=True).exists()


def _holds_any() -> bool:
    with suppress(FileNotFoundError):
        folders, _ = default_storage.listdir("recordings")
        return any(default_storage.listdir(f"recordings/{folder}")[1] for folder in folders)
    return False


def _here() -> RecordingPlace:
    if bucket := settings.HOME.addresses.bucket_url.rstrip("/"):
        return RecordingPlace(pk=1, key=bucket, name=f"the bucket {bucket}")
    name = f"the folder {settings.HOME.recordings} on {socket.gethostname()}"
    return RecordingPlace(pk=1, key=settings.HOME.identity(), name=name)


def _sample() -> set[str]:
    names = Call.objects.exclude(recording="").values_list("recording", flat=True)
    return {*names.order_by("pk")[:SAMPLE], *names.order_by("-pk")[:SAMPLE]}
