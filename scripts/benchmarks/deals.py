"""Measures how many Onitama deals of the base deck `go solve` proves in a given time, from a cold start."""

import argparse

from cli import positive
from uci import Engine, field, find_kyudo


def main(arguments: argparse.Namespace) -> None:
    options = [f"setoption name Threads value {arguments.threads}", f"setoption name Hash value {arguments.hash}"]
    proved = 0
    for seed in range(arguments.seed, arguments.seed + arguments.deals):
        with Engine(arguments.engine, *options) as engine:
            fen = engine.ask(f"deal {seed} base", "response")[-1].removeprefix("response ")
            output = engine.go(f"solve movetime {arguments.movetime}")
        proof = next((line for line in output if " score mate " in line), None)
        proved += proof is not None
        outcome = f"proved in {int(field([proof], 'time')) / 1000:.1f} s" if proof else f"{field(output, 'cp')} cp"
        print(f"{seed}: {fen}: {outcome}", flush=True)
    print(f"{proved} of {arguments.deals} proved")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=positive, default=9001, help="of the first deal; default: %(default)s")
    parser.add_argument("--deals", type=positive, default=10, help="default: %(default)s")
    parser.add_argument("--movetime", type=positive, default=60_000, help="in milliseconds; default: %(default)s")
    parser.add_argument("--threads", type=positive, default=2, help="default: %(default)s")
    parser.add_argument("--hash", type=positive, default=4096, help="in MiB; default: %(default)s")
    parser.add_argument("--engine", default=find_kyudo(), help="default: $KYUDO or the release build")
