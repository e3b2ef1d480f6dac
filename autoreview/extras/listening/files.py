"""Listening for the command line, where a call's `audio` is a path beside its file."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from autoreview.extras.listening.listener import Listener
from autoreview.formats.records import Entry, Notice
from autoreview.schema.calls import Call
from autoreview.schema.errors import InputError
from autoreview.schema.forms import Forms
from autoreview.schema.hearings import HeardCall


@dataclass
class FileListener:
    listener: Listener
    forms: Forms
    warn: Callable[[str], object]
    seconds: float = 0.0  # of speech heard, and then of processor time
    cost_s: float = 0.0
    _is_deaf: bool = False

    def heard(self, entry: Entry) -> Call:
        """The call as it came, with a warning, where its recording cannot be heard."""
        call = entry.call
        if not call.audio or not self._is_ready():
            return call
        started = time.process_time()
        try:
            with _beside(entry).open("rb") as recording:
                hearings = self.listener.hear(call, self.forms, recording)
        except (InputError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            self.warn(str(Notice(entry.source, entry.line, f"judged without its recording: {cause}")))
            return call
        self.seconds += hearings.seconds
        self.cost_s += time.process_time() - started
        return HeardCall.of(call, hearings)

    def summary(self) -> str:
        return f"Heard {self.seconds:,.0f} s of speech in {self.cost_s:,.1f} s of one core"

    def _is_ready(self) -> bool:
        try:
            if not self._is_deaf:
                self.listener.prepare()
        except InputError as error:
            self._is_deaf = True
            self.warn(f"calls are judged without their recordings. {error}")
        return not self._is_deaf


def _beside(entry: Entry) -> Path:
    audio = entry.call.audio or ""
    if "://" in audio:
        raise InputError("it is a link, which only the app fetches")
    path = Path(entry.source).parent / audio.replace("\\", "/")
    if not path.is_file():
        raise InputError("there is no such file")
    return path


def listener_for(name: str, forms: Forms, warn: Callable[[str], object]) -> FileListener | None:
    """For a model whose certificate speaks for the speech model `name`. None if it cannot listen here."""
    if not name:
        return None
    try:
        listener = Listener.from_environment()
        if listener.name != name:
            raise InputError(f"The model was certified with {name}; AUTOREVIEW_LISTENING_MODEL must name it.")
    except InputError as error:
        warn(f"calls are judged without their recordings. {error}")
        return None
    return FileListener(listener, forms, warn)
