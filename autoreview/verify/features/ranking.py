"""How the corrector ranks the candidates, by its channel and by history."""

import math
from collections.abc import Sequence

from autoreview.correct.candidates import NAN
from autoreview.verify.features.table import Effect, Source
from autoreview.verify.shortlist import Shortlist

source = Source()


@source.of_field
def history_size(field: Shortlist) -> float:
    return math.log1p(field.history.size)


@source.of_field
def live_odds(field: Shortlist) -> float:
    return field.odds[field.keys.index(field.live)] if field.live in field.keys else NAN


@source.of_candidates(Effect.RAISES)
def is_live(field: Shortlist) -> Sequence[float]:
    return [key == field.live for key in field.keys]


@source.of_candidates(Effect.RAISES)
def odds(field: Shortlist) -> Sequence[float]:
    return field.odds


@source.of_candidates(Effect.RAISES)
def lead(field: Shortlist) -> Sequence[float]:
    """Over the best of the others."""
    best, *others = [c.score for c in field.candidates]
    return [best - others[0] if others else 20, *(score - best for score in others)]


@source.of_candidates(Effect.RAISES)
def likelihood_gap(field: Shortlist) -> Sequence[float]:
    return behind_best([c.likelihood for c in field.candidates])


@source.of_candidates(Effect.RAISES)
def likelihood_per_character(field: Shortlist) -> Sequence[float]:
    return [c.likelihood / (len(key) or 1) for c, key in zip(field.candidates, field.keys, strict=True)]


@source.of_candidates(Effect.RAISES)
def worst_attempt_gap(field: Shortlist) -> Sequence[float]:
    return behind_best([c.worst_attempt for c in field.candidates])


@source.of_candidates(Effect.EITHER)
def prior_gap(field: Shortlist) -> Sequence[float]:
    return [c.prior - field.candidates[0].prior for c in field.candidates]


@source.of_candidates(Effect.RAISES)
def format(field: Shortlist) -> Sequence[float]:
    # Lengths and absolute formats would let the trees learn today's payers by heart, and misjudge new ones.
    hidden = field.history.payer_is_new and not field.evidence.kind.is_name
    return [NAN if hidden else c.format for c in field.candidates]


@source.of_candidates(Effect.EITHER)
def format_gap(field: Shortlist) -> Sequence[float]:
    return [c.format - field.candidates[0].format for c in field.candidates]


@source.of_candidates(Effect.RAISES)
def known_here(field: Shortlist) -> Sequence[float]:
    return [field.history.known.get(key, 0) for key in field.keys]


@source.of_candidates(Effect.EITHER)
def known_anywhere(field: Shortlist) -> Sequence[float]:
    return [field.history.widest.known.get(key, 0) for key in field.keys]


def behind_best(scores: list[float]) -> list[float]:
    best = max(scores)
    return [score - best for score in scores]
