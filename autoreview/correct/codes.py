"""Decodes codes and phone numbers. It can propose a value that no alternative holds."""

import math
import re
from collections.abc import Sequence
from itertools import islice

from autoreview.correct.alignment import MAX_TARGET, Hearings, align
from autoreview.correct.candidates import Candidate
from autoreview.correct.channel import Channel
from autoreview.correct.consensus import Rewrite, rewrites
from autoreview.correct.history import FieldHistory
from autoreview.correct.shapes import shape_of
from autoreview.kinds.values import fits_pattern
from autoreview.link.evidence import FieldEvidence

_READINGS = 5
_MISFIT = -10.0
_RUN = re.compile(r"(.)\1+")


def decode_codes(
    fields: Sequence[FieldEvidence], hearings: Hearings, channel: Channel, scopes: Sequence[FieldHistory]
) -> list[list[Candidate]]:
    costs, risk = hearings.costs(channel), channel.risks("code")
    seeds = [_seeds(evidence, scope) for evidence, scope in zip(fields, scopes, strict=True)]
    profiles = [
        scope.formats.profile(shape_of(seed))[0]
        for field, scope in zip(seeds, scopes, strict=True)
        for seed in field
    ]
    rewritten = rewrites(hearings, costs, seeds, profiles)
    pools = list(map(_pool, fields, scopes, rewritten))
    alignment = align(hearings, costs, [list(pool) or [""] for pool in pools])
    scores = zip(alignment.likelihood.tolist(), alignment.worst_attempt.tolist(), strict=True)
    return [
        _candidates(
            evidence,
            scope,
            pool,
            list(islice(scores, len(pool) or 1)),
            dict(zip(tried, results, strict=True)),
            risk,
        )
        for evidence, scope, pool, tried, results in zip(fields, scopes, pools, seeds, rewritten, strict=True)
    ]


def _seeds(evidence: FieldEvidence, scope: FieldHistory) -> list[str]:
    """The best readings and the usual formats; last, the live value."""
    readings = list(islice(evidence.audible, 2))
    if not readings:
        return [evidence.live_audible[:MAX_TARGET]]
    templates = scope.formats.templates(len(readings[0])) or evidence.kind.usual_shapes(evidence.locale)
    if len(readings) > 1 and shape_of(readings[0]) == shape_of(readings[1]):
        readings.pop()
    return [*readings, *templates, evidence.live_audible[:MAX_TARGET]]


def _pool(evidence: FieldEvidence, scope: FieldHistory, rewritten: list[Rewrite]) -> dict[str, bool]:
    """Candidates, each marked with whether it was found without the live value."""
    found = list(islice(evidence.audible, _READINGS))
    if found:
        best = sorted(
            rewritten[:-1],
            key=lambda r: -r.likelihood - math.log(scope.formats.shape_chance(shape_of(r.texts[0]))),
        )
        found += [
            text
            for rewrite, most in zip(best, (5, 3, 2, 1, 1), strict=False)
            for text in rewrite.texts[:most]
        ]
        found += evidence.by_ear()
        found += scope.near(found[0]) + _recounted(found[0], scope)
    pool = dict.fromkeys(filter(None, found), True)
    if evidence.live_audible:
        for value in (evidence.live_audible[:MAX_TARGET], *(rewritten[-1].texts[:2] if found else ())):
            pool.setdefault(value, False)
    return pool


def _recounted(code: str, scope: FieldHistory) -> list[str]:
    """The code with a run of one character a step longer or shorter, where that is no odder a format."""
    usual = scope.formats.shape_chance(shape_of(code))
    options = [
        option
        for run in islice(_RUN.finditer(code), 2)
        for option in (
            code[: run.start()] + code[run.start() + 1 :],
            code[: run.end()] + code[run.end() - 1 :],
        )
    ]
    return [option for option in options if scope.formats.shape_chance(shape_of(option)) > usual / 4]


def _candidates(
    evidence: FieldEvidence,
    scope: FieldHistory,
    pool: dict[str, bool],
    scores: list[tuple[float, float]],
    rewritten: dict[str, Rewrite],
    risk: dict[str, float],
) -> list[Candidate]:
    formats = [
        (shape, rewrite.likelihood + math.log(scope.formats.shape_chance(shape)))
        for seed, rewrite in rewritten.items()
        if ("#" in seed or "@" in seed) and (shape := shape_of(seed))
    ]
    candidates = []
    for (code, blind), (likelihood, worst) in zip(pool.items(), scores, strict=False):
        log_shape, log_new = scope.formats.code_chance(code)
        if not fits(code, evidence):
            log_shape, log_new = log_shape + _MISFIT, log_new + _MISFIT
        candidate = Candidate(code, likelihood, scope.with_known(code, log_new), blind, log_shape, worst)
        candidate.familiar, candidate.confusable = (
            scope.formats.opening_count(code),
            max(map(risk.__getitem__, code)),
        )
        if code == evidence.live_audible:
            live, shape = rewritten[code], shape_of(code)
            others = [score for other, score in formats if other != shape]
            candidate.other_format = max(others, default=math.nan) - likelihood - log_new
            candidate.weakest_place, candidate.weakest_vote = live.weakest_place, live.weakest_vote
        candidates.append(candidate)
    return candidates


def fits(code: str, evidence: FieldEvidence) -> bool:
    kind, definition = evidence.kind, evidence.definition
    written = kind.from_audible(code, definition, evidence.locale)
    return kind.is_whole(written) and fits_pattern(written, definition)
