import re
from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from autoreview.formats.svg import ARROW, BOTTOM, TOP, Plot
from autoreview.schema.calls import FieldValue
from reviewer.models import Access, Call, Decision, Item, Tally
from reviewer.services.dashboard import tallies
from reviewer.services.intake import importing
from reviewer.services.scoring import scorer
from reviewer.templatetags.supervising import percent
from tests.reviewer.factories import make_call, store
from tests.reviewer.supervising.helpers import DOUBTFUL, GOOD, age, arrive, review


@pytest.fixture
def work(model, reviewer):
    """Twelve calls, with a history that must not count."""
    store(make_call("history", {"group_number": {"value": GOOD, "gold": "XY1234"}}), fair=True)
    arrive(4)
    arrive(fields={"group_number": GOOD, "reference_number": DOUBTFUL, "unknown": "x"})
    review(arrive(3, audit=True), reviewer, duration_s=4)
    review(arrive(audit=True), reviewer, "XY1234", duration_s=8)
    review(arrive(value=DOUBTFUL, payer="Summit", client="Birch"), reviewer, GOOD)
    arrive(2, client="Birch")


def test_the_figures_add_up(work, boss):
    figures = boss.get("/dashboard/").context["figures"]
    total = figures.total
    assert (total.auto_approved, total.scored) == (7, 13)
    assert (total.untouched_calls, total.calls) == (6, 12)
    assert (total.audited, total.approvals.rate) == (4, 0.75)
    assert total.approvals.interval == pytest.approx((0.194, 0.994), abs=1e-3)
    assert (figures.queue.size, total.decisions, total.seconds_each) == (1, 5, 5)
    assert [(name, c.wrong, c.settled) for name, c in figures.payers] == [
        ("Harborline", 1, 11),
        ("Summit", 1, 1),
    ]
    assert [(name, c.wrong) for name, c in figures.fields] == [("group_number", 2), ("reference_number", 0)]
    assert [name for name, _ in figures.reviewers] == ["rita"]


def test_a_limited_supervisor_sees_only_their_clients(work, alder_boss):
    page = alder_boss.get("/dashboard/")
    assert page.context["figures"].total.calls == 9
    assert "Birch" not in page.text
    assert "Summit" not in page.text


@pytest.mark.parametrize("url", ["/dashboard/", "/dashboard/report/", "/recognition/"])
@pytest.mark.parametrize("name", ["Nope", "alder", "Birch"])
def test_a_client_that_is_unknown_or_not_ones_own_is_refused_alike(work, alder_boss, url, name):
    page = alder_boss.get(url, {"client": name})
    assert (page.status_code, f"None of your calls is for a client called “{name}”." in page.text) == (
        400,
        True,
    )
    assert "Summit" not in page.text


def test_a_client_with_only_history_stays_chosen(form, boss):
    store(make_call("history", {"group_number": {"value": GOOD, "gold": GOOD}}))
    assert '<option value="Alder" selected>' in boss.get("/dashboard/", {"client": "Alder"}).text


@pytest.mark.parametrize(
    ("start", "title", "slots"),
    [
        ("2026-01-02", "Audited precision by day", ["2 Jan", "3 Jan"]),
        (
            "2025-12-22",
            "Audited precision, pooled over 3 days at a time",
            ["22–24 Dec", "25–27 Dec", "28–30 Dec", "31 Dec–2 Jan", "3 Jan"],
        ),
    ],
)
def test_a_plot_says_how_many_days_it_pools(db, boss, monkeypatch, start, title, slots):
    tallies.tallies_refresh()
    monkeypatch.setattr(tallies, "LIVE_UP_TO_VALUES", -1)
    Tally.objects.create(day=start, by="total", audited=5)
    plot = boss.get("/dashboard/", {"start": start, "end": "2026-01-03"}).context["plots"][1]
    assert (plot.title, plot.slots) == (title, slots)


def test_the_period_picks_calls_by_arrival_but_the_queue_is_always_whole(work, boss):
    age(40)
    arrive()
    page = boss.get("/dashboard/")
    assert page.context["figures"].total.calls == 1
    assert dict(page.context["plots"][2].rows)["Older"] == ["1"]
    day = timezone.localdate() - timedelta(days=40)
    assert boss.get("/dashboard/", {"start": day, "end": day}).context["figures"].total.calls == 12


def test_recounting_changed_days_gives_what_recounting_everything_does(work, reviewer, monkeypatch):
    def counted():
        tallies.tallies_refresh()
        return {tuple(row[1:]) for row in Tally.objects.values_list()}

    monkeypatch.setattr(tallies, "SLACK", timedelta(0))
    age(3)
    store(make_call("still pending"))
    before = counted()
    review(Item.objects.queued(), reviewer, "XY1234")
    arrive(2, payer="New")
    stepwise = counted()
    tallies.tallies_expire()
    assert before != stepwise == counted()


