"""From reviewed calls to a certified model.

The calls are cut into blocks by time. Each block is scored by a channel, history and verifier that never
saw it, and those scores set the thresholds. The model that is returned learns from every block.
"""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import accumulate, pairwise, product

import numpy as np

from autoreview import derived, values
from autoreview.answers import finder_for
from autoreview.asr.lessons import lessons_of, lexicon_of, word_model
from autoreview.asr.lexicon import Lexicon
from autoreview.asr.word_features import Lesson
from autoreview.calls import Call
from autoreview.cascade.cases import Case, cases_of
from autoreview.cascade.extras import Extras
from autoreview.cascade.fitting import fit_cascade
from autoreview.cascade.rows import Row
from autoreview.correct.channel import Channel
from autoreview.correct.corrector import Batch, Corrector
from autoreview.correct.history import History, Record, Scope
from autoreview.correct.labels import pseudo_labels
from autoreview.errors import InputError
from autoreview.evaluate.baseline import Sample, fit_baselines
from autoreview.evidence import Evidence, gather
from autoreview.fields import DEFAULT_PRECISION, Form
from autoreview.model import BATCH_CALLS, Model, fingerprint
from autoreview.plain import identity, to_plain
from autoreview.verify.certify import VETOED, Trials, certify
from autoreview.verify.scoring import Decoded, Score, decode, score
from autoreview.verify.verifier import Verifier

Progress = Callable[[str, float], None]

BLOCKS = 5
RECENT_FIELDS = 12_000  # the verifier and the certificate each use at most this many; older ones are history
_UNSETTLED_COST = 20


@dataclass(eq=False)
class Example:
    """A call reduced to what training needs."""

    id: str
    time: datetime | None
    fair: bool
    fields: list[Evidence]
    gold: dict[str, str | None]  # settled fields only
    certifies: bool = False
    lessons: list[Lesson] = field(default_factory=list)  # for the word-error model
    cases: list[Case] = field(
        default_factory=list
    )  # one for each field, where language models will read them

    def is_right(self, evidence: Evidence) -> bool:
        gold = self.gold.get(evidence.name)
        return gold is not None and values.same(evidence.live, gold, evidence.definition, evidence.locale)

    def plain_gold(self, evidence: Evidence) -> str:
        return to_plain(self.gold.get(evidence.name) or "", evidence.definition, evidence.locale)


HeldOut = list[tuple[Example, Score]]


@dataclass
class Block:
    examples: list[Example]
    heard: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    records: Counter[Record] = field(default_factory=Counter)
    pseudo_label_count: int = 0
    lexicon: Lexicon = field(default_factory=Lexicon)

    def __post_init__(self) -> None:
        labelled = [(x, e) for x in self.examples for e in x.fields if x.gold.get(e.name)]
        labels = pseudo_labels([(e, x.plain_gold(e)) for x, e in labelled])
        self.heard, self.pseudo_label_count = labels.heard, labels.count
        self.lexicon = lexicon_of(lesson for example in self.examples for lesson in example.lessons)
        self.records = Counter(filter(lambda record: record.value, (_record(x, e) for x, e in labelled)))


def train(
    calls: Iterable[Call],
    form: Form,
    *,
    precision: float = DEFAULT_PRECISION,
    fair: Container[str] | None = None,
    progress: Progress | None = None,
    extras: Extras | None = None,
) -> Model:
    """`calls` come in order of arrival; `fair` holds the ids of those that may certify (None: all).

    Too few labels give a model without approvals. No gold value at all raises `InputError`.
    `extras` adds language models, which are used if they help.
    """
    return cross_fit(calls, form, precision, fair, progress or (lambda stage, done: None), extras)[0]


