"""The twin of src/amazons/eval/weights.rs: all the networks of Amazons."""

from functools import partial
from types import ModuleType

import numpy as np

from . import amazons_policy, amazons_value
from .fit import batch_of
from .layers import decode, encode
from .model import Data, Model, Parameters, Recipe, Rows, Split, Trained

STAGES = ("slide", "shoot")
# The files, the ranks and each side's amazons of the variants that can have networks of their own.
BOARDS = {"amazons8": (8, 8, 3), "amazons8x4": (8, 8, 4), "amazons": (10, 10, 4)}
ANY_BOARD, HEAD_BYTES = (0, 0, 0), 64
# Each twin with the kind of its rows.
TWINS = {"inputs": amazons_value, "policy": amazons_policy}
# Going on from earlier weights, and then from those for any board, takes small steps, so that they keep what they know.
WARM_PACE, BOARD_PACE = 0.1, 0.05

Board = tuple[int, ...]
Networks = dict[tuple[ModuleType, int], Parameters]


def size_of(twin: ModuleType) -> int:
    return sum(field.size for field in twin.FIELDS.values())


def read(content: bytes) -> dict[Board, Networks]:
    """Nothing for a file in format 1, whose network has another shape."""
    boards: dict[Board, Networks] = {}
    if len(content) % (HEAD_BYTES + len(STAGES) * sum(map(size_of, TWINS.values()))):
        return boards
    while content:
        networks = boards.setdefault(tuple(np.frombuffer(content, "<i2", 3).tolist()), {})
        content = content[HEAD_BYTES:]
        for twin in TWINS.values():
            for stage in range(len(STAGES)):
                networks[twin, stage], content = decode(twin.FIELDS, content), content[size_of(twin) :]
    return boards


def write(boards: dict[Board, Networks]) -> bytes:
    return b"".join(
        np.array(board, "<i2").tobytes().ljust(HEAD_BYTES, b"\0")
        + b"".join(encode(twin.FIELDS, weights) for (twin, _), weights in networks.items())
        for board, networks in boards.items()
    )


def train(data: Data, recipe: Recipe) -> Trained:
    earlier = read(recipe.start or b"").get(ANY_BOARD, {})
    own_boards = BOARDS if recipe.by_board else {}
    boards: dict[Board, Networks] = {board: {} for board in [ANY_BOARD, *own_boards.values()]}
    for kind, twin in TWINS.items():
        variants = data(kind, twin.ROW)
        for stage, stage_name in enumerate(STAGES):
            parts = {variant: rows.where("stage", stage) for variant, rows in variants.items()}
            name, weights = f"{twin.__name__.rpartition('_')[2]} to {stage_name}", earlier.get((twin, stage))
            # The policy has many steps in a row, and few weights.
            rounds = recipe.epochs if twin is amazons_value else -(-recipe.epochs // 4)
            everything = Split.joined(list(parts.values()))
            if len(everything.training):
                weights = twin.train(name, everything, stage, weights, rounds, WARM_PACE if weights else 1)
            elif not weights:
                raise ValueError("labelled positions teach no policy: add games, or weights to start from")
            for networks in boards.values():
                networks[twin, stage] = weights
            for variant, board in own_boards.items():
                if (rows := parts.get(variant)) and len(rows.training):
                    tuned = twin.train(f"{name} on {variant}", rows, stage, weights, -(-rounds // 2), BOARD_PACE)
                    boards[board][twin, stage] = tuned
    weights_file = write(boards)
    return Trained(weights_file, partial(logits, weights_file))


def logits(content: bytes, variant: str, rows: Rows) -> np.ndarray:
    boards = read(content)
    networks = boards.get(BOARDS.get(variant, ANY_BOARD), boards[ANY_BOARD])
    by_stage = [amazons_value.outputs(networks[amazons_value, stage], stage, batch_of(rows))[0] for stage in (0, 1)]
    return np.where(rows["stage"] == 0, *by_stage)


MODEL = Model(
    variants={"amazons8": 2, "amazons8x4": 2, "amazons": 2, "amazons6": 1},
    nodes=8000,
    value_row=amazons_value.ROW,
    train=train,
)
