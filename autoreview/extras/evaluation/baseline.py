"""The paper's plain XGBoost: formats, statistics and history, on the best alternative alone."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import get_args

import numpy as np
from rapidfuzz.distance import Levenshtein

from autoreview.correct.history import FieldHistory
from autoreview.correct.shapes import shape_of
from autoreview.extras.language_models.cascade.components import Name, Output
from autoreview.extras.language_models.cascade.rows import Row
from autoreview.extras.language_models.cases import Case
from autoreview.kinds import values
from autoreview.kinds.audible import identity
from autoreview.link.evidence import FieldEvidence
from autoreview.schema.forms import KindName
from autoreview.spoken import derived
from autoreview.training.folds import HeldOut

PLAIN = "xgboost"
VARIANTS: dict[str, tuple[Name, ...]] = {
    PLAIN: (),
    "xgboost+aed": ("aed",),
    "xgboost+aec": ("aec",),
    "xgboost+aed+aec": ("aed", "aec"),
}
_KINDS = get_args(KindName)
_PARAMETERS = {"objective": "binary:logistic", "eta": 0.1, "max_depth": 4, "max_bin": 64, "nthread": 1}
_ROUNDS = 80
NAN = float("nan")


@dataclass(frozen=True, slots=True)
class Sample:
    evidence: FieldEvidence
    scope: FieldHistory
    case: Case | None = None
    outputs: Mapping[Name, Output] = field(default_factory=dict)


def fit_baselines(held_out: HeldOut, scopes: list[FieldHistory], stage_rows: Sequence[Row]) -> dict[str, str]:
    """The trees, in base64, of each variant that the settled fields have outputs for."""
    import xgboost

    settled = [(i, x, s.evidence) for i, (x, s) in enumerate(held_out) if s.evidence.name in x.gold]
    samples = [
        Sample(e, scopes[i], *((stage_rows[i].case, stage_rows[i].outputs) if stage_rows else ()))
        for i, _, e in settled
    ]
    right = [example.is_right(evidence) for _, example, evidence in settled]
    fitted = {}
    for variant, names in VARIANTS.items():
        kept = [i for i, s in enumerate(samples) if s.evidence.live and all(n in s.outputs for n in names)]
        if kept:
            rows, labels = _rows([samples[i] for i in kept], names), [right[i] for i in kept]
            data = xgboost.DMatrix(rows, label=labels, nthread=1)
            fitted[variant] = base64.b64encode(xgboost.train(_PARAMETERS, data, _ROUNDS).save_raw()).decode()
    return fitted


def baseline_chances(variant: str, trees: str, samples: Sequence[Sample]) -> list[float]:
    import xgboost

    booster = xgboost.Booster({"nthread": 1}, model_file=bytearray(base64.b64decode(trees)))
    chances = booster.inplace_predict(_rows(samples, VARIANTS[variant])).tolist()
    return [p if sample.evidence.live else 0.0 for p, sample in zip(chances, samples, strict=True)]


def best_reading(evidence: FieldEvidence) -> str:
    """The audible value in the best alternative of the last attempt."""
    return evidence.attempts[-1][0].reading.best or "" if evidence.attempts else ""


def _rows(samples: Sequence[Sample], names: Sequence[Name]) -> np.ndarray:
    return np.array([_features(sample, names) for sample in samples], np.float32)


def _features(sample: Sample, names: Sequence[Name]) -> tuple[float, ...]:
    evidence, scope, live = sample.evidence, sample.scope, identity(sample.evidence.live_audible)
    text, reading = evidence.attempts[-1][0].text if evidence.attempts else "", best_reading(evidence)
    corrected, noisy = (sample.outputs[name] if name in names else None for name in ("aec", "aed"))
    if isinstance(corrected, str) and sample.case and sample.case.is_correctable:
        text, reading = corrected, sample.case.reading(corrected)
    reading, is_code = identity(reading), evidence.kind.alphanumeric and not evidence.source
    return (
        _KINDS.index(evidence.definition.kind),
        len(live),
        sum(map(str.isdigit, live)),
        sum(map(str.isalpha, live)),
        len((evidence.live or "").split()),
        values.fits_pattern(evidence.live or "", evidence.definition),
        bool(
            evidence.source
            and evidence.day
            and derived.layout_of(evidence.live or "", evidence.day, evidence.locale)
        ),
        scope.formats.shape_chance(shape_of(live)) if is_code else NAN,
        scope.known.get(live, 0),
        scope.widest.known.get(live, 0),
        scope.size,
        Levenshtein.distance(live, reading) if reading else NAN,
        len(live) - len(reading) if reading else NAN,
        live in "".join(filter(str.isalnum, text.upper())),
        len(text.split()),
        len(evidence.attempts),
        evidence.confidences[0],
        noisy > 0 if isinstance(noisy, float) else NAN,  # a yes or a no, as in the paper
    )