def cross_fit(
    calls: Iterable[Call],
    form: Form,
    precision: float,
    fair: Container[str] | None,
    progress: Progress,
    extras: Extras | None = None,
) -> tuple[Model, list[HeldOut]]:
    """The model, and the held-out scores that certify it."""
    if not 0.5 <= precision < 1:
        raise InputError("The precision target must be at least 0.5 and below 1, such as 0.99.")
    fast = _part(progress, 0, 0.1) if extras else progress
    fast("Reading the calls", 0.0)
    examples = _examples(calls, form, fair, with_cases=extras is not None)
    window = _window(examples)
    fast("Building pseudo-labels", 0.2)
    older, blocks = _blocks(examples)
    held_out, scopes, verifier = _verify_blocks(older, blocks, fast)
    targets = {name: (d.precision or precision) if d.critical else None for name, d in form.fields.items()}
    cascade, rows = None, _rows(blocks, held_out) if extras else []
    if extras and rows:
        sure = max([precision, *filter(None, targets.values())])
        fitted = fit_cascade(rows, {x.id for x in window}, sure, extras, _part(progress, 0.1, 0.97))
        cascade, owners = fitted.cascade, [example for example, _ in held_out[0]]
        held_out = [list(zip(owners, scores, strict=True)) for scores in fitted.scores]
        for example in window:
            example.certifies = example.id not in fitted.spent
        window = [example for example in window if example.certifies]
    progress("Certifying", 0.97)
    baselines = _baselines(held_out[0], scopes, rows)
    held_out = [[pair for pair in pairs if pair[0].certifies] for pairs in held_out]
    certificate = certify(_trials(held_out[0]), precision, targets, *map(_trials, held_out[1:]))
    certificate = certificate.model_copy(update={"window": (window[0].id, window[-1].id) if window else None})
    everything = [older, *blocks]
    labels = sum(len(example.gold) for example in examples)
    pseudo = sum(block.pseudo_label_count for block in everything)
    model = Model(form, _corrector(everything), verifier, certificate, labels, pseudo, cascade, baselines)
    model = replace(model, words=word_model([lesson for example in examples for lesson in example.lessons]))
    return replace(model, trained_on=frozenset(fingerprint(x.fields) for x in examples if x.gold)), held_out


def _part(progress: Progress, start: float, end: float) -> Progress:
    return lambda stage, done: progress(stage, start + done * (end - start))


def _rows(blocks: list[Block], held_out: list[HeldOut]) -> list[Row]:
    fields = [(i, x, case) for i, block in enumerate(blocks) for x in block.examples for case in x.cases]
    return [
        Row(
            case,
            [s for _, s in pairs],
            i,
            case.evidence.name in x.gold,
            x.is_right(case.evidence),
            x.plain_gold(case.evidence),
        )
        for (i, x, case), *pairs in zip(fields, *held_out, strict=True)
    ]


def _baselines(held_out: HeldOut, scopes: list[Scope], rows: list[Row]) -> dict[str, str]:
    """The paper's plain models, which `evaluate` compares with."""
    settled = [(i, x, s.evidence) for i, (x, s) in enumerate(held_out) if s.evidence.name in x.gold]
    samples = [
        Sample(e, scopes[i], *((rows[i].case, rows[i].outputs) if rows else ())) for i, _, e in settled
    ]
    return fit_baselines(samples, [example.is_right(evidence) for _, example, evidence in settled])


def _examples(
    calls: Iterable[Call], form: Form, fair: Container[str] | None, with_cases: bool
) -> list[Example]:
    finder = finder_for(form)
    examples: dict[str, Example] = {}  # a call given twice is still one trial
    for call in calls:
        gold = {
            name: given.gold for name, given in call.fields.items() if given.reviewed and name in form.fields
        }
        is_fair = (fair is None or call.id in fair) and not call.simulated
        if gold or (is_fair and call.id not in examples):
            examples[call.id] = Example(call.id, call.started_at, is_fair, gather(call, finder), gold)
            examples[call.id].lessons = lessons_of(call, examples[call.id].fields)
            if with_cases:
                examples[call.id].cases = cases_of(call, examples[call.id].fields, finder)
    if not any(example.gold for example in examples.values()):
        raise InputError("There is nothing to learn from: no defined field has a gold value yet.")
    return list(examples.values())


def _window(examples: list[Example]) -> list[Example]:
    """The stretch of fair arrivals that certifies, chosen by what is settled and never by what is right.

    A backlog that reviewers have not reached lies outside it; stragglers inside it count as wrong.
    """
    fair = [example for example in examples if example.fair]
    best, start, total = (0.0, 0, 0), 0, 0.0
    for index, example in enumerate(fair):
        if total < 0:
            start, total = index, 0.0
        waiting = sum(e.live is not None and e.name not in example.gold for e in example.fields)
        total += len(example.gold) - _UNSETTLED_COST * waiting
        if total >= best[0]:
            best = (total, start, index + 1)
    window = _latest(_by_time(fair[best[1] : best[2]]))
    for example in window:
        example.certifies = True
    return window


def _by_time(examples: list[Example]) -> list[Example]:
    timed = all(example.time for example in examples)
    return sorted(examples, key=lambda example: example.time or 0) if timed else examples


def _latest(examples: list[Example]) -> list[Example]:
    sizes = accumulate(len(example.fields) for example in reversed(examples))
    return examples[len(examples) - sum(size <= RECENT_FIELDS for size in sizes) :]


