"""Tokens into spoken characters: digits, letters, "double four", "T as in Tango"."""

import re
from dataclasses import dataclass

from jellyfish import metaphone

from autoreview.caches import text_cache
from autoreview.spoken.numbers import cardinal, is_pronoun
from autoreview.spoken.sounds import Manner, Sound, Sounds, bare
from autoreview.spoken.tokens import PAUSE, Tokens
from autoreview.spoken.words import (
    AFTER_PRONOUN_I,
    COUNTED_CHARACTERS,
    CUE_WORDS,
    FRAME,
    HESITATIONS,
    HOMOPHONES,
    LETTER_NAMES,
    MONTHS,
    NATO,
    NUMBER_WORDS,
    ORDINALS,
    REPEATS,
    SCALES,
    SHORT_WORDS,
    UNITS,
)

# "As in", the ways that recognisers write it, and the weaker links that need a fitting word after them.
_LINKS = frozenset(
    {("as", link) for link in ("in", "an", "n", "and", "for")}
    | {(verb, link) for verb in ("is", "has") for link in ("in", "an")}
    | {("like", "in"), ("at", "an"), ("is", "for"), ("stands", "for")}
)
_WEAK_LINKS = frozenset({"for", "like", "as", "4", "four", "from", "in", "an", "and", "light", "is"})
_SILENT = HESITATIONS | {PAUSE, "$", "%", "@"}
_PLURALS = {"zeros": "0", "zeroes": "0", "ohs": "0", "sixes": "6"} | {
    f"{w}s": str(n) for w, n in UNITS.items()
}


@dataclass(slots=True)
class SpokenCharacter:
    """Characters that were certainly spoken as such (`sounds`), or else a word."""

    start: int
    end: int
    sounds: list[Sound]
    word: str = ""  # also set for a word of the spelling alphabet, which may be a name


@text_cache(50_000)
def is_character(token: str) -> bool:
    """Whether a token is a figure, a letter or a month: something that would change a value beside it."""
    is_figure = token in NUMBER_WORDS or token in SCALES or token in ORDINALS or token in REPEATS
    return is_figure or token in MONTHS or (token != PAUSE and bool(_token_sounds(token)[0]))


def items(tokens: Tokens) -> list[SpokenCharacter]:
    """Pauses and hesitations are left out."""
    found: list[SpokenCharacter] = []
    index, count = 0, len(tokens)
    while index < count:
        token = tokens[index]
        if token in _SILENT:
            index += 1
        elif (
            token.isdigit()
            and token.isascii()
            and token != "4"
            and COUNTED_CHARACTERS.isdisjoint(tokens[index + 1 : index + 2])
        ):
            found.append(SpokenCharacter(index, index + 1, list(bare(token))))
            index += 1
        elif token in _WEAK_LINKS or tokens[index : index + 2] in _LINKS:
            index = _cue(tokens, index, found) or _plain(tokens, index, found)
        elif token in CUE_WORDS and _confirms(token, found, index):
            index += 1
        else:
            index = _repeat(tokens, index, found) or _plain(tokens, index, found)
    return found


def _plain(tokens: Tokens, index: int, found: list[SpokenCharacter]) -> int:
    token, end = tokens[index], index + 1
    following = tokens[end] if end < len(tokens) else ""
    if (token in NUMBER_WORDS or token == "a") and (number := cardinal(tokens, index)):
        value, end = number
        if following in _PLURALS and 1 < value < 10:  # "three zeros"
            found.append(SpokenCharacter(index, end + 1, list(bare(_PLURALS[following] * value))))
            return end + 1
        spoken = following not in COUNTED_CHARACTERS and not is_pronoun(tokens, index)
        found.append(
            SpokenCharacter(index, end, list(bare(str(value))))
            if spoken
            else SpokenCharacter(index, end, [], "one's")
        )
    else:
        sounds, word = _token_sounds(token)
        if (token == "i" and following in AFTER_PRONOUN_I) or (sounds and following in COUNTED_CHARACTERS):
            sounds, word = (), "i'm"
        found.append(SpokenCharacter(index, end, list(sounds), word))
    return end


@text_cache(50_000)
def _token_sounds(token: str) -> tuple[Sounds, str]:
    if token[0].isdigit():
        return bare(re.sub(r"[^0-9]", "", token)), ""
    if not (token.isascii() and token[0].isalpha()):
        return (), token.lower()
    if token.isupper():
        return tuple(Sound(Manner.CHUNKED, letter) for letter in token), ""
    if len(token) == 1:
        return bare(token.upper()), ""
    if token in LETTER_NAMES:
        return bare(LETTER_NAMES[token]), token
    if _is_chunk(token):
        return tuple(Sound(Manner.CHUNKED, letter.upper()) for letter in token), ""
    if token in NATO:
        return (Sound(Manner.CUED, token[0].upper()),), token
    return (), token


def _is_chunk(token: str) -> bool:
    """Letters run together, such as "hg" or "Ng": too short or too short of vowels to be a word."""
    if not token.isalpha() or token in FRAME or token in HOMOPHONES or token in SHORT_WORDS:
        return False
    return len(token) == 2 or (len(token) <= 4 and not re.search("[aeiouy]", token))


