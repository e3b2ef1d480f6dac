"""A form with a group and a rule, calls for it, and a stand-in for the engine's judgement."""

from dataclasses import replace

from autoreview.model import Model
from autoreview.schema.forms import parse_form
from reviewer.models import Item
from reviewer.services.scoring import scorer
from tests.reviewer.factories import make_call

TEXT = """
form = "claims"
groups.claims.key = "served"

[fields]
group_number = {kind = "text", label = "Employer group"}
appeal_days = {kind = "number", optional = true}
"claims.served" = {kind = "date"}
"claims.allowed" = {kind = "money"}
"claims.paid" = {kind = "money", label = "Amount paid"}

[[rules]]
check = "claims.paid <= claims.allowed"
"""
CLAIMS = parse_form(TEXT.encode())
MARCH = {"served": "2026-03-02", "allowed": "100.00", "paid": "80.10"}
APRIL = {"served": "2026-04-06", "allowed": "250.00", "paid": "212.40"}


def claims_call(id="c1", rows=(MARCH, APRIL), **fields):
    metadata = {"payer": "Harborline", "client": "Alder", "form": "claims"}
    return make_call(id, {"claims": list(rows), **fields}, metadata=metadata)


def statuses(call_id="c1"):
    return dict(Item.objects.filter(call__external_id=call_id).order_by("pk").values_list("field", "status"))


def score(monkeypatch, flag=(), found=None):
    """Approve all that is consistent but `flag`, nulls too, and report the left-out values in `found`."""

    def check(calls, opened, model, forms, llm=None):
        verdicts = {}
        for verdict in Model.untrained(forms).check(list(map(opened, calls))):
            holds = (
                verdict.broken_rules or "Another source" in " ".join(verdict.reasons) or verdict.field in flag
            )
            judged = replace(verdict, decision="flag" if holds else "approve", certified=True)
            verdicts[verdict.call, verdict.field] = judged
            for name, proposal in (found or {}).items():
                missed = replace(judged, field=name, value=None, decision="flag", proposal=proposal)
                verdicts.setdefault((verdict.call, name), replace(missed, broken_rules=(), reasons=()))
        return verdicts

    monkeypatch.setattr(scorer, "_check", check)
    scorer.score_all()
