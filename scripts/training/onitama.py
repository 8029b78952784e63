"""The Onitama network. It must match src/onitama/eval/network.rs."""

import jax
import jax.numpy as jnp
import numpy as np

from .fit import LABEL_SCALE, batch_of, fit, value_loss
from .layers import ACTIVATION_SCALE, WEIGHT_SCALE, Field, decode, encode, size_of
from .model import VALUE_HEAD, Batch, Data, Model, Parameters, Recipe, Trained, noise

HIDDEN, CARD_UNITS, MEN, TACTICS = 64, 32, 100, 16
# The engine pads the traits by one.
TRAITS, PADDED_TRAITS, CARD_HIDDEN, STEPS = 15, 16, 64, 5 * 25
FIRST_FILE = 0b00001_00001_00001_00001_00001
ROW = np.dtype([*VALUE_HEAD, ("sets", "<i4", 11), ("tactics", "<u2", 2)])
FIELDS = {
    "material": Field((25, HIDDEN), ACTIVATION_SCALE),
    "men": Field((4, 25, 3, HIDDEN), ACTIVATION_SCALE),
    "attacks": Field((50, HIDDEN), ACTIVATION_SCALE),
    "tactics": Field((2 * TACTICS, HIDDEN), ACTIVATION_SCALE),
    "output": Field((HIDDEN,), WEIGHT_SCALE),
    # A trait times such a weight is shifted to the scale of the activations.
    "material_by_trait": Field((25, TRAITS, HIDDEN), WEIGHT_SCALE),
    "men_by_trait": Field((MEN, TRAITS, CARD_UNITS), WEIGHT_SCALE),
    "steps": Field((STEPS, PADDED_TRAITS + CARD_HIDDEN), WEIGHT_SCALE),
    "card_bias": Field((CARD_HIDDEN,), WEIGHT_SCALE),
    "card_output": Field((CARD_HIDDEN, PADDED_TRAITS), WEIGHT_SCALE, is_layer=True),
}
SPREADS = {"output": 0.2, "material_by_trait": 0.01, "men_by_trait": 0.02, "steps": 0.12}
# A warm start uses a lower learning rate, so that the weights keep what they have learned.
WARM_LR_SCALE = 0.3


def starting_parameters(start: bytes | None) -> tuple[Parameters, float]:
    """The first parameters and the learning rate's scale. "kinds" are weights that all squares of a man share."""
    if start is not None and len(start) == size_of(FIELDS):
        weights = decode(FIELDS, start)
        kinds = weights["men"].mean(1, keepdims=True)
        return weights | {"kinds": kinds, "men": weights["men"] - kinds}, WARM_LR_SCALE
    if start is not None:
        print("the weights are of the first release, so the evaluation starts afresh")
    random = np.random.default_rng(1)
    weights = {name: noise(random, SPREADS.get(name, 0.05), *field.shape) for name, field in FIELDS.items()}
    return weights | {"kinds": noise(random, 0.2, 4, 1, 3, HIDDEN)}, 1


def folded(parameters: Parameters) -> Parameters:
    return parameters | {"men": parameters["men"] + parameters["kinds"]}


def bits(words: jax.Array, count: int) -> jax.Array:
    return (words[:, :, None] >> jnp.arange(count) & 1).astype("float32")


def traits_of(weights: Parameters, step_sets: jax.Array) -> jax.Array:
    direct, hidden = jnp.split(bits(step_sets, 25).reshape(-1, STEPS) @ weights["steps"], [PADDED_TRAITS], 1)
    return (direct + jax.nn.relu(hidden + weights["card_bias"]) @ weights["card_output"])[:, :TRAITS]


def logits(weights: Parameters, batch: Batch) -> jax.Array:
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
        + material @ weights["material"]
        + jnp.einsum("bm,bt->bmt", material, traits).reshape(len(sets), -1)
        @ weights["material_by_trait"].reshape(-1, HIDDEN)
    )
    by_trait = (squares[:, :MEN] @ weights["men_by_trait"].reshape(MEN, -1)).reshape(-1, TRAITS, CARD_UNITS)
    by_cards = jnp.einsum("btu,bt->bu", by_trait, traits)
    return jax.nn.relu(hidden + jnp.pad(by_cards, ((0, 0), (0, HIDDEN - CARD_UNITS)))) @ weights["output"]


def mirror(sets: jax.Array) -> jax.Array:
    """Mirroring the board and the cards together keeps the value, so it serves as data augmentation."""
    mirrored = jnp.zeros_like(sets)
    for file in range(5):
        mirrored |= (sets >> file & FIRST_FILE) << (4 - file)
    return mirrored


def loss(parameters: Parameters, batch: Batch) -> jax.Array:
    sets, half = batch["sets"], len(batch["sets"]) // 2
    half_mirrored = batch | {"sets": jnp.concatenate([sets[:half], mirror(sets[half:])])}
    return value_loss(logits(folded(parameters), half_mirrored), batch["label"] / LABEL_SCALE)


def train(data: Data, recipe: Recipe) -> Trained:
    start, lr_scale = starting_parameters(recipe.start)
    weights = folded(fit("value", loss, start, data("inputs", ROW), recipe.epochs, lr_scale))
    return Trained(encode(FIELDS, weights), lambda rows: np.asarray(logits(weights, batch_of(rows))))


MODEL = Model(variants={"onitama": 1}, nodes=4000, value_row=ROW, train=train)
