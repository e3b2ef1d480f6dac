"""The words of a postal address, written or spoken, into `PO Box 30271, Salt Lake City, UT 84130`."""

import re

from autoreview.spoken.numbers import cardinal
from autoreview.spoken.places import (
    COMPASS,
    STATE_CODES,
    STATES,
    STREETS,
    TOWN_WORDS,
    UNITS,
    ZIP_JOINERS,
    ZIP_WORDS,
)
from autoreview.spoken.tokens import fold
from autoreview.spoken.words import NUMBER_WORDS, ORDINALS, REPEATS, SCALES, TENS

_BOX = re.compile(r"\b(?:(?:p ?o|post office|postal) ?)?box(?= ?\d|\b)(?: number| no\b)?|\bpob\b")
_BOX_WORD = "pobox"
_ZEROS = frozenset({"oh", "o"})
_FIGURE_WORDS = NUMBER_WORDS | frozenset(SCALES) | frozenset(REPEATS)
# One spelling for each word, wherever it stands. "St" is both a street and a saint.
_SAME = {word: full.lower() for word, full in (STREETS | UNITS | COMPASS | TOWN_WORDS).items()}
_SAME |= {"saint": "street"}
_COMPOUND = re.compile(r"\b(north|south) (east|west)\b")


def address_key(text: str) -> str:
    """The same for all ways to write or say one address, and itself one of them."""
    body, state, zip_code = _split(_words(text))
    body_text = _COMPOUND.sub(r"\1\2", " ".join(_SAME.get(word, word) for word in body))
    return " ".join(filter(None, [body_text, state.lower(), zip_code]))


def written_address(text: str) -> str:
    """In the usual layout. A part that was not given is left out."""
    body, state, zip_code = _split(_words(text))
    lines = [_written_line(line) for line in _lines(body) if line]
    return ", ".join(filter(None, [*lines, f"{state} {zip_code}".strip()]))


def _words(text: str) -> list[str]:
    plain = re.sub(r"['’]", "", fold(text).lower()).replace("&", " and ")
    words = _BOX.sub(f" {_BOX_WORD} ", " ".join(re.findall(r"[^\W_]+|#", plain))).split()
    # "Suite #4" has one name for the unit, and "#4" alone stands for a suite.
    return [
        "suite" if word == "#" else word
        for before, word in zip(["", *words], words, strict=False)
        if word not in ("#", "number") or not (before in UNITS or before == _BOX_WORD)
    ]


def _split(words: list[str]) -> tuple[list[str], str, str]:
    """The words before the state, with their numbers in figures; the state; and the ZIP code."""
    for start in range(1, len(words)):
        digits, end = _digits([word for word in words[start:] if word not in ZIP_JOINERS], 0)
        if len(digits) in (5, 9) and end == sum(word not in ZIP_JOINERS for word in words[start:]):
            before = words[:start]
            while before and before[-1] in ZIP_WORDS:
                before.pop()
            if before and before[-1] != _BOX_WORD and before[-1] not in UNITS.keys() - {"fl"}:
                body, state = _state(before, has_zip=True)
                if state or not _is_figure(before[-1]):
                    return _in_figures(body), state, "-".join(filter(None, [digits[:5], digits[5:]]))
    body, state = _state(words, has_zip=False)
    return _in_figures(body), state, ""


def _state(words: list[str], has_zip: bool) -> tuple[list[str], str]:
    for length in (3, 2, 1):
        ending = words[-length:]
        letters = "".join(ending).upper() if length < 3 else ""
        # With no ZIP code after it, the "Ct" of "12 Elm Ct" is a court.
        is_code = letters in STATE_CODES and (has_zip or letters.lower() not in _SAME or len(words) > 4)
        if len(words) > length and (state := STATES.get(" ".join(ending)) or (letters if is_code else "")):
            return words[:-length], state
    return words, ""


def _is_figure(word: str) -> bool:
    return word.isdecimal() or word in _FIGURE_WORDS


