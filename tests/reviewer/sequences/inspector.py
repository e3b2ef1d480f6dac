"""What must hold after every step, judged from the ledger and from what people and systems are shown."""

import math
from collections import Counter

from reviewer.models import SETTLED, Decision, Installation, Item, ModelVersion, Pause, Source, StoredVerdict
from reviewer.services.delivery import feed
from reviewer.services.delivery.results import results_of
from reviewer.services.review.queue import QueueFilter
from tests.reviewer.sequences.world import key_of


class Inspector:
    def __init__(self, world, limited_users):
        self.world, self.ledger, self.limited_users = world, world.ledger, limited_users
        self.seen = Counter()  # so that a run can show that it tried something
        self.last_decision = self.cursor = 0
        self.paused_after = []  # for each pause, how many calls had been sent
        self.pauses_before = {}  # for each model, how many pauses it followed
        self.with_people = set()  # judged in an earlier step, so no model may settle them now
        self.received = {}  # a receiver's copy of the results

    def check(self):
        items = {key_of(item): item for item in Item.objects.select_related("call")}
        self.nothing_is_approved_outside_a_certificate()
        self.nothing_is_lost(items)
        self.nothing_is_shown_to_another_client()

    def check_training(self, fair):
        since = self.paused_after[-1] if self.paused_after else 0
        assert all(self.ledger.sent[id].number > since for id in fair)

    def nothing_is_approved_outside_a_certificate(self):
        version = ModelVersion.current()
        assert not ModelVersion.objects.filter(state="failed").exists()
        assert Installation.load().precision == version.precision == self.ledger.target
        self.pauses_before.setdefault(version.pk, len(self.paused_after))
        new = Decision.objects.filter(pk__gt=self.last_decision).select_related("item__call").order_by("pk")
        for decision in new:
            self.last_decision = decision.pk
            if decision.source == Source.MODEL:
                self._check_approval(decision, version)
        self.paused_after += [self.ledger.calls] * (Pause.objects.count() - len(self.paused_after))
        self.seen["pauses"] = len(self.paused_after)
        self.with_people = set(self.ledger.judged)

    def _check_approval(self, decision, version):
        item, key = decision.item, key_of(decision.item)
        sent, certificate = self.ledger.sent[key[0]], version.certificate
        figures = certificate.nulls if item.live_value is None else certificate.fields
        assert decision.model_id == version.pk
        assert figures[item.field].threshold is not None
        assert self.pauses_before[version.pk] == len(self.paused_after)
        assert self.ledger.modes(key) == {"on"}
        assert not item.call.audit
        assert key not in self.with_people | self.ledger.handled
        assert item.value == sent.live[item.field]
        self.seen["approvals"] += 1
        if sent.bot not in {each.profile.bot_version for each in certificate.coverage if each.covered}:
            assert self._right_calls(sent.bot) >= math.log(0.05) / math.log(certificate.target)
            self.seen["approvals after probation"] += 1

    def _right_calls(self, bot):
        """Calls from this bot in which a person has confirmed a value."""
        calls = self.ledger.sent | self.ledger.erased
        right = {id for id, name in self.ledger.handled if calls[id].live[name] == calls[id].gold[name]}
        return sum(calls[id].bot == bot for id in right)

    def nothing_is_lost(self, items):
        sent = {(id, name): live for id, call in self.ledger.sent.items() for name, live in call.live.items()}
        assert {key: item.live_value for key, item in items.items()} == sent
        queues = [QueueFilter(self.world.user, escalated=escalated).items() for escalated in (False, True)]
        queued = {pk for queue in queues for pk in queue.values_list("pk", flat=True)}
        results, self.cursor = feed.feed_read(self.cursor, feed.MAX_PAGE)
        self.received |= {(result["call"], result["field"]): result for result in results}
        for key, item in items.items():
            assert item.status in SETTLED or item.pk in queued or item.call.scan
            assert (item.value if item.is_labelled else None) == self.ledger.reviewed.get(key)
            if key in self.received or (item.is_settled and not item.historical):
                status, value = (self.received[key][name] for name in ("status", "value"))
                assert value == item.value
                assert status == item.status or not (item.is_settled or status in SETTLED)

    def nothing_is_shown_to_another_client(self):
        """Nor anything of an erased call to anybody."""
        everyone = [*self.ledger.sent.values(), *self.ledger.erased.values()]
        codes = {code for call in everyone for code in call.gold.values()}
        for user in self.limited_users:
            own = {id: call for id, call in self.ledger.sent.items() if call.client in user.clients}
            visible = Item.objects.visible_to(user)
            results = list(results_of(visible))
            assert {result["call"] for result in results} == own.keys()
            verdicts = StoredVerdict.objects.filter(item__in=visible).values_list("content", flat=True)
            shown = f"{results} {list(verdicts)}"
            theirs = str([(call.gold, call.live, call.said) for call in own.values()])
            leaked = [code for code in codes if code in shown and code not in theirs]
            assert not leaked, [text for text in verdicts if leaked[0] in text]
            self.seen["recalled"] += '"recalled_from":"' in shown
