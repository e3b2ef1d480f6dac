"""From a score to a verdict: what a model's certificate lets it settle, and what a reviewer is told."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from autoreview.correct.corrector import Corrector
from autoreview.correct.labels import rewrite
from autoreview.kinds.audible import from_audible, identity, to_audible
from autoreview.link.evidence import FieldEvidence
from autoreview.schema.certificates import Certificate, FieldFigures
from autoreview.schema.forms import Form, Forms
from autoreview.schema.profiles import Promise
from autoreview.schema.reasons import Reason
from autoreview.schema.verdicts import Suggestion, Verdict
from autoreview.verify.consistency import disagreements
from autoreview.verify.corrections import as_corrected
from autoreview.verify.explanations import evidence_for, what_was_heard
from autoreview.verify.scoring import Score
from autoreview.verify.shortlist import NULL

SUGGESTIONS = 3


@dataclass
class Decider:
    forms: Forms  # as they were certified
    today: Forms
    corrector: Corrector
    certificate: Certificate | None
    outdated: bool
    _thresholds: dict[tuple[str, bool], FieldFigures | Reason] = field(default_factory=dict)

    def _threshold(self, evidence: FieldEvidence) -> FieldFigures | Reason:
        """The field's thresholds, or why it has none."""
        key = evidence.field_id, evidence.live is None
        if key not in self._thresholds:
            self._thresholds[key] = self._certified(*self.today.fields[evidence.field_id], of_nulls=key[1])
        return self._thresholds[key]

    def _certified(self, form: Form, name: str, of_nulls: bool) -> FieldFigures | Reason:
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

    def verdict(self, entry: Score) -> Verdict:
        evidence, held_back = entry.evidence, self._held_back(entry)
        held_back = held_back or (Reason.UNLIKE if self._unlike(entry) else None)
        corrects = held_back is not None and self._corrects(entry)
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
            certified=corrects or not isinstance(self._threshold(evidence), Reason),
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

    def _corrects(self, entry: Score) -> bool:
        """Whether the proposal would be approved, had the bot written it. Its source must be settled too."""
        allowed = self.certificate and entry.evidence.field_id in (self.certificate.corrections or ())
        proposed, source = as_corrected(entry) if allowed else None, entry.source
        if proposed is None or self._held_back(replace(proposed, source=None)) or self._unlike(proposed):
            return False
        return not source or not self._held_back(source) or self._corrects(source)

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

    def _held_back(self, entry: Score) -> Reason | None:
        threshold = self._threshold(entry.evidence)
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
        return Reason.SOURCE_IN_DOUBT if entry.source and self._held_back(entry.source) else None


def _is_heard(evidence: FieldEvidence) -> bool:
    """Whether anything in the call may be the value of this field, and so worth suggesting."""
    is_asked = any(claim.passage.is_asked for claim in evidence.claims if claim.is_attempt)
    return bool(evidence.source or (evidence.attempts and (is_asked or evidence.not_given < 0.99)))


def _corrected(evidence: FieldEvidence, audible: str, written: str) -> dict[int, str]:
    """The last answer with the best suggestion in place, where its best alternative reads otherwise."""
    if evidence.source or identity(evidence.attempts[-1][0].reading.best or "") == identity(audible):
        return {}
    heard = next((heard for heard in evidence.attempts[-1] if heard.reading.values), evidence.attempts[-1][0])
    return {evidence.turns[-1][-1]: rewrite(heard, written)}
