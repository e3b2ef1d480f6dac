"""Taking recordings in: uploaded, beside an imported file, or copied from a listed host."""

import errno
import re
import tempfile
from collections.abc import Iterable
from datetime import timedelta
from http.client import HTTPResponse
from itertools import zip_longest
from typing import IO, Protocol
from urllib.parse import urljoin

from django.core.files import File
from django.db import transaction
from django.db.models import Q, QuerySet

from autoreview.schema.errors import InputError
from reviewer.models import Call, RecordingCopy, RecordingHost
from reviewer.models.bulk import insert_rows
from reviewer.models.recordings import host_of
from reviewer.services import outbound, retrying
from reviewer.services.enqueuing import Job, enqueue
from reviewer.services.retention import loose_recordings, recording_place
from reviewer.services.scoring import hearings

MAX_RECORDING_BYTES = 256 << 20
TOO_LARGE = f"a recording may have at most {MAX_RECORDING_BYTES >> 20} MB"
SIGNATURES = {
    ".wav": rb"RIFF....WAVE",
    ".aac": rb"\xff[\xf0\xf1\xf8\xf9]",
    ".mp3": rb"ID3|\xff[\xe2-\xfd]",
    ".ogg": rb"OggS",
    ".flac": rb"fLaC",
    ".m4a": rb"....ftyp",
    ".webm": rb"\x1a\x45\xdf\xa3",
}
DELAYS_S = (10, 60, 300, 1800, 7200)  # short at first, as links expire
TIMEOUT_S = 120
SILENCE_S = 15
STORING_TIME = timedelta(hours=1)  # a file that no call owns by then was left by a process that died
MAX_REDIRECTS = 3
REDIRECTS = (301, 302, 303, 307, 308)


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class TooLarge(InputError):
    pass


def suffix_of(head: bytes) -> str | None:
    """A recording's, from its first bytes. Its content decides that, never its name."""
    return next((suffix for suffix, magic in SIGNATURES.items() if re.match(magic, head, re.DOTALL)), None)


def _copy_audio(source: Readable, target: IO[bytes]) -> str:
    """Copy a recording into `target` and return its suffix."""
    chunk = source.read(1 << 16)
    if (suffix := suffix_of(chunk)) is None:
        raise InputError("not a WAV, MP3, AAC, Ogg, FLAC, M4A or WebM recording")
    while chunk:
        target.write(chunk)
        if target.tell() > MAX_RECORDING_BYTES:
            raise TooLarge(TOO_LARGE)
        chunk = source.read(1 << 16)
    target.seek(0)
    return suffix


def recording_store(call: Call, source: Readable, size: int | None = None) -> bool:
    """Returns False if the call has another recording already. Raises `InputError` for a bad one."""
    if size and size > MAX_RECORDING_BYTES:
        raise TooLarge(TOO_LARGE)
    with tempfile.TemporaryFile() as content:
        suffix = _copy_audio(source, content)
        if size and File(content).size != size:
            raise InputError("the recording was cut short")
        attached = not call.recording and recording_attach(call, content, f"recording{suffix}")
        return attached or _is_stored(call, content)


def recording_attach(call: Call, content: IO[bytes], filename: str) -> bool:
    """Give a call its recording. Returns False, keeping nothing, if it has one already or is gone."""
    recording_place.place_claim()
    storage, field = call.recording.storage, call.recording.field
    name = field.generate_filename(call, filename)
    loose_recordings.recordings_discard([name], after=STORING_TIME)  # first, in case this process dies
    storage.save(name, File(content))
    with transaction.atomic():
        in_time = loose_recordings.recording_keep(name)
        if in_time and Call.objects.filter(pk=call.pk, recording="").update(recording=name):
            call.recording = name
            hearings.recording_note(call)
            return True
        loose_recordings.recordings_discard([name])
    loose_recordings.recordings_delete([name])
    if not in_time:
        raise TimeoutError(errno.ETIMEDOUT, "storing the recording took too long")
    return False


