#!/usr/bin/env python3
"""Measures how many Amazons endings from kyudo's own games are proved in a given time, from a cold start."""

import argparse
import json

from uci import RELEASE, Engine, choose, field


def reachable_squares(engine: Engine) -> int:
    """The empty squares that some amazon could walk to."""
    state = json.loads(engine.query("state"))
    owners = {(ord(piece["square"][0]) - 97, int(piece["square"][1:]) - 1): piece["owner"] for piece in state["pieces"]}
    empty = {(file, rank) for file in range(state["files"]) for rank in range(state["ranks"])} - owners.keys()
    frontier, count = {square for square, owner in owners.items() if owner}, len(empty)
    while frontier:
        frontier = empty & {(x + dx, y + dy) for x, y in frontier for dx in (-1, 0, 1) for dy in (-1, 0, 1)}
        empty -= frontier
    return count - len(empty)


def play_to_ending(engine: Engine, seed: int, squares: int) -> None:
    engine.send(f"ucinewgame\nsetoption name Seed value {seed}")
    for ply in range(128):
        if reachable_squares(engine) <= squares:
            return
        # A weak first move by each side makes the games differ.
        engine.send(f"setoption name Skill Level value {3 if ply < 2 else 20}")
        engine.send(f"play {field(engine.go('nodes 30000'), 'bestmove')}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("variants", nargs="+")
    parser.add_argument("--engine", default=RELEASE)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--squares", type=int, default=30)
    parser.add_argument("--movetime", type=int, default=1000)
    arguments = parser.parse_args()
    for variant in arguments.variants:
        proved = 0
        with Engine(arguments.engine, choose(variant)) as engine:
            for seed in range(arguments.games):
                play_to_ending(engine, seed, arguments.squares)
                engine.send("setoption name Clear Hash")
                proved += any("score mate" in line for line in engine.go(f"solve movetime {arguments.movetime}"))
        print(f"{variant}: {proved} of {arguments.games} proved", flush=True)


if __name__ == "__main__":
    main()
