import pytest
from hypothesis import given
from hypothesis import strategies as st

from autoreview.kinds.audible import to_audible
from autoreview.kinds.values import normalize, same
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition

FIELD = (FieldDefinition(kind="address"), "en-US")
BOX = "PO Box 30271, Salt Lake City, UT 84130"
WAYS = [
    ("p.o. box 30271 salt lake city ut 84130", BOX),
    ("Post Office Box #30271, Salt Lake City, Utah, 84130", BOX),
    ("p o box three oh two seven one salt lake city utah zip eight four one three zero", BOX),
    ("box forty four ten boise idaho eight three seven double one", "PO Box 4410, Boise, ID 83711"),
    ("PO Box 4180 Quincy Massachusetts oh two two six nine", "PO Box 4180, Quincy, MA 02269"),
    ("PO Box 8841, Lincoln, Nebraska 68501 dash 8841", "PO Box 8841, Lincoln, NE 68501-8841"),
    ("PO Box 7, Columbus OH 43216", "PO Box 7, Columbus, OH 43216"),
    ("PO Box 9, Charleston, West Virginia 25301", "PO Box 9, Charleston, WV 25301"),
    ("62 Canal St., Ste. 300, Utica, New York 13501", "62 Canal Street, Suite 300, Utica, NY 13501"),
    (
        "twenty two hundred larkspur way suite four hundred tampa florida three three six oh seven",
        "2200 Larkspur Way, Suite 400, Tampa, FL 33607",
    ),
    ("10 N Main St Saint Louis MO 63101", "10 North Main Street, St Louis, MO 63101"),
    ("nine twenty first avenue three rivers michigan 49093", "9 21st Avenue, Three Rivers, MI 49093"),
    ("5 Elm Ct, Hartford, CT 06147", "5 Elm Court, Hartford, CT 06147"),
]


@pytest.mark.parametrize(("words", "written"), WAYS)
def test_every_way_to_give_an_address_has_one_form(words, written):
    assert normalize(words, *FIELD) == normalize(written, *FIELD) == written
    assert to_audible(words, *FIELD) == to_audible(written, *FIELD) == written


@pytest.mark.parametrize(
    "other",
    [
        "PO Box 30217, Salt Lake City, UT 84130",
        "PO Box 30271, Salt Lake City, UT 84131",
        "PO Box 30271, Salt Lake City, UT",
        "PO Box 30271, Salt Lake City, UT 84130-0271",
    ],
)
def test_any_other_part_makes_another_address(other):
    assert not same(BOX, other, *FIELD)


@pytest.mark.parametrize(
    "typed",
    ["100 Broadway, New York, NY 10005", "PO Box 5, Winston-Salem, NC 27101", "4 High St, Leeds LS1 4AP"],
)
def test_what_the_layout_cannot_hold_stays_as_typed(typed):
    assert normalize(typed, *FIELD) == typed
    assert same(typed, typed.upper().replace(",", ""), *FIELD)


def test_words_without_a_number_are_refused():
    with pytest.raises(InputError, match="such as PO Box"):
        normalize("on the card", *FIELD)


@given(
    st.lists(st.sampled_from(sorted({word for way in WAYS for word in " ".join(way).split()})), max_size=12)
)
def test_normalising_keeps_the_address(words):
    try:
        written = normalize(" ".join(words), *FIELD)
    except InputError:
        return
    assert same(written, " ".join(words), *FIELD)


@pytest.mark.parametrize("kind", ["money", "number"])
def test_an_amount_may_be_unlimited(kind):
    assert normalize("No limit", FieldDefinition(kind=kind), "en-US") == "unlimited"
