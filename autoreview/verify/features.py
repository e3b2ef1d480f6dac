"""Numbers that describe the evidence for a candidate. None names a field, so new fields gain too."""

import math
import re
from typing import get_args

from rapidfuzz.distance import Levenshtein

from autoreview.correct.candidates import NAN, Candidate
from autoreview.correct.history import FieldHistory
from autoreview.link.evidence import FieldEvidence
from autoreview.schema.forms import Kind
from autoreview.spoken.audible import identity
from autoreview.spoken.sounds import is_clean
from autoreview.spoken.words import FRAME

SHORTLIST = 5
_KINDS = {kind: index for index, kind in enumerate(get_args(Kind))} | {"phone": 0, "percent": 4, "number": 4}
_RUN = re.compile(r"(.)\1+")
_TEMPERATURE = 0.7  # the decoder treats places and attempts as independent, and so is too sure
_LIVE_BONUS = 1.0
_READING_BONUS = 2.0  # what was plainly said beats a commoner value that is a letter away

# Each feature, with the only way that it may move the probability: up (1), down (-1) or either (0).
# More evidence from the call never lowers it.
FEATURES = {
    # the field
    "kind": 0,
    "attempts": 0,
    "alternatives": 0,
    "agreement": 0,
    "garbled": 0,
    "stray_words": 0,
    "same_length": 0,
    "answer_confidence": 0,
    "least_word_confidence": 0,
    "mean_word_confidence": 0,
    "misheard_words": 0,
    "history_size": 0,
    "live_odds": 0,
    # the candidate
    "is_live": 1,
    "odds": 1,
    "lead": 1,
    "likelihood_gap": 1,
    "likelihood_per_character": 1,
    "worst_attempt_gap": 1,
    "prior_gap": 0,
    "format": 1,
    "format_gap": 0,
    "known_here": 1,
    "known_anywhere": 0,
    "mean_support": 1,
    "most_support": 1,
    "least_support": 1,
    "rival_support": -1,
    "attempts_led": 1,
    "edits_from_reading": -1,
    "edits_from_live": 0,
    "longer_than_reading": 0,
    "longest_run": 0,
    "is_first_reading": 0,
    "is_last_reading": 0,
    "is_literal": 0,
    "edits_from_last": 0,
    "share_of_edits": 0,
    "spoken": 1,
    "spoken_gap": 1,
    "spelled_gap": 1,
    "rarest_part": 1,
    "familiar": 1,
    "confusable": 0,
    "other_format": -1,
    "weakest_place": 1,
    "weakest_vote": 1,
    "confirmed": 1,
    "ruled_out": -1,
}
ODDS = list(FEATURES).index("odds")


def shortlist(evidence: FieldEvidence, candidates: list[Candidate]) -> list[Candidate]:
    """The decoder's best few, best first, with the live value and the plain reading."""
    ranked = sorted(candidates, key=lambda c: -c.likelihood - c.prior)
    kept = (identity(evidence.live_audible), plain_reading(evidence))
    return ranked[:SHORTLIST] + [c for c in ranked[SHORTLIST:] if identity(c.audible) in kept]


def plain_reading(evidence: FieldEvidence) -> str | None:
    """The one value that every alternative of every attempt reads as, with no garbled word."""
    if len(evidence.support) != 1 or evidence.doubt:
        return None
    sounds = [s for attempt in evidence.attempts for sounds, _ in attempt[0].reading.sounds for s in sounds]
    return next(iter(evidence.support)) if all(map(is_clean, sounds)) else None


