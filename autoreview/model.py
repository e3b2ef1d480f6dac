"""A frozen model: field definitions, channel, history, verifier and certificate."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from itertools import product
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, Protocol, Self

from autoreview import model_file
from autoreview.correct.channel import Channel
from autoreview.correct.corrector import Batch, Corrector
from autoreview.correct.history import History
from autoreview.correct.labels import rewrite
from autoreview.kinds.audible import from_audible, identity, to_audible
from autoreview.link.evidence import FieldEvidence
from autoreview.link.gathering import gather
from autoreview.link.heads import Heads
from autoreview.schema.calls import Call
from autoreview.schema.certificates import POLICY, Certificate, FieldFigures
from autoreview.schema.errors import InputError
from autoreview.schema.forms import Form, Forms, OneOrMoreForms
from autoreview.schema.hearings import hearings_of
from autoreview.schema.plugins import Slot, provider
from autoreview.schema.profiles import Profile, Promise
from autoreview.schema.reasons import Reason
from autoreview.schema.verdicts import Suggestion, Verdict
from autoreview.transcript.lexicon import Lexicon
from autoreview.verify.consistency import disagreements
from autoreview.verify.corrections import as_corrected
from autoreview.verify.explanations import evidence_for, what_was_heard
from autoreview.verify.features import SOURCES
from autoreview.verify.features.table import effects_of
from autoreview.verify.redacted import withhold
from autoreview.verify.scoring import Score, decode, score
from autoreview.verify.shortlist import NULL
from autoreview.verify.verifier import Verifier

SUGGESTIONS = 3
BATCH_CALLS = 200
BATCH_CHARS = 500_000  # of answers, so that a batch of long calls takes no more memory than a usual one
_FIELD_CHARS = 100  # what a field weighs without any

Thresholds = dict[tuple[str, bool], FieldFigures | Reason]  # by field id, and whether the live value is null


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
        thresholds = self._thresholds(self._today(form))
        for entry in scores:
            yield self._verdict(entry, thresholds)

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

    def _thresholds(self, forms: Forms) -> Thresholds:
        """Each field's thresholds, or why it has none."""
        return {
            key: self._threshold(*forms.fields[key[0]], key[1])
            for key in product(forms.scored, (False, True))
        }

    def _threshold(self, form: Form, name: str, of_nulls: bool) -> FieldFigures | Reason:
        if self.certificate is None:
            return Reason.UNTRAINED
        if self.outdated:
            return Reason.OUTDATED
        frozen = self.forms.by_name.get(form.name)
        if frozen is None or not form.reads_like(frozen, name):
            return Reason.REDEFINED
        figures = (self.certificate.nulls if of_nulls else self.certificate.fields).get(form.field_id(name))
        if figures is None or figures.threshold is None:
            return Reason.NULLS_UNCERTIFIED if of_nulls else Reason.UNCERTIFIED
        return figures

    def _verdict(self, entry: Score, thresholds: Thresholds) -> Verdict:
        evidence, held_back = entry.evidence, _held_back(entry, thresholds)
        held_back = held_back or (Reason.UNLIKE if self._unlike(entry) else None)
        corrects = held_back is not None and self._corrects(entry, thresholds)
        held_back = None if corrects else held_back
        scope, live = self.corrector.scope(evidence), identity(evidence.live_audible)
        heard = [(audible, p) for audible, p in entry.ranked if audible and _is_heard(evidence)]
        best = entry.ranked[0][0] if entry.ranked else NULL
        suggestions = tuple(
            Suggestion(
                evidence.written_form(audible),
                p,
                evidence_for(audible, evidence, scope),
                self._recalled_from(audible, entry),
            )
            for audible, p in heard[:SUGGESTIONS]
        )
        reasons = evidence_for(evidence.live_audible, evidence, scope) if live or not best else ()
        if suggestions and identity(heard[0][0]) != live and not evidence.source:
            reasons += suggestions[0].evidence[:1]
        reasons += what_was_heard(evidence)
        if entry.veto and entry.veto.is_fact and entry.veto is not Reason.BREAKS_RULE:
            reasons = (entry.veto.wording, *reasons)
        return Verdict(
            call=evidence.call,
            field=evidence.name,
            value=evidence.live,
            decision="correct" if corrects else "flag" if held_back else "approve",
            probability=entry.probability,
            suggestions=suggestions,
            reasons=tuple(dict.fromkeys([*disagreements(evidence), *reasons])),
            held_back=self._worded(held_back, entry) if held_back else None,
            certified=corrects
            or not isinstance(thresholds[evidence.field_id, evidence.live is None], Reason),
            questions=evidence.questions,
            attempts=evidence.shown,
            corrected=_corrected(evidence, heard[0][0], suggestions[0].value) if suggestions else {},
            derives_from=(evidence.source,) if evidence.source else (),
            code=held_back,
            outage=entry.outage,
            proposal=evidence.written_form(best) if best else None,
            passages=evidence.relied_on(identity(best) or live),
            broken_rules=evidence.broken_rules,
            worth_hearing=evidence.is_worth_hearing,
        )

    def _corrects(self, entry: Score, thresholds: Thresholds) -> bool:
        """Whether the proposal would be approved, had the bot written it. Its source must be settled too."""
        allowed = self.certificate and entry.evidence.field_id in (self.certificate.corrections or ())
        proposed, source = as_corrected(entry) if allowed else None, entry.source
        if (
            proposed is None
            or _held_back(replace(proposed, source=None), thresholds)
            or self._unlike(proposed)
        ):
            return False
        return not source or not _held_back(source, thresholds) or self._corrects(source, thresholds)

    @cached_property
    def _promises(self) -> dict[Promise, float]:
        return self.certificate.promises(self.forms) if self.certificate else {}

    def _unlike(self, entry: Score) -> str:
        promise = Promise.covering(entry.evidence.field_id, entry.evidence.live is None, self._promises)
        return self.certificate.unlike(entry.profile, promise) if self.certificate and entry.profile else ""

    def _recalled_from(self, audible: str, entry: Score) -> str | None:
        evidence = (entry.source or entry).evidence
        if entry.source:  # a written name, then a date
            audible = to_audible(audible.rpartition(" ")[0], evidence.definition, evidence.locale)
        heard = [*evidence.audible.values(), *evidence.by_ear().values(), evidence.live_audible]
        known = evidence.kind.register and self.corrector.scope(evidence).source_of(audible, heard)
        return from_audible(known, evidence.definition, evidence.locale) if known else None

    def _worded(self, reason: Reason, entry: Score) -> str:
        if reason is Reason.UNLIKE:
            return f"{reason.wording}: {self._unlike(entry)}"
        if reason is Reason.BREAKS_RULE:
            return disagreements(entry.evidence)[0]
        if reason is Reason.UNCERTIFIED and self.certificate:
            return f"{reason.wording}. {self.certificate.fields[entry.evidence.field_id].note}"
        return f"{reason.wording}. {entry.outage}" if entry.outage else reason.wording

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
    for call in calls:
        hearings = hearings_of(call)
        fields = gather(call, forms.for_call(call), hearings if hearings.listener == listener else None)
        withhold(fields, call)
        batch.append((fields, call if keep_calls else None, Profile.of(call)))
        chars += sum([len(h.text) for e in fields for attempt in e.attempts for h in attempt])
        chars += _FIELD_CHARS * len(fields) + (len(call.model_dump_json()) // 20 if keep_calls else 0)
        if len(batch) == BATCH_CALLS or chars > BATCH_CHARS:
            yield batch
            batch, chars = [], 0
    if batch:
        yield batch


def _optional_part(slot: Slot, saved: Any) -> Any:
    """A saved part that nothing can read is an error: the certificate may rest on it."""
    return None if saved is None else provider(slot).from_json(saved)


def fingerprint(fields: Sequence[FieldEvidence]) -> str:
    """Tells a call from another with the same id, such as a row number."""
    return sha256(
        repr(sorted((e.call, e.name, e.live or "") for e in fields if not e.left_out)).encode()
    ).hexdigest()[:12]


def _held_back(entry: Score, thresholds: Thresholds) -> Reason | None:
    threshold = thresholds[entry.evidence.field_id, entry.evidence.live is None]
    if entry.veto:
        return entry.veto
    if isinstance(threshold, Reason):
        return threshold
    if threshold.threshold is None or entry.probability < threshold.threshold:
        return Reason.WEAK
    if entry.payer_is_new and entry.probability < threshold.stranger_threshold:
        return Reason.WEAK_FOR_NEW_PAYER
    if not entry.evidence.call_is_heard and entry.probability < threshold.unheard_threshold:
        return Reason.WEAK_UNHEARD
    return Reason.SOURCE_IN_DOUBT if entry.source and _held_back(entry.source, thresholds) else None


def _is_heard(evidence: FieldEvidence) -> bool:
    """Whether anything in the call may be the value of this field, and so worth suggesting."""
    return bool(evidence.source or (evidence.attempts and evidence.not_given < 0.99))


def _corrected(evidence: FieldEvidence, audible: str, written: str) -> dict[int, str]:
    """The last answer with the best suggestion in place, where its best alternative reads otherwise."""
    if evidence.source or identity(evidence.attempts[-1][0].reading.best or "") == identity(audible):
        return {}
    heard = next((heard for heard in evidence.attempts[-1] if heard.reading.values), evidence.attempts[-1][0])
    return {evidence.turns[-1][-1]: rewrite(heard, written)}
