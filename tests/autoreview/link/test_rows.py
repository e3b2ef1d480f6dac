"""Where a call names the rows of a group."""

import pytest

from autoreview.link.pieces import Pieces
from autoreview.link.queries import Query
from autoreview.link.rows import in_spoken_order, row_inputs

KEYS = ("2027-03-02", "2027-04-21")
QUERIES = [Query("Amount paid", "money", (), KEYS, row) for row in (0, 1)]


def named(text, row):
    call = Pieces.of([("human", text)])
    marks = row_inputs(QUERIES, call)["keys"][row, :, 0]
    return [word for word, mark in zip(call.words, marks, strict=True) if mark]


def test_a_date_is_named_in_words_or_figures():
    text = "we paid march second but not april twenty first, the 21st"
    assert named(text, 0) == ["march", "second"]
    assert named(text, 1) == ["april", "twenty", "first", "21st"]


@pytest.mark.parametrize(
    ("text", "places"),
    [("April paid, March denied", [1, 0]), ("March paid, April denied", [0, 1]), ("April paid", [0, 1])],
)
def test_rows_take_their_places_from_the_talk_only_if_it_names_them_all(text, places):
    ordered = in_spoken_order(QUERIES, Pieces.of([("human", text)]))
    assert [query.row for query in ordered] == places
    assert [query.keys[query.row] for query in ordered] == list(KEYS)
