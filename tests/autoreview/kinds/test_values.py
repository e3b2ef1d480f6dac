import pytest

from autoreview.kinds.values import normalize, same
from autoreview.schema.errors import InputError
from tests.autoreview.speech import form_of


def definition(kind, **options):
    return form_of(kind, **options).fields["value"]


@pytest.mark.parametrize(
    ("kind", "locale", "typed", "canonical"),
    [
        ("code", "en-US", " ad-0156 ", "AD-0156"),
        ("code", "en-US", "Jane T 06242026", "Jane T 06242026"),
        ("name", "en-US", "jane  t", "Jane T"),
        ("name", "en-US", "José McKay", "José McKay"),
        ("date", "en-US", "3/4/2026", "2026-03-04"),
        ("date", "en-GB", "3/4/2026", "2026-04-03"),
        ("date", "en-US", "Sept 3rd, 2026", "2026-09-03"),
        ("date", "en-US", "03042026", "2026-03-04"),
        ("boolean", "en-US", "Y", "yes"),
        ("money", "en-US", "$1,500", "1500.00"),
        ("percent", "en-US", "20.0 %", "20"),
        ("number", "en-US", "100", "100"),
        ("phone", "en-US", "1 (303) 555-0108", "+13035550108"),
        ("phone", "en-GB", "020 7946 0018", "+442079460018"),
        ("email", "en-US", "Lena@Example.org", "lena@example.org"),
        ("choice", "en-US", "medicare-advantage", "Medicare Advantage"),
    ],
)
def test_typed_values_are_normalised(kind, locale, typed, canonical):
    assert normalize(typed, definition(kind), locale) == canonical


@pytest.mark.parametrize(
    ("kind", "typed", "cause"),
    [
        ("code", "=1+1", "letters and digits"),
        ("name", "R2", "holds letters"),
        ("date", "2/30/2026", "real date"),
        ("date", "1/2/0026", "four-digit year"),
        ("date", "3/4/26", "four-digit year"),
        ("money", "1,50", "figure"),
        ("money", "1.500", "figure|decimal"),
        ("percent", "120", "at most 100"),
        ("phone", "555-0108", "area code"),
        ("choice", "POS", "Choose one of"),
        ("text", " ", "Type a value"),
    ],
)
def test_a_value_that_does_not_fit_names_the_cause(kind, typed, cause):
    with pytest.raises(InputError, match=cause):
        normalize(typed, definition(kind), "en-US")


def test_a_pattern_applies_to_a_code_without_its_spaces():
    field = definition("code", pattern="[A-Z]{2}[0-9]{4}")
    assert normalize("ad 0156", field, "en-US") == "AD 0156"
    with pytest.raises(InputError, match="pattern"):
        normalize("AD015", field, "en-US")


@pytest.mark.parametrize(
    ("kind", "a", "b", "equal"),
    [
        ("code", "ad-01 56", "AD0156", True),
        ("code", "007316", "7316", False),
        ("name", "JANE  T.", "Jane T", True),
        ("name", "Jon", "John", False),
        ("money", "25", "25.00", True),
        ("money", "25", None, False),
        ("date", "soon", "later", False),
    ],
)
def test_equality_follows_the_kind(kind, a, b, equal):
    assert same(a, b, definition(kind), "en-US") is equal
