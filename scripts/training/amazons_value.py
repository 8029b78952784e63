"""The twin of src/amazons/eval/value.rs."""

import jax
import jax.numpy as jnp
import numpy as np
import optax

from .fit import excess_loss, fit
from .layers import ACTIVATION_SCALE, UNITS, WEIGHT_SCALE, CountLayers, Field, Whitening, count_layer, thinned
from .model import VALUE_HEAD, Batch, Parameters, Split, noise

BOARD_COUNTS, AMAZON_COUNTS, SLOTS, SECOND = 56, 32, 4, 16
MOVER, OPPONENT, ARCHER = range(3)
BLUNTEST = 1 / 16
# A lead counts in fours of moves, and a row's margin in halves.
MARGIN_PER_LEAD, MARGIN_WEIGHT = 8, 0.005

ROW = np.dtype(
    [*VALUE_HEAD, ("stage", "u1"), ("board", "u1", BOARD_COUNTS), ("amazons", "u1", (2 * SLOTS, AMAZON_COUNTS))]
)
FIELDS = {
    "amazon_biases": Field((3, UNITS), ACTIVATION_SCALE),
    "amazons": count_layer(3, AMAZON_COUNTS),
    "first_bias": Field((UNITS,), ACTIVATION_SCALE),
    "board": count_layer(BOARD_COUNTS),
    "sides": Field((2 * UNITS, UNITS), WEIGHT_SCALE, is_layer=True),
    "second": Field((UNITS, SECOND), WEIGHT_SCALE, is_layer=True),
    "second_bias": Field((SECOND,), ACTIVATION_SCALE),
    "lead": Field((SECOND,), WEIGHT_SCALE),
    "sharpness": Field((SECOND,), WEIGHT_SCALE),
    "padding": Field((SECOND,), 1),
}


def initialise(random: np.random.Generator) -> Parameters:
    spreads = {"amazons": 0.08, "board": 0.08, "sides": 0.04, "second": 0.2, "lead": 0.2}
    parameters = {name: noise(random, spreads.get(name, 0), *field.shape) for name, field in FIELDS.items()}
    return parameters | {"sharpness": jnp.full(SECOND, 0.2)}


def outputs(weights: Parameters, stage: int, batch: Batch) -> tuple[jax.Array, jax.Array]:
    """Each row's logit and lead."""

    def judged(slot: int, role: int) -> jax.Array:
        counts = batch["amazons"][:, slot].astype("float32")
        hidden = jax.nn.relu(counts @ weights["amazons"][role] + weights["amazon_biases"][role])
        # An amazon is its own fellow in the last count, so that is 0 only in an empty slot.
        return hidden * (counts[:, -1:] > 0)

    ours = judged(0, ARCHER if stage else MOVER) + sum(judged(slot, MOVER) for slot in range(1, SLOTS))
    theirs = sum(judged(SLOTS + slot, OPPONENT) for slot in range(SLOTS))
    first = ours @ weights["sides"][:UNITS] + theirs @ weights["sides"][UNITS:]
    first += batch["board"].astype("float32") @ weights["board"] + weights["first_bias"]
    second = jax.nn.relu(jax.nn.relu(first) @ weights["second"] + weights["second_bias"])
    lead = second @ weights["lead"]
    return lead * (jnp.abs(second @ weights["sharpness"]) + BLUNTEST), lead


def train(name: str, rows: Split, stage: int, start: Parameters | None, epochs: int, pace: float) -> Parameters:
    amazons = thinned(rows.training)["amazons"].reshape(-1, AMAZON_COUNTS)
    layers = CountLayers(
        [
            ("amazons", "amazon_biases", Whitening.of(amazons[amazons[:, -1] > 0])),
            ("board", "first_bias", Whitening.of(thinned(rows.training)["board"])),
        ]
    )

    def loss(parameters: Parameters, batch: Batch) -> jax.Array:
        weights, penalty = layers.folded(parameters)
        logits, leads = outputs(weights, stage, batch)
        misses = optax.huber_loss(leads, batch["margin"] / MARGIN_PER_LEAD) * (batch["margin"] != 0)
        return excess_loss(logits, batch) + MARGIN_WEIGHT * misses.mean() + penalty

    first = start or initialise(np.random.default_rng(1))
    return layers.fit(lambda whitened: fit(name, loss, whitened, rows, epochs, pace), first, bool(start))
