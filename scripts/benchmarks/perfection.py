"""Measures how often an Onitama search without tablebases gives away the result that a tablebase proves.

Each position comes from a different seeded game of kyudo's. The side to move always has a move that worsens its
result, and no immediate win. The binary that KYUDO names, or else the release build, makes the tablebase and the
games. See docs/strength.md.
"""

import argparse
import json
import math
import random
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice

from cli import positive
from uci import Engine, choose, field, find_kyudo

NO_TABLES = "setoption name Tablebase Men value 0"
RANDOM_PLIES, GAME_NODES, MOST_PLIES = 4, 20_000, 200
MOST_GAMES_WITHOUT_A_POSITION, GAMES_BETWEEN_REPORTS = 2000, 50


@dataclass(frozen=True)
class Problem:
    fen: str
    best_moves: frozenset[str]


def game_positions(player: Engine, cards: list[str], chance: random.Random) -> Iterator[str]:
    player.send(f"setoption name Cards value {','.join(chance.sample(cards, len(cards)))}\nucinewgame")
    for ply in range(MOST_PLIES):
        if player.query("gameover") == "true":
            return
        yield player.query("fen")
        if ply < RANDOM_PLIES:
            player.send(f"play {chance.choice(player.query('moves').split())}")
        else:
            player.send(f"play {field(player.go(f'nodes {GAME_NODES}'), 'bestmove')}")


def has_men(fen: str, men: int) -> bool:
    sides = [sum(fen.split()[0].count(letter) for letter in letters) for letters in ("MP", "mp")]
    return sum(sides) == men and max(sides) <= max(3, -(-men // 2))


def result_of(line: str) -> int:
    """The result of an `info` line from a tablebase: 1 for a win, 0 for a draw, -1 for a loss."""
    return 0 if field([line], "score") == "cp" else 1 if int(field([line], "mate")) > 0 else -1


def problem_at(judge: Engine, fen: str) -> Problem | None:
    judge.send(f"position fen {fen}")
    output = judge.go("depth 1")
    if not any(line.startswith("info string solved") for line in output):
        raise ValueError(f"the table does not decide {fen}")
    if any(" score mate 1 " in line for line in output):
        return None
    results = {field([line], "pv"): result_of(line) for line in output if " pv " in line}
    best_moves = frozenset(move for move, result in results.items() if result == max(results.values()))
    return Problem(fen, best_moves) if len(best_moves) < len(results) else None


def problems(arguments: argparse.Namespace) -> Iterator[Problem]:
    cards, tables = arguments.cards.split(","), f"setoption name Tablebase Path value {arguments.dir}"
    with (
        Engine(find_kyudo(), choose("onitama"), NO_TABLES) as player,
        Engine(find_kyudo(), choose("onitama"), tables, "setoption name MultiPV value 500") as judge,
    ):
        found = last_found = 0
        for game in count():
            if game and game % GAMES_BETWEEN_REPORTS == 0:
                print(f"{found} positions from {game} games", file=sys.stderr)
            chance = random.Random(f"{arguments.seed} {game}")
            fens = [fen for fen in game_positions(player, cards, chance) if has_men(fen, arguments.men)]
            if problem := next(filter(None, (problem_at(judge, fen) for fen in chance.sample(fens, len(fens)))), None):
                found, last_found = found + 1, game
                yield problem
            elif game - last_found > MOST_GAMES_WITHOUT_A_POSITION:
                raise ValueError(f"games with these cards hardly ever come down to {arguments.men} men")


def gives_away(engine: Engine, problem: Problem, limit: str) -> bool:
    engine.ask(f"ucinewgame\nposition fen {problem.fen}\nisready", "readyok")
    return field(engine.go(limit), "bestmove") not in problem.best_moves


def wilson_interval(events: int, trials: int) -> list[float]:
    z = 1.96
    centre, spread = events + z * z / 2, z * math.sqrt(events * (trials - events) / trials + z * z / 4)
    return [round(100 * max(0, centre + side * spread) / (trials + z * z), 1) for side in (-1, 1)]


def go_limit(text: str) -> str:
    return f"movetime {text}" if text.isdecimal() else text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class = argparse.ArgumentDefaultsHelpFormatter
    parser.add_argument("--cards", default="dragon,horse,rabbit,ox,cobra", help="the five cards of every game")
    parser.add_argument("--men", type=positive, default=8, help="how many are on the board")
    parser.add_argument("--dir", default=".", help="where the table is, or is to be built")
    parser.add_argument("--positions", type=positive, default=1000, help="how many to measure")
    parser.add_argument("--seed", type=int, default=1, help="decides the games")
    limits = [go_limit(str(ms)) for ms in (10, 100, 1000)]
    parser.add_argument("--limits", nargs="+", type=go_limit, default=limits, help="milliseconds, or words for go")
    engines = "the engines to measure; one with --weights needs --game onitama"
    parser.add_argument("--engines", nargs="+", default=[find_kyudo()], help=engines)


def main(arguments: argparse.Namespace) -> None:
    table = ["--cards", arguments.cards, "--men", str(arguments.men), "--dir", arguments.dir]
    subprocess.run([find_kyudo(), "tablebase", *table], stdout=sys.stderr, check=True)
    chosen = list(islice(problems(arguments), arguments.positions))
    for limit in arguments.limits:
        for command in arguments.engines:
            with Engine(command, choose("onitama"), NO_TABLES) as engine:
                errors = sum(gives_away(engine, problem, limit) for problem in chosen)
            interval = wilson_interval(errors, len(chosen))
            figures = {"positions": len(chosen), "given_away": errors, "percent_interval": interval}
            print(json.dumps({"engine": command, "limit": limit, **figures}), flush=True)
