"""Chooses thresholds that keep the precision promise, by Learn-then-Test (Angelopoulos et al., 2021).

Thresholds are tested from strict to lax with exact binomial tests, stopping at the first failure. Which
thresholds are tested, and in what order, depends on the scores alone and never on the labels.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc

from autoreview.schema.certificates import CONFIDENCE, Certificate, CurvePoint, FieldFigures
from autoreview.verify.drift import Share, interval

FEWEST_LABELS = 50
LOWEST_THRESHOLD = 0.75  # a doubtful value is not approved just because the others leave room for it
VETOED = -1.0
NEVER = 2.0  # a threshold that no probability reaches
_RISK = 1 - CONFIDENCE
_CLEARLY = 0.01
_EARLY_SHARE = 0.1  # of the risk, spent on a second and stricter start in case the scores are too hopeful
_HOPEFUL = 1.5  # how many times the forecast errors are allowed for, in choosing where to start
_CURVE = (0.9, 0.95, 0.97, 0.98, 0.99, 0.995, 0.999)

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Trials:
    """Fair fields, each scored by a model that did not train on its call."""

    field: NDArray[np.str_]
    call: NDArray[np.intp]
    score: NDArray[np.float64]  # `VETOED` where no threshold would approve it
    right: Mask  # False while unsettled
    settled: Mask
    stranger: Mask  # its payer had little history
    source: NDArray[np.intp]  # the trial that must be approved too; its own index where there is none
    labels: Mapping[str, int] | None = None  # by field, where these trials are only some of its labels

    heard: Mask | None = None  # its call was heard in the recording

    def labels_of(self, name: str) -> int:
        return self.labels.get(name, 0) if self.labels else int((self.settled & (self.field == name)).sum())


def certify(
    trials: Trials, target: float, fields: Mapping[str, float | None], as_strangers: Trials | None = None
) -> Certificate:
    """`fields` maps each critical field to its own target, and each ordinary one to None.

    `as_strangers` are the same trials, scored as if each payer were new.
    """
    given = trials
    trials, for_strangers = _guard_strangers(trials, as_strangers, target, fields)
    thresholds, notes = certify_thresholds(trials, target, fields)
    approved = _approved(trials, thresholds)
    figures = {
        name: _figures(
            trials, trials.field == name, approved, own or target, thresholds.get(name), notes.get(name, "")
        )
        for name, own in fields.items()
    }
    for name, threshold in for_strangers.items():
        figures[name] = figures[name].model_copy(update={"stranger_threshold": threshold})
    ordinary = {name: None for name, own in fields.items() if own is None}
    curve = tuple(_curve_point(given, as_strangers, level, ordinary) for level in sorted({*_CURVE, target}))
    needed = None if thresholds else _reviews_needed(given, target)
    return Certificate(target=target, fields=figures, curve=curve, reviews_needed=needed)


def _guard_strangers(
    trials: Trials, as_strangers: Trials | None, target: float, fields: Mapping[str, float | None]
) -> tuple[Trials, dict[str, float]]:
    """The trials without those that the thresholds for new payers hold back, and those thresholds."""
    if as_strangers is None:
        return trials, {}
    thresholds = _stranger_thresholds(as_strangers, target, fields)
    held = trials.stranger & ~_passing(trials, thresholds)
    return replace(trials, score=np.where(held, VETOED, trials.score)), thresholds


def _stranger_thresholds(
    trials: Trials, target: float, fields: Mapping[str, float | None]
) -> dict[str, float]:
    """Thresholds for new payers, from trials scored as if their payers were new.

    Recent calls hold too few new payers for the certificate to speak for them. These thresholds meet the
    target on the trials as a plain share, with no margin of confidence.
    """
    thresholds: dict[str, float] = {}
    for names, level in _groups(list(fields), target, fields):
        floors = {name: _floor(trials.score[trials.field == name], level) for name in names}
        eligible, lowest = _passing(trials, floors) & trials.settled, math.inf
        if eligible.any():
            levels, counts, errors, _ = _ladder(trials, eligible)
            lowest = min(levels[errors + 1 <= counts * (1 - level)], default=math.inf)
        thresholds |= {name: min(max(floor, float(lowest)), NEVER) for name, floor in floors.items()}
    return thresholds


def _groups(
    names: list[str], target: float, fields: Mapping[str, float | None]
) -> list[tuple[list[str], float]]:
    """Ordinary fields share one promise, and each critical field has its own."""
    alone = [([name], own) for name in names if (own := fields[name]) is not None]
    return [([name for name in names if fields[name] is None], target), *alone]


def certify_thresholds(
    trials: Trials, target: float, fields: Mapping[str, float | None]
) -> tuple[dict[str, float], dict[str, str]]:
    notes = {}
    for name in fields:
        labels = trials.labels_of(name)
        if labels < FEWEST_LABELS:
            notes[name] = f"It has {labels} of the {FEWEST_LABELS} fair labels that it needs"
    while True:
        thresholds: dict[str, float] = {}
        failing = None
        for names, level in _groups([name for name in fields if name not in notes], target, fields):
            found, passed = _certify_group(trials, names, level)
            failing = failing or (_clearly_below(trials, found, level) if len(names) > 1 else None)
            thresholds |= found if passed else {}
        # A value whose source is not approved is not approved either, so it must not count.
        passing = _passing(trials, thresholds)
        orphans = passing & ~passing[trials.source]
        if failing:
            notes[failing] = "Its own precision is clearly below the target"
        elif orphans.any():
            trials = replace(trials, score=np.where(orphans, VETOED, trials.score))
        else:
            break
    unproven = "The fair labels do not yet prove the target"
    return thresholds, {name: notes.get(name, unproven) for name in fields if name not in thresholds}


def _passing(trials: Trials, thresholds: Mapping[str, float]) -> Mask:
    passing = np.zeros(len(trials.score), bool)
    for name, threshold in thresholds.items():
        passing |= (trials.field == name) & (trials.score >= threshold)
    return passing


def _approved(trials: Trials, thresholds: Mapping[str, float]) -> Mask:
    passing = _passing(trials, thresholds)
    return passing & passing[trials.source]


def _certify_group(trials: Trials, names: list[str], target: float) -> tuple[dict[str, float], bool]:
    """Thresholds for fields that share one promise, and whether they passed (else they are the best try)."""
    floors = {name: _floor(trials.score[trials.field == name], target) for name in names}
    eligible = _passing(trials, floors)
    if not eligible.any():
        return {}, False
    levels, counts, errors, expected = _ladder(trials, eligible)
    members = np.isin(trials.field, names) & trials.settled
    spread = _design_effect(trials, members)
    start = _most_promising(counts, expected, target, spread)
    spread = max(spread, _design_effect(trials, eligible & trials.settled))
    p_values = _p_value(counts / spread, errors / spread, target)
    early = int(np.searchsorted(counts, counts[start] / 2))
    shares = {start: 1.0}
    if early < start and counts[early] >= 3 * perfect_run(target):
        shares = {early: _EARLY_SHARE, start: 1 - _EARLY_SHARE}
    starts = {
        _first_alike(counts[: at + 1], spread, target, _RISK * part): part for at, part in shares.items()
    }
    shares = starts if len(starts) == len(shares) else shares
    # The fallback procedure (Wiens, 2003): a test that passes hands its risk on to the next.
    risk, last = 0.0, None
    for step in range(min(shares), len(levels)):
        risk += _RISK * shares.get(step, 0.0)
        if p_values[step] <= risk and risk:
            last = step
        else:
            risk = 0.0
    level = float(levels[start if last is None else last])
    return {name: max(level, floor) for name, floor in floors.items() if floor <= 1}, last is not None


def _floor(scores: NDArray[np.float64], target: float) -> float:
    """The lowest score at which this field, by the model's own forecast, would still be on target."""
    ranked = np.sort(scores[scores >= LOWEST_THRESHOLD])[::-1]
    forecast = np.cumsum(1 - ranked) / np.arange(1, len(ranked) + 1)
    within = ranked[forecast <= 1 - target]
    if not len(within):
        return math.inf
    return LOWEST_THRESHOLD if len(within) == len(ranked) else float(within[-1])


