#!/usr/bin/env python3
"""Plays Amazons games, solves their endings, and trains the solver's network to predict the effort of a proof.

See docs/training.md. Run it again with the same arguments to resume.
"""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from cli import positive
from training import amazons, amazons_effort
from training.games import Engine, batch_files, is_held_out, play_missing, write_whole
from training.layers import decode, encode, thinned
from training.model import ROOT, Split
from uci import RELEASE

BUILT_IN = ROOT / "src/amazons/eval/effort.bin"
MOST_ROUNDING_ERROR = 0.25


def solved(engine: Engine, games: Path) -> Split:
    file = games.with_suffix(".rows")
    if not file.exists():
        write_whole(file, engine.rows(games, "effort", amazons_effort.ROW).tobytes())
    rows = np.fromfile(file, amazons_effort.ROW)
    return Split(rows[:0], rows) if is_held_out(games) else Split(rows, rows[:0])


def main(arguments: argparse.Namespace) -> None:
    engine, files = Engine(arguments.engine), list(batch_files(amazons.MODEL, arguments.folder, arguments.games, 0))
    play_missing(engine, arguments.folder, files, arguments.nodes, 0, arguments.jobs)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        rows = Split.joined(list(pool.map(lambda file: solved(engine, file), files)))
    start = None if arguments.afresh else decode(amazons_effort.FIELDS, BUILT_IN.read_bytes())
    if start:
        error = amazons_effort.twin_error(start, thinned(rows.training))
        if not error <= MOST_ROUNDING_ERROR:
            raise ValueError(f"the rows were not made with {BUILT_IN}: build again, and use a new folder")
        print(f"the engine's forecasts are within {error:.2f} bits of the model's on average")
    output = arguments.folder / BUILT_IN.name
    write_whole(output, encode(amazons_effort.FIELDS, amazons_effort.train(rows, start, arguments.epochs)))
    print(f"wrote {output}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the games, the rows and the weights are kept")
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
