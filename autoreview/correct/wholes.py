"""Decodes the kinds that are heard as a whole: dates, amounts, yes and no, choices, addresses, text."""

import math
import re
from datetime import date
from itertools import islice, product

from rapidfuzz.distance import Indel

from autoreview.caches import text_cache
from autoreview.correct.candidates import Candidate
from autoreview.correct.history import FieldHistory
from autoreview.link.evidence import FieldEvidence
from autoreview.spoken.numbers import sound_alike

_READINGS = 6
_UNSAID = (0.02, 0.08, 0.03)  # the chance of a year, month and day, where the speaker gave none
_DATE = re.compile(r"[\d?]{4}-[\d?]{2}-[\d?]{2}")
_WHOLE = re.compile(r"(\d{1,2})(\.00)?")


def decode_whole(evidence: FieldEvidence, scope: FieldHistory) -> list[Candidate]:
    kind = evidence.definition.kind
    readings = list(islice(evidence.audible.items(), _READINGS))
    found = [value for _, value in readings]
    if kind == "date":
        found = [value for value in found if "?" not in value] + _combined_dates(found)
    elif kind == "boolean" and found:
        found += ["yes", "no"]
    elif kind in ("money", "percent", "number") and found:
        found += _teens_and_tens(found[0])
    pool = dict.fromkeys(found, True)
    if evidence.live_audible:
        pool.setdefault(evidence.live_audible, False)
    candidates = []
    for value, blind in pool.items():
        totals = [1e-5 if kind == "date" else 2e-3] * len(evidence.attempts)
        for key, heard in readings:
            chance = 1.0 if heard == value else _chance_heard(value, heard, kind)
            totals = [
                total + chance * share for total, share in zip(totals, evidence.support[key], strict=True)
            ]
        logs = [math.log(total) for total in totals]
        log_new = _log_new(value, kind)
        # History is only a hint here: a rare amount that was plainly said is still the amount.
        prior = (scope.widest.with_known(value, log_new) + log_new) / 2
        candidates.append(Candidate(value, sum(logs), prior, blind, log_new, min(logs, default=math.nan)))
    return candidates


def _combined_dates(dates: list[str]) -> list[str]:
    """Dates made of a year, month and day that were each heard, though perhaps never together."""
    parts = zip(*(value.split("-") for value in dates), strict=True)
    choices = [list(dict.fromkeys(part for part in column if "?" not in part))[:2] for column in parts]
    return [value for value in map("-".join, product(*choices)) if _is_date(value)]


def _is_date(value: str) -> bool:
    try:
        date.fromisoformat(value)
    except ValueError:
        return False
    return True


def _teens_and_tens(amount: str) -> list[str]:
    match = _WHOLE.fullmatch(amount)
    return [f"{n}{match[2] or ''}" for n in range(13, 91) if sound_alike(n, int(match[1]))] if match else []


@text_cache(50_000)
def _chance_heard(value: str, heard: str, kind: str) -> float:
    if kind == "date" and _DATE.fullmatch(value) and "?" not in value:
        chance = 1.0
        for said, got, unsaid in zip(value.split("-"), heard.split("-"), _UNSAID, strict=True):
            if said != got:
                chance *= (
                    unsaid if "?" in got else 0.03 if sound_alike(int(said[-2:]), int(got[-2:])) else 0.004
                )
        return chance
    if kind in ("email", "text"):
        return float(0.05 ** Indel.distance(value, heard))
    return 0.05 if value in _teens_and_tens(heard) else 0.0


def _log_new(value: str, kind: str) -> float:
    if kind == "date":
        return -10.0 if "1900" <= value < "2060" else -16.0
    if kind == "money":
        return -5.0 if value.endswith(("0.00", "5.00")) else -7.0
    return -1.0 if kind in ("boolean", "choice") else -5.0
