"""Measures how many Amazons endings from kyudo's own games are proved in a given time, from a cold start."""

import argparse
import json
from collections.abc import Iterable, Iterator
from itertools import groupby, product
from pathlib import Path
from typing import NamedTuple

from cli import positive
from uci import Engine, choose, field, find_kyudo

OPPONENT_MOVETIME = 100


class Ending(NamedTuple):
    variant: str
    fen: str
    squares: int

    def kind(self) -> str:
        return f"{self.variant}, {self.squares} squares"


def reachable_squares(engine: Engine) -> int:
    """Counts the empty squares that some amazon can still reach."""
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


def own_endings(engine: Engine, variants: list[str], squares: list[int], games: int) -> Iterator[Ending]:
    for variant, most, seed in product(variants, squares, range(games)):
        engine.send(choose(variant))
        play_to_ending(engine, seed, most)
        yield Ending(variant, engine.query("fen"), most)


def listed_ending(engine: Engine, line: str) -> Ending:
    variant, *fen = line.split()
    # Six words are a full FEN without a number of squares, not a shorter FEN with one.
    if len(fen) not in (3, 7) or not fen[-1].isdecimal():
        raise ValueError("expected a variant, a FEN and a number of squares")
    ending = Ending(variant.lower(), " ".join(fen[:-1]), int(fen[-1]))
    engine.send(f"{choose(ending.variant)}\nposition fen {ending.fen}")
    if engine.query("gameover") == "true":
        raise ValueError("the game is over")
    return ending


def listed_endings(engine: Engine, file: Path) -> list[Ending]:
    endings = []
    for number, line in enumerate(file.read_text(encoding="utf-8-sig").splitlines(), 1):
        try:
            if line.lower().split()[:1] not in ([], ["variant"]):
                endings.append(listed_ending(engine, line))
        except ValueError as error:
            raise ValueError(f"{file}, line {number}: {str(error).removeprefix('info string ERROR: ')}") from error
    if not endings:
        raise ValueError(f"{file} lists no ending")
    return sorted(endings, key=Ending.kind)


def solve(engine: Engine, ending: Ending, movetime: int) -> list[str]:
    engine.send(f"{choose(ending.variant)}\nposition fen {ending.fen}\nsetoption name Clear Hash")
    return engine.go(f"solve movetime {movetime}")


def said(output: list[str], name: str) -> str | None:
    return next((line.split()[-1] for line in output if line.startswith(f"info string {name} ")), None)


def moves_in_hand(engine: Engine) -> int:
    """The moves that the winner of a finished game can still make, if the loser's amazons stay where they are."""
    side, files = engine.query("result").removesuffix("win"), json.loads(engine.query("state"))["files"]
    board, loser = engine.query("fen").split()[0], "q" if side == "p1" else "Q"
    # The loser's amazons become walls. A FEN needs an amazon of each side, so one is walled in on two extra ranks.
    try:
        engine.send(f"position fen {loser}{'*' * (files - 1)}/{'*' * files}/{board.replace(loser, '*')} w")
        return sum(region[side]["least"] for region in json.loads(engine.query("regions")))
    except ValueError as error:
        raise ValueError("--opponent counts margins only on boards that could have two more ranks") from error


def play_out(winner: Engine, loser: Engine, ending: Ending, is_to_move: bool, movetime: int) -> None:
    """Plays the ending out, and fails unless the winner keeps the mate distances and margins that it claims."""
    loser.send(choose(ending.variant))
    fen, margins, mate = ending.fen, [], 0
    while winner.query("gameover") == "false":
        mover = winner if is_to_move else loser
        mover.send(f"position fen {fen}")
        output = mover.go(f"movetime {movetime if is_to_move else OPPONENT_MOVETIME}")
        if is_to_move and said(output, "solved") == "win":
            earlier, mate = mate, int(field(output, "mate"))
            margins += [int(margin) for margin in [said(output, "margin")] if margin]
            if earlier and mate >= earlier:
                raise ValueError(f"{ending.fen}: mate {earlier} became mate {mate} at {fen}")
        winner.send(f"play {field(output, 'bestmove')}")
        fen, is_to_move = winner.query("fen"), not is_to_move
    if is_to_move or moves_in_hand(winner) < max(margins, default=0):
        raise ValueError(f"{ending.fen}: not won by the margins {margins} at {fen}")


def measure(engine: Engine, endings: Iterable[Ending], opponent: str | None, movetime: int) -> str:
    proved, count, milliseconds = 0, 0, 0
    for ending in endings:
        output = solve(engine, ending, movetime)
        result, count = said(output, "solved"), count + 1
        proved += result is not None
        milliseconds += next((int(field([line], "time")) for line in output if " score mate " in line), movetime)
        if result and opponent:
            with Engine(opponent) as loser:
                play_out(engine, loser, ending, result == "win", movetime)
    played = ", and each won as claimed" if opponent else ""
    return f"{proved} of {count} proved in {milliseconds / 1000:.1f} s{played}"


def main(arguments: argparse.Namespace) -> None:
    with Engine(find_kyudo()) as player, Engine(arguments.engine) as solver:
        endings = own_endings(player, arguments.variants, arguments.squares, arguments.games)
        if arguments.file:
            endings = iter(listed_endings(player, arguments.file))
        for kind, alike in groupby(endings, Ending.kind):
            print(f"{kind}: {measure(solver, alike, arguments.opponent, arguments.movetime)}", flush=True)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("variants", nargs="*", default=[], help="the variants to play for endings")
    source.add_argument(
        "--file", type=Path, help="or else lines such as `amazons8 Q3/4/3q w 10`: a variant, a FEN, a count of squares"
    )
    parser.add_argument("--games", type=positive, default=100, help="for each variant; default: %(default)s")
    parser.add_argument("--squares", type=positive, nargs="+", default=[30], help="still reachable; default: 30")
    parser.add_argument(
        "--engine", default=find_kyudo(), help="the engine to measure; default: $KYUDO or the release build"
    )
    parser.add_argument("--opponent", help="an engine that plays out the losing side of each proved ending")
    parser.add_argument("--movetime", type=positive, default=1000, help="in milliseconds; default: %(default)s")
