"""Light heads, which fit the shipped reader's beliefs to an installation's own forms and calls.

Each is linear in the networks' state at a passage. A field has its own and shares another with its kind.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, Self

import numpy as np

from autoreview.link.evidence import FieldEvidence
from autoreview.link.reader import Floats
from autoreview.spoken.readings import Role

_FEWEST_LESSONS = 100
_FIELD_PENALTY, _KIND_PENALTY = 0.4, 3.0
_FLOOR = 1e-4
CONCEIVABLE, _SURE = 0.1, 0.8  # the range of the least belief that a form asks for
_RARELY = 0.01


@dataclass(frozen=True, slots=True)
class Choice:
    """One reviewed field: its claims and then "not given", and which of them give the gold value."""

    evidence: FieldEvidence
    right: list[bool]


def choice_of(evidence: FieldEvidence, gold: str) -> Choice:
    """`gold` is the identity of the gold value, and empty for a null."""
    own = evidence.claims_for(gold)
    right = [any(claim is other for other in own) for claim in evidence.claims]
    return Choice(evidence, [*right, not gold])


@dataclass(frozen=True)
class Heads:
    trust: float = 1.0  # in the shipped reader's own log chances
    weights: dict[str, Floats] = field(default_factory=dict)  # by field id
    usual: dict[str, float] = field(default_factory=dict)  # see `least_belief`; by form

    def least_belief(self, evidence: FieldEvidence) -> float:
        """The shipped reader was at least this sure of nearly all the form's gold values.

        Where it is seldom in doubt, training cannot learn what its doubt means.
        """
        return self.usual.get(evidence.form_prefix, CONCEIVABLE)

    def beliefs(self, evidence: FieldEvidence) -> list[float]:
        """In each claim, and last in "not given"."""
        own = self.weights.get(evidence.field_id)
        if own is None or not evidence.claims:
            return _shipped(evidence)
        logits = self.trust * np.log(np.array(_shipped(evidence)) + _FLOOR) + _rows(evidence) @ own
        raised = np.exp(logits - logits.max())
        return list((raised / raised.sum()).tolist())

    @classmethod
    def fit(cls, choices: Iterable[Choice]) -> Self:
        usable = [choice for choice in choices if choice.evidence.claims and any(choice.right)]
        return cls(*_fitted(usable), _usual(usable)) if len(usable) >= _FEWEST_LESSONS else cls()

    def to_json(self) -> Any:
        weights = {name: own.tolist() for name, own in self.weights.items()}
        return {"trust": self.trust, "weights": weights, "usual": self.usual}

    @classmethod
    def from_json(cls, saved: Any) -> Self:
        if saved is None:
            return cls()
        weights = {name: np.array(own, np.float32).reshape(WIDTH) for name, own in saved["weights"].items()}
        return cls(float(saved["trust"]), weights, {name: float(own) for name, own in saved["usual"].items()})


_STATE = 256
WIDTH = _STATE + len(Role) + 3


def _shipped(evidence: FieldEvidence) -> list[float]:
    return [*(claim.belief for claim in evidence.claims), evidence.not_given]


def _usual(choices: Sequence[Choice]) -> dict[str, float]:
    beliefs = defaultdict(list)
    for choice in choices:
        belief = sum(claim.belief for claim in compress(choice.evidence.claims, choice.right))
        if belief >= CONCEIVABLE:
            beliefs[choice.evidence.form_prefix].append(belief)
    return {form: min(float(np.quantile(own, _RARELY)), _SURE) for form, own in beliefs.items()}


def _rows(evidence: FieldEvidence) -> Floats:
    rows = np.zeros((len(evidence.claims) + 1, WIDTH), np.float32)
    for row, claim in zip(rows, evidence.claims, strict=False):
        row[:_STATE], row[_STATE + claim.role] = claim.passage.state, 4
        row[-3:-1] = 8 * claim.contested, 4 * claim.passage.is_asked
    rows[-1, _STATE + Role.ABSENT], rows[-1, -1] = 4, 6 * evidence.kin_given
    rows /= 3
    return rows


def _fitted(choices: Sequence[Choice]) -> tuple[float, dict[str, Floats]]:
    """Multinomial logistic regression over each field's options, of which several may be right."""
    from scipy.optimize import minimize

    choices = sorted(choices, key=lambda choice: choice.evidence.field_id)
    kinds = {choice.evidence.field_id: choice.evidence.definition.kind for choice in choices}
    kind_of = np.unique(list(kinds.values()), return_inverse=True)[1]
    sizes = np.array([len(choice.right) for choice in choices])
    starts = np.cumsum(sizes) - sizes
    firsts = starts[np.unique([choice.evidence.field_id for choice in choices], return_index=True)[1]]
    blocks = np.split(np.concatenate([_rows(choice.evidence) for choice in choices]), firsts[1:])
    shipped = np.log(np.concatenate([_shipped(choice.evidence) for choice in choices]) + _FLOOR)
    right = np.concatenate([choice.right for choice in choices])
    scales = np.repeat([_FIELD_PENALTY, _KIND_PENALTY], [len(kinds), kind_of.max() + 1])[:, None] ** -0.5

    def unpacked(point: Any) -> tuple[float, Floats]:
        heads = point[1:].reshape(-1, WIDTH) * scales
        return 1 + point[0] / 20, (heads[: len(kinds)] + heads[len(kinds) :][kind_of]).astype(np.float32)

    def loss(point: Any) -> tuple[float, Any]:
        trust, heads = unpacked(point)
        logits = trust * shipped + np.concatenate(
            [rows @ own for rows, own in zip(blocks, heads, strict=True)]
        )
        raised = np.exp(logits - np.maximum.reduceat(logits, starts).repeat(sizes)) + 1e-30
        total, won = np.add.reduceat(raised, starts), np.add.reduceat(raised * right, starts)
        slope = (raised / total.repeat(sizes) - raised * right / won.repeat(sizes)).astype(np.float32)
        by_field = np.array(
            [own @ rows for rows, own in zip(blocks, np.split(slope, firsts[1:]), strict=True)]
        )
        by_kind = np.eye(kind_of.max() + 1)[kind_of].T @ by_field
        gradient = np.append(slope @ shipped / 20, np.vstack([by_field, by_kind]) * scales)
        return float(np.log(total / won).sum() + point @ point / 2), gradient + point

    start = np.zeros(1 + len(scales) * WIDTH)
    trust, heads = unpacked(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 40}).x)
    return float(trust), dict(zip(kinds, heads, strict=True))