def _repeat(tokens: Tokens, index: int, found: list[SpokenCharacter]) -> int | None:
    times = _times(tokens[index])
    after = index + 1 + (tokens[index + 1 : index + 2] == (PAUSE,))
    if not times or after >= len(tokens) or tokens[after] in _SILENT:
        return None
    if times == 2 and tokens[after] in ("you", "u"):
        w = Sound(Manner.BARE, "W") if tokens[after] == "you" else Sound(Manner.DISPUTED, "U", cue="W")
        found.append(SpokenCharacter(index, after + 1, [w]))
        return after + 1
    repeated: list[SpokenCharacter] = []
    end = _plain(tokens, after, repeated)
    word = repeated[0].word
    sounds = repeated[0].sounds or ([Sound(Manner.AMID, word=word)] if word in HOMOPHONES else [])
    if not sounds:
        return None
    # A counted repeat is no stutter, so it is as sure as a cued letter.
    first = Sound(Manner.CUED, sounds[0].char) if sounds[0].char not in ("", "O") else sounds[0]
    found.append(SpokenCharacter(index, end, [first] * times + sounds[1:]))
    return end


@text_cache(50_000)
def _times(token: str) -> int:
    if token in REPEATS:
        return REPEATS[token]
    return 3 if token.startswith("tr") and re.fullmatch("TR[BPKF]L", metaphone(token)) else 0


def _cue(tokens: Tokens, index: int, found: list[SpokenCharacter]) -> int | None:
    """Apply "as in Tango" to the letter before it; None where these words are no cue."""
    strong = tokens[index : index + 2] in _LINKS
    after = index + 1 + strong
    while after < len(tokens) - 1 and tokens[after] in (PAUSE, "a", "the", "in", "for"):
        after += 1
    if after >= len(tokens):
        return None
    word = tokens[after].lower()
    previous = found[-1] if found else None
    letter = _letter(previous)
    if (
        tokens[index] == "as"
        and not strong
        and word.startswith("in")
        and len(word) > 5
        and word not in CUE_WORDS
    ):
        word, strong = word[2:], True  # "as invictor"
    if len(word) < 3 or not word.isascii() or not word[0].isalpha() or word in REPEATS:
        return None
    word = _familiar(word, letter)
    initial = word[0].upper()
    agrees = letter == initial and word not in FRAME and (strong or word not in NUMBER_WORDS)
    familiar = word in CUE_WORDS and tokens[index] in ("for", "like", "as") and _takes_cue(previous, word)
    if not (agrees or familiar or (strong and word not in FRAME and word not in NUMBER_WORDS)):
        return None
    if agrees or word in CUE_WORDS:
        sound = Sound(Manner.CUED, initial)
    else:
        sound = Sound(Manner.DISPUTED, letter, cue=initial) if letter else Sound(Manner.AMID, word=word)
    _replace_letter(found, sound, index, after + 1)
    return after + 1


@text_cache(20_000)
def _familiar(word: str, letter: str) -> str:
    """The usual cue word for `letter`, if `word` is a mishearing of it, as "pilo" is of "kilo"."""
    if word in CUE_WORDS or word in FRAME or word in NUMBER_WORDS:
        return word
    alike = (
        cue for cue in sorted(CUE_WORDS) if cue[0].upper() == letter and len(cue) > 3 and cue[1:] == word[1:]
    )
    return next(alike, word)


def _takes_cue(previous: SpokenCharacter | None, word: str) -> bool:
    """In "Delta for Romeo" and "9 for Delta" the "for" is a four."""
    if previous is None or word not in NATO:
        return True
    return not previous.sounds or _lacks_cue(previous.sounds[-1])


def _lacks_cue(sound: Sound) -> bool:
    return sound.char.isalpha() and not sound.is_cued


def _letter(item: SpokenCharacter | None) -> str:
    if item is None:
        return ""
    char = item.sounds[-1].char if item.sounds else next(iter(HOMOPHONES.get(item.word, [""])))
    return "O" if item.word == "oh" else char if char.isalpha() else ""


def _replace_letter(found: list[SpokenCharacter], sound: Sound, start: int, end: int) -> None:
    """Put a cued letter in place of what was heard for the letter itself."""
    previous = found[-1] if found else None
    if previous and previous.sounds and _lacks_cue(previous.sounds[-1]):
        previous.sounds[-1], previous.end, previous.word = sound, end, ""
    elif previous and not previous.sounds and (previous.word in HOMOPHONES or previous.word not in FRAME):
        found[-1] = SpokenCharacter(previous.start, end, [sound])
    else:
        found.append(SpokenCharacter(start, end, [sound]))


def _confirms(word: str, found: list[SpokenCharacter], index: int) -> bool:
    """Take a cue word whose link was misheard ("H were Henry") as confirming its letter."""
    for back in range(len(found) - 1, max(len(found) - 4, -1), -1):
        item = found[back]
        if item.word in ("initial", "surname", "name", "sorry", "wait"):
            return False
        if not item.sounds:
            continue
        adjacent_nato = back == len(found) - 1 and word in NATO and item.word
        letter = word[0].upper()
        if (
            item.sounds[-1] not in (Sound(Manner.BARE, letter), Sound(Manner.CHUNKED, letter))
            or adjacent_nato
        ):
            return False
        item.sounds[-1], item.end = Sound(Manner.CUED, letter), index + 1
        del found[back + 1 :]
        return True
    return False
