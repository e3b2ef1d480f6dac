"""Fits the networks."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from autoreview.link.pieces import WINDOW, Pieces
from autoreview.link.queries import padded, phrase_pieces
from autoreview.link.reader import SKIM_STRIDE
from autoreview.link.rows import row_inputs
from autoreview.spoken.readings import GIVING, Role
from teaching.lessons import Lesson
from teaching.networks import Networks

_ENCODER_RATE, _HEAD_RATE, _MATRIX_RATE = 1.8e-4, 1.8e-3, 2e-3
_WARM_UP = 0.015
_UNKNOWN = 100  # the piece that stands for a word the recogniser lost


@dataclass(frozen=True)
class Reply:
    roles: Tensor
    pointer: Tensor
    not_given: Tensor
    choices: Tensor
    in_row: Tensor
    first_choices: list[int]  # where each query's rows of `choices` start

    @property
    def log_chances(self) -> Tensor:
        """Of each piece, and last of "not given"."""
        return torch.cat([self.pointer, self.not_given[:, None]], 1).log_softmax(1)


def replies(networks: Networks, lessons: Sequence[Lesson], rng: Random | None = None) -> Iterator[Reply]:
    """With `rng`, windows are cut at other places and a few words are lost."""
    choices = [
        [phrase_pieces(c) for q in x.queries for c in q.choices] or [phrase_pieces("none")] for x in lessons
    ]
    fields = [[phrase_pieces(query.wording) for query in lesson.queries] for lesson in lessons]
    phrases = list({id(p): p for group in (*fields, *choices) for p in group}.values())
    size = rng.randint(WINDOW * 2 // 3, WINDOW) if rng else WINDOW
    calls = _encoded(networks, [lesson.call for lesson in lessons], size, 0.015 if rng else 0)
    encoded = dict(zip(map(id, phrases), _encoded(networks, phrases, WINDOW, 0), strict=True))

    def described(group: list[Pieces]) -> tuple[Tensor, Tensor, Tensor]:
        ids, real = map(torch.from_numpy, padded(group))
        return networks.vectors[ids], pad_sequence([encoded[id(p)] for p in group], batch_first=True), real

    for lesson, states, own_fields, own_choices in zip(lessons, calls, fields, choices, strict=True):
        roles, pointer, not_given, chosen, *_, in_row = networks.pointer(
            networks.vectors[lesson.call.ids],
            states,
            *described(own_fields),
            torch.tensor([query.traits for query in lesson.queries]),
            *map(torch.from_numpy, row_inputs(lesson.queries, lesson.call).values()),
            *described(own_choices),
        )
        firsts = [0, *accumulate(len(query.choices) for query in lesson.queries)]
        yield Reply(roles, pointer, not_given, chosen, in_row, firsts)


def _encoded(networks: Networks, texts: list[Pieces], size: int, lost: float) -> Sequence[Tensor]:
    ids = torch.from_numpy(np.concatenate([text.ids for text in texts]))
    marks = torch.from_numpy(np.concatenate([text.marks for text in texts]))
    sizes = [end - start for text in texts for start, end in text.windows(size)]
    vectors = networks.vectors[ids.masked_fill(torch.rand(len(ids)) < lost, _UNKNOWN)]
    with torch.autocast("cpu", torch.bfloat16):
        states = networks.encoder.each(vectors, marks, sizes)
    return states.float().split([len(text) for text in texts])


def _loss(lesson: Lesson, reply: Reply) -> Tensor:
    """Summed over the lesson's fields."""
    roles = torch.from_numpy(lesson.roles)
    giving = (roles >= GIVING.start) & (roles < GIVING.stop)
    right = torch.cat([giving, ~giving.any(1, keepdim=True)], 1)
    loss = -reply.log_chances.masked_fill(~right, -1e4).logsumexp(1).sum()
    marked = (roles != Role.TALK).sum(1, keepdim=True).clamp(min=2)
    by_piece = functional.cross_entropy(reply.roles.flatten(0, 1), roles.flatten(), reduction="none")
    loss += (by_piece.view_as(roles) / marked**0.5).sum() * 0.5
    in_row = torch.from_numpy(lesson.in_row)
    by_piece = functional.binary_cross_entropy_with_logits(reply.in_row, in_row.relu(), reduction="none")
    loss += ((by_piece * (in_row >= 0)).sum(1) / (in_row >= 0).sum(1).clamp(min=1)).sum()
    for index, chosen in enumerate(torch.from_numpy(lesson.choices)):
        if lesson.queries[index].choices and giving[index].any():
            own = reply.choices[reply.first_choices[index] : reply.first_choices[index + 1]]
            loss += functional.cross_entropy(own.T, chosen, ignore_index=-1).nan_to_num()
    return loss


