import re
from datetime import timedelta
from pathlib import Path

import pytest
from django.db.models import F
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families
from redis import RedisError

from reviewer.jobs import chores
from reviewer.models import Call, Delivery, Token, Webhook
from reviewer.services import enqueuing
from reviewer.services.accounts import tokens
from reviewer.services.review import reviewing
from tests.reviewer.factories import make_call, store
from tests.reviewer.outside import ApiClient
from tests.reviewer.supervising.helpers import DOUBTFUL, age, arrive, review

DOCS = Path(__file__).parents[3] / "docs"


@pytest.fixture
def scraper(db):
    return ApiClient(tokens.token_create("prometheus", ["metrics"])[1])


def scrape(scraper):
    response = scraper.get("/metrics")
    assert response["Content-Type"].startswith("text/plain; version=0.0.4")
    return {
        " ".join([sample.name.removeprefix("autoreview_"), *sample.labels.values()]): sample.value
        for family in text_string_to_metric_families(response.text)
        for sample in family.samples
    }


def test_it_counts_the_work_and_names_nothing_of_a_call(model, scraper, reviewer):
    Webhook.objects.create(name="Alder's", url="https://example.invalid/")
    arrive(2)
    age(3)
    review(arrive(6, audit=True), reviewer, "XY1234")
    arrive(2, DOUBTFUL, due_at=timezone.now())
    (item,) = arrive(1, DOUBTFUL, due_at=timezone.now() + timedelta(hours=1))
    reviewing.item_escalate(reviewing.Sighting(item, item.version, reviewer), "Odd")
    Delivery.objects.filter(pk=Delivery.objects.first().pk).update(state="failed")
    chores.monitor()
    expected = {"waiting_values": 3, "escalated_values": 1, "overdue_values": 2, "due_soon_values": 1}
    expected |= {
        "auto_settled_ratio 1": 0,
        "auto_settled_ratio 7": 2 / 11,
        "audited_values 30": 6,
        "audit_errors 1": 6,
    }
    expected |= {"approval_paused": 1, "approval_on": 0, "open_alerts pause": 1, "open_alerts disk": 0}
    expected |= {"failed_deliveries": 1, "waiting_deliveries": 7, "job_queue_up": 1, "queued_jobs train": 0}
    found = scrape(scraper)
    assert {name: found[name] for name in expected} == expected
    assert not re.search(f"call-|Alder|Harborline|rita|group_number|{DOUBTFUL}", scraper.get("/metrics").text)


def test_the_scoring_delay_is_that_of_new_calls(model, scraper):
    (old,) = arrive()
    age(3)
    store(make_call(old.call.external_id, {"group_number": DOUBTFUL}, revision=2))
    assert [scrape(scraper)[name] for name in ("unscored_calls", "scoring_delay_seconds")] == [1, 0]
    store(make_call("new"))
    Call.objects.update(arrived_at=F("arrived_at") - timedelta(hours=1))
    assert 3600 <= scrape(scraper)["scoring_delay_seconds"] < 7200


def test_an_empty_installation_with_its_queue_down_still_answers(scraper, monkeypatch):
    def down(name):
        raise RedisError

    monkeypatch.setattr(enqueuing, "_queue", down)
    found = scrape(scraper)
    assert (found["waiting_values"], found["job_queue_up"], "auto_settled_ratio 1" in found) == (0, 0, False)


def test_it_needs_a_live_token_with_its_scope(scraper, admin_client):
    assert admin_client.get("/metrics")["WWW-Authenticate"] == "Bearer"
    usual = ApiClient(tokens.token_create("bot")[1]).get("/metrics")
    assert (usual.status_code, "lacks the metrics scope" in usual.text) == (403, True)
    tokens.tokens_revoke(Token.objects.all())
    assert scraper.get("/metrics").status_code == 401


def test_the_docs_and_the_example_rules_name_the_gauges_that_there_are(scraper):
    gauges = set(re.findall(r"# TYPE autoreview_(\w+) gauge", scraper.get("/metrics").text))
    first_cells = "".join(re.findall(r"(?m)^\| (`.*?) \|", (DOCS / "monitoring.md").read_text()))
    assert set(re.findall(r"\w+", first_cells)) == gauges
    assert set() < set(re.findall(r"autoreview_(\w+)", (DOCS / "alert-rules.yml").read_text())) <= gauges
