"""The few candidates of a field that the verifier judges, with what many features need to know of them."""

import math

from autoreview.correct.candidates import NAN, Candidate
from autoreview.correct.history import FieldHistory
from autoreview.kinds.audible import identity
from autoreview.link.evidence import Claim, FieldEvidence
from autoreview.link.heads import CONCEIVABLE
from autoreview.spoken.sounds import is_clean

SHORTLIST = 5
NULL = ""  # the audible value that stands for "not given"
BELIEVED = 0.5
_RIVALS = 3
_TEMPERATURE = 0.7  # the decoder treats places and attempts as independent, and so is too sure
_LIVE_BONUS = 1.0  # among ways to hear the same words
_LIVE_FACTOR = 6.0  # among different words: the bot chose these
_READING_BONUS = 2.0  # what was plainly said beats a commoner value that is a letter away
_UNBELIEVED = 0.002


class Shortlist:
    """The decoder's best few, best first, then the live value, the reader's other choices and "not given".

    It is empty for a value that is built from another.
    """

    def __init__(
        self,
        evidence: FieldEvidence,
        decoded: list[Candidate],
        history: FieldHistory,
        misheard_words: float,
        fitted: list[float],
    ) -> None:
        """`fitted` are the heads' beliefs in each claim, and last in "not given"."""
        self.evidence, self.history, self.misheard_words = evidence, history, misheard_words
        self.live = identity(evidence.live_audible)
        self.candidates = [] if evidence.source else _chosen(evidence, decoded, fitted)
        # Identities: of each candidate, of each attempt's best reading, and of the best supported readings.
        self.keys = [identity(c.audible) for c in self.candidates]
        self.leads = [identity(attempt[0].reading.best or "") for attempt in evidence.attempts] or [""]
        self.readings = list(evidence.audible)[:4] or [""]
        self.shares = [evidence.support.get(key, [0.0]) for key in self.keys]  # of each attempt
        self.ruled_out = [key in evidence.taken_back for key in self.keys]
        self.claims = [evidence.claims_for(key) for key in self.keys]
        self.beliefs = list(map(evidence.belief_in, self.keys))
        self.fitted_null = fitted[-1]
        self._fitted = dict(zip(map(id, evidence.claims), fitted, strict=False))
        self.fitted = [
            sum([self._fitted[id(claim)] for claim in claims]) if key else self.fitted_null
            for key, claims in zip(self.keys, self.claims, strict=True)
        ]
        self.hearing = self._hearing()
        self.odds = self._odds()

    def support(self, key: str) -> float:
        """A value's mean share of the attempts."""
        return sum(self.evidence.support.get(key, ())) / (len(self.evidence.attempts) or 1)

    def believed(self, least: float) -> set[str]:
        """The values that the reader takes the words to give. No other is approved.

        An installation's heads may choose among the passages that the shipped reader takes for answers,
        but they cannot make one: they would learn from their calls that every question gets its answer.
        A value also needs the `least` belief of the shipped reader.
        """
        if self.evidence.source:
            offered = max([claim.passage.giving for claim in self.evidence.claims], default=0)
            return {self.live} if offered >= CONCEIVABLE else set()  # the grammar has found its very words
        believed = set()
        for key, claims, belief, fitted in zip(
            self.keys, self.claims, self.beliefs, self.fitted, strict=True
        ):
            offered = max([claim.offered for claim in claims], default=0) if key else 1
            if max(belief, min(fitted, offered)) >= BELIEVED and belief >= (least if key else CONCEIVABLE):
                believed.add(key)
        return believed

    def _hearing(self) -> list[float]:
        """How well each candidate explains what was heard, supposing that the attempts give the value."""
        return [
            math.exp(
                max(_TEMPERATURE * (candidate.score - self.candidates[0].score), -20)
                + (_LIVE_BONUS * (key == self.live) + _READING_BONUS * self.support(key) - 8 * out)
            )
            if not math.isnan(candidate.score)
            else 1e-9
            for candidate, key, out in zip(self.candidates, self.keys, self.ruled_out, strict=True)
        ]

    def _odds(self) -> list[float]:
        """Log odds by the reader and decoder: the verifier's starting point, and all there is without one."""
        evidence, chances = self.evidence, [0.0] * len(self.keys)
        for claim in evidence.claims:
            weights = [self._fit(n, claim) for n in range(len(self.keys))]
            total = sum(weights) * 1.02 or 1
            is_live = any(weight for weight, key in zip(weights, self.keys, strict=True) if key == self.live)
            belief = self._fitted[id(claim)] * (_LIVE_FACTOR if is_live else 1)
            chances = [
                chance + belief * weight / total for chance, weight in zip(chances, weights, strict=True)
            ]
        for index, key in enumerate(self.keys):
            factor = _LIVE_FACTOR if key == self.live and not (key == NULL and evidence.left_out) else 1
            chances[index] += factor * (
                _UNBELIEVED * (not self.ruled_out[index]) + self.fitted_null * (key == NULL)
            )
        total = sum(chances) + 0.01 + 0.2 * sum(claim.belief for claim in evidence.claims if not claim.values)
        return [math.log(max(chance, 1e-6) / (total - chance)) for chance in chances]

    def _fit(self, index: int, claim: Claim) -> float:
        if not any(claim is own for own in self.claims[index]):
            return 0.0
        if claim.is_attempt:
            key, others = self.keys[index], self.claims[index]
            is_rivals = key not in claim.values and any(key in other.values for other in others)
            return self.hearing[index] * (0.3 if is_rivals else 1)
        return 0.3 ** list(claim.values).index(self.keys[index])


def _chosen(evidence: FieldEvidence, decoded: list[Candidate], fitted: list[float]) -> list[Candidate]:
    ranked = sorted(decoded, key=lambda c: -c.score)
    believed = sorted(zip(fitted, evidence.claims, strict=False), key=lambda pair: -pair[0])
    claims = [claim for belief, claim in believed if belief > 0.01]
    rivals = dict(next(iter(claim.values.items())) for claim in claims[:_RIVALS] if claim.values)
    kept = {identity(evidence.live_audible), plain_reading(evidence), *rivals, *evidence.by_ear()}
    chosen = ranked[:SHORTLIST] + [c for c in ranked[SHORTLIST:] if identity(c.audible) in kept]
    keys = {identity(c.audible) for c in chosen}
    more = [value for key, value in rivals.items() if key not in keys and evidence.kind.is_complete(value)]
    if fitted[-1] > 0.01 or not evidence.live_audible or not evidence.attempts:
        more.append(NULL)
    return chosen + [Candidate(value, NAN, NAN) for value in more]


def plain_reading(evidence: FieldEvidence) -> str | None:
    """The one value that every alternative of every attempt reads as, with no garbled word."""
    if len(evidence.support) != 1 or evidence.doubt:
        return None
    sounds = [s for attempt in evidence.attempts for sounds, _ in attempt[0].reading.sounds for s in sounds]
    return next(iter(evidence.support)) if all(map(is_clean, sounds)) else None
