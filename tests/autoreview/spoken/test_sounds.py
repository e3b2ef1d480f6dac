"""Saved models count sounds by their notation, so it must not change."""

import pytest

from tests.autoreview.speech import evidence_of


@pytest.mark.parametrize(
    ("kind", "spoken", "notation"),
    [
        ("code", "4 4 T as in Tango 7", "4 4+ T! 7"),
        ("code", "TS 12 C as in table 9", "T~ S~ 1 2 C/T 9"),
        ("code", "8 1 tree 5 be 6 for", "8 1 ?tree 5 :be0 :be1 6 <for"),
        ("code", "hello 8 1 5 6", ">hello 8 1 5 6"),
        ("name", "Jo, J O, last initial B", "J O _ B"),
    ],
)
def test_each_manner_of_sound_keeps_its_saved_notation(kind, spoken, notation):
    (sounds, _), *_ = evidence_of(kind, spoken).attempts[0][0].reading.sounds
    assert " ".join(sound.notation for sound in sounds) == notation
