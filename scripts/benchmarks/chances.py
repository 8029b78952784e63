"""Compares the winning chances that kyudo states with the results of its own games, or fits their curves.

Each game is appended to FILE when it ends. Run the same command again to resume.
"""

import argparse
import json
import math
import os
import random
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cli import positive
from uci import Engine, choose, field, find_kyudo

VARIANTS = ["amazons6", "amazons8", "amazons8x4", "amazons", "onitama"]
MOST_RANDOM_PLIES = 4
MOST_PLIES = 300
POINTS = {"p1win": 1.0, "p2win": 0.0, "draw": 0.5, "none": 0.5, "win": 1.0, "loss": 0.0}
Array = NDArray[np.float64]


class Claim(NamedTuple):
    """An evaluation, with the score that it predicted for the side to move and the score that side really got."""

    fen: str
    centipawns: int
    stated: float
    points: float


def new_game(engine: Engine, variant: str, seed: int) -> None:
    engine.send(f"{choose(variant)}\nucinewgame")
    if variant == "onitama":
        engine.ask(f"deal {seed} all", "response")


def stated_points(output: list[str]) -> float:
    """The expected score of the side to move, from the search's last `wdl`."""
    words = next(line for line in reversed(output) if " wdl " in line).split()
    win, draw = map(int, words[words.index("wdl") + 1 :][:2])
    return (win + draw / 2) / 1000


def play_weak_opening(engine: Engine, seed: int) -> None:
    """Two weak moves vary the games, and keep them more balanced than random moves would."""
    engine.send(f"setoption name Seed value {seed}\nsetoption name Skill Level value 5")
    for _ in range(2):
        engine.send(f"play {field(engine.go('nodes 10000'), 'bestmove')}")
    engine.send("setoption name Skill Level value 20")


def play(engine: Engine, variant: str, seed: int, nodes: int) -> list[Claim]:
    """Plays until the result is proved."""
    chooser, points = random.Random(f"{variant} {seed}"), None
    estimates: list[tuple[str, int, float]] = []
    new_game(engine, variant, seed)
    random_plies = chooser.randint(0, MOST_RANDOM_PLIES)
    for _ in range(random_plies):
        if moves := engine.query("moves").split():
            engine.send(f"play {chooser.choice(moves)}")
    if not random_plies:
        play_weak_opening(engine, seed)
    while points is None and len(estimates) < MOST_PLIES and engine.query("gameover") == "false":
        fen, output = engine.query("fen"), engine.go(f"nodes {nodes}")
        if any(line.startswith("info string solved") for line in output):
            points = for_mover(fen, POINTS[field(output, "solved")])
        else:
            estimates.append((fen, int(field(output, "cp")), stated_points(output)))
            engine.send(f"play {field(output, 'bestmove')}")
    first = POINTS[engine.query("result")] if points is None else points
    return [Claim(*estimate, for_mover(estimate[0], first)) for estimate in estimates]


def for_mover(fen: str, points: float) -> float:
    """Converts the first player's score to that of the side to move, or back."""
    return points if fen.split()[1] == "w" else 1 - points


def games(arguments: argparse.Namespace) -> dict[tuple[str, int], list[Claim]]:
    file: Path = arguments.file
    # A last line without a newline comes from an interrupted run, and is dropped.
    file.touch()
    *lines, tail = file.read_text().split("\n")
    os.truncate(file, file.stat().st_size - len(tail))
    done = {(row["variant"], row["seed"]): [Claim(*claim) for claim in row["claims"]] for row in map(json.loads, lines)}
    seeds = range(arguments.seed, arguments.seed + arguments.games)
    wanted = [(variant, seed) for seed in seeds for variant in arguments.variants]
    missing = iter([game for game in wanted if game not in done])

    def work(_: int) -> None:
        with Engine(arguments.engine, "setoption name UCI_ShowWDL value true") as engine:
            for variant, seed in missing:
                done[variant, seed] = claims = play(engine, variant, seed, arguments.nodes)
                with file.open("a") as output:
                    output.write(json.dumps({"variant": variant, "seed": seed, "claims": claims}) + "\n")

    with ThreadPoolExecutor(arguments.jobs) as pool:
        list(pool.map(work, range(arguments.jobs)))
    return {game: done[game] for game in wanted}


