"""What decoding a name or a code character by character found; see `Candidate`. NaN for other kinds."""

from collections.abc import Sequence

from autoreview.verify.features.ranking import behind_best
from autoreview.verify.features.table import Effect, Source
from autoreview.verify.shortlist import Shortlist

source = Source()


@source.of_candidates(Effect.RAISES)
def spoken(field: Shortlist) -> Sequence[float]:
    return [c.spoken for c in field.candidates]


@source.of_candidates(Effect.RAISES)
def spoken_gap(field: Shortlist) -> Sequence[float]:
    return behind_best([c.spoken for c in field.candidates])


@source.of_candidates(Effect.RAISES)
def spelled_gap(field: Shortlist) -> Sequence[float]:
    return behind_best([c.likelihood - c.spoken for c in field.candidates])


@source.of_candidates(Effect.RAISES)
def rarest_part(field: Shortlist) -> Sequence[float]:
    return [c.rarest_part for c in field.candidates]


@source.of_candidates(Effect.RAISES)
def familiar(field: Shortlist) -> Sequence[float]:
    return [c.familiar for c in field.candidates]


@source.of_candidates(Effect.EITHER)
def confusable(field: Shortlist) -> Sequence[float]:
    return [c.confusable for c in field.candidates]


@source.of_candidates(Effect.LOWERS)
def other_format(field: Shortlist) -> Sequence[float]:
    return [c.other_format for c in field.candidates]


@source.of_candidates(Effect.RAISES)
def weakest_place(field: Shortlist) -> Sequence[float]:
    return [c.weakest_place for c in field.candidates]


@source.of_candidates(Effect.RAISES)
def weakest_vote(field: Shortlist) -> Sequence[float]:
    return [c.weakest_vote for c in field.candidates]
