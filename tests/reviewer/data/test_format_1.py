"""The first format's backup and model, which every later version must open. See `tests/fixtures/make.py`."""

import gzip
import json

from django.core.management import call_command
from django.db.models import F

from autoreview.formats import read_calls
from autoreview.model import Model
from reviewer.models import Call, Form, Item, ModelVersion
from reviewer.runtime import schema
from reviewer.services.intake import importing
from reviewer.services.scoring import scorer
from tests.fixtures import installation
from tests.fixtures.make import FOLDER
from tests.reviewer.outside import ApiClient


def unzipped(name):
    return gzip.decompress((FOLDER / name).read_bytes())


def part_of(new, old):
    """`new` without the keys that later versions have added."""
    return {key: new[key] for key in old}


def test_the_model_opens_and_suggests_but_its_certificate_is_for_an_earlier_policy():
    model = Model.loads(unzipped("model.json.gz"))
    verdicts = model.check(list(read_calls(FOLDER / "calls.jsonl.gz")))
    recorded = [json.loads(line) for line in unzipped("decisions.jsonl.gz").splitlines()]
    assert (model.outdated, model.certificate.certified) == (True, True)
    assert {verdict.decision for verdict in verdicts} == {"flag"}
    approved = {(one["call"], one["field"], one["value"]) for one in recorded if one["decision"] == "approve"}
    assert set() < approved <= {(v.call, v.field, one.value) for v in verdicts for one in v.suggestions}


def test_the_backup_restores_whole_and_its_model_suggests(db, alone, client, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.PBKDF2PasswordHasher"]
    call_command("restore", FOLDER / "backup.zip")
    recorded, found = json.loads(unzipped("backup-contents.json.gz")), installation.contents()
    assert schema.is_migrated()
    # The restore and the webhook's deliveries are logged, and an erasure caught half done is finished.
    recorded["rows"]["reviewer_access"] += 2
    recorded["rows"]["reviewer_staleday"] = 0
    assert found["rows"]["reviewer_tally"] >= recorded["rows"].pop("reviewer_tally")  # counted afresh
    assert part_of(found["rows"], recorded["rows"]) == recorded["rows"]
    assert set(Item.objects.values_list("form", "call__form", "call__revision", "row")) == {
        ("default", "default", 1, None)
    }
    assert not Item.objects.exclude(field_id=F("field")).exists()
    assert Form.objects.get().fields.count() == recorded["rows"]["reviewer_field"]
    assert ModelVersion.current().policy == 1
    assert found["recordings"] == recorded["recordings"] != {}
    for name in ("results", "feed"):
        assert [part_of(*pair) for pair in zip(found[name], recorded[name], strict=True)] == recorded[name]

    client.post("/login/", {"username": installation.ADMIN, "password": installation.PASSWORD})
    assert client.get(f"/calls/{Call.objects.exclude(recording='').get().pk}/").status_code == 200
    assert ApiClient(installation.TOKEN).send({"id": installation.ERASED, "turns": []}).status_code == 410
    importing.calls_import([installation.as_new(c) for c in read_calls(FOLDER / "calls.jsonl.gz")])
    scorer._model.cache_clear()
    scorer.score_all()
    scorer._model.cache_clear()
    new = Item.objects.filter(call__external_id__startswith="new-")
    assert set(new.values_list("status", "model")) == {("needs_review", ModelVersion.current().pk)}
    assert new.exclude(suggestion=None).exists()
