"""ElevenLabs and Bland posting straight to us."""

import hmac
import json
import time

import pytest

from reviewer.models import Call, Item, VendorKey
from tests.autoreview.formats import vendor_documents as vendors
from tests.reviewer.outside import ApiClient


def sign(vendor, body, key="k3y", age_s=0):
    if vendor == "bland":
        return {"X-Webhook-Signature": hmac.new(key.encode(), body.encode(), "sha256").hexdigest()}
    stamp = int(time.time() - age_s)
    digest = hmac.new(key.encode(), f"{stamp}.{body}".encode(), "sha256").hexdigest()
    return {"ElevenLabs-Signature": f"t={stamp},v0={digest}"}


def post(vendor, document, signed=None, **signing):
    body = json.dumps(document)
    headers = sign(vendor, signed or body, **signing)
    return ApiClient().send(body, f"/api/{vendor}", headers=headers).status_code


@pytest.fixture(autouse=True)
def keys(form):
    for vendor, key in [("elevenlabs", "k3y"), ("bland", "k3y"), ("retell", "theirs")]:
        VendorKey.objects.create(vendor=vendor, key=key)


@pytest.mark.parametrize("vendor", ["elevenlabs", "bland"])
def test_only_a_report_with_the_platforms_own_signature_is_stored(vendor):
    document = getattr(vendors, vendor)()
    assert [post(vendor, document, signed="{}"), post(vendor, document, key="theirs")] == [401, 401]
    assert not Call.objects.exists()
    assert [post(vendor, document), post(vendor, document)] == [200, 200]
    stored = Item.objects.values_list("field", "live_value", "payer").get()
    assert stored == ("group_number", "8D0156", "Harborline")


@pytest.mark.parametrize(("age_s", "status"), [(1700, 200), (1900, 401), (-1900, 401)])
def test_an_elevenlabs_signature_lasts_half_an_hour(age_s, status):
    assert post("elevenlabs", vendors.elevenlabs(), age_s=age_s) == status


@pytest.mark.parametrize("header", ["t=", "v0=é", "t=x,v0=", ",,="])
def test_a_malformed_signature_is_refused(header):
    reply = ApiClient().send("{}", "/api/elevenlabs", headers={"ElevenLabs-Signature": header})
    assert reply.status_code == 401


def test_other_events_are_acknowledged_so_that_the_webhook_stays_on():
    assert post("elevenlabs", {"type": "post_call_audio", "data": {"conversation_id": "c"}}) == 200
    assert post("bland", {"call_id": "b", "category": "call", "message": "Connected"}) == 200
    assert not Call.objects.exists()


def test_blands_later_delivery_adds_its_citations():
    cited = [{"variable_name": "group_number", "value": "AD0156"}]
    assert post("bland", vendors.bland(variables={})) == 200
    assert post("bland", vendors.bland(variables={}, citations=cited)) == 200
    assert Item.objects.get().live_value == "AD0156"
