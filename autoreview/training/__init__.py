"""From reviewed calls to a certified model.

The calls are cut into blocks by time. Each block is scored by a channel, history and verifier that never
saw it, and those scores set the thresholds. The model that is returned learns from every block.
"""

from collections.abc import Container, Iterable
from dataclasses import replace

from autoreview.correct.history import FieldHistory
from autoreview.extras.evaluation.baseline import Sample, fit_baselines
from autoreview.extras.language_models.cascade.extras import Extras
from autoreview.extras.language_models.cascade.fitting import fit_cascade
from autoreview.extras.language_models.cascade.rows import Row
from autoreview.extras.recognition.lessons import word_model
from autoreview.model import Model, fingerprint
from autoreview.schema.calls import Call
from autoreview.schema.errors import InputError
from autoreview.schema.forms import DEFAULT_PRECISION, Form
from autoreview.training.examples import choose_window, read_examples
from autoreview.training.folds import (
    Block,
    HeldOut,
    Progress,
    corrector_of,
    cut_blocks,
    trials_of,
    verify_blocks,
)
from autoreview.verify.certify import certify


def train(
    calls: Iterable[Call],
    form: Form,
    *,
    precision: float = DEFAULT_PRECISION,
    fair: Container[str] | None = None,
    progress: Progress | None = None,
    extras: Extras | None = None,
) -> Model:
    """`calls` come in order of arrival; `fair` holds the ids of those that may certify (None: all).

    Too few labels give a model without approvals. No gold value at all raises `InputError`.
    `extras` adds language models, which are used if they help.
    """
    return cross_fit(calls, form, precision, fair, progress or (lambda stage, done: None), extras)[0]


def cross_fit(
    calls: Iterable[Call],
    form: Form,
    precision: float,
    fair: Container[str] | None,
    progress: Progress,
    extras: Extras | None = None,
) -> tuple[Model, list[HeldOut]]:
    """The model, and the held-out scores that certify it."""
    if not 0.5 <= precision < 1:
        raise InputError("The precision target must be at least 0.5 and below 1, such as 0.99.")
    fast = _part(progress, 0, 0.1) if extras else progress
    fast("Reading the calls", 0.0)
    examples = read_examples(calls, form, fair, with_cases=extras is not None)
    window = choose_window(examples)
    fast("Building pseudo-labels", 0.2)
    older, blocks = cut_blocks(examples)
    held_out, scopes, verifier = verify_blocks(older, blocks, fast)
    targets = {name: (d.precision or precision) if d.critical else None for name, d in form.fields.items()}
    cascade, rows = None, _rows(blocks, held_out) if extras else []
    if extras and rows:
        sure = max([precision, *filter(None, targets.values())])
        fitted = fit_cascade(rows, {x.id for x in window}, sure, extras, _part(progress, 0.1, 0.97))
        cascade, owners = fitted.cascade, [example for example, _ in held_out[0]]
        held_out = [list(zip(owners, scores, strict=True)) for scores in fitted.scores]
        for example in window:
            example.certifies = example.id not in fitted.spent
        window = [example for example in window if example.certifies]
    progress("Certifying", 0.97)
    baselines = _baselines(held_out[0], scopes, rows)
    held_out = [[pair for pair in pairs if pair[0].certifies] for pairs in held_out]
    certificate = certify(trials_of(held_out[0]), precision, targets, *map(trials_of, held_out[1:]))
    certificate = certificate.model_copy(update={"window": (window[0].id, window[-1].id) if window else None})
    everything = [older, *blocks]
    labels = sum(len(example.gold) for example in examples)
    pseudo = sum(block.pseudo_label_count for block in everything)
    model = Model(form, corrector_of(everything), verifier, certificate, labels, pseudo, cascade, baselines)
    model = replace(model, words=word_model([lesson for example in examples for lesson in example.lessons]))
    return replace(model, trained_on=frozenset(fingerprint(x.fields) for x in examples if x.gold)), held_out


def _part(progress: Progress, start: float, end: float) -> Progress:
    return lambda stage, done: progress(stage, start + done * (end - start))


def _rows(blocks: list[Block], held_out: list[HeldOut]) -> list[Row]:
    fields = [(i, x, case) for i, block in enumerate(blocks) for x in block.examples for case in x.cases]
    return [
        Row(
            case,
            [s for _, s in pairs],
            i,
            case.evidence.name in x.gold,
            x.is_right(case.evidence),
            x.audible_gold(case.evidence),
        )
        for (i, x, case), *pairs in zip(fields, *held_out, strict=True)
    ]


def _baselines(held_out: HeldOut, scopes: list[FieldHistory], rows: list[Row]) -> dict[str, str]:
    """The paper's plain models, which `evaluate` compares with."""
    settled = [(i, x, s.evidence) for i, (x, s) in enumerate(held_out) if s.evidence.name in x.gold]
    samples = [
        Sample(e, scopes[i], *((rows[i].case, rows[i].outputs) if rows else ())) for i, _, e in settled
    ]
    return fit_baselines(samples, [example.is_right(evidence) for _, example, evidence in settled])