def _ladder(trials: Trials, eligible: Mask) -> tuple[NDArray[np.float64], ...]:
    """Each distinct score, highest first, with the values, errors and forecast errors at or above it."""
    order = np.flatnonzero(eligible)[np.argsort(-trials.score[eligible], kind="stable")]
    scores = trials.score[order]
    last = np.flatnonzero(np.append(scores[1:] != scores[:-1], True))
    errors = np.cumsum(~trials.right[order], dtype=np.float64)
    return scores[last], (last + 1).astype(np.float64), errors[last], np.cumsum(1 - scores)[last]


def _most_promising(
    counts: NDArray[np.float64], expected: NDArray[np.float64], target: float, spread: float
) -> int:
    """Where the forecast gives the test most room: past the fewest values that could pass at all."""
    allowed = counts * (1 - target)
    room = (allowed - _HOPEFUL * expected - 1) / np.sqrt(allowed)
    enough = counts >= perfect_run(target) * spread
    if not enough.any():
        return len(counts) - 1
    best = room[enough].max()
    return int(np.flatnonzero(enough & (room >= best - 0.05 * abs(best)))[-1])


def _first_alike(counts: NDArray[np.float64], spread: float, target: float, risk: float) -> int:
    """The first step that allows as many errors as the last. It passes whenever the last would."""
    errors = np.arange(counts[-1] * (1 - target) + 1)
    allowed = errors[_p_value(counts[-1] / spread, errors / spread, target) <= risk]
    if not len(allowed):
        return len(counts) - 1
    return int(np.argmax(_p_value(counts / spread, allowed[-1] / spread, target) <= risk))


