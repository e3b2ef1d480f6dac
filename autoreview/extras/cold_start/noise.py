"""What speakers and recognisers do to words. Both keep the markup of `spans` around the right words."""

import re
from random import Random
from string import ascii_lowercase

from autoreview.extras.cold_start.speaking import cardinal_words
from autoreview.spoken.words import HOMOPHONES, SOUND_ALIKES, TEENS, UNITS

_FILLERS = ("um", "uh", "um", "uh", "like", "you know", "er", "um,", "uh,")
_ASIDES = ("so", "well", "yeah", "basically", "I mean", "I think", "okay", "actually", "just")
_WORD = re.compile(r"(\[[A-Z_]+ )?([^\s\]]+)(\]\S*)?")
_PUNCTUATION = re.compile(r"[,?!:]+(?=\s|$)|\.+(?=\s|$|\])|['’]")


def _sound_alikes() -> dict[str, list[str]]:
    """For a word or character as said, what a recogniser may write in its place."""
    found: dict[str, list[str]] = {}
    for word, meanings in HOMOPHONES.items():
        for char in (char for char, p in meanings.items() if p >= 0.5):
            found.setdefault(char.lower(), []).append(word)
    for group in SOUND_ALIKES:
        for char in group:
            found.setdefault(char.lower(), []).extend(group.replace(char, ""))
    for word, number in UNITS.items():
        found[word] = found.get(str(number), [])
    for teen, number in TEENS.items():
        if number > 12:
            tens = (number - 10) * 10
            for a, b in ((teen, cardinal_words(tens)), (str(number), str(tens))):
                found[a], found[b] = [b], [a]
    return found


_ALIKE = _sound_alikes()


def hesitate(marked: str, rate: float, rng: Random, inside: bool = False) -> str:
    """Put a filler or a stutter before about `rate` of the words. `inside` a value there are only fillers."""
    said = []
    for opening, word, closing in _WORD.findall(marked):
        if rng.random() < rate:
            stutter = [word] * (
                word.isalpha() and len(word) > 1 and word.lower() not in _ALIKE and not inside
            )
            said.append(rng.choice(rng.choice([_FILLERS, _FILLERS, stutter or _FILLERS])))
        elif not inside and rng.random() < rate / 8:
            said.append(rng.choice(_ASIDES))
        said.append(opening + word + closing)
        inside = bool(opening or inside) and not closing
    return " ".join(said)


def mishear(marked: str, rate: float, rng: Random) -> str:
    """Get about `rate` of the words wrong."""

    def heard(match: re.Match[str]) -> str:
        opening, word, closing = match.groups("")
        return opening + (_misheard(word, rng) if rng.random() < rate else word) + closing

    return _WORD.sub(heard, marked)


def _misheard(word: str, rng: Random) -> str:
    bare = word.rstrip(",.?!")
    if alike := _ALIKE.get(bare.lower()):
        return rng.choice(alike) + word[len(bare) :]
    if len(bare) < 4 or not bare.isalnum():
        return word
    at = rng.randrange(1, len(bare))
    before, char, after = word[:at], word[at], word[at + 1 :]
    others = [
        c.lower() for c in _ALIKE.get(char.lower(), ()) if len(c) == 1 and c.isdigit() == char.isdigit()
    ]
    if char.isdigit():
        return before + rng.choice(["", char * 2, rng.choice(others or "0123456789")]) + after
    swapped = before[:-1] + char + before[-1] + after if at > 1 else before + after
    changed = before + rng.choice("aeiou" if char in "aeiou" else others or ascii_lowercase) + after
    return rng.choice([before + after, before + after, swapped, changed, before + char * 2 + after])


def run_together(marked: str, rate: float, rng: Random) -> str:
    """Lose about `rate` of the spaces between words."""
    return re.sub(r"(?<=[a-z]) (?=[A-Za-z])", lambda _: "" if rng.random() < rate else " ", marked)


def unformat(marked: str) -> str:
    """Lower case and no punctuation, as many recognisers write."""
    return _WORD.sub(lambda m: (m[1] or "") + m[2].lower() + (m[3] or ""), _PUNCTUATION.sub("", marked))
