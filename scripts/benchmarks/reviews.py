"""Measures `kyudo analyse`.

scaling: the gain from a second thread.
marks:   how well the marks of a default review agree with one that searches 20 times as many nodes.
cost:    the processor time of a review, against another build.
"""

import argparse
import json
import random
import resource
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.chances import new_game
from benchmarks.measuring import played_games
from cli import positive
from uci import Engine, field, find_kyudo

VARIANTS = "amazons8", "amazons", "onitama"
SCALING_GAMES = {"amazons8": 2, "amazons": 1, "onitama": 4}
DEFAULT_NODES = {"amazons8": 300_000, "amazons": 300_000, "onitama": 1_500_000}
REFERENCE_FACTOR, MIDDLING_LEVELS, MOST_PLIES = 20, (8, 12), 200


def seconds_each(kyudo: str, file: Path, threads: int, processes: int) -> float:
    """The wall time per process, when several analyse the same file at once."""
    command, start = [kyudo, "analyse", str(file), "--threads", str(threads)], time.perf_counter()
    with ThreadPoolExecutor(processes) as pool:
        list(pool.map(lambda _: subprocess.run(command, capture_output=True, check=True), range(processes)))
    return (time.perf_counter() - start) / processes


def print_scaling(kyudo: str, folder: Path, rounds: int) -> None:
    for variant in VARIANTS:
        games, file = SCALING_GAMES[variant], folder / f"{variant}.pgn"
        file.write_text(played_games(kyudo, variant, games))
        times = [[seconds_each(kyudo, file, *how) for how in ((2, 1), (1, 1), (1, 2))] for _ in range(rounds)]
        ratio, ceiling = median(one / two for two, one, _ in times), median(one / apart for _, one, apart in times)
        seconds = median(two for two, _, _ in times) / games
        print(f"{variant}: {ratio:.2f}× on two threads, {ceiling:.2f}× as two processes, {seconds:.1f} s a game")


def middling_game(kyudo: str, variant: str, seed: int) -> str:
    chooser = random.Random(f"{variant} {seed}")
    levels = [chooser.randint(*MIDDLING_LEVELS) for _ in range(2)]
    with Engine(kyudo, f"setoption name Seed value {seed}") as engine:
        new_game(engine, variant, seed)
        for ply in range(MOST_PLIES):
            if engine.query("gameover") == "true":
                break
            engine.send(f"setoption name Skill Level value {levels[ply % 2]}")
            engine.send(f"play {field(engine.go('nodes 100000'), 'bestmove')}")
        state = json.loads(engine.query("state"))
    return f"position fen {state['start']} moves {' '.join(state['history'])}\n"


def timed_review(kyudo: str, game: str, *flags: str) -> dict[str, Any]:
    """Reviews on one thread, and adds the processor time to the JSON as `seconds`."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [kyudo, "analyse", "-", "--json", "--threads", "1", *flags]
    output = subprocess.run(command, input=game, capture_output=True, text=True, check=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {**json.loads(output), "seconds": after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime}


def contradicts_proof(before: dict[str, Any], move: dict[str, Any]) -> bool:
    """Whether a move is marked as a fault although it provably wins, or the position was already lost."""
    win = f"{move['side']}win"
    return bool(move["fault"]) and (move["proved"] == win or before["proved"] not in (None, "draw", win))


def print_marks(kyudo: str, variant: str, seeds: range, folder: Path) -> None:
    """The reference reviews take minutes each, so they are cached in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    pairs: list[tuple[dict[str, Any], dict[str, Any]]] = []
    contradictions = 0
    for seed in seeds:
        game, kept = middling_game(kyudo, variant, seed), folder / f"{variant}-{seed}.json"
        if not kept.exists():
            nodes = str(REFERENCE_FACTOR * DEFAULT_NODES[variant])
            kept.write_text(json.dumps(timed_review(kyudo, game, "--nodes", nodes, "--hash", "256")))
        review = timed_review(kyudo, game)
        pairs += zip(review["moves"], json.loads(kept.read_text())["moves"], strict=True)
        contradictions += sum(map(contradicts_proof, [review["start"], *review["moves"]], review["moves"]))
    marked = [move["fault"] in ("mistake", "blunder") for move, reference in pairs if reference["loss"] >= 0.3]
    false = [reference["loss"] < 0.1 for move, reference in pairs if move["fault"] == "blunder"]
    print(f"{variant}, {len(seeds)} games: {sum(marked)} of {len(marked)} very bad moves are marked,", end=" ")
    print(f"{sum(false)} of {len(false)} blunders are false, {contradictions} marks contradict a proof")


def print_cost(kyudo: str, other: str, variant: str, seeds: range) -> None:
    games = [middling_game(kyudo, variant, seed) for seed in seeds]
    times = [[timed_review(binary, game)["seconds"] for binary in (kyudo, other)] for game in games]
    own, others = map(sum, zip(*times, strict=True))
    most = max(one / another for one, another in times)
    print(f"{variant}: {own / len(games):.1f} s a game, {own / others:.2f}× the other's, {most:.2f}× at most")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("measure", choices=["scaling", "marks", "cost"])
    parser.add_argument("--engine", default=find_kyudo(), help="default: $KYUDO or the release build")
    parser.add_argument("--rounds", type=positive, default=7, help="for scaling; default: %(default)s")
    parser.add_argument("--game", choices=VARIANTS, default="onitama", help="for marks and cost; default: %(default)s")
    parser.add_argument("--games", type=positive, default=20, help="for marks and cost; default: %(default)s")
    parser.add_argument("--seed", type=int, default=1001, help="of the first of those games; default: %(default)s")
    parser.add_argument("--keep", type=Path, help="for marks: a folder for the references, so that a run can resume")
    parser.add_argument("--other", default="kyudo", help="for cost: the build to compare with; default: %(default)s")


def main(arguments: argparse.Namespace) -> None:
    seeds = range(arguments.seed, arguments.seed + arguments.games)
    with tempfile.TemporaryDirectory() as folder:
        if arguments.measure == "scaling":
            print_scaling(arguments.engine, Path(folder), arguments.rounds)
        elif arguments.measure == "marks":
            print_marks(arguments.engine, arguments.game, seeds, arguments.keep or Path(folder))
        else:
            print_cost(arguments.engine, arguments.other, arguments.game, seeds)
