"""The twin of src/onitama/eval."""

import jax
import jax.numpy as jnp
import numpy as np

from .fit import excess_loss, fit
from .layers import Field
from .model import VALUE_HEAD, Batch, Data, Model, Parameters, Recipe, Trained, noise

HIDDEN, TRAITS, MEN = 32, 12, 100
FIRST_FILE = 0b00001_00001_00001_00001_00001
ROW = np.dtype([*VALUE_HEAD, ("sets", "<i4", 9)])


def initialise(random: np.random.Generator) -> Parameters:
    return {
        "bias": jnp.zeros(HIDDEN),
        "kinds": noise(random, 0.2, 3, 4, 1, HIDDEN),
        "men": noise(random, 0.05, 3, 4, 25, HIDDEN),
        "attacks": noise(random, 0.05, 50, HIDDEN),
        "men_by_trait": noise(random, 0.02, MEN, TRAITS, HIDDEN),
        "traits": noise(random, 0.1, 75, TRAITS),
        "output": noise(random, 0.3, HIDDEN),
    }


def men_rows(parameters: Parameters) -> jax.Array:
    """What each man adds by standing there, by being attacked, and by being defended."""
    return (parameters["kinds"] + parameters["men"]).reshape(3, MEN, HIDDEN)


def logits(parameters: Parameters, rows: jax.Array) -> jax.Array:
    planes = (rows[:, :, None] >> jnp.arange(25) & 1).astype("float32")
    ours, theirs, our_master, their_master, our_attacks, their_attacks = (planes[:, index] for index in range(6))
    men = jnp.concatenate([ours - our_master, our_master, theirs - their_master, their_master], 1)
    attacked = jnp.concatenate([their_attacks, their_attacks, our_attacks, our_attacks], 1)
    defended = jnp.concatenate([our_attacks, our_attacks, their_attacks, their_attacks], 1)
    traits = planes[:, 6:].reshape(-1, 75) @ parameters["traits"]
    by_trait = (men @ parameters["men_by_trait"].reshape(MEN, -1)).reshape(-1, TRAITS, HIDDEN)
    hidden = (
        parameters["bias"]
        + jnp.concatenate([men, men * attacked, men * defended], 1) @ men_rows(parameters).reshape(-1, HIDDEN)
        + planes[:, 4:6].reshape(-1, 50) @ parameters["attacks"]
        + (by_trait * traits[:, :, None]).sum(1)
    )
    return jax.nn.relu(hidden) @ parameters["output"]


def mirror(rows: jax.Array) -> jax.Array:
    """Mirroring the board and the cards together changes nothing."""
    mirrored = jnp.zeros_like(rows)
    for file in range(5):
        mirrored |= (rows >> file & FIRST_FILE) << (4 - file)
    return mirrored


def export(parameters: Parameters) -> bytes:
    standing, attacked, defended = men_rows(parameters)
    men = jnp.stack([standing, standing + defended, standing + attacked, standing + attacked + defended], 1)
    rank_squares = jnp.arange(32)[:, None] >> jnp.arange(5) & 1
    fields = [
        (parameters["bias"], 256),
        (men, 256),
        (rank_squares @ parameters["attacks"].reshape(10, 5, HIDDEN), 256),
        (parameters["men_by_trait"], 1024),
        (parameters["output"], 1024),
        (jnp.pad(parameters["traits"].reshape(3, 25, TRAITS), ((0, 0), (0, 3), (0, 0))), 1024),
    ]
    return b"".join(Field(values.shape, scale).encode(values) for values, scale in fields)


def loss(parameters: Parameters, batch: Batch) -> jax.Array:
    sets, half = batch["sets"], len(batch["sets"]) // 2
    return excess_loss(logits(parameters, jnp.concatenate([sets[:half], mirror(sets[half:])])), batch)


def train(data: Data, recipe: Recipe) -> Trained:
    """Always from nothing, since the file holds sums of the parameters."""
    parameters = fit("value", loss, initialise(np.random.default_rng(1)), data("inputs", ROW), recipe.epochs)
    return Trained(export(parameters), lambda rows: np.asarray(logits(parameters, jnp.asarray(rows["sets"]))))


MODEL = Model(variants={"onitama": 1}, nodes=4000, value_row=ROW, train=train)