def _blocks(examples: list[Example]) -> tuple[Block, list[Block]]:
    """Calls that only feed the history and the channel, and the recent ones in blocks of like size."""
    ordered = _by_time([example for example in examples if example.gold or example.certifies])
    latest = set(_latest([example for example in ordered if example.gold]))
    recent = [example for example in ordered if example.certifies or example in latest]
    older = Block([example for example in ordered if not example.certifies and example not in latest])
    cuts = [len(recent) * index // BLOCKS for index in range(BLOCKS + 1)]
    return older, [Block(recent[start:end]) for start, end in pairwise(cuts) if end > start]


def _record(example: Example, evidence: Evidence) -> Record:
    value = example.plain_gold(evidence)
    if evidence.source:
        gold = example.gold[evidence.name] or ""
        built = evidence.day and derived.layout_of(gold, evidence.day, evidence.locale)
        value = f"={built[1] if built else derived.OTHER}"
    return Record(evidence.name, evidence.payer, evidence.client, value[:100])


def _corrector(blocks: Sequence[Block]) -> Corrector:
    channel, history = Channel.merged(b.heard for b in blocks), History.merged(b.records for b in blocks)
    return Corrector(channel, history, Lexicon.merged(b.lexicon for b in blocks))


@dataclass
class _Lessons:
    """Rows for fitting one verifier."""

    rows: list[np.ndarray] = field(default_factory=list)
    right: list[bool] = field(default_factory=list)

    def add(self, decoded: Decoded, owners: list[Example]) -> None:
        settled: list[bool] = []
        for example, evidence, candidates in zip(owners, decoded.fields, decoded.candidates, strict=True):
            is_settled = evidence.name in example.gold
            settled += [is_settled] * len(candidates)
            if is_settled and candidates:
                gold, live = identity(example.plain_gold(evidence)), identity(evidence.live_plain)
                keys = [identity(candidate.plain) for candidate in candidates]
                self.right += [example.is_right(evidence) if key == live else key == gold for key in keys]
        self.rows.append(decoded.rows[np.array(settled, bool)])

    def fit(self) -> Verifier:
        return Verifier.fit(np.concatenate(self.rows), self.right) if self.rows else Verifier()


def _verify_blocks(
    older: Block, blocks: list[Block], progress: Progress
) -> tuple[list[HeldOut], list[Scope], Verifier]:
    """Held-out scores for all fields, the history that each saw, and the verifier that learns from them all.

    Where calls name their payer, each is also learned from and scored as if that payer were new; those
    scores are the second of the list.
    """
    count = len(blocks)
    has_payers = any(e.payer or e.client for block in blocks for x in block.examples for e in x.fields[:1])
    modes = (False, True) if has_payers else (False,)
    correctors = {
        frozenset({a, b}): _corrector([older, *(block for i, block in enumerate(blocks) if i not in (a, b))])
        for a in range(count)
        for b in range(a, count)
    }
    # The verifier that judges block k learns from the others, decoded without their own labels or k's.
    lessons, final = [_Lessons() for _ in blocks], _Lessons()
    tests: list[list[tuple[bool, list[Example], Decoded]]] = [[] for _ in blocks]
    for own, block in enumerate(blocks):
        progress("Correcting the answers", 0.25 + 0.45 * own / count)
        for start in range(0, len(block.examples), BATCH_CALLS):
            chunk = block.examples[start : start + BATCH_CALLS]
            owners = [example for example in chunk for _ in example.fields]
            batch = Batch([evidence for example in chunk for evidence in example.fields])
            for judged, as_strangers in product(range(count), modes):
                decoded = decode(batch, correctors[frozenset({own, judged})], as_strangers)
                (final if judged == own else lessons[judged]).add(decoded, owners)
                if judged == own:
                    tests[own].append((as_strangers, owners, decoded))
    held_out: list[HeldOut] = [[] for _ in modes]
    for judged in range(count):
        progress("Training the verifier", 0.7 + 0.27 * judged / (count + 1))
        verifier = lessons[judged].fit()
        for as_strangers, owners, decoded in tests[judged]:
            held_out[as_strangers] += zip(owners, score(decoded, verifier), strict=True)
    scopes = [
        s for test in tests for as_strangers, _, decoded in test if not as_strangers for s in decoded.scopes
    ]
    return held_out, scopes, final.fit()


def _trials(held_out: HeldOut) -> Trials:
    place = {id(entry): index for index, (_, entry) in enumerate(held_out)}
    numbers: dict[str, int] = {}
    return Trials(
        field=np.array([entry.evidence.name for _, entry in held_out], str),
        call=np.array([numbers.setdefault(example.id, len(numbers)) for example, _ in held_out], np.intp),
        score=np.array([VETOED if entry.veto else entry.probability for _, entry in held_out], float),
        right=np.array([example.is_right(entry.evidence) for example, entry in held_out], bool),
        settled=np.array([entry.evidence.name in example.gold for example, entry in held_out], bool),
        stranger=np.array([entry.is_stranger for _, entry in held_out], bool),
        source=np.array([place[id(entry.source or entry)] for _, entry in held_out], np.intp),
    )
