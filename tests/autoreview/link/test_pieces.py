"""The row of word pieces that the networks take."""

from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from autoreview.link.pieces import WINDOW, Pieces

TEXT = st.one_of(st.text(max_size=60), st.integers(0, 300).map(lambda count: "so 1,500.25 " * count))
TURNS = st.lists(st.tuples(st.sampled_from(["bot", "human", "other"]), TEXT), min_size=1, max_size=8)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(TURNS)
def test_every_piece_knows_its_words_and_lies_in_one_window(turns):
    pieces = Pieces.of(turns)
    for word, turn, (start, end) in zip(pieces.words, pieces.turn, pieces.edges, strict=True):
        assert turns[turn][1][start:end].lower().replace(",", "") == word.replace(",", "")
    windows = pieces.windows()
    assert (windows[0][0], windows[-1][1]) == (0, len(pieces))
    assert all(0 < end - start <= WINDOW for start, end in windows)
    assert all(one[1] == other[0] for one, other in pairwise(windows))


def test_a_question_and_its_answer_share_a_window():
    pieces = Pieces.of([("bot", "what " * 30), ("human", "that " * 20)] * 9)
    assert {pieces.marks[start, 0] for start, _ in pieces.windows()} == {0}
