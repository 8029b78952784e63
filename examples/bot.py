#!/usr/bin/env python3
"""A first bot for both games. It knows no rules: a kyudo of its own tells it the legal moves."""

import random
import subprocess
import sys

VARIANTS = "var amazons8 var amazons var amazons8x4 var amazons6 var onitama"
SAMPLE = 1
rules = subprocess.Popen(["kyudo"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def legal_moves(after: str = "") -> list[str]:
    """The moves in the present position, or the replies to the move `after`."""
    print(f"play {after}\nquery moves\nundo" if after else "query moves", file=rules.stdin, flush=True)
    return next(line for line in rules.stdout or [] if line.startswith("response")).split()[1:]


def choose() -> str:
    """Of SAMPLE random moves, the one that leaves the fewest replies. Make this your own."""
    moves = legal_moves()
    return min(random.sample(moves, min(SAMPLE, len(moves))), key=lambda move: len(legal_moves(move)))


for line in sys.stdin:
    command = next(iter(line.split()), "")
    # Without flush=True, the arena would wait for ever for what is printed.
    if command == "uci":
        print(f"option name UCI_Variant type combo default amazons8 {VARIANTS}")
        print(f"option name Sample type spin default {SAMPLE} min 1 max 100\nuciok", flush=True)
    elif line.startswith("setoption name Sample value"):
        SAMPLE = int(line.split()[-1])
    elif command == "isready":
        print("readyok", flush=True)
    elif command in ("setoption", "position"):
        print(line.strip(), file=rules.stdin, flush=True)
    elif command == "go":
        print("bestmove", choose(), flush=True)
    elif command == "quit":
        break
