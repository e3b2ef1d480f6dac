"""The dashboard, checked against the rows that it links to."""

import csv
import html
import io
import re
from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.html import strip_tags

from reviewer.models import Access, Call, Item
from reviewer.services.dashboard import rows
from reviewer.services.promise import approval
from reviewer.services.retention import erasure
from tests.reviewer.factories import make_call, store
from tests.reviewer.supervising.helpers import DOUBTFUL, GOOD, arrive, review, review_twice


@pytest.fixture
def work(model, reviewer, make_user):
    kim, now = make_user("kim"), timezone.now()
    store(make_call("history", {"group_number": {"value": GOOD, "gold": "XY1234"}}))
    for table in (Call, Item):
        table.objects.update(arrived_at=now - timedelta(days=1))
    arrive(3, payer="")
    arrive(fields={"group_number": GOOD, "reference_number": DOUBTFUL}, due_at=now + timedelta(hours=1))
    arrive(2, DOUBTFUL, client="Birch", payer="A&B =1", due_at=now)
    review(arrive(2, audit=True), reviewer, duration_s=4)
    review(arrive(audit=True), reviewer, "XY1234")
    review(erased := arrive(1, DOUBTFUL), reviewer)
    erasure.call_erase(erased[0].call)
    review_twice(arrive(2, DOUBTFUL), (reviewer, GOOD), (kim, GOOD))
    review_twice(arrive(1, DOUBTFUL, client="Birch"), (reviewer, DOUBTFUL), (kim, GOOD))
    approval.switch_set("payer", "Summit", "shadow")
    review(arrive(2, payer="Summit"), kim, "XY1234")
    store(make_call("unscored"))


def links(page):
    return [
        (html.unescape(url), text)
        for url, text in re.findall(r'href="(/dashboard/rows/.*?)">(.*?)<', page.text)
    ]


def downloaded(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


@pytest.mark.parametrize("who", ["boss", "alder_boss"])
def test_each_count_is_that_of_the_rows_behind_it(work, who, request):
    client = request.getfixturevalue(who)
    counts = {url: int(text) for url, text in links(client.get("/dashboard/")) if text.isdigit()}
    assert len({re.search(r"figure=(\w+)", url)[1] for url in counts}) >= (18 if who == "boss" else 15)
    for url, count in counts.items():
        page = client.get(url)
        assert (url, page.context["calls"] or page.context["page"].paginator.count) == (url, count)
        assert who == "boss" or "A&amp;B" not in page.text


def test_the_downloads_give_the_dashboards_share_for_one_client_and_day(work, boss):
    today = timezone.localdate()
    page = boss.get("/dashboard/", {"client": "Alder", "start": today, "end": today})
    assert "4 of 12 values" in strip_tags(page.text)
    (unseen, _), (scored, _) = links(page)[:2]
    found = downloaded(boss.get(f"{scored}&format=csv"))
    assert [row for row in found if row["status"] == "auto_approved"] == downloaded(
        boss.get(f"{unseen}&format=csv")
    )
    assert (len(found), sum(row["audit"] == "true" for row in found)) == (12, 3)
    assert Access.objects.filter(kind="export").first().count == 12

    given = {"format": "csv", "client": "Alder", "arrived_since": today, "arrived_until": today}
    assert [row for row in downloaded(boss.post("/export/", given)) if row["status"] != "pending"] == found


def test_every_figure_can_be_listed_and_downloaded(work, boss):
    for figure in rows.TITLES:
        query = {"figure": figure, "by": "payer", "key": "Harborline"}
        assert boss.get("/dashboard/rows/", query | {"page": "x"}).status_code == 200
        assert boss.get("/dashboard/rows/", query | {"format": "csv"}).getvalue().count(b"\r\n") >= 1


@pytest.mark.parametrize(
    "query",
    [
        "",
        "figure=x",
        "figure=scored&by=reviewer&key=rita",
        "figure=scored&client=Birch",
        "figure=scored&key=%00",
    ],
)
def test_a_link_that_names_no_figure_of_ones_own_is_explained(work, alder_boss, query):
    page = alder_boss.get(f"/dashboard/rows/?{query}")
    assert (page.status_code, "banner error" in page.text) == (400, True)


def test_the_report_has_no_links_into_the_app(work, boss):
    assert links(boss.get("/dashboard/report/")) == []