def _is_stored(call: Call, content: IO[bytes]) -> bool:
    stored = Call.objects.filter(pk=call.pk).exclude(recording="").first()
    if stored is None:
        return False
    with stored.recording.open("rb") as old:
        pairs = zip_longest(old.chunks(), File(content).chunks())
        return all(stored_part == sent_part for stored_part, sent_part in pairs)


def copies_request(calls: Iterable[Call]) -> None:
    """Call it in the transaction that stores the calls or their links."""
    linked = {call.pk: host_of(call.audio_url) for call in calls if call.audio_url and not call.recording}
    if not linked:
        return
    listed = set(RecordingHost.objects.values_list("host", flat=True))
    copies = [RecordingCopy(call_id=pk, host=host) for pk, host in linked.items()]
    for copy in copies:
        if copy.host not in listed:
            copy.state, copy.outcome = RecordingCopy.State.FAILED, _unlisted(copy.host)
    RecordingCopy.objects.filter(pk__in=linked).delete()
    insert_rows(copies)
    if listed.intersection(linked.values()):
        enqueue(Job.COPY_RECORDINGS)


def copies_through(host: str) -> QuerySet[RecordingCopy]:
    """Those whose link names `host`, or led to it."""
    return RecordingCopy.objects.filter(Q(host=host) | Q(redirected_to=host))


def copies_retry(copies: QuerySet[RecordingCopy]) -> int:
    count = retrying.restart(copies.exclude(state=RecordingCopy.State.DONE))
    enqueue(Job.COPY_RECORDINGS)
    return count


def copy_next() -> bool:
    """Make one attempt at the recording that has waited longest. False if none is due."""
    for copy in retrying.claim(RecordingCopy.objects.select_related("call"), 1, 2 * TIMEOUT_S):
        try:
            if not copy.call.recording:
                _fetch(copy.call)
        except outbound.Unreachable as error:
            delays_s = () if isinstance(error, outbound.Refused) else DELAYS_S
            retrying.conclude(copy, str(error), done=False, delays_s=delays_s)
        except OSError as error:  # our own storage
            retrying.conclude(copy, f"not stored: {error.strerror}", done=False, delays_s=DELAYS_S)
        else:
            retrying.conclude(copy, "copied", done=True, delays_s=())
        return True
    return False


def _fetch(call: Call) -> None:
    url = call.audio_url
    with tempfile.TemporaryFile() as content:
        for _ in range(MAX_REDIRECTS + 1):
            if host_of(url) != host_of(call.audio_url):
                RecordingCopy.objects.filter(pk=call.pk).update(redirected_to=host_of(url))
            # Each hop is looked up afresh, so a key reaches only the host that it belongs to.
            host = RecordingHost.objects.filter(host=host_of(url)).first()
            if host is None:
                raise outbound.Refused(_unlisted(host_of(url)))
            headers = {host.header: host.key} if host.key else {}
            with outbound.request(
                "GET",
                url,
                headers,
                allow_private=host.allow_private,
                timeout_s=TIMEOUT_S,
                silence_s=SILENCE_S,
            ) as reply:
                if reply.status in REDIRECTS:
                    url = urljoin(url, reply.getheader("Location", ""))
                    continue
                suffix = _download(reply, content)
            recording_attach(call, content, f"recording{suffix}")
            return
    raise outbound.Refused("too many redirects")


def _download(reply: HTTPResponse, content: IO[bytes]) -> str:
    if reply.status != 200:
        raise outbound.Unreachable(f"HTTP {reply.status}")
    if (reply.length or 0) > MAX_RECORDING_BYTES:
        raise outbound.Refused(TOO_LARGE)
    try:
        suffix = _copy_audio(reply, content)
    except InputError as error:
        raise outbound.Refused(str(error)) from None
    if reply.length:  # what was promised and never came
        raise outbound.Unreachable("the recording was cut short")
    return suffix


def _unlisted(host: str) -> str:
    return f"{host} is not a listed recording host" if host else "the link is not a plain web address"
