"""Putting a name together from the words that were spoken and the letters that were spelled."""

from collections.abc import Sequence
from string import ascii_uppercase

from rapidfuzz.distance import Indel

from autoreview.caches import text_cache
from autoreview.spoken.census import sound_of
from autoreview.spoken.sounds import Sounds, spellings

LETTERS = ascii_uppercase + " "
MAX_PARTS = 5


def pieces(sounds: Sounds) -> tuple[str, ...]:
    """The likeliest letters of each spelled part."""
    return tuple(next(iter(spellings(sounds, LETTERS)), "").split()[:MAX_PARTS])


@text_cache(50_000)
def likeness(a: str, b: str) -> float:
    """From 0 to 1, by letters and by sound."""
    return (Indel.normalized_similarity(a, b) + Indel.normalized_similarity(sound_of(a), sound_of(b))) / 2


@text_cache(20_000)
def assemble(said: tuple[str, ...], spelled: tuple[str, ...]) -> tuple[str, ...]:
    """The name's parts, with each spelled piece in place of the spoken words that it spells."""
    parts, free = list(said), list(range(len(said)))
    for piece in spelled:
        if len(piece) == 1:
            if not (len(parts) > 1 and parts[-1][0] == piece):
                parts.append(piece)
            continue
        if not free:
            parts.append(piece)
            continue
        index = max(free, key=lambda i: likeness(said[i], piece))
        whole = "".join(said[i] for i in free)
        if len(free) > 1 and likeness(whole, piece) > max(likeness(said[index], piece), 0.55):
            for i, letters in zip(free, _divide(piece, [said[i] for i in free]), strict=True):
                parts[i] = letters
            free = []
        else:
            parts[index] = piece
            free.remove(index)
    return tuple(filter(None, parts))


def completed_name(part: str, whole: str) -> str:
    """`whole` with `part` in place of the part that it repeats or corrects; `part` alone if there is none."""
    parts = whole.split()
    index = (
        len(parts) - 1 if len(part) == 1 else max(range(len(parts)), key=lambda n: likeness(parts[n], part))
    )
    if len(part) > 1 and likeness(parts[index], part) < 0.6:
        return part
    return " ".join([*parts[:index], part, *parts[index + 1 :]])


def _divide(letters: str, words: Sequence[str]) -> list[str]:
    """Cut letters spelled without a break where the spoken words meet."""
    if len(words) == 1:
        return [letters]
    rest = "".join(words[1:])
    cut = max(
        range(1, max(len(letters), 2)),
        key=lambda n: Indel.similarity(letters[:n], words[0]) + Indel.similarity(letters[n:], rest)
        - Indel.distance(letters[:n], words[0]) / 100,
    )  # fmt: skip
    return [letters[:cut], *_divide(letters[cut:], words[1:])]
