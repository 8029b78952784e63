"""Measures the installed Python package against its peers and the binary. It needs open-spiel and pyffish."""

import argparse
import random
import time
from collections.abc import Callable
from functools import partial
from statistics import median

import kyudo
import pyffish
import pyspiel

from cli import positive
from uci import Engine, choose, find_kyudo

SPIEL = pyspiel.load_game("amazons", {"board_size": 10})
SEARCHES = {"amazons": 500_000, "onitama": 3_000_000}


def kyudo_game() -> None:
    board = kyudo.Board("amazons")
    while not board.is_game_over():
        board.push(random.choice(board.legal_moves))


def spiel_game() -> None:
    state = SPIEL.new_initial_state()
    while not state.is_terminal():
        state.apply_action(random.choice(state.legal_actions()))


def pyffish_game() -> None:
    fen = pyffish.start_fen("amazons")
    while moves := pyffish.legal_moves("amazons", fen, []):
        fen = pyffish.get_fen("amazons", fen, [random.choice(moves)])


def rate(work: Callable[[], object]) -> float:
    """Calls a second, over a second or more."""
    start, calls = time.perf_counter(), 0
    while (seconds := time.perf_counter() - start) < 1:
        work()
        calls += 1
    return calls / seconds


def compare(name: str, ours: Callable[[], object], theirs: Callable[[], object], rounds: int) -> None:
    pairs = [(rate(ours), rate(theirs)) for _ in range(rounds)]
    rates = " against ".join(f"{median(side):.4g}" for side in zip(*pairs, strict=True))
    print(f"{name}: {median(a / b for a, b in pairs):.2f}× ({rates} a second)", flush=True)


def search_here(engine: kyudo.Engine, variant: str) -> None:
    engine.clear()
    engine.play(kyudo.Board(variant), kyudo.Limit(nodes=SEARCHES[variant]))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--engine", default=find_kyudo(), help="default: $KYUDO or the release build")
    parser.add_argument("--rounds", type=positive, default=7, help="default: %(default)s")


def main(arguments: argparse.Namespace) -> None:
    for name, peer in ("OpenSpiel", spiel_game), ("pyffish", pyffish_game):
        compare(f"Random games against {name}", kyudo_game, peer, arguments.rounds)
    for variant, nodes in SEARCHES.items():
        with kyudo.Engine() as engine, Engine(arguments.engine, choose(variant)) as binary:
            theirs = partial(binary.ask, f"ucinewgame\ngo nodes {nodes}", "bestmove")
            compare(f"Searches of {variant}", partial(search_here, engine, variant), theirs, arguments.rounds)
