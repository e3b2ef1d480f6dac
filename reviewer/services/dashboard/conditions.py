"""Which rows each figure counts. The tallies and the lists behind them both come from here."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from reviewer.models import SETTLED, Action, Decision, Item, Source, Status
from reviewer.services.promise import audits
from reviewer.services.promise.audits import CORRECTS, MISSED, NULL, WRONG

# Imported history was never the app's work, nor were the keys of rows, so they are in none of the figures.
WORK = Q(historical=False) & ~Q(status=Status.UNDEFINED) & ~Q(status=Status.APPROVED, source=Source.RULE)
SCORED = ~Q(status=Status.PENDING)
WAITING = Q(status=Status.NEEDS_REVIEW)
IS_SETTLED = Q(status__in=SETTLED)
REVIEWED = Q(source=Source.PERSON)
_VALUE = ~NULL & ~CORRECTS


def value_conditions() -> dict[str, Q]:
    """By the column of `Tally` that counts them.

    What is in shadow is kept out of the audits: all of it is checked, so it would drown those of the rest.
    """
    shadowed = audits.shadowed()
    audited = audits.AUDITED & ~shadowed
    return {
        "pending": ~SCORED,
        "scored": SCORED,
        "auto_approved": Q(status=Status.AUTO_APPROVED),
        "approved_nulls": Q(status=Status.NOT_GIVEN, source=Source.MODEL),
        "auto_corrected": Q(status=Status.AUTO_CORRECTED),
        "waiting": WAITING,
        "settled": IS_SETTLED,
        "reviewed": REVIEWED,
        "wrong": WRONG,
        "audited": audited & _VALUE,
        "audit_errors": audited & _VALUE & WRONG,
        "audited_nulls": audited & NULL,
        "null_errors": audited & NULL & WRONG,
        "audited_corrections": audited & CORRECTS,
        "correction_errors": audited & CORRECTS & MISSED,
        "shadowed": shadowed & _VALUE,
        "shadow_errors": shadowed & _VALUE & WRONG,
        "shadowed_nulls": shadowed & NULL,
        "shadow_null_errors": shadowed & NULL & WRONG,
        "shadowed_corrections": shadowed & CORRECTS,
        "shadow_correction_errors": shadowed & CORRECTS & MISSED,
    }


def call_conditions() -> dict[str, Q]:
    """The same for calls."""
    work = Item.objects.filter(WORK, call=OuterRef("pk"))
    scored = Q(Exists(work.filter(SCORED)))
    needed_someone = Q(Exists(work.filter(~Q(source__in=[Source.MODEL, Source.RULE]))))
    return {"calls": scored, "untouched_calls": scored & ~needed_someone}


def by_people(decisions: QuerySet[Decision]) -> QuerySet[Decision]:
    """Those that settled a value, of calls that have not been erased.

    An undo may settle one too, but with an earlier outcome, which has been counted and may be a colleague's.
    """
    settling = decisions.filter(user__isnull=False, status__in=SETTLED, call__client__isnull=False)
    return settling.exclude(action=Action.UNDO)
