"""Trains the components, chooses those that help, and scores held-out fields with the whole cascade.

Adapters are tuned twice, on each half of the calls by time, and each set judges the other half. The later
set is the one that is kept, so the model serves with adapters like those that were certified.
"""

from collections import Counter
from collections.abc import Container, Sequence

import numpy as np

from autoreview.extras.language_models.cascade.cascade import Cascade, Finding
from autoreview.extras.language_models.cascade.components import TITLES, Components, Name, Outage, signal
from autoreview.extras.language_models.cascade.rows import Row
from autoreview.extras.language_models.cascade.stage import Stage, Unsure, is_unsure, outage, rescored
from autoreview.extras.language_models.llm.client import Client
from autoreview.extras.language_models.llm.direct import is_for_hosted_tuning
from autoreview.extras.language_models.neural.settings import Tuning
from autoreview.training.extensions import FittedStage
from autoreview.training.folds import Progress

CHOOSING_SHARE = 0.2  # of the reviewed calls
FEWEST_FIELDS = 30
MOST_OUTAGES = 0.1
LEAST_GAIN = 0.03  # of the log loss; less is not worth a slower check and one more thing that can fail
_Z = 1.645  # a gain must be this many standard errors: one-sided, 5%


def fit_cascade(
    rows: list[Row],
    window: Container[str],
    sure: float,
    llm: Client | None,
    lora: Tuning | None,
    progress: Progress,
    for_baselines: bool,
) -> FittedStage:
    """`rows` come in order of time, and `window` holds the ids of the calls that may certify."""
    hosted = llm.settings.tuned_model if llm else None
    spent = {row.call for row in rows if hosted and is_for_hosted_tuning(row.call)}
    unsure = [row for row in rows if row.call not in spent and any(is_unsure(s, sure) for s in row.scores)]
    components, notes = (
        _tune(rows, set(unsure), llm, lora, progress, for_baselines) if lora else (Components(), [])
    )
    if llm:
        components = components.model_copy(update={"llm_model": llm.settings.model, "hosted_model": hosted})
        for name in components.names:
            if name not in components.adapters:
                progress(f"Asking: {TITLES[name]}", 0.9)
                _run(components, name, unsure, llm)
        notes.append(llm.usage.summary())
    progress("Choosing components", 0.98)
    choosing = _choosing([row for row in rows if row.call not in spent], window)
    lessons = _Lessons(unsure, sure)
    stage, findings = _choose(lessons, components.names, choosing)
    notes.append(
        f"{len(choosing):,} reviewed calls chose the components, and take no part in the certificate."
    )
    cascade = Cascade(components=components, stage=stage, sure=sure, findings=findings, notes=tuple(notes))
    scores = [[row.scores[mode] for row in rows] for mode in range(len(rows[0].scores))]
    if stage.names:
        scores = [rescored(s, *lessons.held_out(stage.names, mode)[1:]) for mode, s in enumerate(scores)]
    return FittedStage(cascade, scores, spent | choosing, rows)


