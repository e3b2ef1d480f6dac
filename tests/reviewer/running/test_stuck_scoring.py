"""A call that hangs scoring inside C, where no exception reaches it."""

import json

from tests.reviewer.outside import call_json

WORKER = """
import datetime, itertools
from autoreview.model import Model
from autoreview.schema.verdicts import Verdict
from reviewer.jobs import tasks
from reviewer.services.scoring import claims, scorer

def check(model, calls, *more):
    if any(call.id == "bad" for call in calls):
        sum(itertools.count())
    return [Verdict(call.id, "code", "A1", "flag", 0.5, (), ()) for call in calls]

Model.check, claims.TERM, scorer.MAX_ATTEMPTS = check, datetime.timedelta(seconds=2), 1
Model.untrained = lambda form: Model(form)
claims.claims_free_abandoned()
while claims.calls_due().exists():
    tasks.score()
"""


def test_a_worker_that_hangs_ends_itself_and_the_call_goes_to_review(operator):
    fields, calls = operator.log.with_name("fields.toml"), operator.log.with_name("calls.json")
    fields.write_text('[fields.code]\nkind = "code"\ntriggers = ["group number"]')
    calls.write_text(json.dumps([call_json("bad", {"code": "A1"})]))
    assert operator.run("import_calls", calls, "--fields", fields).returncode == 0

    hung = operator.run("shell", "-c", WORKER)
    assert (hung.returncode, "in check" in hung.stderr) == (1, True)
    assert operator.run("shell", "-c", WORKER).returncode == 0
    assert json.loads(operator.run("export_results", "--format", "jsonl").stdout)["status"] == "needs_review"
