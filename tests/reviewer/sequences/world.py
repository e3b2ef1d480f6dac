"""An installation at work: each step is something that people or systems do, and is noted in a `Ledger`."""

import random
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from autoreview.schema.calls import Call as EngineCall
from reviewer.models import Call, Field, Item, ModelVersion, Source, User
from reviewer.services.decisions import Change, gold_status, items_change, items_send_back
from reviewer.services.intake import fields, importing
from reviewer.services.promise import approval, audits, probation
from reviewer.services.retention import erasure
from reviewer.services.review import queue, reviewing, undoing
from reviewer.services.scoring import scorer, training
from tests.reviewer.factories import FORM

CLIENTS = ("Alder", "Birch")
FIELDS = ("group_number", "reference_number")
TARGETS = (0.7, 0.75)  # so lax that a few calls prove or break them
PLACES = [("all", ""), ("field", FIELDS[0]), ("client", CLIENTS[0])]

Key = tuple[str, str]  # a call's id and a field


@dataclass(frozen=True)
class Sent:
    number: int
    client: str
    bot: str
    live: dict[str, str | None]
    said: dict[str, str]
    gold: dict[str, str]


@dataclass
class Ledger:
    """What was done, kept apart from the app's own account of it."""

    sent: dict[str, Sent] = field(default_factory=dict)
    erased: dict[str, Sent] = field(default_factory=dict)
    reviewed: dict[Key, str] = field(default_factory=dict)  # the gold values that should stand
    handled: set[Key] = field(default_factory=set)  # a person has done something with it
    judged: set[Key] = field(default_factory=set)  # scored under a certificate, or while switched off
    switches: dict[tuple[str, str], str] = field(default_factory=dict)
    target: float = TARGETS[0]
    calls: int = 0

    def modes(self, key: Key) -> set[str]:
        places = [("all", ""), ("field", key[1]), ("client", self.sent[key[0]].client)]
        return {self.switches.get(place, "on") for place in places}


def key_of(item: Item) -> Key:
    return item.call.external_id, item.field


