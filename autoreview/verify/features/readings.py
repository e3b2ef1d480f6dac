"""How each candidate compares with what the alternatives read as."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from autoreview.correct.candidates import NAN
from autoreview.kinds.audible import identity
from autoreview.verify.features.table import Effect, Source
from autoreview.verify.shortlist import Shortlist

source = Source()

_RUN = re.compile(r"(.)\1+")


@source.of_candidates(Effect.RAISES)
def mean_support(field: Shortlist) -> Sequence[float]:
    return [sum(shares) / len(shares) for shares in field.shares]


@source.of_candidates(Effect.RAISES)
def most_support(field: Shortlist) -> Sequence[float]:
    return list(map(max, field.shares))


@source.of_candidates(Effect.RAISES)
def least_support(field: Shortlist) -> Sequence[float]:
    return list(map(min, field.shares))


@source.of_candidates(Effect.LOWERS)
def rival_support(field: Shortlist) -> Sequence[float]:
    best, second = [*map(field.support, field.readings[:2]), 0.0][:2]
    return [second if key == field.readings[0] else best for key in field.keys]


@source.of_candidates(Effect.RAISES)
def attempts_led(field: Shortlist) -> Sequence[float]:
    return list(map(field.leads.count, field.keys))


@source.of_candidates(Effect.LOWERS)
def edits_from_reading(field: Shortlist) -> Sequence[float]:
    return [
        0 if key in field.evidence.support else min([Levenshtein.distance(key, r) for r in field.readings])
        for key in field.keys
    ]


@source.of_candidates(Effect.EITHER)
def edits_from_live(field: Shortlist) -> Sequence[float]:
    return [Levenshtein.distance(key, field.live) if field.live else NAN for key in field.keys]


@source.of_candidates(Effect.EITHER)
def longer_than_reading(field: Shortlist) -> Sequence[float]:
    return [len(key) - len(field.readings[0]) for key in field.keys]


@source.of_candidates(Effect.EITHER)
def longest_run(field: Shortlist) -> Sequence[float]:
    return [max([len(run[0]) for run in _RUN.finditer(key)], default=1) for key in field.keys]


@source.of_candidates(Effect.EITHER)
def is_first_reading(field: Shortlist) -> Sequence[float]:
    return [key == field.leads[0] for key in field.keys]


@source.of_candidates(Effect.EITHER)
def is_last_reading(field: Shortlist) -> Sequence[float]:
    return [key == field.leads[-1] for key in field.keys]


@source.of_candidates(Effect.EITHER)
def is_literal(field: Shortlist) -> Sequence[float]:
    """Whether its first part stands in the transcript just so, with no word taken for a character."""
    leads = [attempt[0].reading for attempt in field.evidence.attempts]
    literal = [
        "".join([s.symbol for s in sounds if not s.word]) for lead in leads for sounds, _ in lead.sounds
    ]
    literal += leads[-1].said if leads else ()
    firsts = [c.audible.partition(" ")[0] for c in field.candidates]
    return [any(first in text for text in literal) if literal else NAN for first in firsts]


@source.of_candidates(Effect.EITHER)
def edits_from_last(field: Shortlist) -> Sequence[float]:
    return [Levenshtein.distance(key, field.leads[-1]) for key in field.keys]


@source.of_candidates(Effect.EITHER)
def share_of_edits(field: Shortlist) -> Sequence[float]:
    """The likelihood lost for each edit away from the likeliest candidate."""
    likeliest = max(field.candidates, key=lambda c: c.likelihood)
    nearest = identity(likeliest.audible)
    return [
        (likeliest.likelihood - c.likelihood) / (Levenshtein.distance(key, nearest) or 1)
        for c, key in zip(field.candidates, field.keys, strict=True)
    ]