def _design_effect(trials: Trials, among: Mask) -> float:
    """How many times fewer these labels count for, because errors come together in calls (Kish)."""
    wrong, calls = ~trials.right[among], trials.call[among]
    rate = wrong.mean() if len(wrong) else 0.0
    if rate in (0.0, 1.0):
        return 1.0
    by_call = np.bincount(calls, weights=wrong - rate)
    return max(1.0, float((by_call**2).sum() / (len(wrong) * rate * (1 - rate))))


def _p_value(counts: NDArray[np.float64], errors: NDArray[np.float64], target: float) -> NDArray[np.float64]:
    """The chance of so few errors if precision were only `target`."""
    return np.where(errors < counts, betainc(np.maximum(counts - errors, 1e-9), errors + 1, target), 1.0)


def proves(count: int, errors: int, target: float) -> bool:
    return bool(_p_value(np.array(float(count)), np.array(float(errors)), target) <= _RISK)


def perfect_run(target: float) -> int:
    return math.ceil(math.log(_RISK) / math.log(target))


def _clearly_below(trials: Trials, thresholds: Mapping[str, float], target: float) -> str | None:
    chances = {}
    for name, threshold in thresholds.items():
        own = _passing(trials, {name: threshold}) & trials.settled
        count, errors = int(own.sum()), int((own & ~trials.right).sum())
        chances[name] = betainc(errors, count - errors + 1, 1 - target) if errors else 1.0
    worst = min(chances, key=chances.__getitem__, default=None)
    return worst if worst and chances[worst] < _CLEARLY else None


def _figures(
    trials: Trials, own: Mask, approved: Mask, target: float, threshold: float | None, note: str
) -> FieldFigures:
    count, right = int((own & approved).sum()), int((own & approved & trials.right).sum())
    return FieldFigures(
        target=target,
        threshold=threshold,
        note=note,
        labels=int((own & trials.settled).sum()),
        right=int((own & trials.right).sum()),
        approved=count,
        errors=count - right,
        interval=interval(Share(right, count)),
    )


def _curve_point(
    trials: Trials, as_strangers: Trials | None, target: float, fields: Mapping[str, None]
) -> CurvePoint:
    trials, _ = _guard_strangers(trials, as_strangers, target, fields)
    approved = _approved(trials, certify_thresholds(trials, target, fields)[0])
    precision = float(trials.right[approved].mean()) if approved.any() else None
    return CurvePoint(
        target=target, automation=int(approved.sum()) / max(len(approved), 1), precision=precision
    )


def _reviews_needed(trials: Trials, target: float) -> int | None:
    """How many more fair labels would prove the target, if they are like those so far."""
    labels, run = int(trials.settled.sum()), perfect_run(target)
    eligible = (trials.score >= LOWEST_THRESHOLD) & trials.settled
    fewest = FEWEST_LABELS * len(set(trials.field.tolist()))
    growths = []
    if eligible.sum() >= FEWEST_LABELS:
        _, counts, errors, _ = _ladder(trials, eligible)
        usable = counts >= min(counts[-1], max(counts[-1] / 3, run))
        spread = _design_effect(trials, trials.settled)
        for growth in np.geomspace(1.1, 2000, 120):
            if (_p_value(counts * growth / spread, errors * growth / spread, target)[usable] <= _RISK).any():
                growths.append(growth)
    if growths:
        needed = max(labels * growths[0], fewest)
    elif labels < 3 * run:  # too early to tell: suppose that two in three labels will be approvable
        needed = max(1.5 * run, fewest, 2 * labels)
    else:
        return None
    return int(math.ceil((needed - labels) / 10) * 10)
