"""Streams calls, decisions and webhooks through the real `serve`, while killing its parts at random.

It fails unless everything that was acknowledged is there afterwards, once.
"""

import argparse
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

import psutil
import redis
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.db.models import Count, Q

from benchmarks import _app
from benchmarks._ingest_files import new_calls
from benchmarks._person import Person
from benchmarks._traffic import Receiver, Traffic

Found = TypeVar("Found")
REVIEWERS = 2
GAP_S = (1, 6)  # between two faults
PATIENCE_S = 300


def wait_for(find: Callable[[], Found]) -> Found:
    deadline = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline:
        try:
            if found := find():
                return found
        except (DatabaseError, redis.RedisError):
            connection.close()
        time.sleep(0.1)
    raise SystemExit(f"The app did not recover within {PATIENCE_S} s.")


def kill(find: Callable[[], list[psutil.Process]]) -> None:
    """Waits for the victims, who may not be back yet from an earlier fault."""
    for process in wait_for(find):
        with suppress(psutil.Error):
            process.kill()


def server(name: str, with_children: bool = False) -> list[psutil.Process]:
    """This installation's own Postgres or Valkey."""
    with suppress(psutil.Error, ValueError):
        process = psutil.Process(int((settings.HOME.path / f"{name}.lock").read_text()))
        if process.name() == name:
            return [process, *(process.children() if with_children else ())]
    return []


def kill_a_retrain(served: _app.Served) -> None:
    from reviewer.models import ModelVersion
    from reviewer.services.scoring.training import retrain_request

    version = wait_for(retrain_request)
    wait_for(ModelVersion.objects.filter(pk=version.pk, state=ModelVersion.State.TRAINING).exists)
    kill(lambda: served.children("worker train"))


def faults(served: _app.Served) -> dict[str, Callable[[], object]]:
    return {
        "a score worker": lambda: kill(lambda: served.children("worker score")[:1]),
        "every score worker": lambda: kill(lambda: served.children("worker score")),
        "the deliver worker": lambda: kill(lambda: served.children("worker deliver")),
        "a running retrain": lambda: kill_a_retrain(served),
        "the clock": lambda: kill(lambda: served.children("clock")),
        "the web server": lambda: kill(lambda: served.children("web")),
        "Valkey": lambda: kill(lambda: server("valkey-server")),
        "Valkey's contents": lambda: wait_for(redis.Redis.from_url(settings.REDIS_URL).flushall),
        "Postgres's parent": lambda: kill(lambda: server("postgres")),
        "all of Postgres": lambda: kill(lambda: server("postgres", with_children=True)),
    }


def storm(traffic: Traffic, people: list[Person], call_count: int, fault_count: int, seed: int) -> None:
    """The calls are spread over the faults, so that each fault meets traffic."""
    rng, stop = random.Random(seed), threading.Event()
    kinds = faults(traffic.served)
    plan = [list(kinds)[number % len(kinds)] for number in range(fault_count)]
    rng.shuffle(plan)
    progress = 0.0
    with ThreadPoolExecutor(len(people) + 2) as pool:
        sender = pool.submit(
            traffic.send,
            new_calls("new", call_count),
            lambda sent: sent < progress / fault_count * call_count,
        )
        others = [pool.submit(traffic.review, person, stop) for person in people]
        others.append(pool.submit(traffic.follow_feed, stop))
        try:
            for number, kind in enumerate(plan):
                gap_s = rng.uniform(*GAP_S)
                for step in range(1, 51):
                    time.sleep(gap_s / 50)
                    progress = number + step / 51
                while len(traffic.calls) < (number - 1) / fault_count * call_count and not sender.done():
                    time.sleep(0.1)
                kinds[kind]()
                print(f"{number + 1}. Killed {kind}, after {len(traffic.calls):,} calls", file=sys.stderr)
        finally:
            progress = fault_count
            sender.exception()
            stop.set()
    for task in [sender, *others]:
        task.result()
    print("Killed: " + ", ".join(f"{kind} {count}×" for kind, count in Counter(plan).items()))


