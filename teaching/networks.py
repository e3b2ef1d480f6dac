"""The reader's three networks: a skimmer, an encoder and a pointer."""

from typing import NamedTuple, Self

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from autoreview.link.pieces import ECHOES, SHAPES, SPEAKERS, WINDOW
from autoreview.link.queries import KINDS, PLACES
from autoreview.link.reader import SKIM_STRIDE
from autoreview.link.rows import KEY_MARKS
from autoreview.spoken.readings import Role

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH, HEADS = 384, 12
_ASPECTS = 4
_CLS = 101
_ROWS_STEP = 32  # rounding up to few shapes lets their kernels be used again
_NEAR = 6  # pieces; a few times this is about a turn


class Windows(NamedTuple):
    """How windows that lie end to end are laid side by side, and back."""

    shape: tuple[int, int, int]
    pieces: Tensor
    places: Tensor
    mask: Tensor


class Layer(nn.Module):
    """One layer of BERT."""

    def __init__(self) -> None:
        super().__init__()
        self.mix, self.mixed = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.first_norm, self.second_norm = nn.LayerNorm(WIDTH, 1e-12), nn.LayerNorm(WIDTH, 1e-12)

    def forward(self, states: Tensor, windows: Windows | None) -> Tensor:
        """`states` has a row a piece. In training, they are those of many `windows`."""
        mixed = self.mix(states)
        laid_out = (
            mixed[None] if windows is None else mixed.index_select(0, windows.pieces).view(windows.shape)
        )
        with torch.autocast("cpu", enabled=False):  # kernels for half precision are built anew for each shape
            query, key, value = laid_out.float().unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
            scores = (query * (WIDTH // HEADS) ** -0.5) @ key.transpose(2, 3)
            heard = (scores if windows is None else scores + windows.mask).softmax(-1) @ value
        heard = heard.transpose(1, 2).reshape(-1, WIDTH)
        heard = heard if windows is None else heard.index_select(0, windows.places)
        states = self.first_norm(states + self.mixed(heard))
        return self.second_norm(states + self.down(functional.gelu(self.up(states))))


class Encoder(nn.Module):
    """Reads one window of a call, or a field's description. It knows nothing of the other."""

    def __init__(self, layers: int) -> None:
        super().__init__()
        self.opening = nn.Parameter(torch.zeros(1, WIDTH))
        self.positions = nn.Parameter(torch.zeros(WINDOW + 1, WIDTH))
        self.marks = nn.ModuleList(nn.Embedding(size, WIDTH) for size in (len(SPEAKERS), SHAPES, ECHOES))
        self.norm = nn.LayerNorm(WIDTH, 1e-12)
        self.layers = nn.ModuleList(Layer() for _ in range(layers))
        for table in self.marks.parameters():
            nn.init.zeros_(table)

    def forward(self, vectors: Tensor, marks: Tensor) -> Tensor:
        states = torch.cat([self.opening, self._marked(vectors, marks)])
        states = self.norm(states + self.positions[: states.shape[0]])
        for layer in self.layers:
            states = layer(states, None)
        return states[1:]

    def each(self, vectors: Tensor, marks: Tensor, sizes: list[int]) -> Tensor:
        """As `forward`, on windows of these sizes that lie end to end."""
        real = torch.arange(max(sizes) + 1) <= torch.tensor(sizes)[:, None]
        position = real.nonzero()[:, 1]
        states = self.opening.repeat(len(position), 1)
        states[position > 0] = self._marked(vectors, marks)
        spare = -len(position) % _ROWS_STEP
        states = functional.pad(self.norm(states + self.positions[position]), (0, 0, 0, spare))
        places = functional.pad(real.flatten().nonzero()[:, 0], (0, spare))
        mask = ~real[:, None, None] * -1e4
        windows = Windows((len(real), real.shape[1], -1), real.flatten().cumsum(0) - 1, places, mask)
        for layer in self.layers:
            states = layer(states, windows)
        return states[: len(position)][position > 0]

    def _marked(self, vectors: Tensor, marks: Tensor) -> Tensor:
        return vectors + sum(table(marks[:, n]) for n, table in enumerate(self.marks))


def _likeness(phrases: Tensor, real: Tensor, call: Tensor) -> Tensor:
    """Of each piece of each phrase to each piece of the call."""
    cosine = functional.normalize(phrases, dim=-1) @ functional.normalize(call, dim=-1).T
    return cosine.relu() * real[..., None]


def _weights(logits: Tensor, real: Tensor) -> Tensor:
    return (logits + (real[..., None] - 1) * 50).softmax(1)


def _matches(likeness: Tensor, weights: Tensor) -> list[Tensor]:
    """How well each piece matches the description, and how much of that is said just before and after it."""
    around = functional.max_pool1d(functional.pad(likeness, (_NEAR - 1, _NEAR - 1)), _NEAR, 1)
    before = around[..., : 1 - _NEAR]
    earlier = functional.max_pool1d(functional.pad(before, (4 * _NEAR, 0)), 5, 1, dilation=_NEAR)
    covered = [(part * weights).sum(1) for part in (likeness, before, around[..., _NEAR - 1 :], earlier)]
    return [likeness.amax(1), *(3 * part for part in covered)]


class RowFinder(nn.Module):
    """Says of each piece whether the talk there is about a given row, whatever field it may give."""

    def __init__(self, shared: int, own: int = 48) -> None:
        super().__init__()
        self.of_call, self.of_keys = nn.Linear(shared, 2 * own), nn.Linear(KEY_MARKS, 2 * own)
        self.places = nn.Embedding(PLACES, 2 * own)
        self.track = nn.LSTM(own, own, bidirectional=True)
        self.about = nn.Sequential(nn.Linear(3 * own, own), nn.ReLU(), nn.Linear(own, 1))

    def forward(self, call: Tensor, keys: Tensor, places: Tensor) -> Tensor:
        call_gate, call_sum = self.of_call(call)[:, None].chunk(2, -1)
        row_gate, row_sum = (self.of_keys(4 * keys.transpose(0, 1)) + self.places(places) / 2).chunk(2, -1)
        joined = (call_gate * row_gate + call_sum + row_sum).relu()
        logits = 3 * self.about(torch.cat([joined, self.track(joined)[0]], -1))[..., 0].T
        return logits + 20 * (places < 2)[:, None]  # with one row or none, all talk is its own


class Pointer(nn.Module):
    """Goes through the encoded call once for each field, and says which words give its value."""

    def __init__(self, shared: int = 192, own: int = 96, memory: int = 64) -> None:
        super().__init__()
        self.narrow = nn.Linear(WIDTH, shared)
        self.follow = nn.LSTM(shared, shared // 2, bidirectional=True)
        self.norm = nn.LayerNorm(shared)
        self.weigh, self.describe = nn.Linear(WIDTH, 1), nn.Linear(WIDTH, shared)
        self.kinds, self.places = nn.Embedding(len(KINDS), shared), nn.Embedding(PLACES, shared)
        self.field = nn.Sequential(nn.LayerNorm(2 * shared), nn.Linear(2 * shared, shared), nn.GELU())
        self.of_call, self.of_field = nn.Linear(shared, 2 * own), nn.Linear(shared, 2 * own)
        self.join = nn.Linear(own + 12 + _ASPECTS, own)
        self.about, self.aspect = (
            nn.Linear(shared + WIDTH, _ASPECTS * 32),
            nn.Linear(2 * WIDTH, _ASPECTS * 32),
        )
        self.plain_roles = nn.Linear(shared + WIDTH, len(Role) + len(KINDS))
        self.track = nn.LSTM(own, memory, bidirectional=True)
        self.state = nn.Linear(own + 2 * memory, memory)
        self.overall = nn.Linear(2 * memory + own, memory + 1)
        self.roles = nn.Linear(memory, len(Role) + 1)
        self.says, self.choice = nn.Linear(shared + WIDTH, 64), nn.Linear(WIDTH, 64)
        self.row_finder, self.in_row = RowFinder(shared), nn.Parameter(torch.zeros(own))
        self.literal = nn.Parameter(torch.tensor(1.0))
        self.drop = nn.Dropout1d(0.1)
        with torch.no_grad():
            self.roles.bias[Role.TALK] = 6
            for name, bias in self.named_parameters():
                if "bias_hh" in name:
                    bias.chunk(4)[1].fill_(1.5)  # an LSTM that starts by remembering learns sooner
            self.kinds.weight *= 0.3
            self.places.weight *= 0.1

    def forward(
        self,
        vectors: Tensor,
        states: Tensor,
        field_vectors: Tensor,
        field_states: Tensor,
        field_real: Tensor,
        traits: Tensor,
        keys: Tensor,
        places: Tensor,
        rows: Tensor,
        choice_vectors: Tensor,
        choice_states: Tensor,
        choice_real: Tensor,
    ) -> tuple[Tensor, ...]:
        """Logits of each field's roles, of its pointer, of "not given" and of each choice.

        Then come its states, and the logits that a piece is about the field's row.
        """
        call = self.narrow(self.drop(states.T).T)
        call = self.norm(call + self.follow(call[:, None])[0][:, 0])
        weights = _weights(self.weigh(field_states), field_real)
        described = self.describe(field_states)
        mean = (described * weights).sum(1) + self.kinds(traits[:, 0]) + self.places(traits[:, 1])
        field = self.field(torch.cat([mean, (described + (field_real[..., None] - 1) * 50).amax(1)], -1))
        matches = [
            *_matches(_likeness(field_vectors, field_real, vectors), weights),
            *_matches(_likeness(field_states, field_real, states), weights),
        ]
        context = torch.cat([2 * states, call], -1)
        # A value is the field's only if every word of the description holds for it.
        aspects = self.aspect(torch.cat([2 * field_states, 20 * field_vectors], -1)).unflatten(
            2, (_ASPECTS, 32)
        )
        about = self.about(context).unflatten(1, (_ASPECTS, 32))
        holds = (torch.sigmoid(torch.einsum("fjad,tad->afjt", aspects, about) / 3 + 1) + 1e-7).log()
        fits = (holds * weights).sum(2).permute(1, 2, 0)
        plain = self.plain_roles(context)
        direct = 1.5 * fits.sum(-1) + plain[:, len(Role) :].T[traits[:, 0]]
        in_row = self.row_finder(call, keys, places)[rows]
        direct = direct - functional.softplus(-in_row)
        call_gate, call_sum = self.of_call(call)[:, None].chunk(2, -1)
        field_gate, field_sum = self.of_field(field).chunk(2, -1)
        clues = torch.cat([torch.stack(matches, -1), 2 * keys[..., :2][rows], fits / 2], -1).transpose(0, 1)
        joined = self.join(torch.cat([call_gate * field_gate, 2 * clues], -1)) + call_sum + field_sum
        joined = (joined + 4 * torch.sigmoid(-in_row.T)[..., None] * self.in_row).relu()
        tracked = self.track(joined)[0]
        overall = self.overall(torch.cat([tracked.amax(0), field_sum], -1))
        own = (self.state(torch.cat([joined, tracked], -1)) + overall[:, 1:]).relu().transpose(0, 1)
        roles = 2 * self.roles(own) - self.roles.bias
        tags = roles[..., :-1] + plain[:, : len(Role)] + direct[..., None] * (torch.arange(len(Role)) > 0)
        said = _likeness(choice_vectors, choice_real, vectors)[:, 1:]
        sizes = choice_real.sum(1, keepdim=True)
        literal = functional.max_pool1d(said, 7, 1, 3).sum(1) / (sizes - 1).clamp(min=1) + said.amax(1)
        choices = self.choice((choice_states * choice_real[..., None]).sum(1) / sizes)
        chosen = choices @ self.says(context).T / 4 + 4 * self.literal * literal
        return tags, roles[..., -1] + direct, 4 * overall[:, 0] + 3, chosen, own, call, in_row


class Skimmer(nn.Module):
    """From word vectors alone, says roughly where a long call bears on each field."""

    def __init__(self, own: int = 40) -> None:
        super().__init__()
        self.words, self.field = nn.Linear(WIDTH, own), nn.Linear(WIDTH, own)
        self.marks = nn.ModuleList(nn.Embedding(size, own) for size in (len(SPEAKERS), SHAPES))
        self.weigh, self.kinds = nn.Linear(WIDTH, 1), nn.Embedding(len(KINDS), own)
        self.track = nn.LSTM(2 * own + 3, 32, bidirectional=True)
        self.matters = nn.Linear(64, 1)

    def forward(
        self,
        distinct: Tensor,
        order: Tensor,
        marks: Tensor,
        field_vectors: Tensor,
        field_real: Tensor,
        traits: Tensor,
    ) -> Tensor:
        """A logit for each field and each `SKIM_STRIDE` pieces, whose vectors are `distinct[order]`."""

        def pooled(rows: Tensor) -> Tensor:
            return functional.max_pool1d(functional.pad(rows, (0, SKIM_STRIDE - 1)), SKIM_STRIDE)

        words = self.words(20 * distinct)[order]
        words = words + sum(table(marks[:, n]) for n, table in enumerate(self.marks)) / 2
        call = pooled(words.relu().T[None])[0].T[:, None]
        weights = _weights(self.weigh(20 * field_vectors), field_real)
        field = self.field(20 * (field_vectors * weights).sum(1)) + self.kinds(traits[:, 0]) / 2
        likeness = pooled(
            _likeness(field_vectors, field_real, distinct)[:, 1:].permute(2, 0, 1)[order].permute(1, 2, 0)
        )
        near = functional.max_pool1d(likeness, 3, 1, 1)
        clues = [likeness.amax(1), *(2 * (part * weights[:, 1:]).sum(1) for part in (likeness, near))]
        steps = [
            call * field,
            call.expand(-1, field.shape[0], -1),
            4 * torch.stack(clues, -1).transpose(0, 1),
        ]
        return 3 * self.matters(self.track(torch.cat(steps, -1))[0])[..., 0].T


class Networks(nn.Module):
    vectors: Tensor  # of the word pieces; they stay as they were pretrained

    def __init__(self, layers: int, vectors: Tensor) -> None:
        super().__init__()
        self.register_buffer("vectors", vectors, persistent=False)
        self.encoder, self.pointer, self.skimmer = Encoder(layers), Pointer(), Skimmer()

    @classmethod
    def pretrained(cls, layers: int) -> Self:
        given = load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
        networks = cls(layers, given["embeddings.word_embeddings.weight"])
        positions = given["embeddings.position_embeddings.weight"][: WINDOW + 1]
        state = {
            "opening": networks.vectors[_CLS][None],
            "positions": positions + given["embeddings.token_type_embeddings.weight"][0],
        }
        for part in ("weight", "bias"):
            state[f"norm.{part}"] = given[f"embeddings.LayerNorm.{part}"]
            for layer in range(layers):
                for ours, theirs in _BERT_NAMES.items():
                    tensors = [given[f"encoder.layer.{layer}.{name}.{part}"] for name in theirs]
                    state[f"layers.{layer}.{ours}.{part}"] = torch.cat(tensors)
        networks.encoder.load_state_dict(networks.encoder.state_dict() | state)
        return networks


_BERT_NAMES = {
    "mix": ["attention.self.query", "attention.self.key", "attention.self.value"],
    "mixed": ["attention.output.dense"],
    "first_norm": ["attention.output.LayerNorm"],
    "up": ["intermediate.dense"],
    "down": ["output.dense"],
    "second_norm": ["output.LayerNorm"],
}