def test_a_field_added_to_an_old_call_is_counted(model, boss):
    (item,) = arrive(value=DOUBTFUL)
    age(3)
    tallies.tallies_refresh()
    importing.calls_amend([(item.call.external_id, {"reference_number": FieldValue(value=DOUBTFUL)})])
    scorer.score_all()
    assert boss.get("/dashboard/").context["figures"].queue.size == 2


def test_the_report_covers_one_client_in_one_file_without_names_or_values(work, boss, supervisor):
    report = boss.get("/dashboard/report/", {"client": "Birch"})
    assert 'attachment; filename="quality-report-birch-' in report["Content-Disposition"]
    assert "2 of 3 values" in report.text
    for absent in ("rita", "Alder", GOOD, DOUBTFUL, "<link", "<script"):
        assert absent not in re.sub(r"base64,[^\"')]+", "", report.text)  # its font holds any word
    assert Access.objects.filter(kind="export", user=supervisor).exists()


def test_names_stay_text(model, boss):
    arrive(payer="<script>x</script>", client='"><b>')
    for url in ("/dashboard/", "/dashboard/report/", "/approval/"):
        page = boss.get(url, {"client": '"><b>'}).text
        assert "<script>x" not in page
        assert "<b>" not in page


@pytest.mark.parametrize("url", ["/dashboard/", "/dashboard/report/"])
@pytest.mark.parametrize(
    "query",
    [
        {"start": "2026-02-02", "end": "2026-02-01"},
        {"start": "soon"},
        {"start": "0001-01-01"},
        {"end": "0001-01-01"},
        {"client": "a\0b"},
    ],
)
def test_a_bad_period_is_explained(form, boss, url, query):
    page = boss.get(url, query)
    assert (page.status_code, "banner error" in page.text) == (400, True)


def test_an_empty_installation_has_a_dashboard(db, boss):
    assert "No values were scored" in boss.get("/dashboard/").text


@pytest.mark.parametrize(("url", "queries"), [("/dashboard/", 21), ("/approval/", 23)])
def test_a_large_installation_reads_only_the_tallies(
    work, boss, monkeypatch, django_assert_num_queries, url, queries
):
    tallies.tallies_refresh()
    monkeypatch.setattr(tallies, "LIVE_UP_TO_VALUES", 0)
    with django_assert_num_queries(queries) as made:
        boss.get(url)
    tables = [f'"{model._meta.db_table}"' for model in (Item, Call, Decision)]
    live = [query["sql"] for query in made if any(table in query["sql"] for table in tables)]
    # The top bar's count and the values that are due each have an index of their own.
    assert not [sql for sql in live if '"escalated_at" IS NOT NULL' not in sql and '"due_at" <' not in sql]


@pytest.mark.parametrize(
    ("share", "text"), [(None, "–"), (0.1234, "12.3%"), (0.99996, "99.9%"), (1, "100.0%")]
)
def test_no_share_is_rounded_up_to_perfection(share, text):
    assert percent(share) == text


@settings(derandomize=True, max_examples=60)
@given(st.lists(st.integers(0, 10**7), min_size=1, max_size=70))
def test_a_plot_has_a_few_whole_ticks_that_span_its_counts(counts):
    plot = Plot("", list(map(str, range(len(counts)))), 0, max(4, *counts), float)
    heights, levels = zip(*plot.y_ticks, strict=True)
    assert (heights[0], heights[-1]) == (BOTTOM, TOP)
    assert levels[-1] >= max(counts)
    assert 3 <= len(levels) <= 5
    assert all(level.is_integer() for level in levels)
    assert 1 <= len(plot.x_ticks) <= 7


@pytest.mark.parametrize("url", ["/dashboard/", "/dashboard/report/"])
def test_fields_go_by_their_labels_and_payers_by_their_names(model, boss, url):
    arrive(payer="agent_name")
    page = boss.get(url).text
    assert '<th scope="row">Group number</th>' in page
    assert '<th scope="row">agent_name</th>' in page


@pytest.mark.parametrize(("low", "cut"), [(0.5, True), (0.9, False)])
def test_an_interval_that_runs_off_the_scale_is_marked(low, cut):
    plot = Plot("Precision", ["Monday"], 0.9, 1, str)
    plot.estimates("Precision", [1], [(low, 1)])
    assert plot.marks[0].path.endswith(ARROW) == ("arrow" in plot.legend[0][1]) == cut
