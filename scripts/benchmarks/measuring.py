"""What the speed benchmarks share: alternating rounds, and test games."""

import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

Measure = Callable[[], float]


class Comparison(NamedTuple):
    ours: float
    theirs: float
    ratio: float


def compare(ours: Measure, theirs: Measure, rounds: int) -> Comparison:
    """The medians of both sides and of their ratio. The sides alternate, so a change in load affects both."""
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    return Comparison(median(a for a, _ in pairs), median(b for _, b in pairs), median(a / b for a, b in pairs))


def played_games(kyudo: str | Path, variant: str, games: int) -> str:
    """The PGN of a quick match. Its moves are the same on every run."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "games.pgn")
        flags = ["--game", variant, "--games", str(games), "--nodes", "3000", "--plies", "2", "--pgn", str(file)]
        subprocess.run([kyudo, "match", *flags], capture_output=True, check=True)
        return file.read_text()