def describe(
    evidence: FieldEvidence, candidates: list[Candidate], scope: FieldHistory, misheard_words: float
) -> list[tuple[float, ...]]:
    """One row of `FEATURES` for each of a field's shortlisted candidates."""
    if not candidates:
        return []
    live, support = identity(evidence.live_audible), evidence.support
    keys = [identity(c.audible) for c in candidates]
    scores = [c.likelihood + c.prior for c in candidates]
    ruled_out = [key in evidence.taken_back or key in evidence.elsewhere for key in keys]
    attempts = len(evidence.attempts)
    bonuses = [
        _LIVE_BONUS * (key == live) + _READING_BONUS * sum(support.get(key, ())) / (attempts or 1) - 8 * out
        for key, out in zip(keys, ruled_out, strict=True)
    ]
    odds = _odds(scores, bonuses, bool(attempts))
    leads = [identity(attempt[0].reading.best or "") for attempt in evidence.attempts] or [""]
    readings = list(evidence.audible)[:4] or [""]
    totals = [sum(support.get(key, ())) / (attempts or 1) for key in readings]
    shared = (
        *_about_answer(evidence, totals[0]),
        misheard_words,
        math.log1p(scope.size),
        odds[keys.index(live)] if live in keys else NAN,
    )
    top = candidates[0]
    # Lengths and absolute formats would let the trees learn today's payers by heart, and misjudge new ones.
    hide_format = scope.payer_is_new and evidence.definition.kind != "name"
    literal = [
        "".join([s[0] for s in sounds if s[0] not in "<>?:"])
        for attempt in evidence.attempts
        for sounds, _ in attempt[0].reading.sounds
    ]
    literal += [word for attempt in evidence.attempts[-1:] for word in attempt[0].reading.said]
    likeliest_key = identity(max(candidates, key=lambda c: c.likelihood).audible)
    likeliest, fittest = max([c.likelihood for c in candidates]), max([c.worst_attempt for c in candidates])
    best_spoken, best_spelled = (
        max([c.spoken for c in candidates]),
        max([c.likelihood - c.spoken for c in candidates]),
    )
    known, known_anywhere, unheard = scope.known, scope.widest.known, [0.0]
    rows = []
    for index, (c, key) in enumerate(zip(candidates, keys, strict=True)):
        shares = support.get(key, unheard)
        rival = totals[0] if key != readings[0] else totals[1] if len(totals) > 1 else 0.0
        rows.append((
            *shared,
            key == live,
            odds[index],
            scores[index] - (scores[0] if index else scores[1] if len(scores) > 1 else scores[0] - 20),
            c.likelihood - likeliest,
            c.likelihood / (len(key) or 1),
            c.worst_attempt - fittest,
            c.prior - top.prior,
            NAN if hide_format else c.format,
            c.format - top.format,
            known.get(key, 0),
            known_anywhere.get(key, 0),
            sum(shares) / len(shares),
            max(shares),
            min(shares),
            rival,
            leads.count(key),
            0 if key in support else min([Levenshtein.distance(key, reading) for reading in readings]),
            Levenshtein.distance(key, live) if live else NAN,
            len(key) - len(readings[0]),
            _longest_run(key),
            key == leads[0],
            key == leads[-1],
            _is_literal(c.audible, literal),
            Levenshtein.distance(key, leads[-1]),
            (likeliest - c.likelihood) / (Levenshtein.distance(key, likeliest_key) or 1),
            c.spoken,
            c.spoken - best_spoken,
            c.likelihood - c.spoken - best_spelled,
            c.rarest_part,
            c.familiar,
            c.confusable,
            c.other_format,
            c.weakest_place,
            c.weakest_vote,
            key in evidence.confirmed,
            ruled_out[index],
        ))  # fmt: skip
    return rows


def _about_answer(evidence: FieldEvidence, agreement: float) -> tuple[float, ...]:
    sounds = [
        s for attempt in evidence.attempts for sounds, _ in attempt[0].reading.sounds[:1] for s in sounds
    ]
    length = len(next(iter(evidence.audible), "").replace(" ", ""))
    return (
        _KINDS[evidence.definition.kind],
        len(evidence.attempts),
        len(evidence.support),
        agreement,
        1 - sum(map(is_clean, sounds)) / len(sounds) if sounds else NAN,
        sum(sound[0] in "<>" and sound[1:] not in FRAME for sound in sounds),
        sum([sum(shares) for key, shares in evidence.support.items() if len(key) == length])
        / (len(evidence.attempts) or 1),
        *evidence.confidences,
    )


def _is_literal(audible: str, literal: list[str]) -> float:
    return any(audible.partition(" ")[0] in text for text in literal) if literal else NAN


def _longest_run(key: str) -> int:
    return max([len(run[0]) for run in _RUN.finditer(key)], default=1)


def _odds(scores: list[float], bonuses: list[float], heard: bool) -> list[float]:
    """Log odds by the decoder alone. They are the verifier's starting point, and all there is without one."""
    weights = [
        math.exp(max(_TEMPERATURE * (score - scores[0]), -20) + bonus)
        for score, bonus in zip(scores, bonuses, strict=True)
    ]
    total = sum(weights) + (0.1 if heard else 3.0)  # for a value that is not on the list
    return [math.log(weight / (total - weight)) for weight in weights]
