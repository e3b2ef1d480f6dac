"""Seeded runs of revisions among reviews, undos, retrains and erasures, checked after every step."""

import random

import pytest

from reviewer.models import SETTLED, Call, EarlierRevision, Installation, Item, Source
from reviewer.services.delivery import feed
from reviewer.services.delivery.results import results_of
from reviewer.services.promise import audits
from reviewer.services.retention import erasure
from reviewer.services.review import reviewing, undoing
from reviewer.services.scoring import scorer, training
from tests.reviewer.factories import FORM
from tests.reviewer.revisions.revised_calls import OTHER, OTHER_SAID, SAID, group, revision, send
from tests.reviewer.supervising.helpers import DOUBTFUL, GOOD, activate_model

VALUES = (GOOD, OTHER, DOUBTFUL)
DELIVERED = ("status", "value", "live_value", "decided_by", "decided_at")


class Run:
    """Keeps its own account of what was sent and decided."""

    def __init__(self, seed, user):
        self.chance, self.user = random.Random(seed), user
        self.sent, self.first_scored, self.decided_on, self.erased = {}, {}, {}, set()

    def arrive(self, id):
        pick, earlier = self.chance.choice, self.sent.get(id, [])
        Installation.objects.update(audit_rate=pick([0, 1]))
        call = revision(
            len(earlier) + 1,
            pick(VALUES),
            id=id,
            said=pick([SAID, SAID, OTHER_SAID]),
            greeting=pick(["Hello", "Hello", "Hi"]),
            client=pick(["Alder", "Alder", "Birch"]),
        )
        assert send(call, score=False) == (
            "erased" if id in self.erased else "revised" if earlier else "created"
        )
        if id not in self.erased:
            self.sent[id] = [*earlier, call]
            if earlier and earlier[-1].turns[-1] != call.turns[-1]:
                self.decided_on.pop(id, None)

    def repeat(self, id):
        if id in self.sent:
            assert send(self.chance.choice(self.sent[id]), score=False) == "unchanged"

    def score(self, id):
        scorer.score_all()
        for each, calls in self.sent.items():
            self.first_scored.setdefault(each, calls[-1])

    def review(self, id):
        if id in self.sent and (item := group(id)).status != "pending":
            self.decided_on[id] = gold = self.chance.choice(VALUES)
            reviewing.item_settle(reviewing.Sighting(item, item.version, self.user), gold, FORM)

    def undo(self, id):
        for decision in undoing.decisions_undoable(self.user)[:1]:
            item = undoing.decision_undo(decision.pk, self.user).item
            self.decided_on[item.call.external_id] = item.value

    def retrain(self, id):
        activate_model()

    def erase(self, id):
        if id in self.sent and self.chance.random() < 0.3:
            erasure.call_erase(Call.objects.get(external_id=id))
            self.erased.add(id)
            del self.sent[id]

    def check(self):
        latest = {(one["call"], one["field"]): one for one in feed.feed_read(0, 5000)[0]}
        for result in results_of(Item.objects.all()):
            told = latest.get((result["call"], result["field"]))
            if result["status"] in SETTLED:
                assert [told[name] for name in DELIVERED] == [result[name] for name in DELIVERED]
            else:
                assert not told or told["status"] not in SETTLED
        assert EarlierRevision.objects.count() == sum(len(calls) - 1 for calls in self.sent.values())
        for id, calls in self.sent.items():
            item = group(id)
            assert (item.live_value, item.client) == (
                calls[-1].fields["group_number"].value,
                calls[-1].tag("client"),
            )
            assert (item.value if item.is_labelled else None) == self.decided_on.get(id)
            assert not (item.source == Source.MODEL and (item.call.audit or item.value == DOUBTFUL))
            assert item.status != "pending" or item.call.scan
            if item.is_labelled:
                assert (item.status == "approved") == (item.value == item.live_value)
            if item.is_labelled and item.call.audit:
                self.check_audit(item, self.first_scored[id].fields["group_number"].value)

    def check_audit(self, item, first):
        audited = Item.objects.filter(audits.AUDITED, pk=item.pk)
        assert audited.exists() == (first != DOUBTFUL)
        assert audited.filter(audits.WRONG).exists() == (first not in (DOUBTFUL, item.value))
        (learned,) = training.calls_with_gold([item.call_id], Installation.load().forms())
        assert learned.fields["group_number"].value == first


@pytest.mark.parametrize("seed", range(4))
def test_nothing_is_lost_hidden_or_left_untold(judge, reviewer, seed):
    run = Run(seed, reviewer)
    steps = [run.arrive, run.score, run.review] * 3 + [run.repeat, run.undo, run.retrain, run.erase]
    for _ in range(60):
        run.chance.choice(steps)(run.chance.choice("ab"))
        run.check()
