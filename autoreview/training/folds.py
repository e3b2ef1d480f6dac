"""Cross-fitting: each block of calls is scored by a corrector and a verifier that never saw it."""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import product

import numpy as np

from autoreview.correct.channel import Channel
from autoreview.correct.corrector import Batch, Corrector
from autoreview.correct.history import FieldHistory, History, Record
from autoreview.correct.labels import pseudo_labels
from autoreview.kinds.audible import identity
from autoreview.link.evidence import FieldEvidence
from autoreview.link.heads import Choice, Heads, choice_of
from autoreview.model import BATCH_CALLS
from autoreview.spoken import derived
from autoreview.training.examples import Example, by_time, latest_of
from autoreview.training.lessons import lexicon_of
from autoreview.transcript.lexicon import Lexicon
from autoreview.verify.certify import VETOED, Trials
from autoreview.verify.features.table import FeatureTable
from autoreview.verify.scoring import Decoded, Score, decode, score
from autoreview.verify.shortlist import NULL
from autoreview.verify.verifier import Verifier

BLOCKS = 5
NOBODY = " "  # no call has this client, so an invented value is never offered as a known one

Progress = Callable[[str, float], None]
HeldOut = list[tuple[Example, Score]]


class View(Enum):
    """Each call is learned from and scored in every view that differs, since later calls may be like that."""

    AS_GIVEN = auto()
    AS_STRANGERS = auto()  # its payer is new
    UNHEARD = auto()  # it has no recording


@dataclass
class Block:
    examples: list[Example]
    heard: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    records: Counter[Record] = field(default_factory=Counter)
    pseudo_label_count: int = 0
    lexicon: Lexicon = field(default_factory=Lexicon)
    choices: list[Choice] = field(default_factory=list)

    def __post_init__(self) -> None:
        labelled = [(x, e) for x in self.examples for e in x.fields if x.gold.get(e.name)]
        labels = pseudo_labels([(e, x.audible_gold(e)) for x, e in labelled])
        self.heard, self.pseudo_label_count = labels.heard, labels.count
        self.lexicon = lexicon_of(lesson for example in self.examples for lesson in example.lessons)
        settled = (
            (x, e) for x in latest_of(self.examples) for e in x.fields if e.name in x.gold and not e.source
        )
        self.choices = [choice_of(e, identity(x.audible_gold(e))) for x, e in settled]
        self.records = Counter(filter(lambda record: record.value, (_record(x, e) for x, e in labelled)))


def cut_blocks(examples: list[Example]) -> tuple[Block, list[Block]]:
    """Calls that only feed the history and the channel, and the recent ones in blocks of like size."""
    ordered = by_time([example for example in examples if example.gold or example.certifies])
    latest = set(latest_of([example for example in ordered if example.gold]))
    recent = [example for example in ordered if example.certifies or example in latest]
    # Calls with the same talk stay together, or a block would be scored on words that its scorer has learned.
    homes = {example.talk: home for example, home in reversed(list(_homes(recent)))}
    blocks = [[example for example in ordered if homes.get(example.talk) == home] for home in range(BLOCKS)]
    older = Block([example for example in ordered if example.talk not in homes])
    return older, [Block(block) for block in blocks if block]


