"""Runs every method that a model allows over the same reviewed fields."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from autoreview.extras.evaluation.baseline import VARIANTS, Sample, baseline_chances, best_reading
from autoreview.extras.language_models.cascade.cascade import Cascade
from autoreview.extras.language_models.cascade.components import Name, Outage, Output, signal
from autoreview.extras.language_models.cascade.stage import is_unsure, rescored
from autoreview.extras.language_models.cases import MAX_ALTERNATIVES, Case, cases_of
from autoreview.extras.language_models.llm.client import Client
from autoreview.extras.language_models.llm.direct import is_for_hosted_tuning
from autoreview.forms.slots import slots_of
from autoreview.kinds import values
from autoreview.kinds.audible import identity, to_audible
from autoreview.link.evidence import FieldEvidence
from autoreview.model import Model, fingerprint
from autoreview.schema.calls import Call
from autoreview.schema.errors import InputError
from autoreview.schema.profiles import talk_of
from autoreview.schema.reasons import Reason
from autoreview.spoken import derived
from autoreview.training.examples import gold_values
from autoreview.verify.scoring import Score

OURS = "auto-review"
FAST = "fast-path"
NEVER = -1.0  # the score of a field that no threshold approves

Result = TypeVar("Result")


@dataclass(frozen=True)
class Method:
    name: str
    approved: NDArray[np.bool_]
    chances: NDArray[np.float64] | None = None  # None for a method that only says yes or no
    extracted: list[str] | None = None
    cost: NDArray[np.float64] | None = None  # seconds for each field: on the clock, and of this process's CPU
    outages: int = 0
    alternatives: int | None = None  # how many it was shown, where that is the experiment


@dataclass(frozen=True)
class Comparison:
    calls: int
    fields: NDArray[np.str_]
    right: NDArray[np.bool_]
    gold: list[str]
    methods: list[Method]
    notes: list[str] = field(default_factory=list)


def compare(model: Model, calls: Iterable[Call], llm: Client | None = None) -> Comparison:
    """Calls that trained the model are left out. Raises `InputError` if no gold value remains."""
    unseen, notes = _unseen(model, calls)
    if not model.baselines:
        notes.append("The paper's XGBoost is left out: only a model made by `autoreview train` holds it.")
    run = _Run(model.for_any_call(), unseen, llm)
    if unlike := sum(verdict.code == Reason.UNLIKE for verdict in model.verdicts(run.final)):
        notes.append(f"{unlike:,} approvals are on calls unlike those that certified, so `check` flags them.")
    methods = [*run.ours(), *run.simple(), *run.baselines(), *run.language_models(), *run.by_alternatives()]
    notes += [f"{name} failed on {count:,} fields. {why}" for (name, why), count in run.outages.items()]
    fields = [run.scores[index].evidence for index in run.reviewed]
    golds = [run.owners[index].fields[e.name].gold for index, e in zip(run.reviewed, fields, strict=True)]
    pairs = list(zip(fields, golds, strict=True))
    return Comparison(
        len(unseen),
        np.array([evidence.field_id for evidence in fields]),
        np.array(
            [gold is not None and values.same(e.live, gold, e.definition, e.locale) for e, gold in pairs]
        ),
        [_comparable(gold or "", evidence) for evidence, gold in pairs],
        methods,
        notes,
    )


def _cascade_of(model: Model) -> Cascade | None:
    return model.cascade if isinstance(model.cascade, Cascade) else None


def _unseen(model: Model, calls: Iterable[Call]) -> tuple[list[Call], list[str]]:
    cascade = _cascade_of(model)
    forms, is_hosted = model.forms, bool(cascade and cascade.components.hosted_model)
    reviewed = {call.id: call for call in calls if gold_values(call, forms.for_call(call))}
    if not reviewed:
        raise InputError(
            "there is nothing to evaluate: no field of the model has a gold value in these calls"
        )
    unseen = [
        call
        for call in reviewed.values()
        if fingerprint(call.id, {s.name: s.live for s in slots_of(call, forms.for_call(call)) if s.given})
        not in model.trained_on
        and talk_of(call) not in model.trained_on
        and not (is_hosted and is_for_hosted_tuning(call.id))
    ]
    if not unseen:
        raise InputError(
            "the model was trained on all of these calls, so their figures would flatter it; "
            "evaluate on calls that were kept out of training"
        )
    seen = len(reviewed) - len(unseen)
    cause = "trained the model" + (", or may have tuned the hosted one," if is_hosted else "")
    return unseen, [f"{seen:,} calls {cause} and are left out."] if seen else []


def _comparable(value: str, evidence: FieldEvidence) -> str:
    return identity(to_audible(value, evidence.definition, evidence.locale)) if value else ""


class _Run:
    """Whole calls are scored, since one field may be built from another; methods keep the reviewed fields."""

    def __init__(self, model: Model, calls: list[Call], llm: Client | None) -> None:
        self.model, self.fast, self.calls, self.llm = model, replace(model, cascade=None), calls, llm
        self.costs: dict[str, NDArray[np.float64]] = {}
        self.outages = Counter[tuple[str, str]]()
        self.scores: list[Score] = []
        self._timed(FAST, lambda: self.scores.extend(self.fast.scores(calls)))
        by_id = {call.id: call for call in calls}
        self.owners = [by_id[entry.evidence.call] for entry in self.scores]
        given = [
            call.fields.get(entry.evidence.name) for call, entry in zip(self.owners, self.scores, strict=True)
        ]
        self.reviewed = [index for index, value in enumerate(given) if value and value.reviewed]
        self.cases: list[Case] = []
        self.outputs: dict[Name, list[Output]] = {}
        self.final = self.scores
        self.cascade = _cascade_of(model)
        if self.cascade:
            self._consult(self.cascade)

    def _consult(self, cascade: Cascade) -> None:
        pairs = zip(self.owners, self.scores, strict=True)
        self.cases = [cases_of(call, [entry.evidence])[0] for call, entry in pairs]
        for name in cascade.components.adapters:  # loading is no part of the time for a field
            cascade.components.run(name, self.cases[:2], None)
        self.final = self._timed(OURS, lambda: cascade.rescore(self.scores, self.owners, self.llm))
        self.outputs = {name: self._ask(name, name, self.cases) for name in cascade.components.names}

    def _timed(self, name: str, work: Callable[[], Result]) -> Result:
        before = np.array([time.perf_counter(), time.process_time()])
        result = work()
        self.costs[name] = (np.array([time.perf_counter(), time.process_time()]) - before) / len(self.scores)
        return result

    def _ask(self, method: str, name: Name, cases: list[Case]) -> list[Output]:
        assert self.cascade
        components = self.cascade.components
        outputs = self._timed(method, lambda: components.run(name, cases, self.llm))
        self.outages.update((method, output.reason) for output in outputs if isinstance(output, Outage))
        return outputs

    def ours(self) -> list[Method]:
        cascade = self.cascade
        if not cascade:
            return [self._certified(OURS, self.scores, FAST)]
        methods = [self._certified(OURS, self.final, FAST, OURS), self._certified(FAST, self.scores, FAST)]
        indexes = [index for index, entry in enumerate(self.scores) if is_unsure(entry, cascade.sure)]
        for finding in cascade.findings:
            name, outputs = finding.name, self.outputs[finding.name]
            unsure = [
                (self.scores[i], self.cases[i], {name: signal(name, self.cases[i], outputs[i])})
                for i in indexes
            ]
            scores = rescored(self.scores, unsure, finding.alone.judge(unsure))
            cost = self.costs[FAST] + self.costs[name] * len(indexes) / len(self.scores)
            methods.append(replace(self._certified(f"{FAST}+{name}", scores), cost=cost))
        return methods

    def simple(self) -> list[Method]:
        readings = [best_reading(entry.evidence) for entry in self.scores]
        methods = [
            self._method("approve-all", [entry.evidence.live is not None for entry in self.scores]),
            self._extraction("extraction", [entry.extracted or "" for entry in self.scores], FAST),
            self._extraction("best-alternative", self._with_derived(readings)),
        ]
        if corrected := self.outputs.get("aec"):
            pairs = zip(self.cases, corrected, strict=True)
            readings = [case.reading(text) if isinstance(text, str) else "" for case, text in pairs]
            methods.append(self._extraction("best-alternative+aec", self._with_derived(readings), "aec"))
        return methods

    def _with_derived(self, readings: list[str]) -> list[str]:
        """A value built from the name takes the name's reading."""
        place = {id(entry): index for index, entry in enumerate(self.scores)}
        for index, entry in enumerate(self.scores):
            if entry.source and entry.evidence.day:
                customary, *_ = derived.written_dates(entry.evidence.day, entry.evidence.locale).values()
                readings[index] = f"{readings[place[id(entry.source)]]} {customary}"
        return readings

    def baselines(self) -> Iterable[Method]:
        samples = [
            Sample(
                entry.evidence,
                self.model.corrector.scope(entry.evidence),
                self.cases[index] if self.cases else None,
                {name: outputs[index] for name, outputs in self.outputs.items()},
            )
            for index, entry in enumerate(self.scores)
        ]
        for variant, trees in self.model.baselines.items():
            chances = self._timed(variant, lambda: baseline_chances(variant, trees, samples))  # noqa: B023
            down = [any(isinstance(s.outputs[name], Outage) for name in VARIANTS[variant]) for s in samples]
            scores = np.where(down, NEVER, chances)
            yield self._method(variant, scores >= 0.5, scores, costs=(variant, *VARIANTS[variant]), down=down)

    def language_models(self) -> Iterable[Method]:
        pairs = zip(self.cases, self.outputs.get("aec", ()), strict=False)
        corrected = [case.corrected(text) if isinstance(text, str) else case for case, text in pairs]
        for name, outputs in self.outputs.items():
            if name not in ("aec", "aed"):
                yield self._direct(name, outputs, name)
                if corrected:
                    method = f"{name}+aec"
                    yield self._direct(method, self._ask(method, name, corrected), method, "aec")

    def _direct(self, name: str, outputs: list[Output], *costs: str) -> Method:
        down = [isinstance(output, Outage) for output in outputs]
        if "extraction" in name:
            texts = [output if isinstance(output, str) else "" for output in outputs]
            return replace(self._extraction(name, texts, *costs), outages=sum(down[i] for i in self.reviewed))
        chances = np.array([(1 + np.tanh(o / 2)) / 2 if isinstance(o, float) else NEVER for o in outputs])
        graded = chances if name.startswith("tuned") else None
        return self._method(name, chances > 0.5, graded, costs=costs, down=down)

    def by_alternatives(self) -> Iterable[Method]:
        most = max((len(turn.alternatives or ()) for call in self.calls for turn in call.turns), default=1)
        for count in range(1, min(max(most, 1), MAX_ALTERNATIVES) + 1):
            scores = list(self.fast.scores(_shortened(call, count) for call in self.calls))
            extracted = self._extraction("", [entry.extracted or "" for entry in scores]).extracted
            method = self._certified(f"alternatives-{count}", scores)
            yield replace(method, extracted=extracted, alternatives=count)

    def _certified(self, name: str, scores: list[Score], *costs: str) -> Method:
        verdicts = list(self.model.verdicts(scores))
        chances = [NEVER if s.veto or (s.source and s.source.veto) else s.probability for s in scores]
        approved = [verdict.decision == "approve" for verdict in verdicts]
        return self._method(name, approved, chances, costs=costs, down=[bool(v.outage) for v in verdicts])

    def _extraction(self, name: str, readings: list[str], *costs: str) -> Method:
        """The paper's rule: approve a live value that equals the extracted one."""
        fields = [entry.evidence for entry in self.scores]
        found = [
            _comparable(r, e) if e.source else identity(r) for r, e in zip(readings, fields, strict=True)
        ]
        agrees = [bool(f) and f == identity(e.live_audible) for f, e in zip(found, fields, strict=True)]
        return replace(self._method(name, agrees, costs=costs), extracted=[found[i] for i in self.reviewed])

    def _method(
        self,
        name: str,
        approved: Sequence[bool] | NDArray[np.bool_],
        chances: Sequence[float] | NDArray[np.float64] | None = None,
        costs: Sequence[str] = (),
        down: Sequence[bool] = (),
    ) -> Method:
        return Method(
            name,
            np.array(approved, bool)[self.reviewed],
            None if chances is None else np.array(chances, float)[self.reviewed],
            cost=np.sum([self.costs[part] for part in costs], axis=0) if costs else None,
            outages=sum(down[index] for index in self.reviewed) if down else 0,
        )


def _shortened(call: Call, count: int) -> Call:
    turns = [
        turn.model_copy(update={"alternatives": turn.alternatives[:count]}) if turn.alternatives else turn
        for turn in call.turns
    ]
    return call.model_copy(update={"turns": turns})
