"""The Amazons value network and its hidden layers. They must match src/amazons/eval/networks.rs."""

import jax
import jax.numpy as jnp
import numpy as np
import optax

from .fit import excess_loss, fit, random_weights
from .layers import ACTIVATION_SCALE, UNITS, WEIGHT_SCALE, CountLayers, Field, Whitening, count_layer, thinned
from .model import VALUE_HEAD, Batch, Parameters, Rows, Split

BOARD_COUNTS, AMAZON_COUNTS, SLOTS, SECOND = 56, 32, 4, 16
MOVER, OPPONENT, ARCHER = range(3)

INPUTS = [("stage", "u1"), ("board", "u1", BOARD_COUNTS), ("amazons", "u1", (2 * SLOTS, AMAZON_COUNTS))]
HIDDEN_FIELDS = {
    "amazon_biases": Field((3, UNITS), ACTIVATION_SCALE),
    "amazons": count_layer(3, AMAZON_COUNTS),
    "first_bias": Field((UNITS,), ACTIVATION_SCALE),
    "board": count_layer(BOARD_COUNTS),
    "sides": Field((2 * UNITS, UNITS), WEIGHT_SCALE, is_layer=True),
    "second": Field((UNITS, SECOND), WEIGHT_SCALE, is_layer=True),
    "second_bias": Field((SECOND,), ACTIVATION_SCALE),
}
SPREADS = {"amazons": 0.08, "board": 0.08, "sides": 0.04, "second": 0.2}

MIN_SHARPNESS = 1 / 16
# The lead is in units of four moves, and a row's margin in half moves.
MARGIN_PER_LEAD, MARGIN_WEIGHT = 8, 0.005

ROW = np.dtype([*VALUE_HEAD, *INPUTS])
FIELDS = HIDDEN_FIELDS | {
    "lead": Field((SECOND,), WEIGHT_SCALE),
    "sharpness": Field((SECOND,), WEIGHT_SCALE),
    "padding": Field((SECOND,), 1),
}


def hidden(weights: Parameters, stage: int, batch: Batch, start: jax.Array) -> jax.Array:
    """The second hidden layer for each row. `start` holds the initial sums of the first."""

    def amazon_units(slot: int, role: int) -> jax.Array:
        counts = batch["amazons"][:, slot].astype("float32")
        units = jax.nn.relu(counts @ weights["amazons"][role] + weights["amazon_biases"][role])
        # The last count includes the amazon itself, so it is 0 only in an empty slot.
        return units * (counts[:, -1:] > 0)

    ours = amazon_units(0, ARCHER if stage else MOVER) + sum(amazon_units(slot, MOVER) for slot in range(1, SLOTS))
    theirs = sum(amazon_units(SLOTS + slot, OPPONENT) for slot in range(SLOTS))
    first = ours @ weights["sides"][:UNITS] + theirs @ weights["sides"][UNITS:]
    first += batch["board"].astype("float32") @ weights["board"] + start
    return jax.nn.relu(jax.nn.relu(first) @ weights["second"] + weights["second_bias"])


def count_layers(rows: Rows, *others: str) -> CountLayers:
    """The layers to whiten. `others` name further inputs of the first layer, beside the board's counts."""
    amazons = rows["amazons"].reshape(-1, AMAZON_COUNTS)
    first = [(name, "first_bias", Whitening.of(rows[name])) for name in ("board", *others)]
    return CountLayers([("amazons", "amazon_biases", Whitening.of(amazons[amazons[:, -1] > 0])), *first])


def outputs(weights: Parameters, stage: int, batch: Batch) -> tuple[jax.Array, jax.Array]:
    """Each row's logit and lead."""
    second = hidden(weights, stage, batch, weights["first_bias"])
    lead = second @ weights["lead"]
    return lead * (jnp.abs(second @ weights["sharpness"]) + MIN_SHARPNESS), lead


def train(name: str, rows: Split, stage: int, start: Parameters | None, epochs: int, lr_scale: float) -> Parameters:
    layers = count_layers(thinned(rows.training))

    def loss(parameters: Parameters, batch: Batch) -> jax.Array:
        weights, penalty = layers.folded(parameters)
        logits, leads = outputs(weights, stage, batch)
        misses = optax.huber_loss(leads, batch["margin"] / MARGIN_PER_LEAD) * (batch["margin"] != 0)
        return excess_loss(logits, batch) + MARGIN_WEIGHT * misses.mean() + penalty

    first = start or random_weights(FIELDS, SPREADS | {"lead": 0.2}) | {"sharpness": jnp.full(SECOND, 0.2)}
    return layers.fit(lambda whitened: fit(name, loss, whitened, rows, epochs, lr_scale), first, bool(start))
