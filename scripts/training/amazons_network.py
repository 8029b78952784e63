"""The Amazons network, in any size. It must match src/amazons/eval/network.rs."""

from dataclasses import dataclass, replace

import jax
import jax.numpy as jnp
import numpy as np
import optax

from .amazons_board import FLOAT, LINES, PATTERNS, PLANES, Grid, Survey, pattern_classes
from .layers import UNITS, WEIGHT_SCALE, Field, decode, encode, rounded, size_of
from .model import Parameters, noise

# The engine has activations from 0 to 127 in 32nds, and their weights in 64ths. So a sum is in 2048ths.
ACTIVATION_SCALE, BYTE_SCALE, SUM_SCALE, MAX_ACTIVATION = 32, 64, 2048, 127 / 32
# The engine's sums wrap at 16, so training keeps them below this.
MAX_SUM = 10
# These keep a sum over many squares in the range of one square's activations.
NEIGHBOUR_SHARE, SIGHT_SHARE, BOARD_SHARE, VALUE_SHARE = 1 / 4, 1 / 8, 1 / 64, 1 / 16
POLICY_GAIN, MOVES_PER_OUTPUT = 4, 4
ILLEGAL = -1e4
LOSS_WEIGHTS = {"value": 10, "lead": 1, "ownership": 2, "policy": 1, "overflow": 1}


@dataclass(frozen=True)
class Shape:
    channels: int
    messages: int
    hidden: int
    blocks: int

    def block_fields(self) -> dict[str, Field]:
        return {
            "message_bias": Field((self.messages,), SUM_SCALE),
            "message": byte_layer(self.channels, self.messages),
            "hidden_bias": Field((self.hidden,), SUM_SCALE),
            "board": Field((self.messages, self.hidden), WEIGHT_SCALE, is_layer=True),
            "hidden": byte_layer(3 * self.messages, self.hidden),
            "update": byte_layer(self.hidden, self.channels),
        }

    def other_fields(self) -> dict[str, Field]:
        return {
            "patterns": Field((PATTERNS, self.channels), SUM_SCALE),
            "planes": byte_layer(PLANES, self.channels),
            "origin": byte_layer(self.channels, UNITS),
            "target": byte_layer(self.channels, UNITS),
            "lines": Field((LINES, UNITS), SUM_SCALE),
            "policy": Field((UNITS,), WEIGHT_SCALE),
            "square_bias": Field((UNITS,), SUM_SCALE),
            "square": byte_layer(self.channels, UNITS),
            "summary_bias": Field((UNITS,), int(ACTIVATION_SCALE / VALUE_SHARE)),
            "summary": Field((UNITS, UNITS), WEIGHT_SCALE, is_layer=True),
            "value": Field((UNITS,), WEIGHT_SCALE),
            "lead": Field((UNITS,), WEIGHT_SCALE),
            "ownership": Field((UNITS,), WEIGHT_SCALE),
        }

    def stored_fields(self) -> dict[str, Field]:
        """The file has a row for each pattern, where training has one for each class of patterns."""
        fields = self.other_fields()
        return fields | {"patterns": replace(fields["patterns"], shape=(256, self.channels))}

    def file_size(self) -> int:
        return size_of(self.stored_fields()) + self.blocks * size_of(self.block_fields())

    def random_weights(self, seed: int) -> Parameters:
        """Each field of the blocks is one array, with a row for each block."""
        random = np.random.default_rng(seed)
        shapes = {name: field.shape for name, field in self.other_fields().items()}
        shapes |= {name: (self.blocks, *field.shape) for name, field in self.block_fields().items()}
        spreads = {name: shape[-2] ** -0.5 for name, shape in shapes.items() if len(shape) > 1 and "bias" not in name}
        spreads |= {"update": spreads["update"] / self.blocks**0.5, "policy": 0.02, "value": 0.02, "lead": 0.02}
        return {name: noise(random, spreads.get(name, 0), *shape) for name, shape in shapes.items()}

    def write(self, weights: Parameters) -> bytes:
        others = encode(self.stored_fields(), weights | {"patterns": weights["patterns"][pattern_classes()]})
        fields = self.block_fields()
        blocks = [encode(fields, {name: weights[name][block] for name in fields}) for block in range(self.blocks)]
        return b"".join([others, *blocks])

    def read(self, content: bytes) -> Parameters:
        weights, fields = decode(self.stored_fields(), content), self.block_fields()
        weights["patterns"] = weights["patterns"][np.unique(pattern_classes(), return_index=True)[1]]
        starts = range(size_of(self.stored_fields()), self.file_size(), size_of(fields))
        blocks = [decode(fields, content[start:]) for start in starts]
        return weights | {name: jnp.stack([block[name] for block in blocks]) for name in fields}

    def quantised(self, weights: Parameters) -> Parameters:
        """The weights as the engine will have them."""
        fields = self.other_fields() | self.block_fields()
        return {name: rounded(weights[name], field.scale) for name, field in fields.items()}

    def clipped(self, weights: Parameters) -> Parameters:
        """The nearest weights that fit the file."""
        limits = {name: field.limit for name, field in (self.other_fields() | self.block_fields()).items()}
        return {name: weights[name].clip(-limit, limit) for name, limit in limits.items()}


