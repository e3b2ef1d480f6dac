"""Written values into the words that people say for them: the readers' work in reverse."""

import re
from datetime import date
from itertools import groupby
from random import Random

from autoreview.extras.cold_start.grammar import expand
from autoreview.kinds.audible import to_audible
from autoreview.schema.forms import FieldDefinition, Locale
from autoreview.spoken.tokens import fold
from autoreview.spoken.words import CUE_WORDS, MONTH_NAMES, NATO, ORDINALS, TEENS, TENS, UNITS

_CARDINALS = {number: word for word, number in reversed((UNITS | TEENS | TENS).items())}
_ORDINALS = {number: word for word, number in ORDINALS.items()}
_MARKS = {".": "dot", "_": "underscore", "-": "dash", "@": "at", "+": "plus", "/": "slash"}
_PIECE = re.compile(r"[^\W\d_]+|\d+|\S")


def say(value: str, definition: FieldDefinition, locale: Locale, rng: Random) -> str:
    """One way to say a canonical value."""
    match definition.kind:
        case "code":
            return say_code(value, rng)
        case "name":
            return say_name(value, rng)
        case "date":
            return say_date(date.fromisoformat(value), locale, rng)
        case "boolean":
            yes, no = "(yes|yeah|yes it is|that's correct|yep)", "(no|nope|no it's not|no it isn't)"
            return expand(yes if value == "yes" else no, rng)
        case "money":
            return _say_money(value, locale, rng)
        case "percent":
            return rng.choice([f"{value}%", f"{value} percent", f"{_say_decimal(value, locale)} percent"])
        case "number":
            return rng.choice([value, _say_decimal(value, locale)])
        case "phone":
            number = to_audible(value, definition, locale)
            cuts = (3, 6) if locale == "en-US" else (5, 8)
            return say_code(f"{number[: cuts[0]]} {number[cuts[0] : cuts[1]]} {number[cuts[1] :]}", rng)
        case "email":
            return rng.choice([value, say_email(_PIECE.findall(value), rng)])
    return " ".join(value) if value.isupper() and value.isalpha() and rng.random() < 0.4 else value


def cardinal_words(number: int, locale: Locale = "en-US") -> str:
    for size, word in ((1_000_000, "million"), (1_000, "thousand"), (100, "hundred")):
        if number >= size:
            head, rest = divmod(number, size)
            joint = " and " if locale == "en-GB" and rest < 100 else " "
            tail = joint + cardinal_words(rest, locale) if rest else ""
            return f"{cardinal_words(head, locale)} {word}{tail}"
    return _CARDINALS.get(number) or f"{_CARDINALS[number - number % 10]} {_CARDINALS[number % 10]}"


def say_ordinal(day: int, rng: Random) -> str:
    if rng.random() < 0.5:
        return f"{day}{'th' if 10 < day < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 10, 'th')}"
    return _ORDINALS.get(day) or f"{_CARDINALS[day - day % 10]}{rng.choice('  -')}{_ORDINALS[day % 10]}"


def say_year(year: int, locale: Locale, rng: Random) -> str:
    whole = cardinal_words(year, locale)
    pairs = _say_pairs(str(year)) if year % 100 else whole
    return rng.choice([str(year), str(year), pairs, whole if year >= 2000 else pairs])


def say_date(day: date, locale: Locale, rng: Random) -> str:
    month, nth = MONTH_NAMES[day.month - 1].title(), say_ordinal(day.day, rng)
    year = say_year(day.year, locale, rng)
    if locale == "en-US":
        ways = [f"{month} {nth}, {year}", f"{month} {day.day}, {day.year}", f"{day:%m/%d/%Y}"]
    else:
        ways = [f"{nth} of {month} {year}", f"{day.day} {month} {day.year}", f"{day:%d/%m/%Y}"]
    return rng.choice([*ways, ways[0], f"the {nth} of {month} {year}"])