def tenths(claims: list[Claim]) -> Iterator[str]:
    """Stated and real scores in bands of 10%. Each position counts once, for the side that is ahead."""
    ahead = np.array([(max(c.stated, 1 - c.stated), c.points if c.stated >= 0.5 else 1 - c.points) for c in claims])
    for tenth in range(5, 10):
        alike = ahead[np.minimum(ahead[:, 0] * 10 + 1e-9, 9).astype(int) == tenth]
        if len(alike):
            stated, real = 100 * alike.mean(axis=0)
            yield f"  {10 * tenth}-{10 * tenth + 10}%: stated {stated:.1f}, real {real:.1f}, in {len(alike)} positions"


def phase(fen: str) -> list[float]:
    """The features of a position that the coefficients in each game's `chances.rs` are multiplied by."""
    board = fen.split()[0]
    if "," in fen:
        return [1, sum(map(str.isalpha, board)) / 10]
    gaps = "".join(sign if sign.isdigit() else " " for sign in board).split()
    squares = sum(map(int, gaps)) + sum(sign in "Qq*" for sign in board)
    return [1, board.count("*") / squares, math.log(squares / 64)]


def fit(claims: list[Claim]) -> str:
    """Finds the maximum-likelihood coefficients by pattern search."""
    phases, scores = np.array([phase(c.fen) for c in claims]), np.array([c.centipawns for c in claims])
    points, count = np.array([c.points for c in claims]), phases.shape[1]
    can_draw = bool((points == 0.5).any())

    def log_loss(terms: Array) -> float:
        spread, margin = np.exp(phases @ terms[:count]), np.exp(phases @ terms[count:]) if can_draw else 0
        win, loss = (0.5 + 0.5 * np.tanh((sign * scores - margin) / spread / 2) for sign in (1, -1))
        return float(-np.log(np.select([points == 1, points == 0], [win, loss], 1 - win - loss) + 1e-4).mean())

    terms = np.array(([math.log(200)] + [0] * (count - 1)) * (2 if can_draw else 1))
    step = 1.0
    while step > 1e-3:
        units = np.eye(len(terms))
        ways = [*units, *(one - other / 2 for one in units for other in units)]
        best = min((terms + sign * step * way for way in ways for sign in (1, -1)), key=log_loss)
        terms, step = (best, step) if log_loss(best) < log_loss(terms) else (terms, step / 2)
    return f"  SPREAD {terms[:count].round(2).tolist()}, DRAW_MARGIN {terms[count:].round(2).tolist()}"


def main(arguments: argparse.Namespace) -> None:
    played = games(arguments)
    for name in "amazons", "onitama":
        own = [claims for (variant, _), claims in played.items() if variant.startswith(name)]
        if claims := [claim for claims in own for claim in claims]:
            print(f"{name}, {len(own)} games", *([fit(claims)] if arguments.fit else tenths(claims)), sep="\n")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=VARIANTS, help="default: all")
    parser.add_argument("--games", type=positive, default=400, help="of each variant; default: %(default)s")
    parser.add_argument("--seed", type=positive, default=1, help="of the first game; default: %(default)s")
    parser.add_argument("--nodes", type=positive, default=50_000, help="for each move; default: %(default)s")
    parser.add_argument("--jobs", type=positive, default=2, help="games at a time; default: %(default)s")
    parser.add_argument("--engine", default=find_kyudo(), help="default: $KYUDO or the release build")
    parser.add_argument("--fit", action="store_true", help="print the coefficients that fit the games best")
