"""Sounds: the units in which a spelled value is heard, each with the characters it may stand for."""

from enum import StrEnum
from string import ascii_uppercase, digits
from typing import Literal, NamedTuple

from jellyfish import metaphone
from rapidfuzz import fuzz, process

from autoreview.caches import text_cache
from autoreview.spoken.words import CUE_WORDS, FRAME, HOMOPHONES, NATO, UNITS


class Manner(StrEnum):
    """How a sound was heard. The marks are part of the model file; see `Sound.notation`."""

    BARE = ""  # a digit, or a letter on its own
    REPEATED = "+"  # the same, straight after itself, where recognisers stutter
    CUED = "!"  # a letter with its cue word, or a word of the spelling alphabet
    CHUNKED = "~"  # a letter inside a chunk such as "TS"
    DISPUTED = "/"  # a letter with an unfamiliar cue word that starts with another
    AMID = "?"  # a word among the characters
    AT_RIM = "<"  # a word just before or after them
    TALK = ">"  # a word beside them that leads into other talk
    IN_WORD = ":"  # one letter of a short word, which may be spelled letters run together
    GAP = "_"  # between two parts of a name


class Sound(NamedTuple):
    """A character or a word, but never both."""

    manner: Manner
    char: str = ""
    word: str = ""
    cue: str = ""  # DISPUTED: the cue word's first letter
    place: int = 0  # IN_WORD: which letter of the word

    @property
    def symbol(self) -> str:
        """Its character, or a mark that all words heard in the same manner share."""
        return self.char or self.manner

    @property
    def is_cued(self) -> bool:
        return self.manner is Manner.CUED

    @property
    def is_beside(self) -> bool:
        """Whether it is a word outside the run of characters."""
        return self.manner in _BESIDE

    @property
    def notation(self) -> str:
        """The name under which a model saves its counts: `7`, `T!`, `C/T`, `?for`, `:be0`."""
        place = self.place if self.manner is Manner.IN_WORD else ""
        return f"{self.char}{self.manner}{self.cue}{self.word}{place}"


Sounds = tuple[Sound, ...]
Register = Literal["code", "name"]  # names are spelled from other letters, and less carefully, than codes

GAP = Sound(Manner.GAP)
NOTHING = ""
ALPHABET = digits + ascii_uppercase + " "

_BESIDE = frozenset({Manner.AT_RIM, Manner.TALK})
_GARBLED = frozenset({Manner.AMID, Manner.AT_RIM, Manner.IN_WORD, Manner.DISPUTED})
_BY_PLACE = {Manner.AMID: 1.0, Manner.AT_RIM: 0.8, Manner.TALK: 0.12}
_SPOKEN = {word: word[0].upper() for word in sorted(NATO)} | {word: str(n) for word, n in UNITS.items()}
_KEYS = [f"{word} {metaphone(word)}" for word in _SPOKEN]
_CHARACTERS = list(_SPOKEN.values())


@text_cache(50_000)
def meanings(sound: Sound) -> dict[str, float]:
    """The chance of each character, or of `NOTHING`, before anything is learned. Likeliest first."""
    options = _options(sound)
    options[NOTHING] = max(0.0, 1 - sum(options.values()))
    return dict(sorted(((c, p) for c, p in options.items() if p > 0.001), key=lambda item: -item[1]))


def _options(sound: Sound) -> dict[str, float]:
    if sound.manner in _BY_PLACE:
        return {char: p * _BY_PLACE[sound.manner] for char, p in _word_options(sound.word).items()}
    if sound.manner is Manner.IN_WORD:
        return _short_word_options(sound.word, sound.place)
    if sound == GAP:
        return {" ": 0.97}
    if sound.cue:
        return {sound.cue: 0.6, sound.char: 0.35}
    return {"O": 0.55, "0": 0.45} if sound.char == "O" and not sound.is_cued else {sound.char: 1.0}


def _word_options(word: str) -> dict[str, float]:
    if word in ("a", "i"):
        return {word.upper(): 0.75}
    if word in HOMOPHONES:
        return dict(HOMOPHONES[word])
    if word in FRAME or word[0].upper() not in ALPHABET:
        return {}
    options = {word[0].upper(): 0.75 if word in CUE_WORDS else 0.2}
    _, likeness, index = process.extractOne(f"{word} {metaphone(word)}", _KEYS, scorer=fuzz.ratio)
    if likeness >= 60 and word not in CUE_WORDS:
        char = _CHARACTERS[index]
        options[char] = options.get(char, 0.0) + min(0.65, (likeness - 55) / 40)
    return options


def _short_word_options(word: str, position: int) -> dict[str, float]:
    letter = word[position].upper()
    if word not in HOMOPHONES:
        return {letter: 0.45 if word in FRAME else 0.85}
    options = dict(HOMOPHONES[word]) if position == 0 else {}
    spare = 1 - sum(HOMOPHONES[word].values())
    options[letter] = options.get(letter, 0.0) + spare * 0.5
    return options


@text_cache(20_000)
def bare(characters: str) -> Sounds:
    return tuple([Sound(Manner.BARE, char) for char in characters])


def letters_in(word: str) -> Sounds:
    """A word taken for spelled letters run together."""
    return tuple([Sound(Manner.IN_WORD, word=word, place=place) for place in range(len(word))])


def word_sounds(word: str) -> Sounds:
    """A word that stands among characters."""
    if 1 < len(word) <= 3 and word.isalpha() and word.isascii() and word not in CUE_WORDS:
        return letters_in(word)
    return (Sound(Manner.AMID, word=word),)


def mark_repeats(sounds: list[Sound]) -> Sounds:
    previous = ""
    for index, sound in enumerate(sounds):
        if sound.char == previous and sound.manner is Manner.BARE:
            sounds[index] = Sound(Manner.REPEATED, sound.char)
        previous = sound.char
    return tuple(sounds)


@text_cache(20_000)
def spellings(sounds: Sounds, alphabet: str = ALPHABET, most: int = 4) -> dict[str, float]:
    """The likeliest strings over `alphabet`, best first. The beam is bounded, so nothing explodes."""
    beam = [("", 1.0)]
    for sound in sounds:
        options = _likely(sound, alphabet)
        if len(options) == 1:
            char = options[0][0]
            beam = [(text + char, p) for text, p in beam]
        else:
            beam = [(text + char, p * q) for text, p in beam for char, q in options]
            beam = sorted(beam, key=lambda entry: -entry[1])[:most]
    total = sum(p for _, p in beam)
    result: dict[str, float] = {}
    for text, p in beam:
        if text := " ".join(text.split()):
            result[text] = result.get(text, 0.0) + p / total
    return result


@text_cache(50_000)
def _likely(sound: Sound, alphabet: str) -> tuple[tuple[str, float], ...]:
    options = [(char, p) for char, p in meanings(sound).items() if char in alphabet] or [(NOTHING, 1.0)]
    return tuple((char, p) for char, p in options[:2] if p >= options[0][1] / 4)


def is_clean(sound: Sound) -> bool:
    return sound.manner not in _GARBLED and (not sound.word or sound.word in FRAME)
