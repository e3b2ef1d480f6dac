"""Grows the demo's installation to a large one, by copying its scored calls inside Postgres."""

import math
import sys
from collections.abc import Callable

from django.db import connection, models, transaction

from reviewer.models import (
    Access,
    Call,
    Decision,
    DecisionText,
    Delivery,
    Installation,
    Item,
    Role,
    StoredVerdict,
    Transcript,
    User,
    Webhook,
)
from reviewer.services import demo
from reviewer.services.dashboard import tallies

DAYS = 90
CLIENT_BRANCHES = 5  # each of the sample's clients and payers becomes this many
REVIEWERS = 20
STRIDE = 100_000  # above every id of the demo's, so that copy n of row r gets the id n * STRIDE + r


def prepare(fields: int, waiting: int) -> None:
    if not Call.objects.exists():
        grow(fields, waiting, lambda stage: print(f"{stage}…", file=sys.stderr))
    elif not Webhook.objects.filter(name="Benchmark", url="https://example.invalid/").exists():
        sys.exit(
            "That folder holds calls that this benchmark did not make, and it would overwrite their values."
        )
    print(
        f"{Item.objects.count():,} fields stored, {Item.objects.queued().count():,} waiting", file=sys.stderr
    )


def grow(fields: int, waiting: int, say: Callable[[str], None]) -> None:
    """The newest copies wait for review. Of the others, people settled about a fifth of the fields."""
    say("Importing the sample calls, training and scoring")
    demo.demo_fill(lambda stage, share: None)
    Installation.objects.update(second_review_rate=0)  # the benchmarks' reviewers give none
    first_reviewer = min(User.objects.create_user(f"reviewer{n}").pk for n in range(REVIEWERS))
    User.objects.create_user("admin", role=Role.ADMIN)
    originals = Item.objects.filter(historical=False).count()
    copies, waiting_copies = math.ceil(fields / originals), math.ceil(waiting / originals)
    say(f"Copying them to {copies * originals:,} fields")
    with transaction.atomic():
        _copy_calls(copies)
        _copy_items(copies, copies - waiting_copies, first_reviewer)
        _write_logs()
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")
        cursor.execute("CHECKPOINT")
    tallies.tallies_expire()
    tallies.tallies_refresh()


def _insert(model: type[models.Model], source: str, /, *, copying: bool = True, **columns: str) -> None:
    """Add a row for each of `source`. Columns that are not given are those of `old`, or else defaults."""
    defaults = []
    for field in model._meta.concrete_fields:
        if field.attname in columns or (field.primary_key and not copying):
            continue
        columns[field.attname] = f'old."{field.attname}"' if copying else "%s"
        defaults += [] if copying else [field.get_db_prep_save(field.get_default(), connection)]
    names = ", ".join(f'"{name}"' for name in columns)
    with connection.cursor() as cursor:
        table = model._meta.db_table
        cursor.execute(
            f"INSERT INTO {table} ({names}) SELECT {', '.join(columns.values())} {source}", defaults
        )
        if "id" in columns:
            cursor.execute(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}")


def _copy_calls(copies: int) -> None:
    series = f"generate_series(1, {copies}) n"
    scored = "EXISTS (SELECT FROM reviewer_item WHERE call_id = old.id AND NOT historical)"
    _insert(
        Call,
        f"FROM {series}, reviewer_call old WHERE {scored} ORDER BY n, old.id",
        id=f"n::bigint * {STRIDE} + old.id",
        external_id="old.external_id || '-' || n",
        arrived_at=f"now() - interval '{DAYS} days' * (1 - (n - 0.5) / {copies})",
        client=f"old.client || ' ' || mod(n, {CLIENT_BRANCHES})",
        payer=f"old.payer || ' ' || mod(n + old.id, {CLIENT_BRANCHES})",
        priority="(mod(n + old.id, 50) = 0)::int",
        due_at="CASE WHEN mod(old.id, 3) = 0 THEN now() + interval '1 minute' * n END",
        audit="mod(n + old.id, 20) = 0",
        fairness="CASE WHEN mod(n + old.id, 20) = 0 THEN 'lottery' ELSE '' END",
    )
    _insert(
        Transcript,
        f"FROM reviewer_call c JOIN reviewer_transcript old ON old.call_id = mod(c.id, {STRIDE}) "
        f"WHERE c.id > {STRIDE}",
        call_id="c.id",
    )


