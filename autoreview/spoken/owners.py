"""Of the values in one answer, which is the field's: not taken back, and not given for something else."""

import re
from itertools import pairwise

from autoreview.caches import text_cache
from autoreview.schema.reasons import Reason
from autoreview.spoken.facets import Wanted, differ, overlay
from autoreview.spoken.readings import Asking, Mention, Reading
from autoreview.spoken.tokens import PAUSE, Tokens
from autoreview.spoken.words import HEDGE_ON_VALUE, REPAIR, RETRACTION

MAX_MENTIONS = 24
MAX_VALUES = 8

_RETRACTION = re.compile(rf"\b(?:{RETRACTION})\b")
_REPAIR = re.compile(rf"\b(?:{REPAIR}|no|nope|changed? to|went (?:up|down) to|(?:is|it's) now|now it's)\b")
_PLAIN_REPAIR = re.compile(rf"\b(?:{REPAIR})\b")
_DENIAL = re.compile(
    r"(?:\bnot|n't|\binstead of|\brather than|\bused to be|\bno longer)(?: (?:the|a|an|be))?$"
)
_HEDGE = re.compile(rf"\b(?:{HEDGE_ON_VALUE})\b")
_ROUGHLY = re.compile(r"\b(?:around|about|up to|at least|between|(?:^|, )(?:is|was) it|did you say)$")
_PARTLY = re.compile(
    r"\b(?:(?:starts?|begins?) with|end(?:s|ing)? (?:in|with)"
    r"|(?:last|first) (?:\w+ )?(?:digits?|letters?|characters?)"
    r"|at the (?:end|start|beginning)|in front)\b"
)
_JOINS = frozenset({"and", "but", "while", "whereas", "with", "plus"})
_CARRIED = frozenset({"network", "cost", "who"})


