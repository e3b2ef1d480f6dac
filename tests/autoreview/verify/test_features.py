"""Features are found by name, so that sources of evidence can come and go."""

import gzip
from pathlib import Path

import numpy as np
import pytest

from autoreview.correct.corrector import Batch, Corrector
from autoreview.link.gathering import gather
from autoreview.model import Model
from autoreview.schema.certificates import POLICY
from autoreview.verify.features import SOURCES
from autoreview.verify.features.table import Effect, FeatureTable, Source, effects_of
from autoreview.verify.scoring import decode
from autoreview.verify.verifier import Verifier
from tests.autoreview.speech import answer, form_of

RELEASED = Path(__file__).parents[2] / "fixtures" / "format-1" / "model.json.gz"
extra = Source()


@extra.of_candidates(Effect.RAISES)
def length(field):
    return list(map(len, field.keys))


@pytest.fixture(scope="module")
def released():
    return Model.loads(gzip.decompress(RELEASED.read_bytes()))


def decoded(sources):
    fields = gather(answer("code", "A 4 4 8 1 | 8 4 4 8 1 | A 4 8 1", "A4481"), form_of("code"))
    return decode(Batch(fields), Corrector(), sources=sources)


def test_a_source_adds_a_column_under_its_functions_name():
    found = decoded((*SOURCES, extra))
    assert found.features.column("length").tolist() == [len(c.audible) for c in found.candidates[0]]


def test_two_features_cannot_share_a_name():
    with pytest.raises(ValueError, match="two features are called length"):
        effects_of([extra, extra])


def test_a_released_model_is_outdated_only_by_a_new_policy(released):
    """The app compares policies without opening the model, so removing a feature must raise `POLICY`."""
    assert (released.policy, len(released.verifier.features)) == (1, 49)
    assert released.outdated == (POLICY != 1)


def test_trees_pick_their_features_from_a_table_with_more_of_them_in_another_order():
    rows = np.random.default_rng(0).normal(size=(500, 3)).astype(np.float32)
    table = FeatureTable({"odds": Effect.RAISES, "telling": Effect.RAISES}, rows[:, :2])
    verifier = Verifier.from_json(Verifier.fit(table, rows[:, 1] > 0).to_json())
    wider = FeatureTable(dict.fromkeys(["new", "telling", "odds"], Effect.EITHER), rows[:, ::-1])
    assert verifier.probabilities(wider).tolist() == verifier.probabilities(table).tolist()
    assert ((verifier.probabilities(wider) > 0.5) == (rows[:, 1] > 0)).mean() > 0.95
