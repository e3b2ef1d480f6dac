"""A frozen model: field definitions, channel, history, verifier and certificate."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, Protocol, Self

from autoreview import model_file
from autoreview.correct.channel import Channel
from autoreview.correct.corrector import Batch, Corrector
from autoreview.correct.history import History
from autoreview.link.evidence import FieldEvidence
from autoreview.link.gathering import gather_each
from autoreview.link.heads import Heads
from autoreview.schema.calls import Call
from autoreview.schema.certificates import POLICY, Certificate
from autoreview.schema.errors import InputError
from autoreview.schema.forms import Form, Forms, OneOrMoreForms
from autoreview.schema.hearings import Hearings, hearings_of
from autoreview.schema.plugins import Slot, provider
from autoreview.schema.profiles import Profile
from autoreview.schema.verdicts import Verdict
from autoreview.transcript.lexicon import Lexicon
from autoreview.verify.deciding import Decider
from autoreview.verify.features import SOURCES
from autoreview.verify.features.table import effects_of
from autoreview.verify.redacted import withhold
from autoreview.verify.scoring import Score, decode, score
from autoreview.verify.verifier import Verifier

BATCH_CALLS = 200
BATCH_CHARS = 500_000  # of answers, so that a batch of long calls takes no more memory than a usual one
_FIELD_CHARS = 100  # what a field weighs without any


class SecondStage(Protocol):
    """A slower judge of the fields where the verifier is unsure. `from_json` reads what `to_json` wrote."""

    @property
    def is_used(self) -> bool:
        """Whether training found it of any help."""

    @property
    def pip_extra(self) -> str | None:
        """The optional dependencies that it needs to run."""

    def rescore(self, scores: list[Score], calls: Sequence[Call], llm: Any) -> list[Score]: ...

    def summary(self) -> list[str]: ...

    def to_json(self) -> Any: ...


class WordDoubts(Protocol):
    """Shades likely misheard words, and decides nothing. Made by `from_lessons` or `from_json`."""

    def shade(self, calls: Iterable[Call], verdicts: Sequence[Verdict]) -> list[Verdict]: ...

    def to_json(self) -> Any: ...


@dataclass(frozen=True)
class Model:
    forms: Forms
    corrector: Corrector = field(default_factory=Corrector)
    verifier: Verifier = field(default_factory=Verifier)
    certificate: Certificate | None = None
    label_count: int = 0
    pseudo_label_count: int = 0
    cascade: SecondStage | None = None
    baselines: dict[str, str] = field(default_factory=dict)  # for `evaluate`, like the next
    trained_on: frozenset[str] = frozenset()  # see `fingerprint` and `talk_of`
    words: WordDoubts | None = None
    policy: int = POLICY  # the one that earned the certificate
    listener: str = ""  # the speech model whose hearings it takes as evidence, if any

    @property
    def form(self) -> Form:
        """The one that a call takes if it names none."""
        return self.forms.named("")

    @cached_property
    def outdated(self) -> bool:
        """Whether its certificate speaks for other code than this. It then suggests, and settles nothing."""
        return self.policy != POLICY or not self.verifier.can_use(effects_of(SOURCES))

    @classmethod
    def untrained(cls, form: OneOrMoreForms) -> Self:
        """Gives suggestions, ranked by the decoder's own odds, and flags everything."""
        return cls(Forms.of(form))

    def for_any_call(self) -> Self:
        """It also approves on calls unlike those that certified it: to measure them, and not to settle."""
        blind = self.certificate and self.certificate.model_copy(update={"coverage": None})
        return replace(self, certificate=blind)

    def check(
        self, calls: Sequence[Call], form: OneOrMoreForms | None = None, llm: Any = None
    ) -> list[Verdict]:
        """A verdict for each defined field of each call. Gold values and references are never looked at.

        `form` holds today's definitions. A field that no longer reads as it did in training is flagged.
        So is one for which the cascade needs an LLM, if `llm` is None or fails, and one whose call is
        unlike those that certified the model.
        """
        return list(self.check_each(calls, form, llm))

    def check_each(
        self, calls: Iterable[Call], form: OneOrMoreForms | None = None, llm: Any = None
    ) -> Iterator[Verdict]:
        """As `check`, in constant memory."""
        return self.verdicts(self.scores(calls, form, llm), form)

    def shade(self, calls: Iterable[Call], verdicts: Sequence[Verdict]) -> list[Verdict]:
        """These verdicts on `calls`, with the chance that each word of their answers was misheard."""
        return self.words.shade(calls, verdicts) if self.words else list(verdicts)

    def verdicts(self, scores: Iterable[Score], form: OneOrMoreForms | None = None) -> Iterator[Verdict]:
        decider = Decider(self.forms, self._today(form), self.corrector, self.certificate, self.outdated)
        return map(decider.verdict, scores)

    def scores(
        self, calls: Iterable[Call], form: OneOrMoreForms | None = None, llm: Any = None
    ) -> Iterator[Score]:
        forms = Forms(one.worded_as(self.forms.by_name.get(one.name, one)) for one in self._today(form))
        cascade = None if self.outdated else self.cascade
        for batch in _batches(calls, forms, self.listener, keep_calls=bool(cascade)):
            scores = score(
                decode(Batch([e for fields, _, _ in batch for e in fields]), self.corrector), self.verifier
            )
            owners = [call for fields, call, _ in batch if call for _ in fields]
            scores = cascade.rescore(scores, owners, llm) if cascade else scores
            profiles = [profile for fields, _, profile in batch for _ in fields]
            for entry, profile in zip(scores, profiles, strict=True):
                entry.profile = profile
            yield from scores

    def _today(self, form: OneOrMoreForms | None) -> Forms:
        return self.forms if form is None else Forms.of(form)

    def save(self, path: Path) -> None:
        """Replaces the file whole or not at all. Only its owner may read it, since it holds gold values."""
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with NamedTemporaryFile("w", dir=path.parent, prefix=f".{path.name}.", delete=False) as file:
                file.write(self.dumps())
            Path(file.name).replace(path)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.loads(model_file.read(path))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def dumps(self) -> str:
        return json.dumps(
            {
                "format_version": model_file.FORMAT_VERSION,
                "extra": self.cascade and self.cascade.pip_extra,  # for ./run
                "listens": bool(self.listener),  # likewise
                "forms": [form.model_dump(mode="json") for form in self.forms],
                "certificate": self.certificate and self.certificate.model_dump(mode="json"),
                "policy": self.policy,
                "listener": self.listener,
                "label_count": self.label_count,
                "pseudo_label_count": self.pseudo_label_count,
                "channel": self.corrector.channel.to_json(),
                "history": self.corrector.history.to_json(),
                "lexicon": self.corrector.lexicon.to_json(),
                "heads": self.corrector.heads.to_json(),
                "words": self.words and self.words.to_json(),
                "verifier": self.verifier.to_json(),
                "cascade": self.cascade and self.cascade.to_json(),
                "baselines": self.baselines,
                "trained_on": sorted(self.trained_on),
            },
            separators=(",", ":"),
        )

    @classmethod
    def loads(cls, text: str | bytes) -> Self:
        """Raises `InputError` for anything but a whole model of a format that this version knows."""
        return model_file.parse(text, cls._from_saved)

    @classmethod
    def _from_saved(cls, saved: model_file.Saved) -> Self:
        forms = Forms(saved.forms)
        if saved.certificate and forms.scored.keys() - saved.certificate.fields.keys():
            raise ValueError("the certificate lacks a field")
        return cls(
            forms,
            Corrector(
                Channel.from_json(saved.channel),
                History.from_json(saved.history),
                Lexicon.from_json(saved.lexicon),
                Heads.from_json(saved.heads),
            ),
            Verifier.from_json(saved.verifier),
            saved.certificate,
            saved.label_count,
            saved.pseudo_label_count,
            _optional_part(Slot.SECOND_STAGE, saved.cascade),
            saved.baselines,
            saved.trained_on,
            _optional_part(Slot.WORD_MODEL, saved.words),
            saved.policy,
            saved.listener,
        )


