"""What the reader believes: whether the words give each candidate as this field's value."""

import math
from collections.abc import Sequence

from autoreview.correct.candidates import NAN
from autoreview.verify.features.table import Effect, Source
from autoreview.verify.shortlist import NULL, Shortlist

source = Source()


def logit(chance: float) -> float:
    return math.log((chance + 1e-5) / (max(1 - chance, 0) + 1e-5))


@source.of_field
def not_given(field: Shortlist) -> float:
    return logit(field.evidence.not_given)


@source.of_field
def said_absent(field: Shortlist) -> float:
    return field.evidence.said_absent


@source.of_field
def kin_given(field: Shortlist) -> float:
    return field.evidence.kin_given


@source.of_field
def live_is_null(field: Shortlist) -> float:
    return field.evidence.live is None


@source.of_field
def strongest_offer(field: Shortlist) -> float:
    return max([claim.passage.giving for claim in field.evidence.claims], default=0)


@source.of_field
def any_withdrawn(field: Shortlist) -> float:
    return max([claim.passage.withdrawn for claim in field.evidence.claims], default=0)


@source.of_candidates(Effect.EITHER)
def is_null(field: Shortlist) -> Sequence[float]:
    return [key == NULL for key in field.keys]


@source.of_candidates(Effect.RAISES)
def belief(field: Shortlist) -> Sequence[float]:
    return list(map(logit, field.beliefs))


@source.of_candidates(Effect.RAISES)
def fitted_belief(field: Shortlist) -> Sequence[float]:
    return list(map(logit, field.fitted))


@source.of_candidates(Effect.RAISES)
def offered(field: Shortlist) -> Sequence[float]:
    return [max([claim.passage.giving for claim in claims], default=NAN) for claims in field.claims]


@source.of_candidates(Effect.LOWERS)
def other_offer(field: Shortlist) -> Sequence[float]:
    """The strongest passage that cannot be this value."""
    passages = [claim.passage for claim in field.evidence.claims]
    return [
        max([p.giving for p in passages if not any(p is claim.passage for claim in claims)], default=0)
        for claims in field.claims
    ]


@source.of_candidates(Effect.LOWERS)
def withdrawn(field: Shortlist) -> Sequence[float]:
    return [
        max([claim.passage.withdrawn for claim in claims if key in claim.values], default=0)
        for key, claims in zip(field.keys, field.claims, strict=True)
    ]


@source.of_candidates(Effect.RAISES)
def confirmed(field: Shortlist) -> Sequence[float]:
    read_back = field.evidence.read_back
    return [bool(read_back and read_back.agreed and read_back.value == key) for key in field.keys]


@source.of_candidates(Effect.LOWERS)
def ruled_out(field: Shortlist) -> Sequence[float]:
    return field.ruled_out


@source.of_candidates(Effect.LOWERS)
def contested(field: Shortlist) -> Sequence[float]:
    return [
        max(claims, key=lambda claim: claim.belief).contested if claims else NAN for claims in field.claims
    ]


@source.of_candidates(Effect.EITHER)
def is_siblings(field: Shortlist) -> Sequence[float]:
    return [key in field.evidence.siblings for key in field.keys]


@source.of_candidates(Effect.RAISES)
def heard_odds(field: Shortlist) -> Sequence[float]:
    total = sum(field.hearing) + 0.1  # for a value that is not on the list
    return [
        NAN if key == NULL else math.log(w / (total - w))
        for key, w in zip(field.keys, field.hearing, strict=True)
    ]
