"""Decodes names from their spoken form, their spelling, common names and history."""

import math
from collections.abc import Sequence
from itertools import islice

from rapidfuzz.distance import LCSseq

from autoreview.caches import text_cache
from autoreview.correct.alignment import MAX_TARGET, Hearings, align
from autoreview.correct.candidates import Candidate
from autoreview.correct.channel import Channel
from autoreview.correct.consensus import rewrites
from autoreview.correct.history import FieldHistory
from autoreview.kinds.audible import identity
from autoreview.link.evidence import FieldEvidence
from autoreview.spoken.census import is_name, names_like, sound_of, spelling_chance
from autoreview.spoken.name_parts import assemble, likeness

Parts = tuple[str, ...]

_OPTIONS = 6  # tried for each part of a name
_PAIRS = [(i, j) for i in range(_OPTIONS) for j in range(_OPTIONS) if (i + 1) * (j + 1) <= _OPTIONS]
_UNSAID = -3.0  # a part that was not spoken at all
_UNRELATED = -9.0


class _Name:
    """One field while it is being decoded."""

    def __init__(self, evidence: FieldEvidence, scope: FieldHistory) -> None:
        self.evidence, self.scope = evidence, scope
        self.spoken = _spoken_forms(evidence)
        self.scored: dict[str, Candidate] = {}
        self._fit: dict[Parts, float] = {}

    def first_guesses(self) -> list[str]:
        """Whole readings, and the likeliest combinations of first and last parts."""
        evidence, history = self.evidence, self.scope.widest
        said: dict[Parts, float] = {}
        for attempt in self.spoken:
            for words, weight in attempt:
                said[words] = said.get(words, 0.0) + weight
        spoken = sorted(said, key=lambda words: -said[words])[:8]
        lead = max(spoken[:4], key=lambda words: min(len(words), 2), default=())
        spelled = list(
            dict.fromkeys(h.reading.spelled for a in evidence.attempts for h in a[:3] if h.reading.spelled)
        )[:4]
        wholes = [assemble(lead, pieces) for pieces in spelled]
        wholes += [tuple(name.split()) for name in islice(evidence.audible.values(), 3)]
        wholes += [parts for pieces in spelled[:2] for parts in _cuts(pieces, history)]
        wholes = list(dict.fromkeys(filter(None, wholes)))
        if not wholes:
            return []
        base = max(
            wholes, key=lambda parts: round(math.log(history.formats.name_shape_chance(" ".join(parts))))
        )
        guesses = [" ".join(parts) for parts in wholes[:6]] + self.scope.near(" ".join(base))
        letters = ["".join(piece for piece in pieces if len(piece) > 1) for pieces in spelled[:2]]
        firsts = self._options([*wholes, *spoken], spoken, letters, first=True)
        if len(base) == 1 or len(base[-1]) == 1:
            guesses += [" ".join((first, *base[1:][-1:])) for first in firsts]
        elif lasts := self._options([*wholes, *spoken], spoken, letters, first=False):
            guesses += [
                " ".join((firsts[i], *base[1:-1], lasts[j]))
                for i, j in _PAIRS
                if i < len(firsts) and j < len(lasts)
            ]
        return list(dict.fromkeys(guesses))

    def _options(
        self, readings: list[Parts], spoken: list[Parts], letters: list[str], first: bool
    ) -> list[str]:
        """The most promising first or last parts: those heard, and common or known names like them."""
        history, end = self.scope.widest, 0 if first else -1
        heard = [part for part in dict.fromkeys(parts[end] for parts in readings) if len(part) > 1]
        words = list(dict.fromkeys(words[end] for words in spoken))[:4]
        options = list(heard)
        for word in dict.fromkeys([*heard[:2], *words[:2]]):
            options += [*history.parts_near(word, first), *names_like(word, first)]

        def promise(part: str) -> float:
            by_ear = max(
                [_sound_fit(part, word) - 0.4 * rank for rank, word in enumerate(words)], default=0.0
            )
            by_letter = max([_letter_fit(part, text, first) for text in letters], default=0.0)
            return 0.6 * math.log(history.part_chance(part, first)) + 0.7 * by_ear + by_letter

        return sorted(dict.fromkeys(options), key=promise, reverse=True)[:_OPTIONS]

    def best(self) -> str:
        return max(
            (c for c in self.scored.values() if c.blind), key=lambda c: c.score, default=Candidate("", 0, 0)
        ).audible

    def add(self, name: str, spelled: float, worst: float, blind: bool) -> None:
        parts, history = name.split(), self.scope.widest
        chances = [math.log(history.part_chance(part, index == 0)) for index, part in enumerate(parts)]
        log_shape = math.log(history.formats.name_shape_chance(name))
        spoken = self._spoken_fit(tuple([part for part in parts if len(part) > 1]))
        prior = self.scope.with_known(name, log_shape + sum(chances))
        candidate = Candidate(name, spelled + spoken, prior, blind, log_shape, worst, spoken, min(chances))
        candidate.familiar = min([history.part_count(part, index == 0) for index, part in enumerate(parts)])
        candidate.confusable = -_spelling_per_letter(parts[0])
        twin = self.scored.get(identity(name))
        if twin is None or candidate.score > twin.score:
            candidate.blind |= twin is not None and twin.blind
            self.scored[identity(name)] = candidate

    def _spoken_fit(self, parts: Parts) -> float:
        """Saying a name again repeats the same homophones, so attempts count for less than one each."""
        if parts not in self._fit:
            fits = [
                math.log(sum([weight * _chance_said(parts, words) for words, weight in attempt]))
                for attempt in self.spoken
            ]
            self._fit[parts] = sum(fits) / len(fits) ** 0.6 if fits else 0.0
        return self._fit[parts]


