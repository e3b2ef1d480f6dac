"""What the rest of the conversation did with each candidate."""

from collections.abc import Sequence

from autoreview.verify.features.table import Effect, Source
from autoreview.verify.shortlist import Shortlist

source = Source()


@source.of_candidates(Effect.RAISES)
def confirmed(field: Shortlist) -> Sequence[float]:
    return [key in field.evidence.confirmed for key in field.keys]


@source.of_candidates(Effect.LOWERS)
def ruled_out(field: Shortlist) -> Sequence[float]:
    return field.ruled_out