def settle(mentions: list[Mention], tokens: Tokens, asking: Asking) -> Reading:
    """Weigh the mentions that can be the field's into one reading, and note the others."""
    if not mentions:
        return Reading()
    if len(mentions) == 1 and not mentions[0].facets:
        return _settle_one(mentions[0], tokens, asking)
    crowded, mentions = len(mentions) > MAX_MENTIONS, mentions[-MAX_MENTIONS:]
    edges = [0, *(index for mention in mentions for index in (mention.start, mention.end)), len(tokens)]
    gaps = [tokens[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    words = [" ".join(gap).lower() for gap in gaps]
    facets = _facets(mentions, gaps, asking)
    dropped = _taken_back(mentions, words, facets)
    wanted, asked = asking.wanted.narrowed_by(asking.question), asking.wanted.asked_in(asking.question)

    own: list[tuple[Mention, float, frozenset[str]]] = []
    elsewhere: list[str] = []
    for index, (mention, found) in enumerate(zip(mentions, facets, strict=True)):
        if wanted.excluded_by(overlay(asked, found)):
            elsewhere.extend(mention.values)
        elif index not in dropped:
            own.append((mention, mention.weight * 6 ** len(wanted.facets & found), found))
    reading = _merge([(mention, weight) for mention, weight, _ in own])
    reading.elsewhere = tuple(elsewhere)
    reading.taken_back = tuple(value for index in sorted(dropped) for value in mentions[index].values)
    if own:
        found = max(own, key=lambda entry: entry[1])[2]
        reading.doubt = (
            Reason.HEDGED
            if crowded
            else _doubt(found, words, asking.wanted, asking.question) or reading.doubt
        )
    return reading


def _settle_one(mention: Mention, tokens: Tokens, asking: Asking) -> Reading:
    """The usual case. The alternatives of an answer mostly share the words around their value."""
    dropped, excluded, doubt = _judge_one(
        tokens[: mention.start], tokens[mention.end :], asking.wanted, asking.question
    )
    if dropped or excluded:
        values = tuple(mention.values)
        return Reading(taken_back=values if dropped else (), elsewhere=values if excluded else ())
    return Reading(
        mention.values, mention.sounds, doubt=doubt or mention.doubt, span=(mention.start, mention.end)
    )


@text_cache(20_000)
def _judge_one(
    before: Tokens, after: Tokens, wanted: Wanted, question: str
) -> tuple[bool, bool, Reason | None]:
    words = [" ".join(before).lower(), " ".join(after).lower()]
    found = _nearest(before, after, wanted)
    dropped = bool(_DENIAL.search(words[0]) or _RETRACTION.search(words[1]))
    return (
        dropped,
        wanted.narrowed_by(question).excluded_by(overlay(wanted.asked_in(question), found)),
        _doubt(found, words, wanted, question),
    )


def _doubt(found: frozenset[str], words: list[str], wanted: Wanted, question: str) -> Reason | None:
    if wanted.siblings and wanted.shared_with_sibling(overlay(wanted.asked_in(question), found)):
        return Reason.AMBIGUOUS
    everything = " , ".join(words)
    if _HEDGE.search(everything) or _ROUGHLY.search(words[0]):
        return Reason.HEDGED
    return Reason.IN_PIECES if _PARTLY.search(everything) else None


def _merge(weighted: list[tuple[Mention, float]]) -> Reading:
    if not weighted:
        return Reading()
    weighted.sort(key=lambda entry: -entry[1])
    lead, total = weighted[0][0], sum(weight for _, weight in weighted)
    values: dict[str, float] = {}
    for mention, weight in weighted:
        for value, share in mention.values.items():
            values[value] = values.get(value, 0.0) + share * weight / total
    if len(values) > MAX_VALUES:
        values = dict(sorted(values.items(), key=lambda item: -item[1])[:MAX_VALUES])
    sounds = tuple(
        (s, share * weight / total) for mention, weight in weighted[:3] for s, share in mention.sounds
    )
    return Reading(values, sounds, doubt=lead.doubt, span=(lead.start, lead.end))


def _taken_back(mentions: list[Mention], words: list[str], facets: list[frozenset[str]]) -> set[int]:
    dropped = set()
    for index in range(len(mentions)):
        before = words[index]
        if _DENIAL.search(before):
            dropped.add(index)
        elif index and _repairs(before, mentions[index - 1], mentions[index]):
            dropped.update(
                earlier
                for earlier in range(index)
                if not differ(facets[earlier], facets[index])
                and (earlier == index - 1 or facets[index] or not facets[earlier])
            )
    if _RETRACTION.search(words[-1]):
        dropped.add(len(mentions) - 1)
    return dropped


def _repairs(words: str, earlier: Mention, later: Mention) -> bool:
    """A bare "no" needs a whole value after it; "sorry, the last digit is 6" does not."""
    return bool(_REPAIR.search(words) if later.weight >= earlier.weight / 4 else _PLAIN_REPAIR.search(words))


def _facets(mentions: list[Mention], gaps: list[Tokens], asking: Asking) -> list[frozenset[str]]:
    """Share out the words between mentions, and find each mention's facets in its share."""

    def find(tokens: Tokens) -> frozenset[str]:
        return asking.wanted.found_in(" ".join(tokens).lower()) if tokens else frozenset()

    labels_lead = not find(_clause(gaps[-1]))
    cuts = [0, *(_cut(gap, labels_lead) for gap in gaps[1:-1]), len(_clause(gaps[-1]))]
    result: list[frozenset[str]] = []
    carried: frozenset[str] = frozenset()
    for mention, (before, after), (start, end) in zip(mentions, pairwise(gaps), pairwise(cuts), strict=True):
        leading = find(before[start:])
        found = overlay(leading | find(after[:end]), mention.facets)
        if result and before == ("to",) and "day=end" in asking.wanted.vocabulary.names:
            found = frozenset({"day=end"})
        if not found and result and not before:
            found = result[-1]
        # "In network it's 500 individual and 1,000 family": the network holds until another is named.
        carried = overlay(carried, frozenset(f for f in leading if f.partition("=")[0] in _CARRIED))
        result.append(overlay(carried, found))
    return _share_within_pairs(mentions, result)


def _share_within_pairs(mentions: list[Mention], facets: list[frozenset[str]]) -> list[frozenset[str]]:
    """Both halves of "eighty twenty" belong to whatever stands before or after the pair."""
    for index, (first, second) in enumerate(pairwise(mentions)):
        if first.facets and second.facets and first.end >= second.start:
            common = facets[index] | facets[index + 1]
            facets[index], facets[index + 1] = overlay(common, first.facets), overlay(common, second.facets)
    return facets


def _nearest(before: Tokens, after: Tokens, wanted: Wanted) -> frozenset[str]:
    """A lone value's facets: those of its own clause overrule those further back."""
    start = max((i for i, token in enumerate(before) if token == PAUSE or token in _JOINS), default=0)
    found = wanted.found_in
    near = found(" ".join((*before[start:], PAUSE, *_clause(after))).lower())
    return overlay(found(" ".join(before[:start]).lower()), near) if start else near


def _clause(tokens: Tokens) -> Tokens:
    """Up to the first break that follows a word."""
    for index, token in enumerate(tokens):
        if token in _JOINS or (index and token == PAUSE):
            return tokens[:index]
    return tokens


def _cut(gap: Tokens, labels_lead: bool) -> int:
    """How many of the tokens between two mentions belong to the first."""
    breaks = [i for i, token in enumerate(gap) if token in _JOINS] or [
        i for i, token in enumerate(gap) if token == PAUSE
    ]
    if breaks:
        return breaks[0] if labels_lead else breaks[-1]
    return 0 if labels_lead else len(gap)
