"""What the grammars make of words that the reader has marked."""

from datetime import date

import pytest

from autoreview.kinds.audible import read
from autoreview.schema.forms import FieldDefinition
from autoreview.spoken.readings import Asking

FRIDAY = date(2026, 9, 18)


def reading(kind, words, label="", today=FRIDAY):
    return read(words, Asking(FieldDefinition(kind=kind), "en-US", label, today=today))


@pytest.mark.parametrize(
    ("kind", "label", "words", "value"),
    [
        ("money", "", "one point two five million dollars", "1250000.00"),
        ("money", "", "six point seven five thousand", "6750.00"),
        ("money", "", "40-$5", "45.00"),
        ("money", "", "two and a half thousand", "2500.00"),
        ("money", "", "three not five dollars", "305.00"),
        ("percent", "", "eighty twenty", "20"),
        ("percent", "", "twelve and a half per cent", "12.5"),
        ("percent", "", "half", "50"),
        ("number", "", "forty uh three", "43"),
        ("number", "guests", "just me", "1"),
        ("number", "limit, in days", "hundred and eighty days", "180"),
        ("number", "limit, in days", "six months", "180"),
        ("number", "limit, in days", "15 months", "450"),
        ("number", "limit, in days", "twelve months", "365"),
        ("number", "limit, in days", "a year", "365"),
        ("number", "limit, in days", "two weeks", "14"),
        ("number", "waiting period, in months", "six months", "6"),
        ("code", "", "seven not four, six not one", "704601"),
        ("date", "date of birth", "11/3/34", "1934-11-03"),
        ("date", "date of birth", "July 27", "????-07-27"),
        ("date", "date received", "July 27", "2026-07-27"),
        ("date", "date received", "January 27", "2026-01-27"),
        ("date", "date received", "the 20th", "2026-08-20"),
        ("date", "date received", "on Monday", "2026-09-14"),
        ("date", "due date", "January 27", "2027-01-27"),
        ("date", "end date", "August 31st", "2026-08-31"),
        ("date", "check-in", "the 8th", "2026-10-08"),
        ("date", "check-in", "the 20th", "2026-09-20"),
        ("date", "check-in", "20th of next month", "2026-10-20"),
        ("date", "check-in", "10/2", "2026-10-02"),
        ("date", "check-in", "day after tomorrow", "2026-09-20"),
        ("date", "check-in", "this Sunday", "2026-09-20"),
        ("date", "check-in", "next Friday", "2026-09-25"),
        ("date", "check-in", "Tuesday next week", "2026-09-22"),
        ("date", "check-in", "Tuesday, March 3rd, 2027", "2027-03-03"),
        ("address", "", "or PO Box 9140 in Portland, Maine 04104, a", "PO Box 9140, Portland, ME 04104"),
    ],
)
def test_words_read_as(kind, label, words, value):
    assert reading(kind, words, label).best == value


def test_a_weekday_that_may_be_either_of_two_gives_both():
    monday = date(2026, 9, 14)
    assert set(reading("date", "next Friday", today=monday).values) == {"2026-09-18", "2026-09-25"}


@pytest.mark.parametrize("words", ["tomorrow", "July 27", "the 8th"])
def test_nothing_is_completed_for_a_call_without_a_time(words):
    assert all("?" in value for value in reading("date", words, today=None).values)
