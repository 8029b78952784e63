"""The Onitama network, as the evaluation and as the effort network. It must match src/onitama/eval/network.rs."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
import optax

from .fit import CENTIPAWNS_PER_LOGIT, LABEL_SCALE, batch_of, fit, random_weights, value_loss
from .layers import (
    ACTIVATION_SCALE,
    UNITS,
    WEIGHT_SCALE,
    CountLayers,
    Field,
    Whitening,
    decode,
    encode,
    rounded,
    size_of,
    thinned,
)
from .model import VALUE_HEAD, Batch, Data, Model, Parameters, Recipe, Rows, Split, Trained, embedded_weights, noise

HIDDEN, MEN, TACTICS, COUNTS = 64, 100, 16, 24
# The engine pads the traits by one.
TRAITS, PADDED_TRAITS, CARD_HIDDEN, STEPS = 31, 32, 256, 5 * 25
# The second layer's inputs and weights are bytes.
BYTE_SCALE, BYTE_WEIGHT_SCALE = 32, 64
FIRST_FILE = 0b00001_00001_00001_00001_00001
INPUTS = [("sets", "<i4", 11), ("tactics", "<u2", 2), ("counts", "u1", 2 * COUNTS)]
ROW, EFFORT_ROW = np.dtype([*VALUE_HEAD, *INPUTS]), np.dtype([*INPUTS, ("label", "<i2"), ("output", "<i2")])
CENTIPAWNS_PER_BIT = 25
# The engine's sums in the second layer overflow at 16, so training penalises those beyond this.
MAX_SECOND_SUM = 12
FIELDS = {
    "material": Field((25, HIDDEN), ACTIVATION_SCALE),
    "men": Field((4, 25, 3, HIDDEN), ACTIVATION_SCALE),
    "attacks": Field((50, HIDDEN), ACTIVATION_SCALE),
    "tactics": Field((2 * TACTICS, HIDDEN), ACTIVATION_SCALE),
    # A trait times such a weight is shifted to the scale of the activations.
    "material_by_trait": Field((25, TRAITS, HIDDEN), WEIGHT_SCALE),
    "men_by_trait": Field((MEN, TRAITS, HIDDEN), WEIGHT_SCALE),
    "steps": Field((STEPS, PADDED_TRAITS + CARD_HIDDEN), WEIGHT_SCALE),
    "card_bias": Field((CARD_HIDDEN,), WEIGHT_SCALE),
    "card_output": Field((CARD_HIDDEN, PADDED_TRAITS), WEIGHT_SCALE, is_layer=True),
    "counts": Field((2 * COUNTS, HIDDEN), ACTIVATION_SCALE, is_layer=True, number="i1"),
    "second_bias": Field((UNITS,), BYTE_SCALE * BYTE_WEIGHT_SCALE),
    "second": Field((HIDDEN, UNITS), BYTE_WEIGHT_SCALE, is_layer=True, number="i1"),
    "output": Field((HIDDEN,), WEIGHT_SCALE),
    "second_output": Field((UNITS,), ACTIVATION_SCALE * WEIGHT_SCALE // (BYTE_SCALE * BYTE_WEIGHT_SCALE)),
}
SPREADS = dict.fromkeys(FIELDS, 0.05) | {"output": 0.2, "material_by_trait": 0.01, "men_by_trait": 0.02, "steps": 0.12}
# A warm start uses a far lower learning rate, so that the weights keep what they have learned.
WARM_LR_SCALE = 0.03


def starting_parameters(start: bytes | None) -> Parameters:
    """The weights, and "kinds", which all squares of a man share."""
    if start is None:
        return random_weights(FIELDS, SPREADS) | {"kinds": noise(np.random.default_rng(2), 0.2, 4, 1, 3, HIDDEN)}
    if len(start) != size_of(FIELDS):
        print("the weights are of an earlier release, so training continues from the built-in ones")
        start = embedded_weights("onitama").read_bytes()
    weights = decode(FIELDS, start)
    kinds = weights["men"].mean(1, keepdims=True)
    return weights | {"kinds": kinds, "men": weights["men"] - kinds}


def folded(parameters: Parameters) -> Parameters:
    """The second layer's weights are so coarse that training must see them rounded."""
    most = FIELDS["second"].limit
    second = rounded(parameters["second"].clip(-most, most), BYTE_WEIGHT_SCALE)
    return parameters | {"men": parameters["men"] + parameters["kinds"], "second": second}


def bits(words: jax.Array, count: int) -> jax.Array:
    return (words[:, :, None] >> jnp.arange(count) & 1).astype("float32")


def traits_of(weights: Parameters, step_sets: jax.Array) -> jax.Array:
    direct, hidden = jnp.split(bits(step_sets, 25).reshape(-1, STEPS) @ weights["steps"], [PADDED_TRAITS], 1)
    return (direct + jax.nn.relu(hidden + weights["card_bias"]) @ weights["card_output"])[:, :TRAITS]


