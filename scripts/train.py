#!/usr/bin/env python3
"""Plays games, fits a game's networks to them and writes their weights. See docs/training.md.

Run it again with the same arguments to resume.
"""

import argparse

from training.generation import common_arguments, play, run, train


def main(arguments: argparse.Namespace) -> None:
    play(arguments, arguments.folder, arguments.weights)
    if not arguments.shard:
        train(arguments, [arguments.folder, *arguments.also], arguments.weights, arguments.folder / "weights.bin")


if __name__ == "__main__":
    run(main, common_arguments(__doc__, "where this generation's games and weights are kept").parse_args())
