from reviewer.jobs import tasks
from reviewer.models import Webhook
from reviewer.services.retention import erasure
from tests.reviewer.factories import make_call, queue
from tests.reviewer.outside import settle


def test_the_access_log_names_the_webhooks_that_were_sent_a_call_once_both_are_gone(
    form, serve, reviewer, admin_client
):
    server = serve()
    hooks = {"crm": {}, "birch-only": {"clients": ["Birch"]}, "switched-off": {"active": False}}
    for name, more in hooks.items():
        Webhook.objects.create(name=name, url=f"{server.url}/in?key=s3cret", allow_private=True, **more)
    (item,) = queue(make_call())
    settle(item, reviewer)
    tasks.deliver()
    Webhook.objects.all().delete()
    erasure.call_erase(item.call)
    page = admin_client.get("/admin/reviewer/access/", {"q": "c1"}).text
    assert f"Sent to the webhook “crm” at {server.host}" in page
    assert not [text for text in ("birch-only", "switched-off", "s3cret") if text in page]
