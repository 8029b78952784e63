"""The Amazons policy network. It must match src/amazons/eval/policy.rs."""

import jax
import jax.numpy as jnp
import numpy as np

from .fit import fit, random_weights
from .layers import ACTIVATION_SCALE, UNITS, WEIGHT_SCALE, CountLayers, Field, Whitening, count_layer, thinned
from .model import Batch, Parameters, Split

SQUARE_COUNTS, SLOTS, LINES = 32, 16, 16
# A slot holds a step's merit, how many steps it stands for, its line, and the counts of its two ends.
MERIT, WEIGHT, LINE, ORIGIN, TARGET = 0, 1, 2, slice(3, 3 + SQUARE_COUNTS), slice(3 + SQUARE_COUNTS, None)

ROW = np.dtype([("stage", "u1"), ("steps", "u1", (SLOTS, 3 + 2 * SQUARE_COUNTS))])
FIELDS = {
    "origin": count_layer(SQUARE_COUNTS),
    "target": count_layer(SQUARE_COUNTS),
    "lines": Field((LINES, UNITS), ACTIVATION_SCALE),
    "output": Field((UNITS,), WEIGHT_SCALE),
}
SPREADS = {"origin": 0.07, "target": 0.07, "lines": 0.02, "output": 0.2}


def logits(weights: Parameters, steps: jax.Array) -> jax.Array:
    flat = steps.reshape(-1, steps.shape[-1])
    inputs = jnp.concatenate([flat[:, ORIGIN.start :].astype("float32"), jax.nn.one_hot(flat[:, LINE], LINES)], 1)
    hidden = inputs @ jnp.concatenate([weights["origin"], weights["target"], weights["lines"]])
    return (jax.nn.relu(hidden) @ weights["output"]).reshape(-1, SLOTS)


def train(name: str, rows: Split, _stage: int, start: Parameters | None, epochs: int, lr_scale: float) -> Parameters:
    steps = thinned(rows.training)["steps"][:, ::5].reshape(-1, ROW["steps"].shape[1])
    layers = CountLayers(
        [("origin", "lines", Whitening.of(steps[:, ORIGIN])), ("target", "lines", Whitening.of(steps[:, TARGET]))]
    )

    def loss(parameters: Parameters, batch: Batch) -> jax.Array:
        """The divergence of the policy from the merits, estimated from the steps in the slots."""
        (weights, penalty), steps = layers.folded(parameters), batch["steps"]
        stands_for, scores = steps[..., WEIGHT].astype("float32"), logits(weights, steps)
        shares = steps[..., MERIT] / (steps[..., MERIT] * stands_for).sum(1, keepdims=True)
        total = jax.nn.logsumexp(scores, 1, b=stands_for, keepdims=True)
        divergence = (stands_for * shares * (jnp.log(shares + 1e-9) - scores + total)).sum(1).mean()
        return divergence + 10 * penalty

    first = start or random_weights(FIELDS, SPREADS)
    return layers.fit(lambda whitened: fit(name, loss, whitened, rows, epochs, lr_scale), first, bool(start))
