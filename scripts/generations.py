#!/usr/bin/env python3
"""Improves a game's networks for generations: play, train, and keep the result if it wins a match.

Run it again with the same arguments to resume. See docs/training.md.
"""

import argparse
import json
from itertools import count, takewhile
from pathlib import Path

from cli import positive
from training.games import write_whole
from training.gate import gate
from training.generation import MODELS, common_arguments, play, require_game, run, train
from training.model import embedded_weights


def has_passed(folder: Path) -> bool:
    statistics = json.loads((folder / "gate.json").read_text())
    new = next(engine for engine in statistics["engines"] if engine["name"] == "new")
    passed = bool(statistics["sprt"]["accepted"] == "H1")
    outcome = "passed" if passed else "did not pass"
    print(
        f"{folder.name} {outcome}: {new['wins']} wins and {new['losses']} losses in {statistics['games']} games",
        flush=True,
    )
    return passed


def starting_weights(arguments: argparse.Namespace) -> Path:
    """A run keeps a copy of its starting weights, since the built-in ones change between builds."""
    start: Path = arguments.folder / "start.bin"
    if not start.exists():
        start.parent.mkdir(parents=True, exist_ok=True)
        write_whole(start, (arguments.weights or embedded_weights(arguments.game)).read_bytes())
    if arguments.weights and arguments.weights.read_bytes() != start.read_bytes():
        raise ValueError(f"{arguments.folder} began with other weights than {arguments.weights}: use a new folder")
    return start


def generation_folder(root: Path, number: int) -> Path:
    """A generation's name seeds its games, so it includes the name that the run had when it began."""
    return next(root.glob(f"*-{number:02}/"), root / f"{root.resolve().name}-{number:02}")


def forget_gates(root: Path, first: int) -> None:
    """Deletes the gate results from generation `first` on, since new weights may change their opponents."""
    for folder in takewhile(Path.exists, (generation_folder(root, number) for number in count(first))):
        for name in "gate.json", "gate.pgn":
            (folder / name).unlink(missing_ok=True)


def main(arguments: argparse.Namespace) -> None:
    if arguments.tables and arguments.games < 1:
        raise ValueError("the gate takes its openings from games without a table: raise --games")
    root: Path = arguments.folder
    best = starting_weights(arguments)
    folders: list[Path] = list(arguments.also)
    for number in count(1):
        folder = generation_folder(root, number)
        require_game(arguments.game, folder)
        is_finished = (folder / "weights.bin").exists() and (folder / "gate.json").exists()
        if not is_finished and number > 1:
            write_whole(root / "best.bin", best.read_bytes())
        if not is_finished and number > arguments.generations:
            return
        folders.append(folder)
        if not (folder / "weights.bin").exists():
            forget_gates(root, number)
            play(arguments, folder, best)
            if arguments.shard:
                return
            train(arguments, folders[::-1][: arguments.window], best, folder / "weights.bin")
        if not (folder / "gate.json").exists():
            if (folder / "weights.bin").read_bytes() == best.read_bytes():
                advice = "delete its weights.bin, and raise --games or --epochs"
                raise ValueError(f"{folder} has nothing new to gate: {advice}")
            statistics = gate(arguments, folder, best, arguments.nodes or MODELS[arguments.game].nodes)
            write_whole(folder / "gate.json", json.dumps(statistics).encode())
        if has_passed(folder):
            best = folder / "weights.bin"


if __name__ == "__main__":
    parser = common_arguments(__doc__, "where all generations are kept, and the best weights as best.bin")
    parser.add_argument(
        "--generations", type=positive, default=3, help="how many there should be; default: %(default)s"
    )
    parser.add_argument(
        "--window", type=positive, default=3, help="the latest folders to learn from; default: %(default)s"
    )
    parser.add_argument(
        "--elo", type=positive, default=15, help="the gain that the gate tests for; default: %(default)s"
    )
    run(main, parser.parse_args())