def _tune(
    rows: list[Row],
    unsure: set[Row],
    llm: Client | None,
    lora: Tuning,
    progress: Progress,
    for_baselines: bool,
) -> tuple[Components, list[str]]:
    from autoreview.extras.language_models.cascade.tuning import Teacher
    from autoreview.extras.language_models.neural.lora import tuner_for

    base = lora.base_model
    progress("Loading the base model", 0)
    revision = tuner_for(base, None).revision
    teacher = Teacher(tuner_for(base, revision), lora.examples, llm)
    calls = list(dict.fromkeys(row.call for row in rows))
    early = set(calls[: len(calls) // 2])
    halves = [[row for row in rows if (row.call in early) is side] for side in (True, False)]
    # The paper's baselines learn from sure fields too.
    wanted = unsure | set(rows[-4 * lora.examples :]) if for_baselines else unsure
    for fold, (own, other) in enumerate([halves, halves[::-1]]):

        def report(stage: str, done: float, fold: int = fold) -> None:
            progress(f"{stage}, {fold + 1} of 2", 0.45 * fold + 0.3 * done)

        components = Components(base_model=base, revision=revision, adapters=teacher.tune(own, report))
        for index, name in enumerate(components.names):
            report(f"Running: {TITLES[name]}", 1 + index / 6)
            among = wanted if name in ("aec", "aed") else unsure
            _run(components, name, [row for row in other if row in among], llm)
    labels = (
        f"The LLM was asked for {teacher.asked:,} pseudo-labels, and {teacher.kept:,} read back as the gold "
        "value; the others are aligned ones."
    )
    return components, [labels] if llm else []


def _run(components: Components, name: Name, rows: list[Row], llm: Client | None) -> None:
    for row, output in zip(rows, components.run(name, [row.case for row in rows], llm), strict=True):
        row.outputs[name] = output


def _choosing(rows: list[Row], window: Container[str]) -> set[str]:
    """Reviewed calls that cannot certify anyway; if they are too few, the earliest others too."""
    calls = list(dict.fromkeys(row.call for row in rows if row.settled))
    free = {call for call in calls if call not in window}
    lacking = max(int(CHOOSING_SHARE * len(calls)) - len(free), 0)
    return free | set([call for call in calls if call in window][:lacking])


class _Lessons:
    """The unsure fields, and second stages that are fitted on them."""

    def __init__(self, rows: list[Row], sure: float) -> None:
        self._sure = sure
        self._signals = {row: {n: signal(n, row.case, out) for n, out in row.outputs.items()} for row in rows}

    def _unsure(self, mode: int) -> dict[Row, Unsure]:
        return {
            row: (row.scores[mode], row.case, signals)
            for row, signals in self._signals.items()
            if is_unsure(row.scores[mode], self._sure)
        }

    def fit(self, names: Sequence[Name], without: int | None = None) -> Stage:
        fields = {
            row: field
            for row, field in self._unsure(0).items()
            if row.settled and row.block != without and not outage(field[2], names)
        }
        return Stage.fit(names, list(fields.values()), [row.right for row in fields])

    def held_out(
        self, names: Sequence[Name], mode: int = 0
    ) -> tuple[list[Row], list[Unsure], list[float | Outage]]:
        """Each unsure field, judged by a stage that never saw its block."""
        fields = self._unsure(mode)
        judged: dict[Row, float | Outage] = {}
        for block in {row.block for row in fields}:
            own = [row for row in fields if row.block == block]
            judged |= dict(zip(own, self.fit(names, block).judge([fields[row] for row in own]), strict=True))
        return list(fields), list(fields.values()), [judged[row] for row in fields]


def _choose(lessons: _Lessons, names: list[Name], calls: set[str]) -> tuple[Stage, tuple[Finding, ...]]:
    """A component joins if it clearly lowers the log loss of the stage so far, on `calls` alone."""

    def judged(names: Sequence[Name]) -> dict[Row, float | Outage]:
        rows, _, results = lessons.held_out(names)
        return {row: p for row, p in zip(rows, results, strict=True) if row.settled and row.call in calls}

    used: list[Name] = []
    findings, current = [], judged([])
    for name in names:
        tried = judged([*used, name])
        helps, note = _compare(current, tried)
        findings.append(Finding(name=name, used=helps, note=note, alone=lessons.fit([name])))
        if helps:
            used, current = [*used, name], tried
    return lessons.fit(used) if used else Stage(), tuple(findings)


def _compare(current: dict[Row, float | Outage], tried: dict[Row, float | Outage]) -> tuple[bool, str]:
    outages = Counter(result.reason for result in tried.values() if isinstance(result, Outage))
    if outages.total() > MOST_OUTAGES * len(tried):
        cause = outages.most_common(1)[0][0].rstrip(".")
        return False, f"it failed on {outages.total()} of {len(tried)} unsure fields ({cause})"
    chances = {
        row: (row.scores[0].probability, old, new)
        for row, new in tried.items()
        if isinstance(new, float) and isinstance(old := current[row], float)
    }
    if len(chances) < FEWEST_FIELDS:
        return False, f"{len(chances)} unsure held-out fields are too few to tell whether it helps"
    fast, before, after = -np.log([p if row.right else 1 - np.array(p) for row, p in chances.items()]).T
    calls = np.unique([row.call for row in chances], return_inverse=True)[1]
    gains = before - after
    error = np.linalg.norm(
        np.bincount(calls, gains - gains.mean())
    )  # of the sum; a call's fields go together
    helps = bool(gains.sum() > max(_Z * error, LEAST_GAIN * before.sum()) and after.sum() < fast.sum())
    return helps, (
        f"on {len(chances)} unsure held-out fields, log loss went from {before.mean():.3f} to "
        f"{after.mean():.3f}, {'a clear gain' if helps else 'no clear gain'}"
    )