ENGINE_SHAPE = Shape(channels=64, messages=32, hidden=32, blocks=8)


def byte_layer(inputs: int, outputs: int) -> Field:
    return Field((inputs, outputs), BYTE_SCALE, is_layer=True, number="i1")


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Outputs:
    """All are for the side to move."""

    logit: jax.Array
    lead: jax.Array
    """The expected margin in moves."""
    ownership: jax.Array
    """For each square, whose territory it will be when it is burnt or the game ends, from -1 to 1."""
    policy: jax.Array
    """A logit for each origin and target, flattened."""
    overflow: jax.Array
    """How far the sums exceed MAX_SUM."""


def forward(weights: Parameters, boards: Survey, is_quantised: bool) -> Outputs:
    short = {name: values.astype(FLOAT) for name, values in weights.items()}
    unburnt, overflows = boards.unburnt[..., None], []

    def bounded(sums: jax.Array) -> jax.Array:
        overflows.append(jax.nn.relu(abs(sums) - MAX_SUM).sum(dtype="float32") / len(sums))
        return sums

    def clipped(values: jax.Array) -> jax.Array:
        values = jnp.where(values > 0, jnp.where(values < MAX_ACTIVATION, values, MAX_ACTIVATION), 0)
        return rounded(values, ACTIVATION_SCALE) if is_quantised else values

    def activated(sums: jax.Array) -> jax.Array:
        return clipped(bounded(sums))

    # With the two rows of a square next to each other, one product gives both of its sums side by side.
    links = jnp.stack([NEIGHBOUR_SHARE * boards.adjacent, SIGHT_SHARE * boards.in_sight], 2)
    links = links.reshape(len(links), -1, links.shape[-1])
    patterns = jax.nn.one_hot(jnp.asarray(pattern_classes(), "uint8")[boards.patterns], 56, dtype=FLOAT)
    embedding = jnp.concatenate([short["planes"], jnp.pad(short["patterns"], ((0, 56 - PATTERNS), (0, 0)))])
    state = jnp.concatenate([boards.planes.astype(FLOAT), patterns], 2) @ embedding
    for block in range(len(weights["update"])):
        messages = activated(activated(state) @ short["message"][block] + short["message_bias"][block])
        received = clipped(links @ messages).reshape(*messages.shape[:2], -1)
        whole_board = (messages * unburnt).sum(1, dtype="float32") * BOARD_SHARE
        bias = (whole_board @ weights["board"][block] + weights["hidden_bias"][block]).astype(FLOAT)
        own, others = jnp.split(short["hidden"][block], [messages.shape[2]])
        state += activated(messages @ own + received @ others + bias[:, None]) @ short["update"][block]
    features = activated(state)

    origins = boards.origins.astype(FLOAT)
    line_rows = jax.nn.one_hot(Grid.of(origins.shape[2]).lines, LINES, dtype=FLOAT) @ short["lines"]
    lines = jnp.einsum("bko,otu->bktu", origins, line_rows)
    steps = (origins @ features @ short["origin"])[:, :, None] + (features @ short["target"])[:, None] + lines
    policy = POLICY_GAIN * (jax.nn.relu(bounded(steps)) * weights["policy"]).sum(3)

    squares = activated(features @ short["square"] + short["square_bias"]) * unburnt
    summary = jax.nn.relu(squares.sum(1, dtype="float32") * VALUE_SHARE @ weights["summary"] + weights["summary_bias"])
    return Outputs(
        logit=(summary * weights["value"]).sum(1),
        lead=(summary * weights["lead"]).sum(1) * MOVES_PER_OUTPUT,
        ownership=jnp.tanh((squares * weights["ownership"]).sum(2)),
        policy=jnp.where(boards.legal, policy, ILLEGAL).reshape(len(policy), -1),
        overflow=jnp.sum(jnp.stack(overflows)),
    )


def lead_loss(leads: jax.Array, margins: jax.Array) -> jax.Array:
    return optax.huber_loss(leads / MOVES_PER_OUTPUT, margins / MOVES_PER_OUTPUT)


def policy_loss(logits: jax.Array, shares: jax.Array) -> jax.Array:
    return (shares * (jnp.log(shares + 1e-9) - jax.nn.log_softmax(logits))).sum(1)


def total_loss(losses: dict[str, jax.Array]) -> jax.Array:
    return jnp.sum(jnp.stack([LOSS_WEIGHTS[name] * loss.mean() for name, loss in losses.items()]))