class World:
    def __init__(self, rng: random.Random, user: User) -> None:
        self.rng, self.user, self.ledger = rng, user, Ledger()
        self.bot, self.error_rate, self.skew = "1", 0.05, timedelta()
        self.last_review, self.documents = None, {}
        self.steps = {
            **{self.work: 10, self.arrive: 3, self.score: 3, self.review: 3, self.watch: 2, self.retrain: 3},
            **{self.switch: 3, self.undo: 2, self.change_bot: 2, self.erase: 2, self.edit_help: 2},
            **{self.set_aside: 1, self.send_back: 1, self.roll_back: 1, self.set_clock: 1, self.revise: 3},
        }

    def now(self):
        return datetime.now(UTC) + self.skew

    def plan(self, length):
        """It opens with a busy day, which is enough to pause a bad bot or to prove a good one."""
        return [self.busy_day, self.work, *self.rng.choices([*self.steps], [*self.steps.values()], k=length)]

    def busy_day(self):
        self.arrive(24)
        self.score()
        self.review(everything=True)
        self.watch()

    def work(self):
        for step in (self.arrive, self.score, self.review, self.watch):
            step()

    def arrive(self, count=None, *, history=False):
        calls = [self._call(history) for _ in range(count or self.rng.randint(2, 8))]
        assert {outcome.result for outcome in importing.calls_import(calls, fair=history)} == {"created"}

    def revise(self):
        """The sender mends the live values of its latest calls."""
        for id, sent in list(self.ledger.sent.items())[-4:]:
            document = self.documents[id]
            document["revision"] += 1
            for name in (name for name in FIELDS if sent.live[name] != sent.gold[name]):
                document["fields"][name]["value"] = sent.live[name] = sent.gold[name]
                self.ledger.judged.discard((id, name))
                self.last_review = None
            (outcome,) = importing.calls_import([EngineCall.model_validate(document)])
            assert not outcome.problem

    def score(self):
        due = Item.objects.filter(call__scan__gt=0).select_related("call")
        keys, certified = list(map(key_of, due)), ModelVersion.current().certificate.threshold
        scorer.score_all()
        self.ledger.judged |= {key for key in keys if certified(key[1]) or "off" in self.ledger.modes(key)}

    def watch(self):
        audits.audits_check()
        probation.probations_check()

    def review(self, everything=False):
        """Mostly in order, and not always to the end."""
        items = self._waiting()
        if not everything:
            items = items[self.rng.choice([0, 0, 0, 3]) :][: self.rng.choice([5, 40, 40])]
        golds = {key: self.ledger.sent[key[0]].gold[key[1]] for key in map(key_of, items)}
        self.ledger.reviewed |= golds
        self.ledger.handled |= golds.keys()
        pairs = list(zip(items, golds.values(), strict=True))
        changes = [Change(item, gold_status(item, gold, FORM), gold) for item, gold in pairs[:-1]]
        items_change(changes, source=Source.PERSON, user=self.user)  # together, for speed
        for item, gold in pairs[-1:]:
            self.last_review = key_of(item), reviewing.item_settle(self._seen(item), gold, FORM).pk

    def undo(self):
        if self.last_review and undoing.decision_undo(self.last_review[1], self.user):
            del self.ledger.reviewed[self.last_review[0]]
        self.last_review = None

    def set_aside(self):
        for item in self._waiting()[:1]:
            self.ledger.handled.add(key_of(item))
            if self.rng.random() < 0.5 and not item.escalated_at:
                reviewing.item_escalate(self._seen(item), "Please listen")
            else:
                queue.item_skip(item, self.user)

    def send_back(self):
        items = Item.objects.filter(source=Source.MODEL, client=self.rng.choice(CLIENTS))
        self.ledger.handled.update(map(key_of, items.select_related("call")))
        items_send_back(items, user=self.user)

    def change_bot(self):
        """Under another name, or in silence."""
        self.bot, self.error_rate = self.rng.choice("12"), self.rng.choice([0, 0.9])

    def retrain(self):
        target = self.rng.choice([None, None, *TARGETS])
        self.ledger.target = target or self.ledger.target
        training.retrain_run(training.retrain_request(precision=target).pk)

    def roll_back(self):
        version = self.rng.choice(list(ModelVersion.objects.filter(state="ready")))
        training.model_activate(version)
        self.ledger.target = version.precision

    def switch(self):
        if held := [place for place, mode in self.ledger.switches.items() if mode != "on"]:
            place, mode = self.rng.choice(held), self.rng.choice(["on", "on", "on", "off"])
        else:
            place, mode = self.rng.choice(PLACES), self.rng.choice(["shadow", "off"])
        approval.switch_set(*place, mode)
        self.ledger.switches[place] = mode

    def erase(self):
        id = self.rng.choice(list(self.ledger.sent))
        erasure.call_erase(Call.objects.get(external_id=id))
        self.ledger.erased[id] = self.ledger.sent.pop(id)

    def edit_help(self):
        Field.objects.filter(name="agent_name").update(help=f"Hint {self.rng.random()}")
        fields.fields_changed()

    def set_clock(self):
        self.skew += timedelta(hours=self.rng.choice([-1, -1, 1]))

    def _waiting(self):
        return list(Item.objects.filter(status="needs_review").select_related("call").order_by("pk"))

    def _seen(self, item):
        return reviewing.Sighting(item, item.version, self.user)

    def _call(self, history):
        """The bot's errors look flawless, as do codes that are another call's but for their end."""
        rng, ledger = self.rng, self.ledger
        said = {name: self._code() for name in FIELDS}
        if not history and rng.random() < 0.3:
            said = {name: code[:9] for name, code in rng.choice([*ledger.sent.values()]).gold.items()}
        gold = {name: self._code() if rng.random() < self.error_rate else said[name] for name in FIELDS}
        live = {name: rng.choices([said[name], "ZZ9999", None], [18, 1, 1])[0] for name in FIELDS}
        id, ledger.calls = f"call-{ledger.calls}", ledger.calls + 1
        sent = ledger.sent[id] = Sent(ledger.calls, rng.choice(CLIENTS), self.bot, live, said, gold)
        given = {name: {"value": live[name]} for name in FIELDS}
        for name in FIELDS if history else FIELDS[: rng.random() < 0.1]:
            given[name]["gold"] = ledger.reviewed[id, name] = gold[name]
        turns = [{"speaker": "bot", "text": f"Hello, this is about patient {sent.number}."}]
        for name in FIELDS:
            turns.append({"speaker": "bot", "text": f"What is the {name.replace('_', ' ')}?"})
            turns.append({"speaker": "human", "text": " ".join(said[name])})
        metadata = {"client": sent.client, "payer": "Harborline", "bot_version": self.bot}
        self.documents[id] = {"id": id, "turns": turns, "fields": given, "metadata": metadata, "revision": 1}
        return EngineCall.model_validate(self.documents[id])

    def _code(self):
        """Some have an end, which is too long to guess."""
        end = "".join(self.rng.choices("CDFGHJKLMNPQRSTVWXYZ", k=self.rng.choice([0, 3, 3])))
        return f"AB{self.rng.randrange(10**7):07}{end}"