def _spoken_forms(evidence: FieldEvidence) -> list[list[tuple[Parts, float]]]:
    attempts = []
    for attempt in evidence.attempts:
        pooled: dict[Parts, float] = {}
        for heard in attempt:
            if heard.reading.said:
                pooled[heard.reading.said] = pooled.get(heard.reading.said, 0.0) + heard.weight
        if sum(pooled.values()) > 0.3:
            attempts.append(sorted(pooled.items(), key=lambda item: -item[1])[:6])
    return attempts


@text_cache(50_000)
def _spelling_per_letter(part: str) -> float:
    return math.log(spelling_chance(part)) / (len(part) + 1)


def _cuts(pieces: Parts, history: FieldHistory) -> list[Parts]:
    """Letters spelled without a break, cut where that leaves the commonest two names."""
    if len(pieces) != 1 or len(letters := pieces[0]) < 6:
        return []
    cuts = [(letters[:n], letters[n:]) for n in range(3, min(len(letters) - 2, 13))]
    cut = max(cuts, key=lambda cut: history.part_chance(cut[0], True) * history.part_chance(cut[1], False))
    return [cut] if is_name(cut[0]) or is_name(cut[1]) else []


def _letter_fit(part: str, letters: str, first: bool) -> float:
    """Roughly, the log evidence that `letters` begin, or end, with `part`."""
    if len(letters) > len(part) + 3:
        letters = letters[: len(part) + 1] if first else letters[-len(part) - 1 :]
    common = LCSseq.similarity(part, letters)
    return max(0.0, 2.0 * common - 2.0 * (len(part) - common) - 0.7 * (len(letters) - common))


@text_cache(100_000)
def _sound_fit(part: str, word: str) -> float:
    """The log chance that `part` is written as `word`."""
    if part == word:
        return 0.0
    return max(
        _UNRELATED, (-1.5 if sound_of(part) == sound_of(word) else -2.0) - 10 * (1 - likeness(part, word))
    )


@text_cache(100_000)
def _chance_said(parts: Parts, words: Parts) -> float:
    if not parts:
        return math.exp(_UNRELATED * len(words))
    if len(parts) == len(words):
        fit = sum(map(_sound_fit, parts, words))
    elif len(words) < len(parts):
        fit = sum(max(_sound_fit(part, word) for part in parts) for word in words) + _UNSAID * (
            len(parts) - len(words)
        )
    else:
        fit = sum(max(_sound_fit(part, word) for word in words) for part in parts) + _UNRELATED * (
            len(words) - len(parts)
        )
    if len(parts) != len(words):  # "Whitehead" written as "white head"
        fit = max(fit, _sound_fit("".join(parts), "".join(words)) * len(parts) - 2)
    return math.exp(fit)


def decode_names(
    fields: Sequence[FieldEvidence], hearings: Hearings, channel: Channel, scopes: Sequence[FieldHistory]
) -> list[list[Candidate]]:
    costs = hearings.costs(channel)
    names = list(map(_Name, fields, scopes))

    def score(pools: list[dict[str, bool]]) -> None:
        alignment = align(hearings, costs, [list(pool) or [""] for pool in pools])
        scores = zip(alignment.likelihood.tolist(), alignment.worst_attempt.tolist(), strict=True)
        for name, pool in zip(names, pools, strict=True):
            for (text, blind), (spelled, worst) in zip(
                pool.items(), list(islice(scores, len(pool) or 1)), strict=False
            ):
                name.add(text, spelled, worst, blind)

    score([dict.fromkeys([*name.first_guesses(), *name.evidence.by_ear().values()], True) for name in names])
    lives = [name.evidence.live_audible[:MAX_TARGET].strip() for name in names]
    rewritten = rewrites(
        hearings, costs, [[name.best(), live] for name, live in zip(names, lives, strict=True)]
    )
    pools = []
    for name, live, (best, from_live) in zip(names, lives, rewritten, strict=True):
        pool = dict.fromkeys(best.texts[:3], True)
        pool |= {text: False for text in (live, *from_live.texts[:1]) if text not in pool}
        known = {candidate.audible for candidate in name.scored.values()}
        pools.append({text: blind for text, blind in pool.items() if text.strip() and text not in known})
    score(pools)
    for name, live, (_, from_live) in zip(names, lives, rewritten, strict=True):
        if candidate := name.scored.get(identity(live)):
            candidate.weakest_place, candidate.weakest_vote = from_live.weakest_place, from_live.weakest_vote
    return [list(name.scored.values()) for name in names]
