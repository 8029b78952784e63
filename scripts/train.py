#!/usr/bin/env python3
"""Plays games, fits a game's network to them and writes its weights. See docs/training.md.

Run it again with the same arguments to resume.
"""

import argparse
import os
import sys
from pathlib import Path

import numpy as np

from training import amazons, onitama
from training.fit import disagreement, fit
from training.games import Engine, batch_files, play_missing, write_whole
from training.model import Model

ROOT = Path(__file__).resolve().parent.parent
MODELS = {"amazons": amazons.MODEL, "onitama": onitama.MODEL}
MOST_ROUNDING_ERROR = 15


def shard(text: str) -> slice:
    index, count = map(int, text.split("/"))
    if not 1 <= index <= count:
        raise ValueError(text)
    return slice(index - 1, None, count)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=MODELS)
    parser.add_argument("folder", type=Path, help="where this generation's games and weights are kept")
    parser.add_argument("--games", type=int, default=5000, help="how many games the folder should hold")
    parser.add_argument("--nodes", type=int, help="the search effort for each move")
    parser.add_argument("--shard", type=shard, metavar="I/N", help="only play this part of the games")
    parser.add_argument("--also", type=Path, nargs="*", default=[], help="folders of earlier games to learn from")
    parser.add_argument("--epochs", type=int, default=12)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--engine", type=Path, default=ROOT / "target/release/kyudo")
    parser.add_argument("--weights", type=Path, help="play with these weights rather than the embedded ones")
    return parser.parse_args()


def train(model: Model, engine: Engine, files: list[Path], epochs: int, output: Path) -> None:
    if len(files) < 2:
        sys.exit("training needs at least 100 games")
    parts = [engine.rows(model, file) for file in files]
    # Whole batches are held out, since the positions of one game resemble each other.
    training = np.concatenate([rows for index, rows in enumerate(parts) if index % 31])
    parameters = fit(model, training, np.concatenate(parts[::31]), epochs)
    write_whole(output, model.export(parameters))
    error = disagreement(model, parameters, Engine(engine.binary, output).rows(model, files[0]))
    print(f"wrote {output}; the engine's evaluation is within {error:.1f} cp of the model's on average")
    if error > MOST_ROUNDING_ERROR:
        sys.exit("that is too far: the model and the engine's network differ")


def main() -> None:
    arguments = parse_arguments()
    model, engine = MODELS[arguments.game], Engine(arguments.engine, arguments.weights)
    if not engine.binary.exists():
        sys.exit(f"{engine.binary} is missing: run cargo build --release")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    files = list(batch_files(model, arguments.folder, arguments.games))
    play_missing(engine, files[arguments.shard or slice(None)], arguments.nodes or model.nodes, arguments.jobs)
    if not arguments.shard:
        files = [file for folder in [arguments.folder, *arguments.also] for file in sorted(folder.glob("*.tsv"))]
        train(model, engine, files, arguments.epochs, arguments.folder / "weights.bin")


if __name__ == "__main__":
    main()
