import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autoreview.schema.calls import Turn
from autoreview.schema.verdicts import Suggestion, Verdict
from reviewer.display.candidates import candidates
from reviewer.display.conversation import excerpt, transcript
from reviewer.display.differences import align_characters, mark_words
from tests.reviewer.factories import FORM

TEXTS = st.text("aAb1. -'ßİ", max_size=12)


def drawn(runs):
    return "".join({"differs": f"[{run.text}]", "gap": "_"}.get(run.kind, run.text) for run in runs)


def verdict(**more):
    plain = {"suggestions": (), "reasons": (), "questions": (0,), "attempts": ((1,),)}
    return Verdict("c1", "group_number", None, "flag", 0.5, **(plain | more))


@pytest.mark.parametrize(
    ("values", "rows"),
    [
        (["AD0156"], ["AD0156"]),
        (["AD0156", "8D0156"], ["[A]D0156", "[8]D0156"]),
        (["AD156", "AD0156", "ad157"], ["AD_156", "AD[0]156", "ad 15[7]"]),
        (["AD0156", "AD015"], ["AD015[6]", "AD015_"]),
    ],
)
def test_values_line_up_character_by_character(values, rows):
    assert [drawn(row) for row in align_characters(values[0], values[1:])] == rows


@pytest.mark.parametrize(
    ("text", "best", "marked"),
    [
        ("It is 8, D 0156.", "it is A D 0156", "It is [8], D 0156."),
        ("Eight 5-0", "850", "Eight 5-0"),
        ("TR-A", "T-R-A", "[TR]-A"),
        ("fifteen ten dollars", "fifty two dollars", "[fifteen ten] dollars"),
        ("it is covered", "it is not covered", "it is_ covered"),
        ("25.00", "2500", "25[.]00"),
        ("", "anything", "_"),
    ],
)
def test_differing_words_are_marked(text, best, marked):
    assert drawn(mark_words(text, best)) == marked


@settings(derandomize=True, max_examples=200)
@given(TEXTS, st.lists(TEXTS, max_size=3))
def test_marking_never_alters_the_text(anchor, others):
    rows = ["".join(run.text for run in row) for row in align_characters(anchor, others)]
    assert len(set(map(len, rows))) == 1
    assert [row.replace(" ", "") for row in rows] == [text.replace(" ", "") for text in (anchor, *others)]
    for text in others:
        assert "".join(run.text for run in mark_words(text, anchor)) == text


@pytest.mark.parametrize(
    "alternatives",
    [
        [
            {
                "text": "Eight, D",
                "words": [{"word": "eight", "confidence": 0.2}, {"word": "D", "confidence": 1}],
            }
        ],
        [{"text": "Eight, D"}, {"text": "A D"}, {"text": "H D"}],
    ],
)
def test_words_are_shaded_by_confidence_or_else_by_disagreement(alternatives):
    turns = [
        Turn(speaker="bot", text="Number?"),
        Turn(speaker="human", alternatives=alternatives),
    ]
    question, answer = transcript(turns, [verdict()]).values()
    assert not question.words
    assert [(word.text, word.doubt) for word in answer.words] == [("Eight,", "much"), ("D", "")]


@pytest.mark.parametrize(
    ("suggestion", "ranks"),
    [
        (Suggestion("X1", 0.1), [3, 4, 5, 6, 7]),
        (Suggestion("AD12", 0.1), [3, 4, 5, 6, 12]),
        (Suggestion("X1", 0.1, ("Alternative 11 reads X1",)), [3, 4, 5, 6, 11]),
    ],
)
def test_alternatives_keep_their_rank_and_those_behind_a_suggestion_are_in_view(suggestion, ranks):
    texts = [f"The group number on this plan is A D {number}" for number in (1, "1.", *range(3, 13))]
    turns = [
        Turn(speaker="bot", text="Number?"),
        Turn(speaker="human", alternatives=[{"text": text} for text in texts]),
    ]
    judged = verdict(suggestions=(suggestion,))
    shown = transcript(turns, [judged])
    assert [each.rank for each in shown[1].alternatives] == list(range(3, 13))
    assert excerpt(turns, shown, judged).answers[0].ranks == ranks


@pytest.mark.parametrize(
    ("passages", "timed", "marked", "stretch"),
    [
        ((), True, [], (10, 14)),
        (((1, 6, 13),), True, [2, 3], (12, 13.5)),
        (((1, 7, 8),), True, [2], (12, 12.5)),
        (((1, 6, 13),), False, [2, 3], (10, 14)),
    ],
)
def test_the_words_relied_on_are_marked_and_played(passages, timed, marked, stretch):
    text = "It is AD 0156"
    words = [{"word": word, "start": 10 + at, "end": 10.5 + at} for at, word in enumerate(text.split())]
    heard = {"text": text, "words": words if timed else None}
    turns = [
        Turn(speaker="bot", text="Number?"),
        Turn(speaker="human", alternatives=[heard], start=10, end=14),
    ]
    judged = verdict(passages=passages)
    found = excerpt(turns, transcript(turns, [judged]), judged)
    assert (found.answers[0].marked, found.stretches) == (marked, [stretch])


def test_the_live_value_comes_first_and_is_not_repeated_as_a_suggestion():
    ranked = tuple(Suggestion(value, 0.1) for value in ("8D0156", "ad-0156", "B1", "B2", "B3"))
    shown = candidates("AD0156", verdict(suggestions=ranked), "group_number", FORM)
    assert [each.value for each in shown] == ["AD0156", "8D0156", "B1", "B2"]
    assert [each.is_best for each in shown] == [False, True, False, False]


def test_only_a_suggestion_near_the_live_value_is_lined_up_with_it():
    ranked = (Suggestion("9750781950", 0.1), Suggestion("87930", 0.1))
    shown = candidates("879301", verdict(suggestions=ranked), "group_number", FORM)
    assert [drawn(each.runs) for each in shown] == ["87930[1]", "9750781950", "87930_"]
