"""What a second hearing of the recording says of each candidate. All is NaN where there was none."""

from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from autoreview.correct.candidates import NAN
from autoreview.kinds.audible import identity
from autoreview.verify.features.table import Effect, Source
from autoreview.verify.shortlist import Shortlist

source = Source()


@source.of_candidates(Effect.RAISES)
def lead_by_ear(field: Shortlist) -> Sequence[float]:
    """Over the best of its rivals, whether or not that is a candidate."""
    return [sum([one.lead(key) for one in field.evidence.rehearings_of(key)] or [NAN]) for key in field.keys]


@source.of_candidates(Effect.LOWERS)
def edits_by_ear(field: Shortlist) -> Sequence[float]:
    return [
        min(
            [Levenshtein.distance(key, identity(one.values[0])) for one in field.evidence.rehearings_of(key)],
            default=NAN,
        )
        for key in field.keys
    ]