def _batches(
    calls: Iterable[Call], forms: Forms, listener: str, *, keep_calls: bool
) -> Iterator[list[tuple[list[FieldEvidence], Call | None, Profile]]]:
    """Only a cascade reads a call again; without one, each is let go as soon as it is gathered."""
    batch: list[tuple[list[FieldEvidence], Call | None, Profile]] = []
    chars = 0
    for call, fields in gather_each(
        (call, forms.for_call(call), _heard_by(listener, call)) for call in calls
    ):
        withhold(fields, call)
        batch.append((fields, call if keep_calls else None, Profile.of(call)))
        chars += sum([len(h.text) for e in fields for attempt in e.attempts for h in attempt])
        chars += _FIELD_CHARS * len(fields) + (len(call.model_dump_json()) // 20 if keep_calls else 0)
        if len(batch) == BATCH_CALLS or chars > BATCH_CHARS:
            yield batch
            batch, chars = [], 0
    if batch:
        yield batch


def _heard_by(listener: str, call: Call) -> Hearings | None:
    hearings = hearings_of(call)
    return hearings if hearings.listener == listener else None


def _optional_part(slot: Slot, saved: Any) -> Any:
    """A saved part that nothing can read is an error: the certificate may rest on it."""
    return None if saved is None else provider(slot).from_json(saved)


def fingerprint(call_id: str, live: Mapping[str, str | None]) -> str:
    """Tells a call from another with the same id, such as a row number. `live` are its scored values."""
    marks = sorted((call_id, name, value or "") for name, value in live.items())
    return sha256(repr(marks).encode()).hexdigest()[:12]
