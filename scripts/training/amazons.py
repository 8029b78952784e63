"""Trains the Amazons value and policy networks. The file matches `StageNetworks` in src/amazons/eval/networks.rs."""

from functools import partial
from types import ModuleType

import numpy as np

from . import amazons_policy, amazons_value
from .fit import batch_of
from .layers import decode, encode, size_of
from .model import Data, Model, Parameters, Recipe, Rows, Trained, embedded_weights

STAGES = ("slide", "shoot")
# Each network's module, by the kind of rows that it learns from.
MODULES = {"inputs": amazons_value, "policy": amazons_policy}
FILE_ORDER = [(module, stage) for module in MODULES.values() for stage in range(len(STAGES))]
# A warm start uses a lower learning rate, so that the weights keep what they have learned.
WARM_LR_SCALE = 0.1

Networks = dict[tuple[ModuleType, int], Parameters]


def read(content: bytes) -> Networks:
    networks: Networks = {}
    for module, stage in FILE_ORDER:
        networks[module, stage], content = decode(module.FIELDS, content), content[size_of(module.FIELDS) :]
    return networks


def write(networks: Networks) -> bytes:
    return b"".join(encode(module.FIELDS, networks[module, stage]) for module, stage in FILE_ORDER)


def starting_networks(start: bytes | None) -> Networks:
    if start is None:
        return {}
    if len(start) == sum(size_of(module.FIELDS) for module, _ in FILE_ORDER):
        return read(start)
    print("the weights are of the first release, so the evaluation starts afresh, beside the built-in policy")
    built_in = read(embedded_weights("amazons").read_bytes())
    return {(module, stage): weights for (module, stage), weights in built_in.items() if module is amazons_policy}


def train(data: Data, recipe: Recipe) -> Trained:
    networks = starting_networks(recipe.start)
    for kind, module in MODULES.items():
        all_rows = data(kind, module.ROW)
        # The policy needs fewer epochs: each row holds many steps, and it has few weights.
        rounds = recipe.epochs if module is amazons_value else -(-recipe.epochs // 4)
        for stage, stage_name in enumerate(STAGES):
            rows, earlier = all_rows.where("stage", stage), networks.get((module, stage))
            if len(rows.training):
                name = f"{module.__name__.rpartition('_')[2]} to {stage_name}"
                lr_scale = WARM_LR_SCALE if earlier else 1
                networks[module, stage] = module.train(name, rows, stage, earlier, rounds, lr_scale)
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
