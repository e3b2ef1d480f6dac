"""Plain talk about several rows of a written form. It teaches following which row the talk is about."""

from dataclasses import replace
from datetime import date, timedelta
from random import Random

from autoreview.extras.cold_start.grammar import expand
from autoreview.spoken.words import MONTH_NAMES
from teaching.corpus import Field, Line, Script, Stretch, Topic
from teaching.drills import line_of, value_of
from teaching.frames import Composer, question_for
from teaching.variation import noun_of

# R names a row, X is a label and 1 its value.
_OPENING = (
    "(I'm calling about|I need the status for|We're checking on|I have|The dates are|Can you look up) <R>."
)
_TURN_TO = (
    "((Let's start with|Can we do|Let's look at|Please pull up) <R>.|(What about|And|How about|Now) <R>?|"
    "(Next is|Moving on to|Going back to|Now for) <R>.)"
)
_FOUND = "(Okay.|Got it.|I have it up.|One moment. Go ahead.|Yes, I see it.)"
_LEAD = "(For <R>,|On <R>,|Okay, <R>.|So <R>,|And then <R>,|As for <R>,)"
_STATED = "((the |)<X> (is |was |)<1>|<X>, <1>|<1> (for the |is the |)<X>)"
_BARE = "(||||It's |That's |That was |Um, |I show )<1>."
_FOR_ALL = "(For each|On all of them|For every one|In order), <X>"
_PLACES = ("first", "second", "third", "fourth")


def row_drill(topic: Topic, composer: Composer, rng: Random) -> Topic:
    fields = [own for own in topic.fields.values() if own.name.endswith("@") and own.kind != "boolean"]
    fields = rng.sample(fields, min(len(fields), rng.randint(2, 5)))
    days = [date(2026, 1, 1) + timedelta(rng.randrange(365))]
    for _ in range(rng.choice([1, 1, 2])):
        days.append(days[-1] + timedelta(rng.randint(3, 60)))
    talk = _Talk(days, composer, rng)
    listed = [_day(day, rng) for day in days]
    lines = [line_of("bot", _OPENING, {"R": f"{', '.join(listed[:-1])} and {listed[-1]}"}, rng)]
    lines.append(line_of("human", _FOUND, {}, rng))
    across = [own for own in fields if rng.random() < 0.2]
    rows = rng.sample(range(len(days)), len(days)) if rng.random() < 0.4 else list(range(len(days)))
    parts, later = [], []
    for row in rows:
        given = [own for own in rng.sample(fields, len(fields)) if own not in across and rng.random() < 0.8]
        later += [talk.about(row, [given.pop()])] if len(given) > 1 and rng.random() < 0.25 else []
        parts += [talk.about(row, given)] if given else []
    for part in [*parts, *later, *map(talk.across, across)]:
        lines += part
    keys = tuple(day.isoformat() for day in days)
    asked = {own.name: own for own in fields or topic.fields.values()}
    return Topic("row drill", asked, [Script(date.today(), keys, lines)])


class _Talk:
    def __init__(self, days: list[date], composer: Composer, rng: Random) -> None:
        self._days, self._composer, self._rng = days, composer, rng

    def about(self, row: int, fields: list[Field]) -> list[Line]:
        """One side names the row once. Some fields are then read out, and the others asked for."""
        rng, named = self._rng, {"R": self._name(row)}
        count = rng.randint(0, len(fields))
        stated = [s for own in fields[:count] for s in (*self._said(_STATED, own, row), Stretch(", "))]
        stated[-1:] = [Stretch(".")] * bool(stated)
        if stated and rng.random() < 0.5:
            lead = line_of("human", _LEAD + " ", dict(named), rng).stretches
            lines = [Line("human", (*lead, Stretch(" "), *stated))]
        else:
            lines = [line_of("bot", _TURN_TO, dict(named), rng)]
            lines.append(Line("human", tuple(stated)) if stated else line_of("human", _FOUND, {}, rng))
        for own in fields[count:]:
            lines += [
                Line("bot", (Stretch(question_for(own, rng)),)),
                Line("human", self._said(_BARE, own, row)),
            ]
        return lines

    def across(self, own: Field) -> list[Line]:
        """One field of every row: in order, each by name, or one value for all."""
        rng, rows = self._rng, list(range(len(self._days)))
        question = line_of("bot", _FOR_ALL, {"X": question_for(own, rng)}, rng)
        manner = rng.choice(["order", "order", "named", "named", "shared"])
        if manner == "shared":
            value = value_of(own, self._composer, rng)
            value = replace(value, labels=tuple(replace(value.labels[0], row=row) for row in rows))
            pattern = "(<1> (for|on) (each|both|all of them).|(Both|They're all|Same for each,) <1>.)"
            return [question, line_of("human", pattern, {"1": value}, rng)]
        pattern = (
            "<1>" if manner == "order" else rng.choice(["<1> (for|on) <R>", "(for |on |)<R>(,| is) <1>"])
        )
        stretches: list[Stretch] = []
        for row in rows if manner == "order" else rng.sample(rows, len(rows)):
            stretches += [*self._said(pattern, own, row), Stretch(rng.choice([", ", ". ", ", and "]))]
        return [question, Line("human", (*stretches[:-1], Stretch(".")))]

    def _said(self, pattern: str, own: Field, row: int) -> tuple[Stretch, ...]:
        value = value_of(own, self._composer, self._rng)
        value = replace(value, labels=tuple(replace(label, row=row) for label in value.labels))
        slots: dict[str, str | Stretch] = {"X": noun_of(own, self._rng), "1": value, "R": self._name(row)}
        return line_of("human", pattern, slots, self._rng).stretches

    def _name(self, row: int) -> str:
        rng, day = self._rng, self._days[row]
        names = [_day(day, rng), f"the {_day(day, rng)} <N>", f"the {_PLACES[row]} <N>"]
        if [other.month for other in self._days].count(day.month) == 1:
            names += [_month(day), f"the {_month(day)} <N>"]
        if [other.day for other in self._days].count(day.day) == 1 and day.day > len(_PLACES):
            names.append(f"the {_ordinal(day.day)}")
        return rng.choice(names).replace("<N>", expand("(one|one|claim|visit|date)", rng))


def _month(day: date) -> str:
    return MONTH_NAMES[day.month - 1].title()


def _ordinal(number: int) -> str:
    return f"{number}{'th' if 10 < number < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def _day(day: date, rng: Random) -> str:
    written = (f"{_month(day)} {_ordinal(day.day)}", f"{_month(day)} {day.day}", f"{day.month}/{day.day}")
    return rng.choices(written, [6, 2, 1])[0]
