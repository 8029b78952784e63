#!/usr/bin/env python3
"""Runs one of the benchmarks in scripts/benchmarks. `benchmark.py NAME --help` describes it and its options."""

import argparse
import importlib
import subprocess
import sys
from functools import partial

BENCHMARKS = {
    "features": "every feature through the shell, Python and the browser, beside the last release",
    "engine": "speed against other engines, gains from SIMD and threads, latency and memory",
    "python": "the Python package against OpenSpiel, pyffish and the binary",
    "reviews": "what a review costs, and how reliable its marks are",
    "watch": "what `kyudo match --watch` costs a match, and how soon a move reaches the page",
    "chances": "stated winning chances against real results",
    "endings": "how many Amazons endings the solver proves",
    "deals": "how many Onitama deals the prover proves",
    "wins": "how often an Amazons search throws away a proved win",
    "perfection": "how often an Onitama search loses a result that a tablebase proves",
}


def main() -> None:
    listing = "\n".join(f"  {name:12}{summary}" for name, summary in BENCHMARKS.items())
    new_parser = partial(argparse.ArgumentParser, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser = new_parser(description=__doc__, epilog=f"benchmarks:\n{listing}")
    parser.add_argument("name", choices=BENCHMARKS, metavar="NAME")
    name = parser.parse_args(sys.argv[1:2]).name
    # Only the chosen one is imported, since some need packages that the others do not.
    benchmark = importlib.import_module(f"benchmarks.{name}")
    parser = new_parser(prog=f"{parser.prog} {name}", description=benchmark.__doc__)
    benchmark.add_arguments(parser)
    benchmark.main(parser.parse_args(sys.argv[2:]))


if __name__ == "__main__":
    try:
        main()
    except (ValueError, EOFError, OSError, ModuleNotFoundError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
