"""Dates that depend on the day of the call: "tomorrow", "next Friday", "the 8th", "July 27"."""

import math
from contextlib import suppress
from datetime import date, timedelta

from autoreview.spoken.readings import Asking, Mention
from autoreview.spoken.tokens import Tokens
from autoreview.spoken.words import DAYS_AWAY, LABELS_AHEAD, LABELS_BEHIND, STEPS_AWAY, WEEKDAYS

_SURE = 0.85  # that a date without its year or month is near the day of the call


def is_birth(asking: Asking) -> bool:
    return any(word in asking.label for word in ("birth", "born", "dob"))


def named_days(tokens: Tokens, asking: Asking) -> list[Mention]:
    """Days named without a figure."""
    today, words, mentions = asking.today, [token.lower() for token in tokens], []
    for index, word in enumerate(words if today and 1 < today.year < 9999 else ()):
        assert today
        before, after = words[max(index - 2, 0) : index], words[index + 1 : index + 4]
        if word in DAYS_AWAY:
            twice = before in (["day", "after"], ["day", "before"])
            days = {today + timedelta(DAYS_AWAY[word] * (1 + twice)): 1.0}
        elif word in WEEKDAYS:
            days = _weekdays(WEEKDAYS[word], before, after, today, _leaning(asking))
        else:
            continue
        mentions.append(Mention(index, index + 1, {day.isoformat(): p for day, p in days.items()}, 0.02))
    return mentions


def _weekdays(
    weekday: int, before: list[str], after: list[str], today: date, leaning: int
) -> dict[date, float]:
    this_week = today + timedelta(weekday - today.weekday())
    coming = today + timedelta((weekday - today.weekday() - 1) % 7 + 1)
    past = today - timedelta((today.weekday() - weekday - 1) % 7 + 1)
    step = next((STEPS_AWAY[word] for word in (*before[::-1], *after) if word in STEPS_AWAY), None)
    if step is not None and "week" in (*before, *after):
        return {this_week + timedelta(7 * step): 1.0}
    if step:  # on a Monday, "next Friday" is either of two
        near, by_week = coming if step > 0 else past, this_week + timedelta(7 * step)
        return {near: 1.0} if near == by_week else {by_week: 0.55, near: 0.45}
    if this_week == today:
        return {today: 0.55, past if leaning < 0 else coming: 0.45}
    return {past if leaning < 0 else coming: 1.0}


def completed(values: dict[str, float], tokens: Tokens, asking: Asking) -> dict[str, float]:
    """The values, with a missing year or month taken from the day of the call."""
    if asking.today is None or is_birth(asking):
        return values
    whole: dict[str, float] = {}
    for value, share in values.items():
        days = _nearby(value, tokens, asking.today, _leaning(asking))
        options = {day.isoformat(): _SURE * p for day, p in days.items()} | {value: 1 - _SURE * bool(days)}
        for option, p in options.items():
            whole[option] = whole.get(option, 0.0) + share * p
    return dict(sorted(whole.items(), key=lambda item: -item[1]))


def _nearby(value: str, tokens: Tokens, today: date, leaning: int) -> dict[date, float]:
    year, month, day = value.split("-")
    if "?" not in year or "?" in day:
        return {}
    steps = [-1, 0, 1]
    scale, against = (10, 0.01) if "?" in month else (90, 0.1)  # "it ended in May" goes against its label
    if "?" in month and "month" in tokens[1:]:
        steps = [STEPS_AWAY.get(tokens[tokens.index("month", 1) - 1], 0)]
    weights = {}
    for step in steps:
        years, place = divmod(today.month - 1 + step, 12) if "?" in month else (step, int(month) - 1)
        with suppress(ValueError):
            ahead = ((option := date(today.year + years, place + 1, int(day))) - today).days
            weights[option] = math.exp(-abs(ahead) / scale) * (against if ahead * leaning < 0 else 1)
    total = sum(weights.values())
    return {option: weight / total for option, weight in weights.items() if weight > 0.02 * total}


def _leaning(asking: Asking) -> int:
    """1 where the field's label is of days to come, -1 of days gone by, and 0 where it does not say."""
    words = asking.label.split()
    ahead, behind = (any(word.startswith(stems) for word in words) for stems in (LABELS_AHEAD, LABELS_BEHIND))
    return ahead - behind
