#!/usr/bin/env python3
"""Plays games, and trains the solver's network to predict the effort of proving their positions.

See docs/training.md. Run it again with the same arguments to resume.
"""

import argparse
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cli import positive
from training import amazons, amazons_effort, onitama
from training.games import Engine, batch_files, is_held_out, play_missing, write_whole
from training.generation import require_game
from training.model import Model, Recipe, Rows, Split, embedded_weights
from uci import RELEASE

CHECKED_ROWS, MAX_ROUNDING_ERROR = 2000, 0.25


@dataclass(frozen=True)
class EffortNetwork:
    games: Model
    row: np.dtype
    twin_error: Callable[[bytes, Rows], float]
    train: Callable[[Split, Recipe], bytes]


NETWORKS = {
    "amazons": EffortNetwork(amazons.MODEL, amazons_effort.ROW, amazons_effort.twin_error, amazons_effort.train),
    "onitama": EffortNetwork(onitama.MODEL, onitama.EFFORT_ROW, onitama.effort_twin_error, onitama.train_effort),
}


def rows_of(engine: Engine, games: Path, row: np.dtype) -> Split:
    file = games.with_suffix(".rows")
    if not file.exists():
        write_whole(file, engine.rows(games, "effort", row).tobytes())
    rows = np.fromfile(file, row)
    return Split(rows[:0], rows) if is_held_out(games) else Split(rows, rows[:0])


def main(arguments: argparse.Namespace) -> None:
    network, built_in = NETWORKS[arguments.game], embedded_weights(arguments.game).with_name("effort.bin")
    require_game(arguments.game, arguments.folder)
    engine, files = Engine(arguments.engine), list(batch_files(network.games, arguments.folder, arguments.games, 0))
    play_missing(engine, arguments.folder, files, arguments.nodes, 0, arguments.jobs)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        rows = Split.joined(list(pool.map(lambda file: rows_of(engine, file, network.row), files)))
    start = None if arguments.afresh else built_in.read_bytes()
    if start:
        error = network.twin_error(start, rows.training[:: 1 + len(rows.training) // CHECKED_ROWS])
        if not error <= MAX_ROUNDING_ERROR:
            raise ValueError(f"the rows were not made with {built_in}: build again, and use a new folder")
        print(f"the engine's forecasts are within {error:.2f} bits of the model's on average")
    output = arguments.folder / built_in.name
    write_whole(output, network.train(rows, Recipe(start, arguments.epochs)))
    print(f"wrote {output}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the games, the rows and the weights are kept")
    parser.add_argument("--game", choices=NETWORKS, default="amazons", help="default: %(default)s")
    parser.add_argument("--games", type=positive, default=3000, help="default: %(default)s")
    parser.add_argument("--nodes", type=positive, default=6000, help="for each move; default: %(default)s")
    parser.add_argument("--epochs", type=positive, default=16, help="default: %(default)s")
    parser.add_argument("--jobs", type=positive, default=os.cpu_count(), help="batches at a time; default: one a core")
    parser.add_argument("--engine", type=Path, default=RELEASE, help="kyudo itself")
    parser.add_argument("--afresh", action="store_true", help="fit from random weights")
    try:
        main(parser.parse_args())
    except (ValueError, OverflowError, OSError) as error:
        sys.exit(f"error: {error}")
