import pytest

from autoreview.schema.errors import InputError
from autoreview.schema.forms import parse_form

CLEAN = 'locale = "en-GB"\n\n[fields.postcode]\nkind = "code"\ntriggers = ["postcode"]\n'


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace('"code"', '"Code "'),
        CLEAN.replace("en-GB", "en_gb"),
        CLEAN.replace('["postcode"]', '"postcode"'),
    ],
)
def test_a_file_as_people_type_it_gives_the_clean_form(text):
    assert parse_form(text.encode()) == parse_form(CLEAN.encode())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace('"code"', "“code”").encode(), "line 4.*curly quotes"),
        (CLEAN.replace("triggers", "trigger").encode(), "fields.postcode.trigger"),
        (CLEAN.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_file_names_the_place_and_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        parse_form(content)
