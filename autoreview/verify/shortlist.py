"""The few candidates of a field that the verifier judges, with what many features need to know of them."""

import math

from autoreview.correct.candidates import Candidate
from autoreview.correct.history import FieldHistory
from autoreview.kinds.audible import identity
from autoreview.link.evidence import FieldEvidence
from autoreview.spoken.sounds import is_clean

SHORTLIST = 5
_TEMPERATURE = 0.7  # the decoder treats places and attempts as independent, and so is too sure
_LIVE_BONUS = 1.0
_READING_BONUS = 2.0  # what was plainly said beats a commoner value that is a letter away


class Shortlist:
    """The decoder's best few, best first, with the live value and the plain reading. It may be empty."""

    def __init__(
        self, evidence: FieldEvidence, decoded: list[Candidate], history: FieldHistory, misheard_words: float
    ) -> None:
        self.evidence, self.history, self.misheard_words = evidence, history, misheard_words
        self.live = identity(evidence.live_audible)
        ranked, kept = sorted(decoded, key=lambda c: -c.score), (self.live, plain_reading(evidence))
        self.candidates = ranked[:SHORTLIST] + [c for c in ranked[SHORTLIST:] if identity(c.audible) in kept]
        # Identities: of each candidate, of each attempt's best reading, and of the best supported readings.
        self.keys = [identity(c.audible) for c in self.candidates]
        self.leads = [identity(attempt[0].reading.best or "") for attempt in evidence.attempts] or [""]
        self.readings = list(evidence.audible)[:4] or [""]
        self.shares = [evidence.support.get(key, [0.0]) for key in self.keys]  # of each attempt
        self.ruled_out = [key in evidence.taken_back or key in evidence.elsewhere for key in self.keys]
        self.odds = self._odds()

    def support(self, key: str) -> float:
        """A value's mean share of the attempts."""
        return sum(self.evidence.support.get(key, ())) / (len(self.evidence.attempts) or 1)

    def _odds(self) -> list[float]:
        """Log odds by the decoder alone: the verifier's starting point, and all there is without one."""
        weights = [
            math.exp(
                max(_TEMPERATURE * (candidate.score - self.candidates[0].score), -20)
                + (_LIVE_BONUS * (key == self.live) + _READING_BONUS * self.support(key) - 8 * out)
            )
            for candidate, key, out in zip(self.candidates, self.keys, self.ruled_out, strict=True)
        ]
        total = sum(weights) + (0.1 if self.evidence.attempts else 3.0)  # for a value that is not on the list
        return [math.log(weight / (total - weight)) for weight in weights]


def plain_reading(evidence: FieldEvidence) -> str | None:
    """The one value that every alternative of every attempt reads as, with no garbled word."""
    if len(evidence.support) != 1 or evidence.doubt:
        return None
    sounds = [s for attempt in evidence.attempts for sounds, _ in attempt[0].reading.sounds for s in sounds]
    return next(iter(evidence.support)) if all(map(is_clean, sounds)) else None
