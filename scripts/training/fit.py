"""Fits a network to labelled rows."""

import jax
import jax.numpy as jnp
import numpy as np
import optax

from .model import Model, Parameters, Rows

BATCH = 1024
LEARNING_RATE, WEIGHT_DECAY = 8e-3, 0.02
LABEL_SCALE, CENTIPAWNS_PER_LOGIT = 10_000, 200
# A row starts with its label and the engine's evaluation.
LABEL, EVALUATION, INPUTS = 0, 1, 2


def excess_loss(logits: jax.Array, rows: jax.Array) -> jax.Array:
    """The cross-entropy beyond that of the labels themselves."""
    labels = jnp.clip(rows[:, LABEL] / LABEL_SCALE, 1e-4, 1 - 1e-4)
    least = optax.sigmoid_binary_cross_entropy(jax.scipy.special.logit(labels), labels)
    return jnp.mean(optax.sigmoid_binary_cross_entropy(logits, labels) - least)


def fit(model: Model, training: Rows, held_out: Rows, epochs: int) -> Parameters:
    random = np.random.default_rng(1)
    parameters = model.initialise(random)
    batch = min(BATCH, len(training))
    batches = len(training) // batch
    schedule = optax.warmup_cosine_decay_schedule(0, LEARNING_RATE, 100, epochs * batches + 100)
    optimiser = optax.adamw(schedule, weight_decay=WEIGHT_DECAY)

    def loss(parameters: Parameters, rows: jax.Array) -> jax.Array:
        inputs, half = rows[:, INPUTS:], len(rows) // 2
        inputs = jnp.concatenate([inputs[:half], model.augment(inputs[half:])])
        return excess_loss(model.logits(parameters, inputs), rows)

    @jax.jit
    def step(parameters: Parameters, state: optax.OptState, rows: jax.Array) -> tuple[Parameters, optax.OptState]:
        updates, state = optimiser.update(jax.grad(loss)(parameters, rows), state, parameters)
        return optax.apply_updates(parameters, updates), state

    checked = jnp.asarray(held_out)
    present = checked[:, EVALUATION] / CENTIPAWNS_PER_LOGIT
    print(f"{len(training)} positions; present loss {excess_loss(present, checked):.5f}")
    state, held_out_loss = optimiser.init(parameters), jax.jit(loss)
    for epoch in range(epochs):
        for indices in random.permutation(len(training))[: batches * batch].reshape(batches, batch):
            parameters, state = step(parameters, state, training[indices])
        print(f"epoch {epoch + 1}: held-out loss {held_out_loss(parameters, checked):.5f}", flush=True)
    return parameters


def disagreement(model: Model, parameters: Parameters, rows: Rows) -> float:
    """How far the engine's evaluations in `rows` are from the model's, in mean centipawns."""
    expected = model.logits(parameters, jnp.asarray(rows[:, INPUTS:])) * CENTIPAWNS_PER_LOGIT
    return float(jnp.abs(expected - rows[:, EVALUATION]).mean())
