"""How fast the review screen, the dashboard and the admin lists are on a large installation.

It starts the real `serve` on a throw-away data folder, and times requests from a client on the same machine.
"""

import argparse
import os
import shutil
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from django.conf import settings
from playwright.sync_api import sync_playwright

from benchmarks._app import admin_lists, installation, machine, report, serving
from benchmarks._person import Person, Shift

DECISION_MS, NEXT_VALUE_MS, NEXT_CALL_MS, PAGE_MS = 50, 30, 100, 300  # the targets, at the 95th percentile
PACES = [("a decision every 2 s each", 2, DECISION_MS), ("flat out", 0, None)]  # with the mean pause
# From the key's own time stamp to the end of the first frame that shows the next value.
TIME_TO_PAINT = """() => {
  window.painted = new Promise((resolve) => addEventListener("keydown", (key) =>
    document.addEventListener("value-shown", () =>
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - key.timeStamp))),
    {once: true}), {once: true, capture: true}));
}"""


def report_shifts(name: str, shifts: Sequence[Shift], target_ms: int | None = DECISION_MS) -> None:
    report(name, [time_ms for shift in shifts for time_ms in shift.decisions_ms], target_ms)
    report("    fetching the next call", [time_ms for shift in shifts for time_ms in shift.calls_ms])


def time_decisions(port: int, count: int) -> None:
    from reviewer.models import Item, User

    person = Person.log_in("reviewer0", port)
    person.open_queue().review(20)  # warms the web processes
    report_shifts("Decision saved", [person.review(count)])
    sample = Item.objects.queued().filter(field="group_number").latest("pk")
    report_shifts("  filtered by field", [person.open_queue(field=sample.field).review(count // 3)])
    person.open_queue(field=sample.field, payer=sample.payer, client=sample.client)
    report_shifts("  filtered by field, payer and client", [person.review(count // 3)])
    User.objects.filter(username="reviewer0").update(clients=[sample.client, "Another"])
    report_shifts("  limited to two clients", [person.open_queue().review(count // 3)])
    User.objects.update(clients=[])


def time_team(port: int, count: int, paces: Sequence[tuple[str, int, int | None]]) -> None:
    team = [Person.log_in(f"reviewer{n}", port) for n in range(20)]
    with ThreadPoolExecutor(len(team)) as pool:
        list(pool.map(Person.open_queue, team))  # first: opening may take a call that lies ready for another
        list(pool.map(lambda person: person.review(2), team))  # warms the web processes
    for name, pause_s, target_ms in paces:
        started = time.perf_counter()
        with ThreadPoolExecutor(len(team)) as pool:
            running = [pool.submit(each.review, count // 10, pause_s) for each in team]
        shifts = [shift.result() for shift in running]
        rate = sum(len(shift.decisions_ms) for shift in shifts) / (time.perf_counter() - started)
        report_shifts(f"  20 reviewers, {name} ({rate:.0f}/s)", shifts, target_ms)


def time_painting(port: int, count: int) -> None:
    """Each value is confirmed as the bot wrote it, at a quick reviewer's pace."""
    path = os.environ.get("AUTOREVIEW_BROWSER") or shutil.which("chromium")
    url, session = f"http://127.0.0.1:{port}", Person.log_in("admin", port).session
    times: dict[bool, list[float]] = {True: [], False: []}  # by whether the call stayed the same
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=path).new_page(
            viewport={"width": 1366, "height": 768}
        )
        page.context.add_cookies([{"name": settings.SESSION_COOKIE_NAME, "value": session, "url": url}])
        page.goto(f"{url}/review/")
        call = page.locator("#call-heading a")
        for _ in range(count):
            page.wait_for_timeout(600)
            before = call.text_content()
            page.evaluate(TIME_TO_PAINT)
            page.keyboard.press("Shift+Enter")  # which insists, where a value has come back
            time_ms = page.evaluate("painted")
            times[call.text_content() == before].append(time_ms)
    report("Key press to the call's next value painted", times[True], NEXT_VALUE_MS)
    report("Key press to the next call painted", times[False], NEXT_CALL_MS)


def time_pages(port: int) -> None:
    person = Person.log_in("admin", port)
    for path in ["/dashboard/", *admin_lists()]:
        report(path, [person.request(path) for _ in range(24)][4:], PAGE_MS)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench review", description=__doc__)
    parser.add_argument("--fields", type=int, default=1_000_000)
    parser.add_argument("--waiting", type=int, default=100_000)
    parser.add_argument("--decisions", type=int, default=300)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="build it here, or reuse what is here")
    parser.add_argument("--only-targets", action="store_true", help="time only painting and 20 reviewers")
    options = parser.parse_args()
    with installation(options.keep), ExitStack() as stack:
        from benchmarks._large_installation import prepare

        prepare(options.fields, options.waiting)
        port = stack.enter_context(serving()).port
        print(machine())
        print(f"{'':<52}{'count':>6}{'median':>9}{'p95':>7}  ms")
        if not options.only_targets:
            time_decisions(port, options.decisions)
        time_team(port, options.decisions, PACES[:1] if options.only_targets else PACES)
        time_painting(port, options.decisions)
        if not options.only_targets:
            time_pages(port)
        print(machine())


if __name__ == "__main__":
    main()
