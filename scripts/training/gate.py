"""The gate: an SPRT match that new weights must win against the best so far."""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

from .games import BATCH_GAMES, batches_in, has_table, write_whole

MAX_GAMES = 6000


def openings_of(folder: Path) -> list[str]:
    """The first positions of a generation's games, with the variants in turn."""
    # Each opening serves two games, and up to three in four may be repeats.
    # Batches with a tablebase are left out: their deals have been learned too well for a fair test.
    files = [file for file in batches_in(folder) if not has_table(file)][: 2 * MAX_GAMES // BATCH_GAMES]
    batches = [file.read_text().splitlines() for file in files if file.suffix == ".jsonl"]
    games = (json.loads(line) for lines in zip(*batches, strict=False) for line in lines)
    return list(dict.fromkeys(game["plies"][0]["fen"] for game in games if game["plies"]))


def gate(arguments: argparse.Namespace, folder: Path, best: Path, nodes: int) -> dict[str, Any]:
    """Tests the folder's weights against the best so far, and returns the statistics of the match."""
    openings = openings_of(folder)
    write_whole(folder / "openings.txt", "\n".join(openings).encode())
    command = [arguments.engine.absolute(), "match", "--game", arguments.game, "--json", "--trust-mate"]
    command += ["--sprt", "elo0=0", f"elo1={arguments.elo}", "--games", min(2 * len(openings), MAX_GAMES)]
    command += ["--nodes", nodes, "--concurrency", arguments.jobs, "--openings", folder / "openings.txt"]
    command += ["--pgn", folder / "gate.pgn", "--resume"]
    # Both sides are the same program, so the gate stays fair if that is rebuilt.
    command += ["--accept-changes"]
    for name, weights in ("new", folder / "weights.bin"), ("best", best):
        command += ["--engine", f"name={name}", f"arg=--weights={weights}"]
    run = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if run.returncode:
        raise ValueError(f"the gate of {folder} failed: {run.stderr.strip()}")
    statistics: dict[str, Any] = json.loads(run.stdout)
    return statistics
