import pytest
from django.utils.html import strip_tags

from reviewer.jobs import chores
from reviewer.models import Item, Pause
from reviewer.services.decisions import items_send_back
from reviewer.services.promise import approval
from tests.reviewer.supervising.helpers import DOUBTFUL, arrive, review


@pytest.mark.parametrize("switch", [("payer", "Harborline"), ("client", "Alder"), ("field", "group_number")])
def test_shadow_shows_the_precision_that_it_would_have_had(model, reviewer, boss, switch):
    approval.switch_set(*switch, "shadow")
    review(arrive(14) + arrive(1, audit=True) + arrive(3, DOUBTFUL), reviewer)
    late = arrive(5)
    approval.switch_set(*switch, "on")
    review(late, reviewer, "XY1234")
    chores.monitor()

    page = boss.get("/dashboard/")
    ((_, counts),) = page.context["figures"].payers
    assert (counts.shadowed, counts.shadow_errors, counts.audited) == (20, 5, 0)
    text = " ".join(strip_tags(page.text).split())
    assert "Precision in shadow 75.0% 50.9% to 91.3% in 20 values, 5 wrong Below the 99% target" in text
    assert "Harborline 23 0.0% In shadow 20 75.0%" in text
    assert not Pause.objects.exists()


def test_shadow_is_kept_apart_from_what_was_really_approved(model, reviewer, supervisor, boss):
    review(arrive(2, audit=True), reviewer)
    approved = Item.objects.filter(pk=arrive()[0].pk)
    approval.switch_set("payer", "Harborline", "shadow")
    review(arrive(3), reviewer)
    items_send_back(approved, user=supervisor)
    review(approved, reviewer, "XY1234")
    approval.switch_set("payer", "Harborline", "on")
    review(arrive(4, audit=True), reviewer)

    page = boss.get("/dashboard/")
    total = page.context["figures"].total
    assert (total.audited, total.shadowed, total.audit_errors + total.shadow_errors) == (6, 3, 0)
    assert page.text.count('class="continued"') == 2