def is_calm() -> bool:
    from reviewer.models import Delivery, ModelVersion
    from reviewer.services.scoring.claims import calls_unscored

    return not (
        calls_unscored().exists()
        or Delivery.objects.filter(state=Delivery.State.WAITING).exists()
        or any(version.is_running for version in ModelVersion.objects.all())
    )


def findings(traffic: Traffic, receiver: Receiver) -> list[tuple[str, int, int]]:
    """What must hold: its name, the cases looked at, and how many of them fail."""
    from reviewer.models import OPEN, Call, Decision, DecisionText, Delivery, Item, ModelVersion, Source

    calls = Call.objects.filter(external_id__startswith="new-")
    items = Item.objects.filter(call__in=calls)
    scored = items.filter(model__isnull=False, evidence__isnull=False).filter(
        Q(certified=True) | Q(live_value=None)  # the sample has too few nulls to certify them
    )
    approvals = Decision.objects.filter(source=Source.MODEL).values("item_id").annotate(times=Count("pk"))
    kept = set(DecisionText.objects.values_list("decision__item_id", "value"))
    queued = {f"msg_{id}" for id in Delivery.objects.values_list("message_id", flat=True)}
    settled = set(calls.exclude(items__status__in=OPEN).values_list("external_id", flat=True))
    announced = {body["data"]["id"] for _, body in receiver.messages if body["type"] == "call.settled"}
    changes = Counter(Decision.objects.values_list("call__external_id", "field", "version"))
    fed = Counter((result["call"], result["field"], result["version"]) for result in traffic.feed)
    first, *retrains = ModelVersion.objects.order_by("pk")
    stored = set(calls.values_list("external_id", flat=True))
    return [
        ("Acknowledged calls are stored", len(traffic.calls), len(set(traffic.calls) - stored)),
        ("Their fields were judged by the model", items.count(), items.count() - scored.count()),
        ("No field was auto-approved twice", approvals.count(), approvals.filter(times__gt=1).count()),
        ("Acknowledged decisions survive", len(traffic.decisions), len(set(traffic.decisions) - kept)),
        ("Queued webhooks arrived", len(queued), len(queued - dict(receiver.messages).keys())),
        ("Settled calls were announced", len(settled), len(settled - announced)),
        ("The feed gave each change once", changes.total(), ((changes - fed) + (fed - changes)).total()),
        ("Killed retrains left the model active", len(retrains), 0 if first.active else len(retrains)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench faults", description=__doc__)
    parser.add_argument("--calls", type=int, default=5_000)
    parser.add_argument("--faults", type=int, default=50)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--log", type=argparse.FileType("wb"), metavar="FILE", help="keep the app's log")
    options = parser.parse_args()
    with _app.installation(), Receiver() as receiver, options.log or tempfile.TemporaryFile() as log:
        from reviewer.models import Installation, User, Webhook
        from reviewer.services.accounts.tokens import token_create

        _app.train_on_sample()
        # These reviewers correct everything, which would pause it, and they give no second reviews.
        Installation.objects.update(audit_rate=0, second_review_rate=0)
        url = f"http://127.0.0.1:{receiver.server_port}/"
        receiver.secret = Webhook.objects.create(name="Benchmark", url=url, allow_private=True).secret
        names = [User.objects.create_user(f"reviewer{number}").username for number in range(REVIEWERS)]
        with _app.serving(log) as served:
            print(f"{_app.machine()}; seed {options.seed}")
            traffic, started = Traffic(served, token_create("benchmark")[1]), time.monotonic()
            people = [Person.log_in(name, served.port) for name in names]
            storm(traffic, people, options.calls, options.faults, options.seed)
            ended = time.monotonic()
            wait_for(is_calm)
            traffic.catch_up()
            print(
                f"The storm took {ended - started:.0f} s, and work ended {time.monotonic() - ended:.0f} s "
                f"later. Requests retried: {traffic.retries}. Webhooks that came again, with the same id: "
                f"{len(receiver.messages) - len(dict(receiver.messages))}."
            )
            found = findings(traffic, receiver)
        receiver.shutdown()
    print("| Check | Cases | Failures |\n|---|--:|--:|")
    for name, cases, failures in found:
        print(f"| {name} | {cases:,} | {failures:,} |")
    sys.exit(any(failures for *_, failures in found))


if __name__ == "__main__":
    main()
