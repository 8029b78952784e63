"""Measures `kyudo match --watch` with a page open in Chromium: the games a second against the same match without it,
the delay from a move to the page, and the arena's memory over 100,000 games.

It needs what scripts/build/install-browser.sh installs.
"""

import argparse
import os
import shutil
import subprocess
from pathlib import Path

from uci import find_kyudo

SCRIPT = Path(__file__).resolve().parents[2] / "tests/browser/watch-benchmark.js"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--engine", default=find_kyudo(), help="default: $KYUDO or the release build")
    parser.add_argument("--rounds", type=int, default=3, help="how often each match is played with and without a page")


def main(arguments: argparse.Namespace) -> None:
    engine = shutil.which(arguments.engine)
    if not engine:
        raise ValueError(f"{arguments.engine} is not a program; build it with `cargo build --release`")
    subprocess.run(["node", SCRIPT, str(arguments.rounds)], env={**os.environ, "KYUDO": engine}, check=True)
