"""The twin of src/amazons/eval/weights.rs: all the networks of Amazons."""

from functools import partial
from types import ModuleType

import numpy as np

from . import amazons_policy, amazons_value
from .fit import batch_of
from .layers import decode, encode, size_of
from .model import Data, Model, Parameters, Recipe, Rows, Trained, embedded_weights

STAGES = ("slide", "shoot")
# Each twin with the kind of its rows.
TWINS = {"inputs": amazons_value, "policy": amazons_policy}
FILE_ORDER = [(twin, stage) for twin in TWINS.values() for stage in range(len(STAGES))]
# Going on from earlier weights takes small steps, so that they keep what they know.
WARM_PACE = 0.1

Networks = dict[tuple[ModuleType, int], Parameters]


def read(content: bytes) -> Networks:
    networks: Networks = {}
    for twin, stage in FILE_ORDER:
        networks[twin, stage], content = decode(twin.FIELDS, content), content[size_of(twin.FIELDS) :]
    return networks


def write(networks: Networks) -> bytes:
    return b"".join(encode(twin.FIELDS, networks[twin, stage]) for twin, stage in FILE_ORDER)


def starting_networks(start: bytes | None) -> Networks:
    if start is None:
        return {}
    if len(start) == sum(size_of(twin.FIELDS) for twin, _ in FILE_ORDER):
        return read(start)
    print("the weights are of the first release, so the evaluation starts afresh, beside the built-in policy")
    built_in = read(embedded_weights("amazons").read_bytes())
    return {(twin, stage): weights for (twin, stage), weights in built_in.items() if twin is amazons_policy}


def train(data: Data, recipe: Recipe) -> Trained:
    networks = starting_networks(recipe.start)
    for kind, twin in TWINS.items():
        all_rows = data(kind, twin.ROW)
        # The policy has many steps in a row, and few weights.
        rounds = recipe.epochs if twin is amazons_value else -(-recipe.epochs // 4)
        for stage, stage_name in enumerate(STAGES):
            rows, earlier = all_rows.where("stage", stage), networks.get((twin, stage))
            if len(rows.training):
                name = f"{twin.__name__.rpartition('_')[2]} to {stage_name}"
                networks[twin, stage] = twin.train(name, rows, stage, earlier, rounds, WARM_PACE if earlier else 1)
            elif not earlier:
                raise ValueError("labelled positions teach no policy: add games, or leave out --afresh")
    weights_file = write(networks)
    return Trained(weights_file, partial(logits, read(weights_file)))


def logits(networks: Networks, rows: Rows) -> np.ndarray:
    by_stage = [amazons_value.outputs(networks[amazons_value, stage], stage, batch_of(rows))[0] for stage in (0, 1)]
    return np.where(rows["stage"] == 0, *by_stage)


MODEL = Model(
    variants={"amazons8": 2, "amazons8x4": 2, "amazons": 2, "amazons6": 1},
    nodes=8000,
    value_row=amazons_value.ROW,
    train=train,
)
