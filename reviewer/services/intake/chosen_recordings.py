"""Recordings that were chosen on the upload page, beside their calls or after them."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PureWindowsPath

from django.core.files.uploadedfile import UploadedFile

from autoreview.formats.records import Notice, Problem, Remark
from reviewer.models import Access, Call, User
from reviewer.services.access import access_log
from reviewer.services.intake import batches, recordings

NO_CALL = "no call names this recording, and none has its name as its id"


class ChosenRecordings:
    """Each joins the call whose `audio` names it, or else whose id or only file has its name."""

    def __init__(self, files: Sequence[UploadedFile]) -> None:
        self.files = {str(file.name): file for file in files if _is_recording(file)}
        self.others = [file for file in files if not _is_recording(file)]
        self._stems = set(map(_stem, self.files))
        self._by_audio: dict[str, set[Call]] = defaultdict(set)
        self._by_id: dict[str, set[Call]] = defaultdict(set)
        self._by_file: dict[str, set[Call]] = defaultdict(set)

    def offer(self, stored: batches.Stored) -> None:
        if call := stored.outcome.call:
            if (name := PureWindowsPath(stored.entry.call.audio or "").name) in self.files:
                self._by_audio[name].add(call)
            for stem, calls in ((call.external_id, self._by_id), (_stem(stored.entry.source), self._by_file)):
                if stem in self._stems and len(calls[stem]) < 2:
                    calls[stem].add(call)

    def store(self, *, dry_run: bool, user: User | None) -> tuple[int, list[Remark]]:
        """How many are new, and what became of the others."""
        remarks: list[Remark] = []
        taken: set[Call] = set()
        for name, file in self.files.items():
            call = self._call_of(name)
            if call is None:
                remarks.append(Problem(name, None, NO_CALL))
            elif call.recording or call in taken:
                remarks.append(Notice(name, None, f"call {call} has a recording already, and keeps it"))
            elif not dry_run and (fault := _attach(call, file, user)):
                remarks.append(Problem(name, None, fault))
            else:
                taken.add(call)
        return len(taken), remarks

    def _call_of(self, name: str) -> Call | None:
        """None too if several would fit: the wrong call's recording would mislead its reviewer."""
        stem = _stem(name)
        found = (
            self._by_audio[name]
            or self._by_id[stem]
            or self._by_file[stem]
            or set(Call.objects.filter(external_id=stem))
        )
        return next(iter(found)) if len(found) == 1 else None


def _is_recording(file: UploadedFile) -> bool:
    head = file.read(16)
    file.seek(0)
    is_text = PureWindowsPath(str(file.name)).suffix.lower() in (".csv", ".tsv", ".txt")  # "ID3" may head one
    return not is_text and recordings.suffix_of(head) is not None


def _stem(name: str) -> str:
    return PureWindowsPath(name.removesuffix(".gz")).stem  # which takes either slash


def _attach(call: Call, file: UploadedFile, user: User | None) -> str:
    """Returns why it could not be stored."""
    try:
        if not recordings.recording_store(call, file):
            return f"call {call} has just been erased, or given another recording"
    except OSError as error:
        return f"not stored: {error.strerror}"
    access_log(Access.Kind.IMPORT, user=user, call_pk=call.pk, detail="Recording")
    return ""
