"""Trains the Amazons network on the engine's own games: their labels teach the value, and their visits the policy."""

import jax
import jax.numpy as jnp
import numpy as np

from .amazons_board import AMAZONS, cells_of, survey
from .amazons_network import ENGINE_SHAPE, Outputs, forward, lead_loss, policy_loss, total_loss
from .fit import LABEL_SCALE, fit, value_loss
from .model import VALUE_HEAD, Batch, Data, Model, Parameters, Recipe, Rows, Split, Trained, embedded_weights

CELLS = cells_of(10)
VALUE_ROW = np.dtype([*VALUE_HEAD, ("cells", "u1", CELLS)])
POLICY_ROW = np.dtype([("policy_cells", "u1", CELLS), ("visits", "u1", AMAZONS * CELLS)])
MARGIN_SCALE = 2
# A warm start uses a far lower learning rate, so that the weights keep what they have learned.
COLD_LR_SCALE, WARM_LR_SCALE = 0.3, 0.01


@jax.jit
def run(weights: Parameters, cells: jax.Array) -> Outputs:
    return forward(ENGINE_SHAPE.quantised(ENGINE_SHAPE.clipped(weights)), survey(cells), is_quantised=True)


def loss(weights: Parameters, batch: Batch) -> jax.Array:
    outputs = run(weights, jnp.concatenate([batch["cells"], batch["policy_cells"]]))
    count, visits = len(batch["cells"]), batch["visits"].astype("float32")
    totals = visits.sum(1, keepdims=True)
    return total_loss(
        {
            "value": value_loss(outputs.logit[:count], batch["label"] / LABEL_SCALE),
            "lead": lead_loss(outputs.lead[:count], batch["margin"] / MARGIN_SCALE) * (batch["margin"] != 0),
            "policy": policy_loss(outputs.policy[count:], visits / totals.clip(1)),
            "overflow": outputs.overflow,
        }
    )


def paired(values: Rows, policies: Rows) -> Rows:
    """Joins each value row to a policy row, so that every batch teaches both. Policy rows are repeated as needed."""
    rows = np.zeros(len(values), VALUE_ROW.descr + POLICY_ROW.descr)
    rows[list(VALUE_ROW.names or ())] = values
    rows[list(POLICY_ROW.names or ())] = np.resize(policies, len(values))
    return rows


def train(data: Data, recipe: Recipe) -> Trained:
    start = recipe.start
    if start and len(start) != ENGINE_SHAPE.file_size():
        print("the weights are of an earlier release, so training continues from the built-in ones")
        start = embedded_weights("amazons").read_bytes()
    values, policies = data("inputs", VALUE_ROW), data("policy", POLICY_ROW)
    if not start and not len(policies.training):
        raise ValueError("labelled positions teach no policy: add games, or leave out --afresh")
    rows = Split(paired(values.training, policies.training), paired(values.held_out, policies.held_out))
    first, lr_scale = (
        (ENGINE_SHAPE.read(start), WARM_LR_SCALE) if start else (ENGINE_SHAPE.random_weights(1), COLD_LR_SCALE)
    )
    weights = ENGINE_SHAPE.clipped(fit("network", loss, first, rows, recipe.epochs, lr_scale))
    return Trained(ENGINE_SHAPE.write(weights), lambda rows: np.asarray(run(weights, rows["cells"]).logit))


MODEL = Model(
    variants={"amazons8": 2, "amazons8x4": 2, "amazons": 2, "amazons6": 1},
    nodes=8000,
    value_row=VALUE_ROW,
    train=train,
)
