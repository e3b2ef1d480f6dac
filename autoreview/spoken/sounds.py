"""Sounds: the units in which a spelled value is heard, each with the characters it may stand for.

| Sound | Heard |
|---|---|
| `7`, `T` | a digit, or a letter on its own |
| `7+`, `T+` | the same, straight after itself, where recognisers stutter |
| `T!` | a letter with its cue word, or a word of the spelling alphabet |
| `T~` | a letter inside a chunk such as "TS" |
| `C/T` | the letter C, with an unfamiliar cue word that starts with T |
| `?for`, `<for`, `>for` | a word among the characters, at their rim, or leading into other talk |
| `:be0`, `:be1` | each letter of a short word, which may be spelled letters run together |
| `_` | the gap between two parts of a name |
"""

from string import ascii_uppercase, digits

from jellyfish import metaphone
from rapidfuzz import fuzz, process

from autoreview.caches import text_cache
from autoreview.spoken.readings import Sounds
from autoreview.spoken.words import CUE_WORDS, FRAME, HOMOPHONES, NATO, UNITS

GAP = "_"
NOTHING = ""
ALPHABET = digits + ascii_uppercase + " "

_BY_PLACE = {"?": 1.0, "<": 0.8, ">": 0.12}
_SPOKEN = {word: word[0].upper() for word in sorted(NATO)} | {word: str(n) for word, n in UNITS.items()}
_KEYS = [f"{word} {metaphone(word)}" for word in _SPOKEN]
_CHARACTERS = list(_SPOKEN.values())


@text_cache(50_000)
def meanings(sound: str) -> dict[str, float]:
    """The chance of each character, or of `NOTHING`, before anything is learned. Likeliest first."""
    options = _options(sound)
    options[NOTHING] = max(0.0, 1 - sum(options.values()))
    return dict(sorted(((c, p) for c, p in options.items() if p > 0.001), key=lambda item: -item[1]))


def _options(sound: str) -> dict[str, float]:
    head = sound[0]
    if head in _BY_PLACE:
        return {char: p * _BY_PLACE[head] for char, p in _word_options(sound[1:]).items()}
    if head == ":":
        return _short_word_options(sound[1:-1], int(sound[-1]))
    if head == GAP:
        return {" ": 0.97}
    if len(sound) == 3:
        return {sound[2]: 0.6, head: 0.35}
    return {"O": 0.55, "0": 0.45} if head == "O" and sound[1:] != "!" else {head: 1.0}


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


def word_sounds(word: str) -> Sounds:
    """A word that stands among characters."""
    if 1 < len(word) <= 3 and word.isalpha() and word.isascii() and word not in CUE_WORDS:
        return tuple(f":{word}{position}" for position in range(len(word)))
    return (f"?{word}",)


def mark_repeats(sounds: list[str]) -> Sounds:
    previous = ""
    for index, sound in enumerate(sounds):
        if sound == previous and len(sound) == 1:
            sounds[index] = sound + "+"
        previous = sound[0]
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
def _likely(sound: str, alphabet: str) -> tuple[tuple[str, float], ...]:
    options = [(char, p) for char, p in meanings(sound).items() if char in alphabet] or [(NOTHING, 1.0)]
    return tuple((char, p) for char, p in options[:2] if p >= options[0][1] / 4)


def is_clean(sound: str) -> bool:
    return sound[0] not in "?<:" and (len(sound) < 3 or (sound[0] == ">" and sound[1:] in FRAME))
