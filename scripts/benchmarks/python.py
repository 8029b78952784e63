"""Measures the installed Python package against its peers and the binary. It needs open-spiel and pyffish."""

import argparse
import random
import time
from collections.abc import Callable
from functools import partial

import kyudo
import numpy as np
import pyffish
import pyspiel

from benchmarks.measuring import compare
from benchmarks.python_tasks import random_game
from cli import positive
from uci import Engine, choose, find_kyudo

SPIEL = pyspiel.load_game("amazons", {"board_size": 10})
BATCH = 256
SEARCHES = {"amazons": 500_000, "onitama": 3_000_000}


def spiel_game() -> None:
    state = SPIEL.new_initial_state()
    while not state.is_terminal():
        state.apply_action(random.choice(state.legal_actions()))


def pyffish_game() -> None:
    fen = pyffish.start_fen("amazons")
    while moves := pyffish.legal_moves("amazons", fen, []):
        fen = pyffish.get_fen("amazons", fen, [random.choice(moves)])


def batch_steps(variant: str, size: int) -> Callable[[], None]:
    """A function that gets the observations and the masks of `size` games, and takes a random action in each."""
    batch = kyudo.Batch(variant, size, seed=1)

    def step() -> None:
        batch.observe()
        batch.step(batch.random_actions())

    return step


def spiel_steps() -> Callable[[], None]:
    """The same loop over OpenSpiel's Amazons."""
    states = [SPIEL.new_initial_state() for _ in range(BATCH)]

    def step() -> None:
        planes = np.empty((BATCH, SPIEL.observation_tensor_size()), np.float32)
        masks = np.zeros((BATCH, SPIEL.num_distinct_actions()), bool)
        for game, state in enumerate(states):
            planes[game], actions = state.observation_tensor(), state.legal_actions()
            masks[game, actions] = True
            state.apply_action(random.choice(actions))
            if state.is_terminal():
                states[game] = SPIEL.new_initial_state()

    return step


def board_steps() -> Callable[[], None]:
    """The same loop over Onitama `Board`s."""
    boards = [kyudo.Board.deal(seed) for seed in range(BATCH)]

    def step() -> None:
        planes = np.empty((BATCH, *boards[0].planes().shape), np.uint8)
        masks = np.zeros((BATCH, np.prod(boards[0].action_shape)), bool)
        for game, board in enumerate(boards):
            planes[game] = board.planes()
            masks[game, board.legal_actions()] = True
            board.push(random.choice(board.legal_moves))
            if board.is_game_over():
                boards[game] = kyudo.Board.deal(random.getrandbits(32))

    return step


def repeated(times: int, work: Callable[[], None]) -> None:
    for _ in range(times):
        work()


def rate(work: Callable[[], object]) -> float:
    """Calls per second, measured for at least a second."""
    start, calls = time.perf_counter(), 0
    while (seconds := time.perf_counter() - start) < 1:
        work()
        calls += 1
    return calls / seconds


def print_ratio(name: str, ours: Callable[[], object], theirs: Callable[[], object], rounds: int) -> None:
    rates = compare(partial(rate, ours), partial(rate, theirs), rounds)
    print(f"{name}: {rates.ratio:.2f}× ({rates.ours:.4g} against {rates.theirs:.4g} a second)", flush=True)


def search_here(engine: kyudo.Engine, variant: str) -> None:
    engine.clear()
    engine.play(kyudo.Board(variant), kyudo.Limit(nodes=SEARCHES[variant]))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--engine", default=find_kyudo(), help="default: $KYUDO or the release build")
    parser.add_argument("--rounds", type=positive, default=7, help="default: %(default)s")


def main(arguments: argparse.Namespace) -> None:
    for variant, name, loop in ("amazons", "OpenSpiel", spiel_steps()), ("onitama", "Board", board_steps()):
        steps, large = batch_steps(variant, BATCH), batch_steps(variant, 10 * BATCH)
        print_ratio(f"Steps of {BATCH} {variant} games against {name}", steps, loop, arguments.rounds)
        small = partial(repeated, 10, steps)
        print_ratio(f"One {variant} batch of {10 * BATCH} against ten of {BATCH}", large, small, arguments.rounds)
    for name, peer in ("OpenSpiel", spiel_game), ("pyffish", pyffish_game):
        print_ratio(f"Random games against {name}", partial(random_game, "amazons"), peer, arguments.rounds)
    for variant, nodes in SEARCHES.items():
        with kyudo.Engine() as engine, Engine(arguments.engine, choose(variant)) as binary:
            theirs = partial(binary.ask, f"ucinewgame\ngo nodes {nodes}", "bestmove")
            print_ratio(f"Searches of {variant}", partial(search_here, engine, variant), theirs, arguments.rounds)
