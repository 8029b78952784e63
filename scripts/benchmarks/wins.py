"""Measures how often an Amazons search throws away a proved win.

The positions come from games between two `greedy` players, so no network has chosen them. Each is close: the solver has
proved that the side to move wins, but would lose if its opponent had two more moves to spare.
"""

import argparse
import csv
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

from cli import positive
from uci import Engine, choose, field, find_kyudo

TABLE = Path(__file__).resolve().parents[2] / "tests/data/amazons-close-wins.tsv"
VARIANTS = ["amazons6", "amazons8", "amazons8x4", "amazons"]
JUDGE_HASH = "setoption name Hash value 512"


class Win(NamedTuple):
    variant: str
    fen: str
    winning: str
    """One move that is proved to win. There may be others."""


class Proof(NamedTuple):
    result: str
    move: str


def prove(judge: Engine, position: str, nodes: int) -> Proof | None:
    judge.send(f"position fen {position}\nsetoption name Clear Hash")
    if judge.query("gameover") == "true":
        return Proof("loss", "")
    output = judge.go(f"solve nodes {nodes}")
    is_solved = any(line.startswith("info string solved") for line in output)
    return Proof(field(output, "solved"), field(output, "bestmove")) if is_solved else None


def positions_backwards(judge: Engine, command: str, variant: str, seed: int) -> Iterator[str]:
    """The FENs of one game between two greedy players, from its end to its start."""
    flags = ["--game", variant, "--each", "greedy", "--games=1", "--plies=4", f"--seed={seed}", "--pgn=/dev/stdout"]
    record = subprocess.check_output([command, "match", *flags], text=True).split("\n\n")[1]
    moves = [word for word in record.split() if "," in word]
    for plies in reversed(range(len(moves))):
        judge.send(f"position startpos moves {' '.join(moves[:plies])}")
        yield judge.query("fen")


def with_handicap(fen: str, files: int) -> str:
    """The position with two more ranks, on which a walled-in amazon gives the opponent two spare moves."""
    amazon = "q" if fen.split()[1] == "w" else "Q"
    return f"{amazon}2{'*' * (files - 3)}/{'*' * files}/{fen}"


def find_wins(judge: Engine, arguments: argparse.Namespace, variant: str, seed: int) -> Iterator[Win]:
    """A game's close wins that are hard enough, back to the first position that the solver cannot prove."""
    judge.send(f"{choose(variant)}\nposition startpos")
    files = json.loads(judge.query("state"))["files"]
    for fen in positions_backwards(judge, arguments.judge, variant, seed):
        # The first limit only saves time: an easy proof would otherwise go on to the margin.
        if any(prove(judge, fen, nodes) for nodes in (arguments.least_nodes // 10, arguments.least_nodes)):
            continue
        proof = prove(judge, fen, arguments.most_nodes)
        if not proof:
            return
        if proof.result == "win":
            handicapped = prove(judge, with_handicap(fen, files), arguments.most_nodes)
            if handicapped and handicapped.result == "loss":
                yield Win(variant, fen, proof.move)


def print_table(judge: Engine, arguments: argparse.Namespace) -> None:
    print(*Win._fields, sep="\t")
    for seed, variant in product(range(arguments.seed, arguments.seed + arguments.find), arguments.variants):
        for win in find_wins(judge, arguments, variant, seed):
            print(*win, sep="\t", flush=True)
        print(f"searched game {seed} of {variant}", file=sys.stderr)


def judge_move(engine: Engine, judge: Engine, win: Win, arguments: argparse.Namespace) -> str:
    """Whether the engine's move has `kept` the win or `lost` it, or `unproved` if the judge cannot tell."""
    for each in engine, judge:
        each.send(f"{choose(win.variant)}\nucinewgame\nposition fen {win.fen}")
    move = field(engine.go(arguments.limits), "bestmove")
    if move == win.winning:
        return "kept"
    proof = prove(judge, f"{win.fen} moves {move}", arguments.judge_nodes)
    return {"loss": "kept", "win": "lost"}[proof.result] if proof else "unproved"


def measure(judge: Engine, arguments: argparse.Namespace) -> None:
    with arguments.file.open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.reader(file, delimiter="\t") if row][1:]
    if not rows or any(len(row) != len(Win._fields) for row in rows):
        raise ValueError(f"{arguments.file} needs a heading, and then lines of a variant, a FEN and a winning move")
    with Engine(arguments.engine) as engine:
        verdicts = [(row[0], judge_move(engine, judge, Win(*row), arguments)) for row in rows]
    for variant in [*dict(verdicts), "all"]:
        counts = Counter(verdict for name, verdict in verdicts if variant in (name, "all"))
        print(f"{variant}: {counts['lost']} of {counts.total()} thrown away, {counts['unproved']} unproved")


def main(arguments: argparse.Namespace) -> None:
    with Engine(arguments.judge, JUDGE_HASH) as judge:
        (print_table if arguments.find else measure)(judge, arguments)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    own = "default: $KYUDO or the release build"
    parser.add_argument("--engine", default=find_kyudo(), help=f"the engine to measure; {own}")
    parser.add_argument("--limits", default="movetime 100", help="what follows its `go`; default: %(default)s")
    parser.add_argument("--file", type=Path, default=TABLE, help="the positions; default: the project's own")
    parser.add_argument("--judge", default=find_kyudo(), help=f"the kyudo that proves the results; {own}")
    parser.add_argument("--judge-nodes", type=positive, default=50_000_000, help="for each move; default: %(default)s")
    finding = parser.add_argument_group("finding positions")
    finding.add_argument(
        "--find", type=positive, metavar="GAMES", help="print a new table, from so many games a variant"
    )
    finding.add_argument("--variants", nargs="+", choices=VARIANTS, default=VARIANTS, help="default: all four")
    finding.add_argument("--seed", type=positive, default=1, help="of the first game; default: %(default)s")
    finding.add_argument("--least-nodes", type=positive, default=100_000, help="of a proof; default: %(default)s")
    finding.add_argument("--most-nodes", type=positive, default=2_000_000, help="of a proof; default: %(default)s")
