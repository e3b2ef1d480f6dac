"""The calls that a retrain takes, how many of their reviews can certify, and what would raise that."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from autoreview.schema.calls import REDACTED
from autoreview.schema.outlines import FairCount, Outline
from reviewer import engine
from reviewer.models import Call, EarlierRevision, Installation, Item, Pause
from reviewer.models.items import GOLD_SOURCES
from reviewer.services.promise import approval

MAX_LABELLED_CALLS = 20_000  # the most recent ones; this bounds a retrain's time and memory
UNFAIR_HISTORY = (
    "Gold values imported without the box “A fair sample” (in a command, without --fair) teach a model but "
    "cannot certify it. If those calls were not picked for looking right or wrong, import them again with it."
)


@dataclass(frozen=True)
class FairReviews:
    count: FairCount
    has_unfair_history: bool
    follows_pause: bool

    @property
    def advice(self) -> list[str]:
        """Why other reviews do not count, and what to do about it."""
        held_up, repeated = self.count.held_up, self.count.repeated
        lines = {
            "Only calls that arrived after the pause count.": self.follows_pause,
            f"Reviews that do not count yet: {held_up:,}. They lie in or among calls with values that still "
            "wait, escalated ones included. Review whole calls, oldest first, and not one field.": held_up,
            f"Reviews left out because their call has the same words as another: {repeated:,}.": repeated,
            UNFAIR_HISTORY: self.has_unfair_history,
        }
        return [line for line, applies in lines.items() if applies]


def training_calls() -> QuerySet[Call]:
    """Labelled calls, and the fair ones among them that nobody has settled, in order of arrival."""
    labelled = Exists(Item.objects.labelled().filter(call=OuterRef("pk")))
    recent = Call.objects.filter(labelled).order_by("-pk").values_list("pk", flat=True)[:MAX_LABELLED_CALLS]
    pks = list(recent) or [0]
    return Call.objects.filter(labelled | ~Q(fairness=""), pk__range=(pks[-1], pks[0])).order_by("pk")


def may_certify(pause: Pause | None) -> Q:
    """Of calls. None from before the last `pause` may."""
    return ~Q(fairness="") & Q(pk__gt=pause.last_call_pk if pause else 0)


def fair_reviews() -> FairReviews:
    """As a retrain would count them now."""
    pause, calls = approval.last_pause(), training_calls().filter(crashed=False)
    later = calls.filter(pk__gt=pause.last_call_pk) if pause else calls
    imported = Exists(Item.objects.labelled().filter(call=OuterRef("pk"), historical=True))
    return FairReviews(
        engine.count_fair(list(_outlines(calls, may_certify(pause)))),
        has_unfair_history=later.filter(imported, fairness="").exists(),
        follows_pause=pause is not None,
    )


def _outlines(calls: QuerySet[Call], is_fair: Q) -> Iterator[Outline]:
    """Of the fair calls and their copies, with the values that `training.calls_with_gold` would give them."""
    talks = set(calls.filter(is_fair).values_list("talk", flat=True))
    rows = calls.filter(talk__in=talks).exclude(transcript__content__contains=REDACTED).annotate(fair=is_fair)
    heads = {row[0]: row[1:] for row in rows.values_list("pk", "started_at", "fair", "talk")}
    labelled = Q(source__in=GOLD_SOURCES)
    counts = (
        _as_first_scored(Item.objects.defined().filter(call_id__in=heads), list(heads))
        .filter(added=False, field_id__in=Installation.load().forms().scored)
        .values_list("call_id")
        .annotate(
            labels=Count("pk", filter=labelled),
            waiting=Count("pk", filter=~labelled),
            redacted=Count("pk", filter=Q(live_value__contains=REDACTED)),
            field_ids=ArrayAgg("field_id"),
        )
        .order_by("call_id")
    )
    for pk, labels, waiting, redacted, field_ids in counts:
        started_at, fair, talk = heads[pk]
        if not redacted:  # a call that version 0.1.0 stored has no hash of its talk
            yield Outline(started_at, fair, talk or str(pk), labels, waiting, set(field_ids))


def _as_first_scored(items: QuerySet[Item], call_pks: list[int]) -> QuerySet[Item]:
    """Without the values that a later revision brought."""
    first = EarlierRevision.objects.filter(call_id__in=call_pks, first_scored=True).exclude(call__fairness="")
    sent = {revision.call_id: revision.sent.fields.keys() for revision in first.iterator()}
    revised = items.filter(call_id__in=sent).values_list("pk", "call_id", "field")
    return items.exclude(pk__in=[pk for pk, call_pk, field in revised if field not in sent[call_pk]])
