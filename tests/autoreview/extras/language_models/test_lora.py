"""Really tunes small models, for a few steps. They come from the Hugging Face hub on first use."""

import json

import pytest
import safetensors.torch
import torch

from autoreview.extras.evaluation.baseline import fit_baselines
from autoreview.extras.evaluation.methods import compare
from autoreview.extras.language_models.cascade import tuning
from autoreview.extras.language_models.cascade.components import NO_BASE, Adapter, Components
from autoreview.extras.language_models.cascade.extras import Extras
from autoreview.extras.language_models.neural.lora import Tuner
from autoreview.extras.language_models.neural.settings import Tuning
from autoreview.model import Model
from autoreview.schema.errors import InputError
from autoreview.training import train
from tests.fake_llm import fake_llm
from tests.llm_oracle import FORM, cases_in, oracle, sample

pytestmark = pytest.mark.downloads


@pytest.fixture(autouse=True)
def _one_thread():
    """Threads that wait on each other are very slow on a busy machine."""
    torch.set_num_threads(1)


@pytest.mark.parametrize("base", [Tuning.base_model, "HuggingFaceTB/SmolLM2-135M-Instruct"])
def test_an_adapter_learns_and_can_be_put_back(base):
    tuner, prompts = Tuner(base), ["Sun?", "And what of the moon?"]
    tuner.learning_rate = 5e-3  # so that a few steps are enough
    untuned = tuner.tune([])
    before = tuner.odds(untuned, prompts)
    tuned = tuner.tune([(prompt, "no") for prompt in prompts] * 28)
    assert all(new < min(old, 0) for old, new in zip(before, tuner.odds(tuned, prompts), strict=True))
    assert [answer[:2] for answer in tuner.write(tuned, prompts, ["no", "no"])] == ["no", "no"]
    assert tuner.odds(untuned, prompts) == before
    assert all("lora" in name for name in safetensors.torch.load(tuned))


def test_a_base_model_that_cannot_be_loaded_is_named(tmp_path):
    with pytest.raises(InputError, match=f"The base model {tmp_path} cannot be loaded"):
        Tuner(str(tmp_path))
    components = Components(base_model=str(tmp_path), adapters={"aed": Adapter(weights=b"")})
    assert components.run("aed", cases_in(sample("dev")[0])[:1], None) == [NO_BASE]


def test_training_with_everything_scores_no_adapter_on_its_own_calls(monkeypatch):
    calls, taught, judged = sample("train")[:4], {}, []
    tune, run = tuning.Teacher.tune, Components.run

    def spy_tune(self, rows, progress):
        adapters = tune(self, rows, progress)
        taught.update({adapter.weights: {row.call for row in rows} for adapter in adapters.values()})
        return adapters

    def spy_run(self, name, cases, llm):
        if name in self.adapters:
            judged.extend(case.evidence.call in taught[self.adapters[name].weights] for case in cases)
        return run(self, name, cases, llm)

    monkeypatch.setattr(tuning.Teacher, "tune", spy_tune)
    monkeypatch.setattr(Components, "run", spy_run)
    with fake_llm(oracle(calls)) as server:
        text = train(
            calls, FORM, extras=Extras(server.client(), Tuning(examples=8)), baselines=fit_baselines
        ).dumps()
        model = Model.loads(text)
        methods = {
            method.name: method for method in compare(model, sample("dev")[:1], server.client()).methods
        }
    assert judged
    assert not any(judged)
    assert '"extra":"neural"' in text[:100]  # where ./run looks
    assert len(json.loads(text)["cascade"]["components"]["revision"]) == 40
    assert "read back as the gold value" in " ".join(model.cascade.summary())
    assert {
        "xgboost+aed+aec",
        "tuned-verification+aec",
        "llm-verification+aec",
        "llm-extraction+aec",
    } <= methods.keys()
    assert not any(method.outages for method in methods.values())
