#!/usr/bin/env python3
"""Plays random 10x10 games in SAN, and checks the legal moves and the FEN at every turn against pyffish."""

import argparse
import random
import sys

import pyffish

from uci import RELEASE, Engine, choose


def check_game(engine: Engine, seed: int) -> int:
    """Returns the number of turns compared."""
    chooser, fen, turns = random.Random(seed), pyffish.start_fen("amazons"), 0
    engine.send("position startpos")
    while True:
        expected, turns = sorted(pyffish.legal_moves("amazons", fen, [])), turns + 1
        if sorted(engine.query("moves").split()) != expected or engine.query("fen") != fen:
            sys.exit(f"game {seed}: kyudo and pyffish disagree at {fen}; kyudo has {engine.query('fen')}")
        if not expected:
            return turns
        move = chooser.choice(expected)
        notation = chooser.choice([pyffish.NOTATION_SAN, pyffish.NOTATION_LAN])
        engine.send(f"play {pyffish.get_san('amazons', fen, move, False, notation)}")
        fen = pyffish.get_fen("amazons", fen, [move])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", default=RELEASE)
    parser.add_argument("--games", type=int, default=20)
    arguments = parser.parse_args()
    with Engine(arguments.engine, choose("amazons")) as engine:
        turns = sum(check_game(engine, seed) for seed in range(arguments.games))
    print(f"{turns} turns of {arguments.games} games agree")


if __name__ == "__main__":
    main()