def say_code(code: str, rng: Random) -> str:
    """In one manner throughout, as a speaker keeps to one."""
    letters = rng.choice(["whole", "whole", "apart", "apart", "cued", "alphabet"])
    figures = rng.choice(["whole", "whole", "apart", "words", "words", "pairs"])
    dash = rng.choice(["dash", "dash", "dash", "", "hyphen" if rng.random() < 0.2 else ""])
    words = []
    for piece in _PIECE.findall(code):
        if piece.isdecimal():
            words.append(_say_figures(piece, figures, rng))
        else:
            words.append(spell(piece, letters, rng) if piece.isalpha() else dash if piece == "-" else "")
    return " ".join(filter(None, words))


def spell(word: str, manner: str, rng: Random) -> str:
    """`manner` is `whole`, `apart`, `cued` ("T as in Tango") or `alphabet` ("Tango")."""
    if manner == "whole":
        return word
    said = []
    for letter in filter(str.isalpha, fold(word).upper()):
        cues = sorted(
            cue for cue in (NATO if manner == "alphabet" else CUE_WORDS) if cue[0] == letter.lower()
        )
        if cues and manner == "alphabet":
            said.append(rng.choice(cues).title())
        elif cues and manner == "cued" and rng.random() < 0.7:
            said.append(
                f"{letter} {rng.choice(['as in', 'as in', 'for', 'like'])} {rng.choice(cues).title()}"
            )
        else:
            said.append(letter)
    return " ".join(said)


def say_name(name: str, rng: Random) -> str:
    first, *rest = name.split()
    if rng.random() < 0.5:
        return name
    manner, link = rng.choice(["apart", "apart", "apart", "cued"]), expand("(that's|spelled||)", rng)
    if len(rest) == 1 and len(rest[0]) == 1:
        return f"{first}, {link} {spell(first, manner, rng)}, last initial {spell(rest[0], 'cued', rng)}"
    return f"{name}, {link} {', '.join(spell(part, manner, rng) for part in name.split())}"


def say_email(pieces: list[str], rng: Random) -> str:
    """`pieces` are the words, figures and marks of the address."""
    figures, spelled = rng.choice(["whole", "whole", "words", "pairs"]), rng.random() < 0.12
    words = [
        _say_figures(piece, figures, rng) if piece.isdecimal() else _MARKS.get(piece, piece)
        for piece in pieces
    ]
    if spelled and pieces[0].isalpha():
        words[0] = " ".join(pieces[0])
    return " ".join(words)


def _say_figures(figures: str, manner: str, rng: Random) -> str:
    if manner in ("whole", "apart"):
        return figures if manner == "whole" else " ".join(figures)
    if manner == "pairs":
        return _say_pairs(figures)
    zero, words = rng.choice(["zero", "zero", "oh"]), []
    for digit, run in groupby(figures):
        word, count = _CARDINALS[int(digit)] if int(digit) else zero, len(list(run))
        counted = count in (2, 3) and rng.random() < 0.4
        words += ["double" if count == 2 else "triple", word] if counted else [word] * count
    return " ".join(words)


def _say_pairs(figures: str) -> str:
    """A round pair would run into a last single digit ("twenty, four"), so the odd one goes first."""
    odd = len(figures) % 2
    groups = [figures[:odd]] * odd + [figures[start : start + 2] for start in range(odd, len(figures), 2)]
    return " ".join(f"{'oh ' * (len(g) == 2 and g[0] == '0')}{cardinal_words(int(g))}" for g in groups)


def _say_decimal(value: str, locale: Locale) -> str:
    whole, _, fraction = value.partition(".")
    places = [cardinal_words(int(digit)) for digit in fraction]
    return " ".join([cardinal_words(int(whole), locale), *(["point", *places] if places else [])])


def _say_money(value: str, locale: Locale, rng: Random) -> str:
    sign, unit, small = ("$", "dollars", "cents") if locale == "en-US" else ("£", "pounds", "pence")
    whole, cents = map(int, value.split("."))
    if rng.random() < 0.5:
        return f"{sign}{whole:,}" + (f".{cents:02}" if cents else "")
    return f"{cardinal_words(whole, locale)} {unit}" + (
        f" and {cardinal_words(cents)} {small}" if cents else ""
    )
