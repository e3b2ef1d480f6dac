"""Markup in every string that a sender or a user controls stays text on every page."""

import json
import re

from django.contrib import admin
from django.utils import timezone
from playwright.sync_api import expect

from reviewer.models import (
    Call,
    DueTime,
    Field,
    Item,
    ModelVersion,
    RecordingHost,
    SignOnGroup,
    User,
    VendorKey,
    Webhook,
)
from reviewer.services.accounts import sign_on, tokens
from reviewer.services.dashboard import tallies
from reviewer.services.intake.fields import fields_define
from reviewer.services.promise import approval
from reviewer.services.review import reviewing
from reviewer.services.supervision import alerts
from tests.reviewer.desk import CLAIMS
from tests.reviewer.factories import explain
from tests.reviewer.outside import call_json
from tests.reviewer.security.routes import PAGES, address
from tests.reviewer.supervising.helpers import DOUBTFUL, arrive, install_judge, review

# It leaves an attribute, a text box, a title or a list, and then adds an element.
MARKUP = """"' data-injected="1"></textarea></title></select><b data-injected>x</b>{{7}}"""
NO_PAGES = r"^admin/|^review/.|logout|state|switch|send-back/$|dismiss|report|recording|json"


def assert_text_only(page):
    assert page.locator("[data-injected]").count() == 0, page.url
    return "data-injected" in page.content()


def plant(user):
    fields_define(CLAIMS)
    Field.objects.update(label=MARKUP, help=MARKUP)
    Field.objects.create(name="plan", kind="choice", choices=[MARKUP], triggers=[MARKUP], label=MARKUP)
    Webhook.objects.create(name=MARKUP, url=f"https://hooks.test/{MARKUP}", clients=[MARKUP], active=False)
    VendorKey.objects.create(vendor="vapi", name=MARKUP, key=MARKUP)
    RecordingHost.objects.create(host="files.test", header=MARKUP)
    DueTime.objects.create(client=MARKUP, hours=1)
    tokens.token_create(MARKUP)
    SignOnGroup.objects.create(name=MARKUP, clients=[MARKUP])
    sign_on.account_admit(sign_on.Identity("https://id.test", MARKUP, MARKUP, "", [MARKUP]))
    metadata = dict.fromkeys(["payer", "client", "recognizer", MARKUP], MARKUP)
    details = {"said": MARKUP, "metadata": metadata, "audio": f"https://unlisted.test/{MARKUP}"}
    review(
        arrive(2, fields={"agent_name": DOUBTFUL, "group_number": MARKUP}, **details), user, gold=f"{MARKUP}2"
    )
    arrive(1, fields={"plan": MARKUP, MARKUP: MARKUP}, **details)
    escalated, waiting = arrive(2, DOUBTFUL, **details)
    Item.objects.filter(pk=waiting.pk).update(live_value=MARKUP)
    Call.objects.filter(pk=waiting.call_id).update(external_id=MARKUP)
    explain(waiting, f"{MARKUP}3", reasons=(MARKUP,))
    reviewing.item_escalate(reviewing.Sighting(escalated, escalated.version, user), MARKUP)
    approval.switch_set("payer", MARKUP, "shadow", user=user)
    ModelVersion.objects.create(state="failed", error=MARKUP, precision=0.99, finished_at=timezone.now())
    alerts.alerts_update()
    tallies.tallies_refresh()
    return escalated, waiting


def test_no_page_turns_text_into_markup(open_page, form, admin_user, monkeypatch):
    install_judge(monkeypatch)
    page = open_page(admin_user, "/calls/")
    User.objects.update(username=MARKUP, email=MARKUP, clients=[MARKUP])
    admin_user.refresh_from_db()
    escalated, waiting = plant(admin_user)

    paths = [address(route, waiting.call_id) for route in PAGES if not re.search(NO_PAGES, route)]
    paths += [
        "/admin/",
        "/review/?escalated=1",
        "/dashboard/rows/?figure=scored",
        f"/calls/{escalated.call_id}/",
        f"/nothing/{MARKUP}",
    ]
    paths += [f"{path}?client={MARKUP}&next={MARKUP}" for path in ("/dashboard/", "/review/", "/login/")]
    for listed in admin.site._registry:
        base, row = f"/admin/reviewer/{listed._meta.model_name}/", listed.objects.order_by("pk").last()
        paths += [base, f"{base}{row.pk}/change/"]
    showing = []
    for path in paths:
        assert page.goto(path).status < 500
        showing.append(assert_text_only(page))
    report = page.request.get(f"/dashboard/report/?client={MARKUP}").text()
    assert ("&lt;b data-injected" in report, "<b data-injected" in report) == (True, False)
    assert sum(showing) > 30

    page.goto(f"/review/?item={waiting.pk}")
    page.keyboard.press("Alt+t")
    expect(page.locator("#transcript")).to_contain_text(MARKUP)
    assert_text_only(page)
    page.keyboard.press("Escape")
    page.keyboard.press("Enter")
    expect(page.locator("#insist")).to_be_visible()
    assert_text_only(page)
    page.keyboard.press("Shift+Enter")
    page.wait_for_url("**/calls/*/")
    expect(page.get_by_role("status").first).to_contain_text(MARKUP)
    assert_text_only(page)

    page.goto("/calls/")
    page.get_by_label("Call id or value").fill(MARKUP)
    expect(page.locator("#results")).to_contain_text("found")
    assert_text_only(page)

    page.goto("/import/")
    lines = [call_json(f"{MARKUP}new", {MARKUP: MARKUP}, payer=MARKUP), {"id": MARKUP, "turns": MARKUP}]
    content = "\n".join(map(json.dumps, lines)).encode()
    name = "<b data-injected>.jsonl"
    page.get_by_label("Files").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})
    expect(page.locator("#report")).to_contain_text(name)
    assert_text_only(page)
    assert "injected" not in page.evaluate("JSON.stringify([{...localStorage}, {...sessionStorage}])")
