"""Decodes names from their spoken form, their spelling, common names and history."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

from autoreview.correct.alignment import MAX_TARGET, Hearings, align
from autoreview.correct.candidates import Candidate
from autoreview.correct.channel import Channel
from autoreview.correct.consensus import rewrites
from autoreview.correct.history import Scope
from autoreview.evidence import Evidence
from autoreview.plain import identity
from autoreview.spoken.census import names_like, sound_of
from autoreview.spoken.names import assemble, likeness

Parts = tuple[str, ...]

_OPTIONS = 7  # tried for each part of a name
_UNSAID = -3.0  # a part that was not spoken at all
_UNRELATED = -9.0


class _Name:
    """One field while it is being decoded."""

    def __init__(self, evidence: Evidence, scope: Scope) -> None:
        self.evidence, self.scope = evidence, scope
        self.spoken = _spoken_forms(evidence)
        self.scored: dict[str, Candidate] = {}
        self._fit: dict[Parts, float] = {}
        self.base: Parts = ()

    def first_guesses(self) -> list[str]:
        """Whole readings, then the best of them with one part changed at a time."""
        evidence = self.evidence
        said: dict[Parts, float] = {}
        for attempt in self.spoken:
            for words, weight in attempt:
                said[words] = said.get(words, 0.0) + weight
        ranked = sorted(
            said, key=lambda words: -said[words] * self.scope.widest.name_shape_chance(" ".join(words)) ** 0.3
        )
        spelled = list(
            dict.fromkeys(h.reading.spelled for a in evidence.attempts for h in a[:3] if h.reading.spelled)
        )
        wholes = [" ".join(assemble(ranked[0] if ranked else (), pieces)) for pieces in spelled[:4]]
        wholes = list(dict.fromkeys(filter(None, [*wholes, *islice(evidence.plain.values(), 3)])))
        if not wholes:
            return []
        shape_chance = self.scope.widest.name_shape_chance
        self.base = tuple(max(wholes, key=lambda name: round(math.log(shape_chance(name)))).split())
        words = [word for words in ranked[:6] for word in words] + [
            p for name in wholes for p in name.split()
        ]
        guesses = wholes + self.scope.near(" ".join(self.base))
        for index in range(len(self.base)):
            guesses += [
                " ".join((*self.base[:index], part, *self.base[index + 1 :]))
                for part in self._options(index, words)
            ]
        return list(dict.fromkeys(guesses))

    def _options(self, index: int, words: list[str]) -> list[str]:
        base, first = self.base, index == 0
        if len(base[index]) == 1:
            return []
        own = [
            word
            for word in dict.fromkeys(words)
            if len(word) > 1
            and (len(base) == 1 or max(base, key=lambda part: likeness(part, word)) == base[index])
        ]
        options = list(own)
        for word in dict.fromkeys([base[index], *own[:2]]):
            options += [*self.scope.widest.parts_near(word, first), *names_like(word, first)]
        chance = self.scope.widest.part_chance

        def promise(part: str) -> float:
            return 0.5 * math.log(chance(part, first)) + max(
                _sound_fit(part, word) for word in (base[index], *own[:3])
            )

        return sorted(dict.fromkeys(options), key=promise, reverse=True)[:_OPTIONS]

    def recombined(self) -> list[str]:
        """The best choice for each part, together."""
        ranked = [c.plain.split() for c in sorted(self.scored.values(), key=lambda c: -c.score) if c.blind]
        ranked = [parts for parts in ranked if len(parts) == len(self.base)]
        if len(self.base) != 2:
            return []
        firsts = list(dict.fromkeys(first for first, last in ranked if last == self.base[1]))[:2]
        lasts = list(dict.fromkeys(last for first, last in ranked if first == self.base[0]))[:2]
        return [f"{first} {last}" for first in firsts for last in lasts]

    def best(self) -> str:
        return max(
            (c for c in self.scored.values() if c.blind), key=lambda c: c.score, default=Candidate("", 0, 0)
        ).plain

    def add(self, name: str, spelled: float, worst: float, blind: bool) -> None:
        parts, history = name.split(), self.scope.widest
        chances = [math.log(history.part_chance(part, index == 0)) for index, part in enumerate(parts)]
        log_shape = math.log(history.name_shape_chance(name))
        spoken = self._spoken_fit(tuple([part for part in parts if len(part) > 1]))
        prior = self.scope.with_known(name, log_shape + sum(chances))
        candidate = Candidate(name, spelled + spoken, prior, blind, log_shape, worst, spoken, min(chances))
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


def _spoken_forms(evidence: Evidence) -> list[list[tuple[Parts, float]]]:
    attempts = []
    for attempt in evidence.attempts:
        pooled: dict[Parts, float] = {}
        for heard in attempt:
            if heard.reading.said:
                pooled[heard.reading.said] = pooled.get(heard.reading.said, 0.0) + heard.weight
        if sum(pooled.values()) > 0.3:
            attempts.append(sorted(pooled.items(), key=lambda item: -item[1])[:6])
    return attempts


@lru_cache(maxsize=100_000)
def _sound_fit(part: str, word: str) -> float:
    """The log chance that `part` is written as `word`."""
    if part == word:
        return 0.0
    return max(
        _UNRELATED, (-1.5 if sound_of(part) == sound_of(word) else -2.0) - 10 * (1 - likeness(part, word))
    )


@lru_cache(maxsize=100_000)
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
    fields: Sequence[Evidence], hearings: Hearings, channel: Channel, scopes: Sequence[Scope]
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

    score([dict.fromkeys(name.first_guesses(), True) for name in names])
    lives = [name.evidence.live_plain[:MAX_TARGET].strip() for name in names]
    rewritten = rewrites(
        hearings, costs, [[name.best(), live] for name, live in zip(names, lives, strict=True)]
    )
    pools = []
    for name, live, (best, from_live) in zip(names, lives, rewritten, strict=True):
        pool = dict.fromkeys([*name.recombined(), *best.texts], True)
        pool |= {text: False for text in (live, *from_live.texts[:1]) if text not in pool}
        known = {candidate.plain for candidate in name.scored.values()}
        pools.append({text: blind for text, blind in pool.items() if text.strip() and text not in known})
    score(pools)
    for name, live, (_, from_live) in zip(names, lives, rewritten, strict=True):
        if candidate := name.scored.get(identity(live)):
            candidate.weakest_place, candidate.weakest_vote = from_live.weakest_place, from_live.weakest_vote
    return [list(name.scored.values()) for name in names]
