"""References made of a name and a date."""

from datetime import date

import pytest

from autoreview.spoken.derived import begins_with, layout_of, with_name

DAY = date(2026, 6, 30)


@pytest.mark.parametrize(
    ("value", "found"),
    [
        ("Karen T 06302026", ("Karen T", "{m:02}{d:02}{y}")),
        ("KarenT-063026", ("KarenT", "{m:02}{d:02}{yy:02}")),
        ("Karen T. 6/30/2026", ("Karen T", "{m}/{d}/{y}")),
        ("Karen T 06292026", None),
        ("Karen T 06302026 B", None),
        ("06302026", None),
    ],
)
def test_the_layout_is_found_only_for_the_day_of_the_call(value, found):
    assert layout_of(value, DAY, "en-US") == found


@pytest.mark.parametrize(
    ("value", "expected"),
    [("karen-t 06302026", True), ("Karen T June 30", True), ("Karen Tate 06302026", False), (None, False)],
)
def test_a_value_begins_with_a_name_only_if_a_date_follows(value, expected):
    assert begins_with(value, "Karen T") == expected


@pytest.mark.parametrize(
    ("value", "rebuilt"),
    [
        ("Karrn T 06302026", "Karen T 06302026"),
        ("KARRNT06302026", "KARENT06302026"),
        ("Karrn T June 30", "Karen T June 30"),
        ("06302026 karrn t", "06302026 karen t"),
        ("06302026", None),
    ],
)
def test_another_name_takes_the_style_of_the_one_it_replaces(value, rebuilt):
    assert with_name(value, "Karen T") == rebuilt
