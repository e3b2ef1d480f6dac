"""Which of a field's attempts are read: those that the budget allows, or the likeliest of a whole call."""

from dataclasses import replace

from rapidfuzz.distance import Indel

from autoreview.budget import FIELD_WORK, MATCHED, Budget, Exhausted
from autoreview.kinds.audible import read
from autoreview.link.answers import Answer, Attempt
from autoreview.schema.calls import Turn
from autoreview.schema.plugins import Slot, provider
from autoreview.spoken.readings import Asking, Reading

MAX_ALTERNATIVES = 12  # further ones weigh next to nothing
READING_WORK = 20  # of starting on a text, however short
_TAGGING_WORK = 5  # for each character
_MAX_SEARCHED = 3
_FOUND = 0.7  # a turn this like the live value needs no tagger to find it
_TAGGED_BONUS = 0.15


def within_budget(answer: Answer, turns: list[Turn], budget: Budget, each: int) -> Answer:
    """The answer, or as many of its last attempts as can be read, which still give suggestions."""
    own, count = Budget(min(FIELD_WORK, budget.left)), 0
    budget.left -= own.left
    try:
        own.spend(sum([each + len(turns[index].best) for index in answer.confirmed + answer.denied]))
        for attempt in reversed(answer.attempts):
            first = turns[attempt.turns[0]]
            own.spend(each + len(first.best) if answer.untied else _work(attempt, turns, each))
            count += 1
    except Exhausted:
        kept = answer.attempts[len(answer.attempts) - count :]
        answer = replace(answer, attempts=kept, confirmed=[], denied=[], unread=True)
    budget.left += own.left
    return answer


def _work(attempt: Attempt, turns: list[Turn], each: int) -> float:
    """At most what it takes to read an attempt. Joined turns are read once for each alternative of any."""
    lists = [turns[index].heard[:MAX_ALTERNATIVES] for index in attempt.turns]
    sizes = [[len(one.text) + len(one.lexical or "") for one in heard] or [0] for heard in lists]
    words = sum([len(word.word) for heard in lists for one in heard[:1] for word in one.words or ()])
    width = max(map(len, sizes))
    return width * sum([each + max(heard) for heard in sizes]) + words + len(attempt.question) / MATCHED


def closest(
    attempts: list[Attempt], turns: list[Turn], asking: Asking, live: str, budget: Budget
) -> list[Attempt]:
    """Of all that the human said, the few turns with a value most like the live one.

    Where none is much like it, or it is null, those in which the tagger finds the field's kind come first.
    """
    found = [(attempt, read(turns[attempt.turns[0]].best, asking)) for attempt in attempts]
    found = [(attempt, reading) for attempt, reading in found if reading.values]
    likeness = [(Indel.normalized_similarity(r.best or "", live), attempt) for attempt, r in found]
    if all(score < _FOUND for score, _ in likeness):
        for index, (attempt, whole) in enumerate(found):
            text = turns[attempt.turns[0]].best
            try:
                budget.spend(_TAGGING_WORK * (READING_WORK + len(text)))
            except Exhausted:
                break
            if tagged := read_tagged(text, asking, whole):
                score = Indel.normalized_similarity(tagged.best or "", live) + _TAGGED_BONUS
                if score > likeness[index][0]:
                    likeness[index] = score, replace(attempt, tagged=True)
    likeness.sort(key=lambda entry: -entry[0])
    return [attempt for score, attempt in likeness[:_MAX_SEARCHED] if score >= likeness[0][0] - 0.1]


def read_tagged(text: str, asking: Asking, whole: Reading) -> Reading | None:
    tagged_reading = provider(Slot.TAGGED_READING)
    return tagged_reading(text, asking, whole) if tagged_reading else None
