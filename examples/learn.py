#!/usr/bin/env python3
"""Learns Onitama from nothing by self-play with PPO, and rates the result. It needs `pip install jax optax`."""

import argparse
import subprocess
import sys
import time
from typing import Any

import jax
import jax.numpy as jnp
import kyudo
import numpy as np
import optax
from numpy.typing import NDArray

GAMES, STEPS, MINIBATCH, WIDTH = 256, 32, 1024, 256
LEARNING_RATE, LAMBDA, CLIP, ENTROPY_BONUS = 2e-3, 0.8, 0.2, 0.02
Array = NDArray[Any]
Layers = list[tuple[Any, Any]]
optimizer = optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam())


def new_network(batch: kyudo.Batch, random: np.random.Generator) -> Layers:
    """Two hidden layers, and an output layer that sees the planes too."""
    cells = int(np.prod(batch.observation_shape))
    shapes = [(cells, WIDTH, 2), (WIDTH, WIDTH, 2), (cells + WIDTH, 2 + 25 + 25 + 1, 0.01)]
    return [(jnp.array(random.normal(0, (gain / n) ** 0.5, (n, m))), jnp.zeros(m)) for n, m, gain in shapes]


@jax.jit
def predict(layers: Layers, planes: Array, masks: Array) -> tuple[jax.Array, jax.Array]:
    """The logarithm of each action's probability, and the value from -1 to 1."""
    x = inputs = jnp.reshape(planes, (len(planes), -1)).astype(jnp.float32)
    for weights, biases in layers[:-1]:
        x = jax.nn.relu(x @ weights + biases)
    card, origin, target, value = jnp.split(jnp.hstack([inputs, x]) @ layers[-1][0] + layers[-1][1], [2, 27, 52], 1)
    # An action is a card and two squares. Rating the three apart learns much faster than rating all 1,250 actions.
    logits = (card[:, :, None, None] + origin[:, None, :, None] + target[:, None, None, :]).reshape(masks.shape)
    return jax.nn.log_softmax(jnp.where(masks, logits, -1e9)), jnp.tanh(value[:, 0])


def play(layers: Layers, batch: kyudo.Batch, random: np.random.Generator) -> list[Array]:
    """Takes STEPS actions in each game. Returns the planes, masks, actions, log-probabilities, values and returns."""
    rows, outcomes = [], []
    for _ in range(STEPS):
        planes, masks = batch.observe()
        log_policy, values = map(np.asarray, predict(layers, planes, masks))
        # The Gumbel-max trick draws an action from the policy.
        noisy = np.full(masks.shape, -np.inf, np.float32)
        noisy[masks] = log_policy[masks] + random.gumbel(size=masks.sum())
        actions = noisy.argmax(axis=1)
        rewards, done = batch.step(actions)
        rows.append((planes, masks, actions, log_policy[np.arange(GAMES), actions], values))
        # The next value counts against the actor, since the opponent moves next.
        outcomes.append((rewards, np.where(done, 0, -1), values))

    # TD(λ) returns, from the last step back to the first.
    returns, later = [], np.asarray(predict(layers, *batch.observe())[1])
    for rewards, signs, values in reversed(outcomes):
        returns.append(rewards + signs * later)
        later = LAMBDA * returns[-1] + (1 - LAMBDA) * values
    return [*map(np.concatenate, zip(*rows, strict=True)), np.concatenate(returns[::-1]).astype(np.float32)]


def loss(layers: Layers, rows: list[Array]) -> jax.Array:
    planes, masks, actions, old_log_chances, old_values, returns = rows
    log_policy, values = predict(layers, planes, masks)
    ratios = jnp.exp(jnp.take_along_axis(log_policy, actions[:, None], 1)[:, 0] - old_log_chances)
    advantages = (returns - old_values) / (jnp.std(returns - old_values) + 1e-6)
    gain = jnp.minimum(ratios * advantages, jnp.clip(ratios, 1 - CLIP, 1 + CLIP) * advantages)
    entropy = -(jnp.exp(log_policy) * log_policy).sum(1)
    total: jax.Array = ((values - returns) ** 2 - gain - ENTROPY_BONUS * entropy).mean()
    return total


@jax.jit
def update(layers: Layers, state: Any, rows: list[Array], rate: float) -> tuple[Layers, Any]:  # noqa: ANN401
    steps, state = optimizer.update(jax.grad(loss)(layers, rows), state)
    return jax.tree.map(lambda weights, step: weights - rate * step, layers, steps), state


def train(seconds: float) -> Layers:
    batch, random = kyudo.Batch("onitama", GAMES, seed=1), np.random.default_rng(1)
    layers = new_network(batch, random)
    state, start, actions = optimizer.init(layers), time.monotonic(), 0
    while (left := 1 - (time.monotonic() - start) / seconds) > 0:
        rows = play(layers, batch, random)
        for chosen in random.permutation(GAMES * STEPS).reshape(-1, MINIBATCH):
            layers, state = update(layers, state, [column[chosen] for column in rows], LEARNING_RATE * left)
        actions += GAMES * STEPS
        print(f"\r{1 - left:.0%} done, {actions:,} actions played", end="", file=sys.stderr)
    print(file=sys.stderr)
    return layers


def choose(layers: Layers, board: kyudo.Board) -> kyudo.Move:
    """The likeliest action. In Onitama that is a whole move."""
    episode = kyudo.Episode(board)
    planes, mask = episode.observe()
    move = episode.step(int(predict(layers, planes[None], mask[None])[0].argmax()))
    assert move
    return move


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="default: %(default)s")
    parser.add_argument("--games", default="200", help="against each opponent; default: %(default)s")
    parser.add_argument("--file", default="agent.npz", help="for the network; default: %(default)s")
    parser.add_argument("--engine", action="store_true", help="do not train, but play the network as a UCI engine")
    arguments = parser.parse_args()
    if arguments.engine:
        arrays = [jnp.array(array) for array in np.load(arguments.file).values()]
        layers = list(zip(arrays[::2], arrays[1::2], strict=True))
        return kyudo.run_engine(lambda board: choose(layers, board))

    layers = train(60 * arguments.minutes)
    with open(arguments.file, "wb") as file:
        np.savez(file, *jax.tree.leaves(layers))
    agent = [f"cmd={sys.executable}", *(f"arg={word}" for word in (__file__, "--engine", "--file", arguments.file))]
    levels = [word for level in (2, 5) for word in ("--engine", f"option.Skill Level={level}")]
    engines = ["--engine", "name=agent", *agent, "--engine", "greedy", *levels, "--gauntlet", "--anchor", "greedy=0"]
    match = ["match", "--game", "onitama", "--games", arguments.games, "--movetime", "10000", *engines]
    subprocess.run([sys.executable, "-m", "kyudo", *match], check=True)


if __name__ == "__main__":
    main()
