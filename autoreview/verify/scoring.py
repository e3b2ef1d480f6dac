"""Scores fields: the one path that checking, training and certifying all take."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from itertools import islice

from autoreview.correct.candidates import Candidate
from autoreview.correct.corrector import Batch, Corrector
from autoreview.correct.history import FieldHistory
from autoreview.correct.labels import register_of
from autoreview.kinds.audible import from_audible, identity, to_audible
from autoreview.kinds.values import fits_pattern
from autoreview.link.evidence import FieldEvidence
from autoreview.schema.profiles import Profile
from autoreview.schema.reasons import Reason
from autoreview.spoken import derived
from autoreview.verify.consistency import inconsistency
from autoreview.verify.features import SOURCES
from autoreview.verify.features.table import FeatureTable, Source
from autoreview.verify.shortlist import Shortlist, plain_reading
from autoreview.verify.verifier import Verifier
from autoreview.verify.vetoes import veto


@dataclass(slots=True)
class Score:
    evidence: FieldEvidence
    ranked: list[tuple[str, float]] = field(
        default_factory=list
    )  # audible values and probabilities, best first
    probability: float = 0.0  # of the live value
    extracted: str | None = None  # the audible value read without sight of the live value
    veto: Reason | None = None
    outage: str | None = None  # what went wrong, where that is the veto
    source: "Score | None" = None
    payer_is_new: bool = False  # its payer's formats and names are not known yet
    profile: Profile | None = None  # of its call; None in training
    believed: Container[str] = ()  # as in `Decoded`


@dataclass(frozen=True)
class Decoded:
    """A batch's shortlisted candidates, and a row of features for each, in order."""

    fields: Sequence[FieldEvidence]
    scopes: list[FieldHistory]
    candidates: list[list[Candidate]]
    believed: list[set[str]]  # the identities that the reader takes each field's words to give
    features: FeatureTable


def decode(
    batch: Batch, corrector: Corrector, as_strangers: bool = False, sources: Sequence[Source] = SOURCES
) -> Decoded:
    """`as_strangers` treats each field as if its payer had never been seen."""
    scopes = [corrector.scope(evidence, as_strangers) for evidence in batch.fields]
    misheard = [corrector.lexicon.expected_errors(evidence.words) for evidence in batch.fields]
    fitted = map(corrector.heads.beliefs, batch.fields)
    shortlists = list(map(Shortlist, batch.fields, corrector.decode(batch, scopes), scopes, misheard, fitted))
    candidates = [shortlist.candidates for shortlist in shortlists]
    believed = [one.believed(corrector.heads.least_belief(one.evidence)) for one in shortlists]
    return Decoded(batch.fields, scopes, candidates, believed, FeatureTable.of(shortlists, sources))


def score(decoded: Decoded, verifier: Verifier) -> list[Score]:
    """The fields of one call must be next to each other."""
    probabilities = iter(verifier.probabilities(decoded.features).tolist())
    scores = [
        _score(evidence, candidates, list(islice(probabilities, len(candidates))), believed, scope)
        for evidence, candidates, believed, scope in zip(
            decoded.fields, decoded.candidates, decoded.believed, decoded.scopes, strict=True
        )
    ]
    for index, entry in enumerate(scores):
        entry.payer_is_new = decoded.scopes[index].payer_is_new and register_of(entry.evidence) is not None
        if entry.evidence.source:
            _derive(entry, _source(scores, index), decoded.scopes[index])
    return scores


def _score(
    evidence: FieldEvidence,
    candidates: list[Candidate],
    probabilities: list[float],
    believed: set[str],
    scope: FieldHistory,
) -> Score:
    live = identity(evidence.live_audible)
    result = Score(
        evidence, veto=veto(evidence, live in believed) or inconsistency(evidence), believed=believed
    )
    keys = [identity(candidate.audible) for candidate in candidates]
    # With no reviews to say otherwise, what was plainly said or spelled comes before any commoner value.
    audible = None if scope.widest.size else plain_reading(evidence)
    if audible and audible in believed and fits_pattern(evidence.audible[audible], evidence.definition):
        at, top = keys.index(audible), probabilities.index(max(probabilities))
        probabilities[at], probabilities[top] = probabilities[top], probabilities[at]
    total = max(1.0, sum(probabilities))  # at most one of them is right
    result.ranked = sorted(
        [(candidate.audible, p / total) for candidate, p in zip(candidates, probabilities, strict=True)],
        key=lambda entry: -entry[1],
    )
    result.probability = (
        probabilities[keys.index(live)] / total if live in keys and (live or not evidence.live) else 0.0
    )
    blind = (c.audible for c in candidates if c.blind and identity(c.audible) in believed)
    result.extracted = next(blind, None)
    if evidence.definition.critical and not evidence.source and identity(result.extracted or "") != live:
        result.veto = result.veto or Reason.NOT_EXTRACTED
    return result


def _source(scores: list[Score], index: int) -> Score:
    own = scores[index].evidence
    return next(s for s in scores[index - own.position :] if s.evidence.name == own.source)


def _derive(entry: Score, source: Score, scope: FieldHistory) -> None:
    """Score "my name and today's date" from the name's own scores."""
    evidence, name_field = entry.evidence, source.evidence
    entry.source = source
    if evidence.day is None:
        entry.veto = entry.veto or Reason.NOT_DERIVED
        return
    dates = derived.written_dates(evidence.day, evidence.locale)
    shares = _layout_shares(list(dates), scope)
    usual = max(shares, key=shares.__getitem__)

    def written(name: str) -> str:
        return f"{from_audible(name, name_field.definition, evidence.locale)} {dates[usual]}"

    entry.ranked = [(written(name), p * shares[usual]) for name, p in source.ranked if name]
    entry.extracted = source.extracted and written(source.extracted)
    name, layout = derived.layout_of(evidence.live or "", evidence.day, evidence.locale) or ("", usual)
    name = identity(to_audible(name, name_field.definition, evidence.locale))
    entry.probability = (
        next((p for audible, p in source.ranked if identity(audible) == name), 0.0) * shares[layout]
    )
    if not name or name != identity(name_field.live_audible):
        entry.veto = entry.veto or Reason.NOT_DERIVED
    elif source.veto:
        entry.veto = entry.veto or Reason.SOURCE_IN_DOUBT
    elif evidence.definition.critical and identity(source.extracted or "") != name:
        entry.veto = entry.veto or Reason.NOT_EXTRACTED


def _layout_shares(layouts: list[str], scope: FieldHistory) -> dict[str, float]:
    """How often such a reference has each layout of the date. `derived.OTHER` counts those with none."""
    shares = {layout: 0.6 if layout == layouts[0] else 0.05 for layout in layouts}
    for level in (scope.widest, scope) if scope.parent else (scope,):
        total = level.layouts.total() + 1
        shares = {layout: (level.layouts[layout] + share) / total for layout, share in shares.items()}
    return shares