def _homes(examples: list[Example]) -> Iterable[tuple[Example, int]]:
    """Each form's calls are cut by time on their own, or a form added lately would lie in one block."""
    forms = ["".join(e.form_prefix for e in x.fields[:1]) for x in examples]
    sizes, placed = Counter(forms), Counter[str]()
    for example, form in zip(examples, forms, strict=True):
        yield example, bisect([sizes[form] * index // BLOCKS for index in range(1, BLOCKS)], placed[form])
        placed[form] += 1


def _record(example: Example, evidence: FieldEvidence) -> Record:
    value = example.audible_gold(evidence)
    if evidence.source:
        gold = example.gold[evidence.name] or ""
        built = evidence.day and derived.layout_of(gold, evidence.day, evidence.locale)
        value = f"={built[1] if built else derived.OTHER}"
    client = NOBODY if example.simulated else evidence.client
    return Record(evidence.field_id, evidence.payer, client, value[:100])


def corrector_of(blocks: Sequence[Block]) -> Corrector:
    channel, history = Channel.merged(b.heard for b in blocks), History.merged(b.records for b in blocks)
    heads = Heads.fit(choice for block in blocks for choice in block.choices)
    return Corrector(channel, history, Lexicon.merged(b.lexicon for b in blocks), heads)


@dataclass
class _Lessons:
    """Rows for fitting one verifier."""

    tables: list[FeatureTable] = field(default_factory=list)
    right: list[bool] = field(default_factory=list)

    def add(self, decoded: Decoded, owners: list[Example]) -> None:
        settled: list[bool] = []
        for example, evidence, candidates in zip(owners, decoded.fields, decoded.candidates, strict=True):
            is_settled = evidence.name in example.gold
            settled += [is_settled] * len(candidates)
            if is_settled and candidates:
                gold, live = identity(example.audible_gold(evidence)), identity(evidence.live_audible)
                keys = [identity(candidate.audible) for candidate in candidates]
                right = {live: example.is_right(evidence), NULL: example.gold[evidence.name] is None}
                self.right += [right.get(key, key == gold) for key in keys]
        self.tables.append(decoded.features.where(np.array(settled, bool)))

    def fit(self) -> Verifier:
        return Verifier.fit(FeatureTable.joined(self.tables), self.right) if self.tables else Verifier()


def verify_blocks(
    older: Block, blocks: list[Block], progress: Progress
) -> tuple[dict[View, HeldOut], list[FieldHistory], Verifier]:
    """Held-out scores for all fields, the history that each saw, and the verifier that learns from all."""
    count, views = len(blocks), _views_of(blocks)
    correctors = {
        frozenset({a, b}): corrector_of(
            [older, *(block for i, block in enumerate(blocks) if i not in (a, b))]
        )
        for a in range(count)
        for b in range(a, count)
    }
    # The verifier that judges block k learns from the others, decoded without their own labels or k's.
    lessons, final = [_Lessons() for _ in blocks], _Lessons()
    tests: list[list[tuple[View, list[Example], Decoded]]] = [[] for _ in blocks]
    for own, block in enumerate(blocks):
        progress("Correcting the answers", 0.25 + 0.45 * own / count)
        for start in range(0, len(block.examples), BATCH_CALLS):
            chunk = block.examples[start : start + BATCH_CALLS]
            owners = [example for example in chunk for _ in example.fields]
            batch = Batch([evidence for example in chunk for evidence in example.fields])
            batches = {
                view: Batch([e.unheard() for e in batch.fields]) if view is View.UNHEARD else batch
                for view in views
            }
            for judged, view in product(range(count), views):
                corrector = correctors[frozenset({own, judged})]
                decoded = decode(batches[view], corrector, as_strangers=view is View.AS_STRANGERS)
                (final if judged == own else lessons[judged]).add(decoded, owners)
                if judged == own:
                    tests[own].append((view, owners, decoded))
    held_out: dict[View, HeldOut] = {view: [] for view in views}
    for judged in range(count):
        progress("Training the verifier", 0.7 + 0.27 * judged / (count + 1))
        verifier = lessons[judged].fit()
        for view, owners, decoded in tests[judged]:
            held_out[view] += zip(owners, score(decoded, verifier), strict=True)
    scopes = [
        s for test in tests for view, _, decoded in test if view is View.AS_GIVEN for s in decoded.scopes
    ]
    return held_out, scopes, final.fit()


def _views_of(blocks: list[Block]) -> list[View]:
    firsts = [evidence for block in blocks for example in block.examples for evidence in example.fields[:1]]
    has_payers = any(evidence.payer or evidence.client for evidence in firsts)
    has_hearings = any(evidence.call_is_heard for evidence in firsts)
    return [View.AS_GIVEN, *[View.AS_STRANGERS] * has_payers, *[View.UNHEARD] * has_hearings]


def trials_of(held_out: HeldOut, of_nulls: bool = False) -> Trials:
    """Of the live values, or of the null ones: each sort keeps the promise alone."""
    labels = Counter(entry.evidence.field_id for x, entry in held_out if entry.evidence.name in x.gold)
    held_out = [pair for pair in held_out if (pair[1].evidence.live is None) == of_nulls]
    place = {id(entry): index for index, (_, entry) in enumerate(held_out)}
    numbers: dict[str, int] = {}
    return Trials(
        field=np.array([entry.evidence.field_id for _, entry in held_out], str),
        call=np.array([numbers.setdefault(example.talk, len(numbers)) for example, _ in held_out], np.intp),
        score=np.array([VETOED if entry.veto else entry.probability for _, entry in held_out], float),
        right=np.array([example.is_right(entry.evidence) for example, entry in held_out], bool),
        settled=np.array([entry.evidence.name in example.gold for example, entry in held_out], bool),
        stranger=np.array([entry.payer_is_new for _, entry in held_out], bool),
        source=np.array([place.get(id(entry.source), n) for n, (_, entry) in enumerate(held_out)], np.intp),
        labels=labels,
        heard=np.array([entry.evidence.call_is_heard for _, entry in held_out], bool),
    )
