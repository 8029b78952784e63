"""The training loop: fits a network's parameters to rows."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
import optax

from .layers import Field
from .model import Batch, Parameters, Rows, Split, noise

BATCH = 1024
LEARNING_RATE, WEIGHT_DECAY = 1e-2, 0.02
LABEL_SCALE, CENTIPAWNS_PER_LOGIT = 10_000, 200
MAX_HELD_OUT = 65_536

Loss = Callable[[Parameters, Batch], jax.Array]


def random_weights(fields: dict[str, Field], spreads: dict[str, float]) -> Parameters:
    """Seeded normal noise, with each field's standard deviation in `spreads`. Other fields are zero."""
    random = np.random.default_rng(1)
    return {name: noise(random, spreads.get(name, 0), *field.shape) for name, field in fields.items()}


def batch_of(rows: Rows) -> Batch:
    return {field: jnp.asarray(rows[field]) for field in rows.dtype.names or ()}


def value_loss(logits: jax.Array, chances: jax.Array) -> jax.Array:
    """The cross-entropy minus the entropy of the labels, so that a perfect fit scores 0."""
    labels = jnp.clip(chances, 1e-4, 1 - 1e-4)
    least = optax.sigmoid_binary_cross_entropy(jax.scipy.special.logit(labels), labels)
    return jnp.mean(optax.sigmoid_binary_cross_entropy(logits, labels) - least)


def fit(name: str, loss: Loss, parameters: Parameters, rows: Split, epochs: int, lr_scale: float = 1) -> Parameters:
    """`lr_scale` scales the learning rate."""
    random = np.random.default_rng(1)
    training, checked = rows.training, rows.held_out if len(rows.held_out) else rows.training
    checked = checked[random.permutation(len(checked))[:MAX_HELD_OUT]]
    # One batch at a time, since the Amazons network would need tens of gigabytes for all these rows at once.
    held_out = [batch_of(checked[start:][:BATCH]) for start in range(0, max(1, len(checked) - BATCH + 1), BATCH)]
    size = min(BATCH, len(training))
    batches = len(training) // size
    schedule = optax.warmup_cosine_decay_schedule(0, LEARNING_RATE * lr_scale, 100, epochs * batches + 100)
    optimiser = optax.chain(optax.clip_by_global_norm(1), optax.adamw(schedule, weight_decay=WEIGHT_DECAY))

    @jax.jit
    def step(parameters: Parameters, state: optax.OptState, batch: Batch) -> tuple[Parameters, optax.OptState]:
        updates, state = optimiser.update(jax.grad(loss)(parameters, batch), state, parameters)
        return optax.apply_updates(parameters, updates), state

    def held_out_loss(parameters: Parameters) -> float:
        return float(np.mean([batch_loss(parameters, batch) for batch in held_out]))

    state, batch_loss = optimiser.init(parameters), jax.jit(loss)
    kind, first_loss = "held-out" if len(rows.held_out) else "training", held_out_loss(parameters)
    print(f"{name}: {len(training)} rows; {kind} loss, at first and after each epoch:", end="")
    print(f" {first_loss:.5f}", end="", flush=True)
    raw = training.view("u1").reshape(len(training), -1)
    for _ in range(epochs):
        for indices in random.permutation(len(training))[: batches * size].reshape(batches, size):
            # `take` is many times faster on bytes than on structured rows.
            taken = raw.take(indices, 0).view(training.dtype)[:, 0]
            parameters, state = step(parameters, state, {field: taken[field] for field in held_out[0]})
        print(f" {held_out_loss(parameters):.5f}", end="", flush=True)
    print()
    return parameters
