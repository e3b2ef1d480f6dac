"""Chooses the answers of a call that are worth a second hearing, and hears them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from itertools import accumulate
from pathlib import Path
from typing import IO, TYPE_CHECKING, Self

from autoreview.link.gathering import gather
from autoreview.schema.calls import Call, Turn
from autoreview.schema.errors import InputError
from autoreview.schema.forms import Forms, OneOrMoreForms
from autoreview.schema.hearings import Hearings, Texts

if TYPE_CHECKING:
    from autoreview.extras.listening.conformer import Conformer
    from autoreview.extras.listening.decoding import Decoder
    from autoreview.extras.listening.spectrum import Samples

SHORTEST_S, LONGEST_S = 0.2, 40.0  # of a turn
MOST_A_CALL_S = 900.0
_MARGIN_S = 0.2  # recognisers cut their words short
_STRETCHES = (10, 11)  # in tenths: heard again more slowly, the model makes other slips
_FILES = ["config.json", "model.safetensors", "tokenizer.json"]
_NOT_INSTALLED = (
    "Listening needs the audio extra, which is not installed. Add it with pip install '.[audio]', "
    "or with any ./run command given --with audio."
)


@dataclass(frozen=True)
class Listener:
    """The speech model is fetched and opened on first use."""

    source: str  # a name on the Hugging Face hub, or a folder

    @classmethod
    def from_environment(cls) -> Self:
        """Raises `InputError` if the `audio` extra is not installed."""
        from autoreview.extras.environment import ListeningVariables

        if not all(map(find_spec, ("av", "huggingface_hub", "onnx", "safetensors"))):
            raise InputError(_NOT_INSTALLED)
        return cls(ListeningVariables.read().model)

    @property
    def name(self) -> str:
        """What a model and its certificate know it by, wherever its files lie."""
        return Path(self.source).name

    def prepare(self) -> None:
        """Raises `InputError` if the speech model cannot be fetched or opened."""
        _opened(self.source)

    def hear(self, call: Call, form: OneOrMoreForms, recording: IO[bytes]) -> Hearings:
        """Raises `InputError` for a recording that cannot be decoded. Gold values are never looked at."""
        from autoreview.extras.listening.recordings import clips
        from autoreview.extras.listening.spectrum import RATE

        wanted = spans_to_hear(call, form)
        speech = [span for turn in call.turns if turn.speaker == "human" and (span := _span(turn))]
        found = clips(recording, wanted, speech) if wanted else {}
        found = {
            index: clip for index, clip in found.items() if len(clip) >= SHORTEST_S * RATE and clip.any()
        }
        turns = {index: self.texts(clip, call.turns[index].best) for index, clip in found.items()}
        return Hearings(self.name, turns, sum(map(len, found.values())) / RATE)

    def texts(self, clip: "Samples", transcript: str) -> Texts:
        from scipy.signal import resample_poly

        network, decoder = _opened(self.source)
        passes = [network.frames(resample_poly(clip, tenths, 10)) for tenths in _STRETCHES]
        return decoder.texts(passes, transcript)


def spans_to_hear(call: Call, form: OneOrMoreForms) -> dict[int, tuple[float, float]]:
    """By turn. The choice rests on no trained model, so training and checking hear the same answers."""
    fields = gather(call, Forms.of(form).for_call(call))
    indexes = dict.fromkeys(n for e in fields if e.is_worth_hearing for attempt in e.turns for n in attempt)
    spans = {index: span for index in indexes if (span := _with_margins(call.turns, index))}
    totals = accumulate(end - start for start, end in spans.values())
    return dict(pair for pair, total in zip(spans.items(), totals, strict=True) if total <= MOST_A_CALL_S)


def _span(turn: Turn) -> tuple[float, float] | None:
    """A turn without times has those of its words."""
    words = (turn.alternatives[0].words or []) if turn.alternatives else []
    start = words[0].start if turn.start is None and words else turn.start
    end = words[-1].end if turn.end is None and words else turn.end
    return (start, end) if start is not None and end is not None and start < end else None


def _with_margins(turns: Sequence[Turn], index: int) -> tuple[float, float] | None:
    """They reach into no neighbouring turn."""
    span = _span(turns[index])
    if span is None or span[1] - span[0] > LONGEST_S:
        return None
    start, end = span
    before = [min(other[1], start) for turn in turns[:index][-2:] if (other := _span(turn))]
    after = [max(other[0], end) for turn in turns[index + 1 :][:2] if (other := _span(turn))]
    return max([start - _MARGIN_S, 0.0, *before]), min([end + _MARGIN_S, *after])


@cache
def _opened(source: str) -> "tuple[Conformer, Decoder]":
    from tokenizers import Tokenizer

    from autoreview.extras.listening.conformer import Conformer
    from autoreview.extras.listening.decoding import Decoder

    folder = Path(source) if Path(source).is_dir() else _fetched(source)
    try:
        return Conformer(folder), Decoder(Tokenizer.from_file(str(folder / "tokenizer.json")))
    except Exception as error:  # each library has its own, and `tokenizers` raises the bare class
        raise InputError(f"The speech model {source} is damaged, or is not a Parakeet CTC model.") from error


def _fetched(name: str) -> Path:
    """The hub is asked only for a file that its cache lacks."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = {file: try_to_load_from_cache(name, file) for file in _FILES}
        paths = [at if isinstance(at, str) else hf_hub_download(name, file) for file, at in cached.items()]
    except (OSError, ValueError) as error:
        raise InputError(
            f"The speech model {name} is no folder here, and could not be downloaded "
            f"({type(error).__name__}). AUTOREVIEW_LISTENING_MODEL names it."
        ) from error
    return Path(paths[0]).parent
