"""Speak a value in many ways, and read it back."""

import random
import string
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autoreview.model import Model
from autoreview.spoken.census import shares
from autoreview.spoken.words import (
    CUE_WORDS,
    FRAME,
    HOMOPHONES,
    MONTHS,
    NATO,
    ORDINALS,
    TEENS,
    TENS,
    UNITS,
    word_set,
)
from tests.autoreview.speech import TRIGGERS, answer, form_of

SMALL = [*list(UNITS)[:10], *TEENS]
ALPHABET = {word[0].upper(): word for word in sorted(NATO)}
LEAD_INS = ["", "it's ", "sure, that is ", "um, okay, it would be ", "let me see, I have "]
ENDINGS = ["", ".", ", anything else?", ", thanks"]


def words(number):
    if number < 20:
        return SMALL[number]
    for size, name in ((1000, "thousand"), (100, "hundred")):
        if number >= size:
            return f"{words(number // size)} {name}" + (f" {words(number % size)}" if number % size else "")
    return list(TENS)[number // 10 - 2] + (f" {SMALL[number % 10]}" if number % 10 else "")


def letter(rng, char):
    return rng.choice(
        [char, ALPHABET[char], f"{char} as in {ALPHABET[char]}", f"{char} for {ALPHABET[char]}"]
    )


def characters(rng, text):
    spoken = []
    while text:
        if text[0].isalpha():
            said, used = letter(rng, text[0]), 1
        elif text[:1] == text[1:2] and rng.random() < 0.5:
            said, used = f"double {SMALL[int(text[0])]}", 2
        elif (
            text[:2].isdigit() and len(text) > 1 and text[0] != "0" and text[1] != "0" and rng.random() < 0.3
        ):
            said, used = words(int(text[:2])), 2
        else:
            inner = (
                spoken and len(text) > 1 and text[0] == "0" and spoken[-1][-1].isdigit() and text[1].isdigit()
            )
            said, used = "oh" if inner else rng.choice([text[0], SMALL[int(text[0])]]), 1
        spoken.append(said)
        text = text[used:]
    return rng.choice([" ", ", "]).join(spoken)


def code(rng, locale):
    letters = rng.choices(sorted(set(string.ascii_uppercase) - {"O", "A"}), k=rng.randrange(3))
    value = "".join(letters + rng.choices(string.digits, k=rng.randrange(4, 9)))
    return value, characters(rng, value)


def phone(rng, locale):
    number = f"{rng.randrange(201, 990)}555{rng.randrange(100, 200):04}"
    if locale == "en-GB":
        return f"+44{number}", characters(rng, f"0{number}")
    return f"+1{number}", characters(rng, number)


def name(rng, locale):
    first, initial = (
        rng.choice([n for n in list(shares(True))[:600] if n.lower() not in FRAME]),
        rng.choice("BCDGKMRT"),
    )
    spelling = rng.choice(
        [" ".join(first), "-".join(first), ", ".join(f"{c} as in {ALPHABET[c]}" for c in first)]
    )
    said = rng.choice([first.title(), f"{first.title()}, that's {spelling}", spelling])
    return f"{first.title()} {initial}", f"{said}, last initial {letter(rng, initial)}"


def day(rng, locale):
    value = date(1930, 1, 1) + timedelta(days=rng.randrange(36_000))
    century, rest = divmod(value.year, 100)
    year = rng.choice([str(value.year), f"{words(century)} {words(rest)}" if rest > 9 else words(value.year)])
    ordinals = {number: word for word, number in ORDINALS.items()}
    nth = ordinals.get(value.day) or f"{words(value.day // 10 * 10)} {ordinals[value.day % 10]}"
    numeric = "%m/%d/%Y" if locale == "en-US" else "%d/%m/%Y"
    ways = [f"{value:%B} {nth} {year}", f"the {nth} of {value:%B}, {year}", f"{value.day} {value:%b} {year}"]
    return value.isoformat(), rng.choice([*ways, value.strftime(numeric)])


def money(rng, locale):
    amount = rng.choice([rng.randrange(1, 100), rng.randrange(1, 400) * 25])
    sign, unit = ("$", "dollars") if locale == "en-US" else ("£", "pounds")
    return f"{amount}.00", rng.choice([f"{sign}{amount:,}", f"{amount} {unit}", f"{words(amount)} {unit}"])


def percent(rng, locale):
    share = rng.randrange(101)
    return str(share), rng.choice([f"{share}%", f"{words(share)} percent", f"{share} per cent"])


def number(rng, locale):
    count = rng.randrange(2, 400)
    return str(count), rng.choice([str(count), words(count), f"{words(count)} visits"])


def email(rng, locale):
    first, last = (rng.choice(list(shares(part))[:80]).lower() for part in (True, False))
    value = f"{first}.{last}@example.org"
    return value, rng.choice([value, f"{first} dot {last} at example dot org"])


@pytest.mark.parametrize("locale", ["en-US", "en-GB"])
@pytest.mark.parametrize(
    ("kind", "speak"),
    [*((way.__name__, way) for way in (code, phone, name, money, percent, number, email)), ("date", day)],
)
def test_a_spoken_value_reads_back(kind, speak, locale):
    rng = random.Random(f"{kind} {locale}")
    cases = [speak(rng, locale) for _ in range(150)]
    spoken = [rng.choice(LEAD_INS) + text + rng.choice(ENDINGS) for _, text in cases]
    verdicts = Model.untrained(form_of(kind, locale)).check([answer(kind, text) for text in spoken])
    read = [verdict.suggestions[0].value.lower() if verdict.suggestions else None for verdict in verdicts]
    assert [
        (t, got) for (value, _), t, got in zip(cases, spoken, read, strict=True) if got != value.lower()
    ] == []


ODD_WORDS = word_set(
    "a b i k o x A AB 0 00 7 15 2026 1,500 3.5 99999999999999999999 21st $ % @ , . double triple "
    "hundred thousand million point dollars cents percent dot surname space José 名前 ½ ٣ ß"
)
VOCABULARY = sorted({*FRAME, *HOMOPHONES, *CUE_WORDS, *MONTHS, *SMALL, *TENS, *ORDINALS, *ODD_WORDS})
SPEECH = st.one_of(st.lists(st.sampled_from(VOCABULARY), max_size=14).map(" ".join), st.text(max_size=40))


@pytest.mark.parametrize("kind", TRIGGERS)
@settings(max_examples=120, derandomize=True, deadline=None)
@given(first=SPEECH, second=SPEECH, live=SPEECH)
def test_any_speech_gives_a_few_sound_suggestions(kind, first, second, live):
    call = answer(kind, "x | x / Bot: Could you spell that? / x", live)
    call.turns[1].alternatives[0].text, call.turns[1].alternatives[1].text = first, f"{first} {second}"
    call.turns[3].alternatives[0].text = second
    (verdict,) = Model.untrained(form_of(kind)).check([call])
    assert len(verdict.suggestions) <= 3
    assert all(suggestion.value.strip() for suggestion in verdict.suggestions)
    assert 0 <= verdict.probability <= 1
    assert sum(suggestion.probability for suggestion in verdict.suggestions) <= 1.0001


@pytest.mark.parametrize(
    ("kind", "unit"),
    [
        *((kind, unit) for kind in TRIGGERS for unit in ("for oh to ate won ", "9", "x")),
        *((kind, "1 2, sorry ") for kind in ("code", "phone", "date", "money", "address")),
        *((kind, "a as in ") for kind in ("code", "name", "email")),
        ("email", "a@b.c "),
        ("date", "may 1 "),
    ],
)
def test_the_longest_and_most_ambiguous_answer_gives_a_few_short_suggestions(kind, unit):
    text = (unit * 20_000)[:19_990]
    (verdict,) = Model.untrained(form_of(kind)).check(
        [answer(kind, " | ".join(f"{text} {n}" for n in range(50)), "1")]
    )
    assert len(verdict.suggestions) <= 3
    assert all(len(suggestion.value) <= 1000 for suggestion in verdict.suggestions)