def forward(weights: Parameters, batch: Batch) -> tuple[jax.Array, jax.Array]:
    """The logits, and the sums of the second layer."""
    ours, theirs, our_master, their_master, our_attacks, their_attacks = batch["sets"].T[:6]
    kinds = jnp.stack([ours ^ our_master, our_master, theirs ^ their_master, their_master], 1)
    defended = jnp.stack([our_attacks, our_attacks, their_attacks, their_attacks], 1)
    sets = jnp.concatenate([kinds, kinds & defended, kinds & defended[:, ::-1], batch["sets"][:, 4:6]], 1)
    pawns, traits = jax.lax.population_count(kinds), traits_of(weights, batch["sets"][:, 6:])
    material = jax.nn.one_hot(5 * pawns[:, 0] + pawns[:, 2], 25)
    squares = bits(sets, 25).reshape(len(sets), -1)
    hidden = (
        squares @ jnp.concatenate([jnp.moveaxis(weights["men"], 2, 0).reshape(-1, HIDDEN), weights["attacks"]])
        + bits(batch["tactics"], TACTICS).reshape(len(sets), -1) @ weights["tactics"]
        + batch["counts"].astype("float32") @ weights["counts"]
        + material @ weights["material"]
        + jnp.einsum("bm,bt->bmt", material, traits).reshape(len(sets), -1)
        @ weights["material_by_trait"].reshape(-1, HIDDEN)
    )
    by_trait = (squares[:, :MEN] @ weights["men_by_trait"].reshape(MEN, -1)).reshape(-1, TRAITS, HIDDEN)
    first = jax.nn.relu(hidden + (by_trait * traits[:, :, None]).sum(1))
    second = jnp.minimum(first, 127 / BYTE_SCALE) @ weights["second"] + weights["second_bias"]
    return first @ weights["output"] + jax.nn.relu(second) @ weights["second_output"], second


def logits_of(weights: Parameters, rows: Rows) -> np.ndarray:
    return np.asarray(forward(weights, batch_of(rows))[0])


def mirror(sets: jax.Array) -> jax.Array:
    """Mirroring the board and the cards together keeps the value, so it serves as data augmentation."""
    mirrored = jnp.zeros_like(sets)
    for file in range(5):
        mirrored |= (sets >> file & FIRST_FILE) << (4 - file)
    return mirrored


def half_mirrored(batch: Batch) -> Batch:
    sets, half = batch["sets"], len(batch["sets"]) // 2
    return batch | {"sets": jnp.concatenate([sets[:half], mirror(sets[half:])])}


def fitted(name: str, error: Callable[[jax.Array, jax.Array], jax.Array], rows: Split, recipe: Recipe) -> Parameters:
    """Weights that minimise the `error` between the logits and the labels."""
    is_warm = recipe.start is not None
    layers = CountLayers([("counts", "material", Whitening.of(thinned(rows.training)["counts"]))])

    def loss(parameters: Parameters, batch: Batch) -> jax.Array:
        weights, penalty = layers.folded(folded(parameters))
        logits, second = forward(weights, half_mirrored(batch))
        return error(logits, batch["label"]) + penalty + jnp.mean(jax.nn.relu(jnp.abs(second) - MAX_SECOND_SUM) ** 2)

    def run(whitened: Parameters) -> Parameters:
        return fit(name, loss, whitened, rows, recipe.epochs, WARM_LR_SCALE if is_warm else 1)

    return folded(layers.fit(run, starting_parameters(recipe.start), is_warm))


def train(data: Data, recipe: Recipe) -> Trained:
    weights = fitted(
        "value", lambda logits, labels: value_loss(logits, labels / LABEL_SCALE), data("inputs", ROW), recipe
    )
    content = encode(FIELDS, weights)
    return Trained(content, lambda rows: logits_of(decode(FIELDS, content), rows))


def effort_twin_error(weights: bytes, rows: Rows) -> float:
    """By how many bits the engine's outputs differ from these weights', on average."""
    expected = logits_of(decode(FIELDS, weights), rows) * CENTIPAWNS_PER_LOGIT
    return float(np.abs(expected - rows["output"]).mean() / CENTIPAWNS_PER_BIT)


def train_effort(rows: Split, recipe: Recipe) -> bytes:
    def error(logits: jax.Array, labels: jax.Array) -> jax.Array:
        # A missed tactic changes a label by dozens of bits, which would dominate a squared error.
        return optax.huber_loss((logits * CENTIPAWNS_PER_LOGIT - labels) / CENTIPAWNS_PER_BIT).mean()

    return encode(FIELDS, fitted("effort", error, rows, recipe))


MODEL = Model(variants={"onitama": 1}, nodes=4000, value_row=ROW, train=train)
