#!/usr/bin/env python3
"""Trains an Amazons teacher from nothing by self-play, and distils it into weights for the engine.

It takes weeks without a GPU. Run it again with the same arguments to resume. See docs/training.md.
"""

import argparse
import io
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import jax
import numpy as np

from cli import positive
from training.amazons_network import ENGINE_SHAPE, Shape
from training.amazons_teacher import Games, Learner, Losses, games_on_each_grid, student_round, teacher_round
from training.games import write_whole

ROUNDS_PER_SAVE = 10
Round = Callable[[Learner, list[Games], int], list[Losses]]


def shape(text: str) -> Shape:
    if text.count("x") != 3:
        raise argparse.ArgumentTypeError(f"{text!r} is not CHANNELSxMESSAGESxHIDDENxBLOCKS")
    return Shape(*map(positive, text.split("x")))


def even(text: str) -> int:
    if positive(text) % 2:
        raise argparse.ArgumentTypeError(f"{text} is not even")
    return int(text)


def load(file: Path, learner: Learner) -> None:
    fresh, structure = jax.tree.flatten((learner.weights, learner.state))
    updates, *saved = np.load(file).values()
    if [array.shape for array in saved] != [array.shape for array in fresh]:
        raise ValueError(f"{file} holds a network of another shape: give the same --teacher, or use a new folder")
    learner.updates, (learner.weights, learner.state) = int(updates), jax.tree.unflatten(structure, saved)


def save(file: Path, learner: Learner) -> None:
    content = io.BytesIO()
    np.savez(content, learner.updates, *jax.tree.leaves((learner.weights, learner.state)))
    write_whole(file, content.getvalue())


def trained(file: Path, shape: Shape, play_round: Round, rounds: int, games: int, seed: int) -> Learner:
    """Continues from `file` until the network has had `rounds` rounds."""
    learner = Learner.new(shape, seed)
    if file.exists():
        load(file, learner)
    grids = games_on_each_grid(games, [seed, learner.rounds]) if learner.rounds < rounds else []
    while learner.rounds < rounds:
        losses = play_round(learner, grids, rounds)
        if learner.rounds % ROUNDS_PER_SAVE == 0 or learner.rounds == rounds:
            save(file, learner)
            figures = ", ".join(f"{name} {np.mean([grid[name] for grid in losses]):.4f}" for name in losses[0])
            print(f"{file.stem}, round {learner.rounds} of {rounds}; losses: {figures}", flush=True)
    return learner


def main(arguments: argparse.Namespace) -> None:
    folder, games, seed = arguments.folder, arguments.games, arguments.seed
    folder.mkdir(parents=True, exist_ok=True)
    print(f"training on the {jax.default_backend().upper()}", flush=True)
    teacher = trained(folder / "teacher.npz", arguments.teacher, teacher_round, arguments.rounds, games, seed)
    # A teacher that has had more rounds gets a new student.
    file, imitate = folder / f"student-{teacher.rounds}.npz", partial(student_round, teacher)
    student = trained(file, ENGINE_SHAPE, imitate, arguments.student_rounds, games // 2, seed)
    write_whole(folder / "weights.bin", ENGINE_SHAPE.write(student.weights))
    print(f"wrote {folder / 'weights.bin'}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the teacher, the student and weights.bin are kept")
    parser.add_argument("--rounds", type=positive, default=631, help="of the teacher; default: %(default)s")
    parser.add_argument("--student-rounds", type=positive, default=534, help="default: %(default)s")
    parser.add_argument("--games", type=even, default=2048, help="played at once on each grid; default: %(default)s")
    parser.add_argument("--seed", type=positive, default=1, help="default: %(default)s")
    sizes = "its channels, messages, hidden units and blocks; default: %(default)s"
    parser.add_argument("--teacher", type=shape, default="128x64x128x10", metavar="SHAPE", help=sizes)
    try:
        main(parser.parse_args())
    except (ValueError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
