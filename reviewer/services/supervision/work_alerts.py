"""The alerts about people's work: that it is late, or that somebody approves without looking."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Q
from django.utils import dateformat, timezone

from reviewer import engine
from reviewer.models import Alert, Item, SecondReview, User
from reviewer.services.dashboard import agreement
from reviewer.services.dashboard.deadlines import deadlines_of

WINDOW = timedelta(days=30)
FEWEST_LET_THROUGH = 3
TOLERATED_SHARE = 0.1  # of the values that the other reviewer changed
EMAIL_REST = timedelta(hours=1)


def findings() -> Iterator[tuple[str, str, str]]:
    """Each one's kind, subject and message. A message is never rewritten, so it says when it was counted."""
    now = timezone.localtime()
    when = dateformat.format(now, r"H:i T \o\n j F")
    if overdue := deadlines_of(Item.objects.all()).overdue:
        values = "1 value was" if overdue == 1 else f"{overdue:,} values were"
        message = f"At {when}, {values} still open past the due time. The dashboard lists those overdue now."
        yield Alert.Kind.OVERDUE, str(now.date()), message  # raised anew each day, even if dismissed
    for name, counts in _reviewers().items():
        let_through, changed = counts["let_through"], counts["changed_by_other"]
        if is_careless(let_through, changed) and User.objects.filter(username=name, is_active=True).exists():
            message = (
                f"In the {WINDOW.days} days to {when}, {name} approved {let_through:,} of the {changed:,} "
                "values that another reviewer changed. The dashboard lists them, under By reviewer."
            )
            yield Alert.Kind.REVIEWER, name, message


def is_careless(let_through: int, changed: int) -> bool:
    return let_through >= FEWEST_LET_THROUGH and engine.interval(let_through, changed)[0] > TOLERATED_SHARE


def emails_resting() -> Q:
    """The alerts whose email waits. Work that hovers at its due time must not send one at each crossing."""
    lately = Alert.objects.filter(kind=Alert.Kind.OVERDUE, emailed_at__gt=timezone.now() - EMAIL_REST)
    return Q(kind__in=lately.values("kind"))


def _reviewers() -> dict[str, Counter[str]]:
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for name, counts in agreement.by_reviewer(
        SecondReview.objects.filter(changed_at__gt=timezone.now() - WINDOW)
    ):
        totals[name].update(counts)
    return totals