def _copy_items(copies: int, settled_copies: int, first_reviewer: int) -> None:
    waits, by_model = f"c.id / {STRIDE} > {settled_copies}", "old.model_approved AND NOT c.audit"

    def either(column: str, waiting: str, model: str, person: str) -> dict[str, str]:
        """What a rule settled, such as a row's key, stays as it is."""
        settled = f"WHEN {waits} THEN {waiting} WHEN {by_model} THEN {model} ELSE {person}"
        return {column: f"CASE WHEN old.source = 'rule' THEN old.{column} {settled} END"}

    gold = "coalesce(old.suggestion, old.live_value, 'X')"
    _insert(
        Item,
        f"FROM reviewer_call c JOIN reviewer_item old ON old.call_id = mod(c.id, {STRIDE}) "
        f"WHERE c.id > {STRIDE} ORDER BY c.id, old.id",
        id=f"c.id / {STRIDE} * {STRIDE} + old.id",
        call_id="c.id",
        **{name: f"c.{name}" for name in ("arrived_at", "payer", "client", "priority", "due_at")},
        **either(
            "status",
            "'needs_review'",
            "CASE WHEN old.live_value IS NULL THEN 'not_given' ELSE 'auto_approved' END",
            f"CASE WHEN {gold} = old.live_value THEN 'approved' ELSE 'corrected' END",
        ),
        **either("value", "NULL", "old.live_value", gold),
        **either("source", "''", "'model'", "'person'"),
        **either("decided_by_id", "NULL", "NULL", f"{first_reviewer} + mod(c.id, {REVIEWERS})"),
        **either("decided_at", "NULL", "c.arrived_at", "c.arrived_at"),
        **either("reason", "''", "CASE WHEN old.live_value IS NULL THEN 'not_said' ELSE '' END", "''"),
        **either("version", "0", "1", "1"),
        imported_gold="NULL",
        copying=True,
    )
    _insert(
        StoredVerdict,
        f"FROM reviewer_item i JOIN reviewer_evidence old ON old.item_id = mod(i.id, {STRIDE}) "
        f"WHERE i.id > {STRIDE}",
        item_id="i.id",
    )


def _write_logs() -> None:
    settled = f"FROM reviewer_item i WHERE i.id > {STRIDE} AND i.version > 0"
    _insert(
        Decision,
        settled,
        copying=False,
        id="i.id",
        item_id="i.id",
        **{name: f"i.{name}" for name in ("call_id", "version", "field", "status", "source")},
        action="'settle'",
        previous_status="'needs_review'",
        user_id="i.decided_by_id",
        model_id="CASE WHEN i.source = 'model' THEN i.model_id END",
        duration_s="CASE WHEN i.source = 'person' THEN 3 + mod(i.id, 9) END",
        created_at="i.decided_at",
    )
    _insert(DecisionText, settled, copying=False, decision_id="i.id", call_id="i.call_id", value="i.value")
    _insert(
        Access,
        f"{settled} AND i.source = 'person'",
        copying=False,
        kind="'view'",
        user_id="i.decided_by_id",
        call_id="i.call_id",
        created_at="i.decided_at",
    )
    # Switched off: decisions write their deliveries, and nothing is sent.
    webhook = Webhook.objects.create(name="Benchmark", url="https://example.invalid/", active=False)
    _insert(
        Delivery,
        f"FROM reviewer_call c WHERE c.id > {STRIDE}",
        copying=False,
        webhook_id=str(webhook.pk),
        call_id="c.id",
        state="'done'",
        event="'call.settled'",
        created_at="c.arrived_at",
    )
