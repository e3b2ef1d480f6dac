"""Language models in the app: the Retrain form, stored replies, and outages."""

from dataclasses import replace

import pytest
from django.urls import reverse

from autoreview.extras.language_models.cascade.cascade import Cascade
from autoreview.extras.language_models.cascade.components import Components
from autoreview.extras.language_models.cascade.stage import Stage
from autoreview.model import Model
from reviewer.models import (
    Alert,
    Call,
    Item,
    LlmReply,
    LlmSpending,
    ModelFile,
    ModelVersion,
    Status,
    Transcript,
)
from reviewer.services.scoring import claims, scorer, training
from reviewer.services.supervision import alerts
from tests.fake_llm import TOKENS, Raw, fake_llm
from tests.reviewer.factories import make_call, store

pytestmark = pytest.mark.usefixtures("form")
RETRAIN = reverse("admin:reviewer_modelversion_retrain")


@pytest.fixture
def llm(monkeypatch):
    with fake_llm(lambda data, _: {"correct": False} if "value" in data else {"value": "AD0156"}) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def history(form):
    store(make_call("old", {"group_number": {"value": "AD0156", "gold": "AD0156"}}), fair=True)


def retrain(**options):
    version = training.retrain_request(**options)
    training.retrain_run(version.pk)
    version.refresh_from_db()
    return version


def test_the_form_refuses_an_llm_that_is_not_configured(history, admin_client):
    assert "set AUTOREVIEW_LLM_URL" in admin_client.post(RETRAIN, {"extras": "llm"}, follow=True).text
    assert "are audio, llm and lora" in admin_client.post(RETRAIN, {"extras": "magic"}, follow=True).text
    assert not ModelVersion.objects.exists()


def test_a_retrain_says_what_it_uses_and_the_next_pays_for_nothing(history, llm, admin_client):
    page = admin_client.post(RETRAIN, {"extras": "llm"}).url
    training.retrain_run(ModelVersion.objects.get().pk)
    assert "LLM extraction is not used" in admin_client.get(page).text
    assert (len(llm.requests), LlmSpending.objects.get().tokens) == (2, 2 * TOKENS)
    assert retrain().extras == ["llm"]  # as an automatic retrain does
    assert len(llm.requests) == 2
    assert retrain(extras=[]).findings == []


def test_stored_replies_go_with_the_transcript(history, llm):
    retrain(extras=["llm"])
    assert LlmReply.objects.filter(transcript__call=Call.objects.get()).count() == 2
    Transcript.objects.all().delete()
    assert not LlmReply.objects.exists()


def test_when_the_llm_is_down_fields_go_to_review_and_the_admin_is_told(history, llm, admin_client):
    version = retrain(extras=["llm"])
    stage = Stage(names=("llm-extraction",), weights=(0, 0, 0, 1))
    cascade = Cascade(components=Components(llm_model="fake"), stage=stage, sure=1, findings=())
    ModelFile.objects.update(content=replace(Model.loads(version.file.content), cascade=cascade).dumps())
    llm.reply = lambda *_: Raw(503)
    (item,) = store(make_call("new"))
    scorer.score_all()
    assert Item.objects.get(pk=item.pk).status == Status.NEEDS_REVIEW
    assert not claims.calls_unscored().exists()
    alerts.alerts_update()
    assert Alert.objects.get().message == "The LLM did not answer. The fields that needed it went to review."
    page = admin_client.get(reverse("admin:reviewer_modelversion_change", args=[version.pk])).text
    assert "<td>The LLM did not answer</td>" in page
