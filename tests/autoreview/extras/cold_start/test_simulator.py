"""Simulated calls: their values, their speech, and their place in training."""

import json
from random import Random
from typing import get_args

import pytest
from typer.testing import CliRunner

from autoreview.cli import app
from autoreview.extras.cold_start.calls import simulate
from autoreview.extras.cold_start.inventing import invent
from autoreview.extras.cold_start.speaking import cardinal_words
from autoreview.kinds.values import normalize, same
from autoreview.model import Model
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, KindName, Locale
from autoreview.spoken.numbers import cardinal
from autoreview.training import train
from tests.autoreview.speech import form_of


def share_read(form, noise_rate):
    calls = list(simulate(form, 60, 0, noise_rate=noise_rate))
    for call in calls:
        call.fields["value"].value = None
    firsts = [v.suggestions[0].value if v.suggestions else None for v in Model.untrained(form).check(calls)]
    golds = [call.fields["value"].gold for call in calls]
    return sum(same(a, b, form.fields["value"], form.locale) for a, b in zip(firsts, golds, strict=True)) / 60


@pytest.mark.parametrize("locale", get_args(Locale))
@pytest.mark.parametrize("kind", get_args(KindName))
def test_every_kind_is_spoken_so_that_the_readers_understand(kind, locale):
    assert share_read(form_of(kind, locale), 0) >= 0.8


def test_noise_makes_values_harder_to_read():
    assert share_read(form_of("code"), 0.4) < share_read(form_of("code"), 0) - 0.2


@pytest.mark.parametrize("locale", get_args(Locale))
def test_numbers_in_words_read_back(locale):
    for number in [*range(130), *Random(0).sample(range(10**7), 200)]:
        words = cardinal_words(number, locale).split()
        assert cardinal(words, 0) == (number, len(words))


@pytest.mark.parametrize(
    ("kind", "pattern"),
    [
        ("code", "[A-Z]{1,2}[0-9][A-Z0-9]?[0-9][A-Z]{2}"),
        ("code", r"^(GRP|PLN)-\d{4,6}$"),
        ("code", r"\w+"),
        ("date", r"2026-.*"),
        ("number", r"[1-3]0"),
        ("email", r"[a-z]{3}@clinic\.example"),
    ],
)
def test_values_fit_the_pattern(kind, pattern):
    definition, rng = FieldDefinition(kind=kind, pattern=pattern), Random(0)
    for value in (invent(definition, "en-US", rng) for _ in range(10)):
        assert normalize(value, definition, "en-US") == value


def test_a_pattern_that_nothing_fits_names_its_field():
    with pytest.raises(InputError, match=r"'value'.*fits the pattern"):
        list(simulate(form_of("date", pattern="never"), 1, 0, 0))


def test_a_seed_fixes_the_calls():
    form = form_of("name")
    assert (
        list(simulate(form, 5, 1, 0.1)) == list(simulate(form, 5, 1, 0.1)) != list(simulate(form, 5, 2, 0.1))
    )


def test_simulated_calls_never_count_toward_a_certificate():
    form = form_of("boolean")
    calls = list(simulate(form, 150, 0, noise_rate=0))
    model = train(calls, form, precision=0.8, fair={call.id for call in calls})
    assert model.certificate.fields["value"].labels == 0
    assert {verdict.decision for verdict in model.check(calls)} == {"flag"}
    unmarked = [call.model_copy(update={"metadata": {}}) for call in calls]
    assert train(unmarked, form, precision=0.8).certificate.fields["value"].threshold is not None


def test_the_command_writes_calls_that_check_reads(tmp_path):
    fields, calls = tmp_path / "fields.toml", tmp_path / "calls.jsonl"
    fields.write_text('[fields.group]\nkind = "code"\ntriggers = ["group number"]\n')
    calls.write_text(CliRunner().invoke(app, ["simulate", "--fields", str(fields), "--count", "4"]).stdout)
    assert json.loads(calls.read_text().splitlines()[0])["metadata"] == {"simulated": True}
    checked = CliRunner().invoke(app, ["check", str(calls), "--fields", str(fields)])
    assert (checked.exit_code, len(checked.stdout.splitlines())) == (0, 4)