def _skimming_loss(networks: Networks, lesson: Lesson) -> Tensor:
    call = lesson.call
    ids, real = map(torch.from_numpy, padded([phrase_pieces(query.wording) for query in lesson.queries]))
    traits = torch.tensor([query.traits for query in lesson.queries])
    distinct, order = torch.from_numpy(call.ids).unique(return_inverse=True)
    logits = networks.skimmer(
        networks.vectors[distinct], order, torch.from_numpy(call.marks), networks.vectors[ids], real, traits
    )
    starts = call.exchanges()
    matters = np.maximum.reduceat(lesson.roles > 0, starts, 1)
    matters[:, 1:] |= np.maximum.reduceat(lesson.roles == Role.WITHDRAWN, starts, 1)[:, :-1]
    matters = matters.repeat(np.diff(starts, append=len(call)), 1)
    wanted = torch.from_numpy(matters[:, ::SKIM_STRIDE]).float()
    return functional.binary_cross_entropy_with_logits(logits, wanted) * len(ids)


def _steps(
    optimizers: Sequence[torch.optim.Optimizer], batches: Iterator[list[Lesson]], steps: int
) -> Iterator[list[Lesson]]:
    """The caller finds the gradients of each batch; this follows them."""
    parameters = [p for optimizer in optimizers for group in optimizer.param_groups for p in group["params"]]

    def pace(step: int) -> float:
        return min((step + 1) / (_WARM_UP * steps), 1.0, 1.5 * (1 - step / steps))

    schedules = [torch.optim.lr_scheduler.LambdaLR(optimizer, pace) for optimizer in optimizers]
    for step, batch in enumerate(islice(batches, steps), 1):
        yield batch
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        for schedule in schedules:
            schedule.optimizer.step()
            schedule.optimizer.zero_grad()
            schedule.step()
        if step % 100 == 0:
            print(f"Step {step:,} of {steps:,}", file=sys.stderr, flush=True)


def fit_reader(networks: Networks, batches: Iterator[list[Lesson]], steps: int, rng: Random) -> None:
    encoder = networks.encoder

    def is_matrix(parameter: Tensor) -> bool:
        return parameter.ndim == 2 and min(parameter.shape) > 30

    groups = [
        {"params": [p for name, p in encoder.named_parameters() if "marks" not in name], "lr": _ENCODER_RATE},
        {"params": list(encoder.marks.parameters()), "lr": 3 * _ENCODER_RATE},
        {"params": [p for p in networks.pointer.parameters() if not is_matrix(p)], "lr": _HEAD_RATE},
    ]
    matrices = list(filter(is_matrix, networks.pointer.parameters()))
    optimizers = [
        torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True),
        torch.optim.Muon(matrices, _MATRIX_RATE, 0.1, 0.9, adjust_lr_fn="match_rms_adamw"),
    ]
    networks.train()
    for batch in _steps(optimizers, batches, steps):
        replied = list(replies(networks, batch, rng))
        # A field of a short form counts for more, or the many unasked fields of long ones would drown it.
        losses = [_loss(x, reply) / len(x.queries) ** 0.35 for x, reply in zip(batch, replied, strict=True)]
        (torch.stack(losses).sum() / 30).backward()
    networks.eval()


def fit_skimmer(networks: Networks, batches: Iterator[list[Lesson]], steps: int) -> None:
    for batch in _steps([torch.optim.AdamW(networks.skimmer.parameters(), 4e-3, fused=True)], batches, steps):
        torch.stack([_skimming_loss(networks, lesson) for lesson in batch]).mean().backward()


@torch.no_grad()
def pointed_right(networks: Networks, lessons: Sequence[Lesson]) -> Iterator[tuple[str, bool]]:
    """For each field: its kind, and whether the labelled answer gets most of the belief."""
    for lesson in lessons:
        (reply,) = replies(networks, [lesson])
        chances = reply.log_chances.exp()
        for index, query in enumerate(lesson.queries):
            roles = torch.from_numpy(lesson.roles[index])
            giving = (roles >= GIVING.start) & (roles < GIVING.stop)
            as_labelled = reply.roles[index, :, GIVING].softmax(1)[giving, roles[giving] - GIVING.start]
            if query.choices:
                own = reply.choices[reply.first_choices[index] : reply.first_choices[index + 1]].softmax(0)
                as_labelled = own.T[giving, torch.from_numpy(lesson.choices[index])[giving]]
            chance = (chances[index, :-1][giving] * as_labelled).sum() if giving.any() else chances[index, -1]
            yield query.kind, bool(chance > 0.5)
