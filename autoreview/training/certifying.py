"""One certificate from the held-out scores: for approvals, for nulls and, if asked, for corrections."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from autoreview.model import Model
from autoreview.schema.certificates import Certificate, FieldFigures
from autoreview.schema.forms import Forms
from autoreview.training.folds import HeldOut, View, trials_of
from autoreview.verify.certify import NEVER, VETOED, Trials, certify
from autoreview.verify.corrections import to_settle
from autoreview.verify.drift import Share, interval

Views = Mapping[View, HeldOut]
Targets = Mapping[str, float | None]  # a critical field's own, by field id


def certificate_of(
    views: Views, forms: Forms, precision: float, targets: Targets, auto_correct: bool
) -> Certificate:
    nulls = _certified(views, lambda held_out: trials_of(held_out, of_nulls=True), precision, targets)
    approvals = _certified(views, trials_of, precision, targets).model_copy(update={"nulls": nulls.fields})
    if not auto_correct:
        return approvals
    together = _certified(views, _with_proposals, precision, targets).fields
    return _with_corrections(approvals, together, views[View.AS_GIVEN], forms)


def _certified(
    views: Views, trials_in: Callable[[HeldOut], Trials], precision: float, targets: Targets
) -> Certificate:
    """A call that was not heard must also pass thresholds that are certified on no recordings at all."""
    trials = {view: trials_in(held_out) for view, held_out in views.items()}
    given, strangers = trials[View.AS_GIVEN], trials.get(View.AS_STRANGERS)
    if View.UNHEARD not in trials:
        return certify(given, precision, targets, strangers)
    alone = certify(trials[View.UNHEARD], precision, targets).fields
    floors = {name: NEVER if own.threshold is None else own.threshold for name, own in alone.items()}
    assert given.heard is not None
    held = ~given.heard & (given.score < [floors[name] for name in given.field])
    guarded = replace(given, score=np.where(held, VETOED, given.score))
    certificate = certify(guarded, precision, targets, strangers)
    fields = {
        name: figures.model_copy(update={"unheard_threshold": floors[name]})
        for name, figures in certificate.fields.items()
    }
    return certificate.model_copy(update={"fields": fields})


def _with_proposals(held_out: HeldOut) -> Trials:
    settled = {id(entry): replace(to_settle(entry)) for _, entry in held_out}
    for entry in settled.values():
        entry.source = entry.source and settled[id(entry.source)]
    return trials_of([(example, settled[id(entry)]) for example, entry in held_out])


def _with_corrections(
    approvals: Certificate, together: Mapping[str, FieldFigures], held_out: HeldOut, forms: Forms
) -> Certificate:
    """Both take the stricter of two thresholds: that of approvals alone, and that of the two together.

    Where that would settle less than approvals alone, nothing is corrected.
    """
    shared = {
        name: _stricter(figures, together[name])
        for name, figures in approvals.fields.items()
        if None not in (figures.threshold, together[name].threshold) and not forms.scored[name].critical
    }
    tried = approvals.model_copy(update={"fields": approvals.fields | shared, "corrections": shared})
    settled, errors = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    verdicts = Model(forms, certificate=tried).verdicts(entry for _, entry in held_out)
    for (example, entry), verdict in zip(held_out, verdicts, strict=True):
        if verdict.decision == "correct" or (verdict.decision == "approve" and verdict.value is not None):
            settling = to_settle(entry) if verdict.decision == "correct" else entry
            settled[verdict.decision, entry.evidence.field_id] += 1
            errors[verdict.decision, entry.evidence.field_id] += not example.is_right(settling.evidence)
    if settled.total() <= sum(figures.approved for figures in approvals.fields.values()):
        return approvals.model_copy(update={"corrections": {}})

    def counted(decision: str) -> dict[str, FieldFigures]:
        return {n: _counted(own, settled[decision, n], errors[decision, n]) for n, own in shared.items()}

    fields, corrections = approvals.fields | counted("approve"), counted("correct")
    count, wrong = sum(f.approved for f in corrections.values()), sum(f.errors for f in corrections.values())
    overall = interval(Share(count - wrong, count))
    return approvals.model_copy(
        update={"fields": fields, "corrections": corrections, "corrections_interval": overall}
    )


def _stricter(one: FieldFigures, other: FieldFigures) -> FieldFigures:
    names = ("threshold", "stranger_threshold", "unheard_threshold")
    return one.model_copy(update={name: max(getattr(one, name), getattr(other, name)) for name in names})


def _counted(figures: FieldFigures, count: int, errors: int) -> FieldFigures:
    own = interval(Share(count - errors, count))
    return figures.model_copy(update={"approved": count, "errors": errors, "interval": own})
