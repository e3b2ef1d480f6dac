"""From reviewed calls to a certified model.

The calls are cut into blocks by time. Each block is scored by a channel, history and verifier that never
saw it, and those scores set the thresholds. The model that is returned learns from every block.
"""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from typing import Any

from autoreview.model import Model, fingerprint
from autoreview.schema.calls import Call
from autoreview.schema.errors import InputError
from autoreview.schema.forms import DEFAULT_PRECISION, Forms, OneOrMoreForms
from autoreview.schema.plugins import Slot, provider
from autoreview.training.certifying import certificate_of
from autoreview.training.coverage import with_coverage
from autoreview.training.examples import agree_on_listener, read_examples
from autoreview.training.extensions import Baselines, StageTrainer
from autoreview.training.folds import (
    HeldOut,
    Progress,
    corrector_of,
    cut_blocks,
    verify_blocks,
)
from autoreview.training.repeats import without_repeats
from autoreview.training.window import choose_window


def train(
    calls: Iterable[Call],
    form: OneOrMoreForms,
    *,
    precision: float = DEFAULT_PRECISION,
    fair: Container[str] | None = None,
    progress: Progress | None = None,
    extras: StageTrainer | None = None,
    baselines: Baselines | None = None,
    auto_correct: bool = False,
) -> Model:
    """`calls` come in order of arrival; `fair` holds the ids of those that may certify (None: all).

    Too few labels give a model without approvals. No gold value at all raises `InputError`.
    `extras` adds language models, which are used if they help. `baselines` adds rivals for `evaluate`.
    `auto_correct` lets it settle its own proposals. It listens if enough of the calls are `HeardCall`s.
    """
    progress = progress or (lambda stage, done: None)
    return cross_fit(calls, form, precision, fair, progress, extras, baselines, auto_correct)[0]


def cross_fit(
    calls: Iterable[Call],
    form: OneOrMoreForms,
    precision: float,
    fair: Container[str] | None,
    progress: Progress,
    extras: StageTrainer | None = None,
    baselines: Baselines | None = None,
    auto_correct: bool = False,
) -> tuple[Model, list[HeldOut]]:
    """The model, and the held-out scores that certify it."""
    if not 0.5 <= precision < 1:
        raise InputError("The precision target must be at least 0.5 and below 1, such as 0.99.")
    fast = _part(progress, 0, 0.1) if extras else progress
    fast("Reading the calls", 0.0)
    forms = Forms.of(form)
    given = read_examples(calls, forms, fair, extras.read_cases if extras else None)
    examples = without_repeats(given)
    chosen = choose_window(examples)
    window = chosen.examples
    for example in window:
        example.certifies = True
    listener = agree_on_listener(examples, window)
    fast("Building pseudo-labels", 0.2)
    older, blocks = cut_blocks(examples)
    views, scopes, verifier = verify_blocks(older, blocks, fast)
    held_out = list(views.values())
    targets = {name: (d.precision or precision) if d.critical else None for name, d in forms.scored.items()}
    cascade = None
    rows: Sequence[Any] = ()
    if extras and held_out[0]:
        sure = max([precision, *filter(None, targets.values())])
        fitted = extras.fit(
            blocks, held_out, {x.id for x in window}, sure, _part(progress, 0.1, 0.97), bool(baselines)
        )
        cascade, rows, owners = fitted.stage, fitted.rows, [example for example, _ in held_out[0]]
        held_out = [list(zip(owners, scores, strict=True)) for scores in fitted.scores]
        for example in window:
            example.certifies = example.id not in fitted.spent
        window = [example for example in window if example.certifies]
    progress("Certifying", 0.97)
    rivals = baselines(held_out[0], scopes, rows) if baselines else {}
    held_out = [[pair for pair in pairs if pair[0].certifies] for pairs in held_out]
    certificate = certificate_of(
        dict(zip(views, held_out, strict=True)), forms, precision, targets, auto_correct
    )
    ends = (window[0].id, window[-1].id) if window else None
    certificate = certificate.model_copy(update={"window": ends})
    everything = [older, *blocks]
    labels = sum(len(example.gold) for example in examples)
    pseudo = sum(block.pseudo_label_count for block in everything)
    model = Model(
        forms,
        corrector_of(everything),
        verifier,
        certificate,
        labels,
        pseudo,
        cascade,
        rivals,
        listener=listener,
    )
    if word_model := provider(Slot.WORD_MODEL):
        model = replace(
            model, words=word_model.from_lessons([lesson for x in examples for lesson in x.lessons])
        )
    left_out = {"repeats": len(given) - len(examples), "passed_over": chosen.passed_over}
    certificate = certificate.model_copy(update=left_out | {"unsettled": chosen.unsettled})
    seen = frozenset(mark for x in examples if x.gold for mark in (fingerprint(x.id, x.live), x.talk))
    certificate = with_coverage(certificate, model, held_out[0])
    return replace(model, certificate=certificate, trained_on=seen), held_out


def _part(progress: Progress, start: float, end: float) -> Progress:
    return lambda stage, done: progress(stage, start + done * (end - start))
