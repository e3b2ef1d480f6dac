"""Decodes the kinds that are heard as a whole: dates, amounts, yes and no, choices, addresses, text."""

import math
from itertools import islice

from autoreview.caches import text_cache
from autoreview.correct.candidates import Candidate
from autoreview.correct.history import FieldHistory
from autoreview.kinds.base import Kind
from autoreview.link.evidence import FieldEvidence

_READINGS = 6


def decode_whole(evidence: FieldEvidence, scope: FieldHistory) -> list[Candidate]:
    kind = evidence.kind
    readings = list(islice(evidence.audible.items(), _READINGS))
    pool = dict.fromkeys(kind.candidates([value for _, value in readings]) if readings else (), True)
    pool |= dict.fromkeys(filter(kind.is_complete, evidence.by_ear().values()), True)
    if evidence.live_audible:
        pool.setdefault(evidence.live_audible, False)
    candidates = []
    for value, blind in pool.items():
        totals = [kind.stray_chance] * len(evidence.attempts)
        for key, heard in readings:
            chance = _chance_heard(value, heard, kind)
            totals = [
                total + chance * share for total, share in zip(totals, evidence.support[key], strict=True)
            ]
        logs = [math.log(total) for total in totals]
        log_new = kind.log_chance(value)
        # History is only a hint here: a rare amount that was plainly said is still the amount.
        prior = (scope.widest.with_known(value, log_new) + log_new) / 2
        candidates.append(Candidate(value, sum(logs), prior, blind, log_new, min(logs, default=math.nan)))
    return candidates


@text_cache(50_000)
def _chance_heard(value: str, heard: str, kind: Kind) -> float:
    return 1.0 if heard == value else kind.chance_misheard(value, heard)