def _digits(words: list[str], start: int) -> tuple[str, int]:
    """The run of figures and number words from `start`, as digits, and the index after it."""
    digits, at, times = "", start, 1
    while at < len(words):
        word, following = words[at], "".join(words[at + 1 : at + 2])
        if word in TENS and ORDINALS.get(following, 10) < 10:  # "twenty first"
            break
        if word in REPEATS and (_is_figure(following) or following in _ZEROS):
            times, at = REPEATS[word], at + 1
            continue
        if word.isdecimal():
            part, at = word, at + 1
        elif word in _ZEROS and (digits or times > 1 or following in _FIGURE_WORDS or following in _ZEROS):
            part, at = "0", at + 1
        elif word in NUMBER_WORDS and (number := cardinal(words, at)):
            part, at = str(number[0]), number[1]
        else:
            break
        digits, times = digits + part * times, 1
    return digits, at


def _in_figures(words: list[str]) -> list[str]:
    """Only where an address has numbers, so that Three Rivers stays a town."""
    result: list[str] = []
    at = 0
    while at < len(words):
        word, before = words[at], result[-1] if result else ""
        follows_label = before == _BOX_WORD or before in UNITS
        numbered = follows_label or not result or before in ("highway", "hwy", "route")
        is_house = word.isdecimal() and not follows_label  # "12 5 Mile Road" holds two numbers
        digits, end = _digits(words, at) if numbered and not (is_house and len(word) > 1) else ("", at)
        if not digits and word in TENS and ORDINALS.get("".join(words[at + 1 : at + 2]), 10) < 10:
            digits, end = _ordinal(TENS[word] + ORDINALS[words[at + 1]]), at + 2
        elif not digits and word in ORDINALS:
            digits, end = _ordinal(ORDINALS[word]), at + 1
        result.append(digits or word)
        at = max(end, at + 1) if digits else at + 1
    return result


def _ordinal(number: int) -> str:
    ending = "th" if 10 < number < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def _lines(words: list[str]) -> list[list[str]]:
    """The addressee, street, units, box and town, as far as the words tell them apart."""
    lines: list[list[str]] = []
    start = at = 0
    has_street = False
    while at < len(words):
        word, end = words[at], None
        if (word == _BOX_WORD or word in UNITS) and _is_label(words[at + 1 : at + 2]):
            lines, start, end = [*lines, words[start:at]], at, at + 2
        elif word in STREETS and not has_street and at - start > 1 and words[start][0].isdecimal():
            end = _street_end(words, at + 1)
        if end:
            lines, start, has_street = [*lines, words[start:end]], end, True
        at = end or at + 1
    return [*lines, words[start:]]


def _is_label(words: list[str]) -> bool:
    return any(len(word) == 1 or any(map(str.isdecimal, word)) for word in words)


def _street_end(words: list[str], at: int) -> int:
    """ "Old Court Road" goes on, and so do "Highway 9" and "Main Street NW"; "St Louis" is the town."""
    while at < len(words):
        word, is_last = words[at], at + 1 == len(words) or words[at + 1] in UNITS
        goes_on = word in STREETS and (STREETS[word] not in ("Street", "Center") or is_last)
        is_quarter = len(COMPASS.get(word, "")) > 5 or (word in COMPASS and is_last)
        if not (goes_on or is_quarter or word.isdecimal()):
            break
        at += 1
    return at


def _written_line(words: list[str]) -> str:
    if words[0] == _BOX_WORD or (words[0] in UNITS and _is_label(words[1:2])):
        return " ".join([UNITS.get(words[0], "PO Box"), *map(str.upper, words[1:])])
    is_street = words[0][0].isdecimal()
    written = []
    for at, word in enumerate(words):
        rest = [other for other in words[at + 1 :] if other not in COMPASS and not other.isdecimal()]
        is_the_name = len(word) == 1 and len(rest) == 1 and rest[0] in STREETS  # "12 E Street"
        if is_street and word in STREETS and not rest:
            written.append(STREETS[word])
        elif word in COMPASS and not is_the_name:
            written.append(COMPASS[word])
        elif re.fullmatch(r"\d+(st|nd|rd|th)", word):
            written.append(word)
        else:
            word = "st" if word == "street" and rest else word
            written.append(TOWN_WORDS.get(word) or _capitalised(word))
    return " ".join(written)


def _capitalised(word: str) -> str:
    if word == _BOX_WORD:
        return "PO Box"
    return re.sub(r"^Mc(.)", lambda match: f"Mc{match[1].upper()}", word.title())
