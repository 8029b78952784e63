#!/usr/bin/env python3
"""Tunes an engine's spin options by SPSA, through `kyudo match`. Run it again to resume.

    spsa.py tuning.json --engine ./bot --tune Greed --tune 'Max Depth=3:1' -- --game onitama --nodes 2000

Each round nudges every option up or down at random and plays those values against the opposite nudges.
The values then move towards the winner's.
KYUDO names the arena's binary.
"""

import argparse
import json
import math
import random
import re
import shlex
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from cli import positive
from uci import Engine, find_kyudo

# Spall's exponents, for how fast the gain and the nudges shrink.
ALPHA, GAMMA = 0.602, 0.101
SPIN = re.compile(r"option name (.+?) type spin default (-?\d+) min (-?\d+) max (-?\d+)")
TUNE_ARGUMENT = re.compile(r"([^=]+)(?:=(-?\d+)?(?::([1-9]\d*))?)?")


@dataclass
class Parameter:
    name: str
    value: float
    low: int
    high: int
    nudge: float

    def clamp(self, value: float) -> float:
        return min(max(value, self.low), self.high)


def read_parameters(command: str, wishes: list[str]) -> list[Parameter]:
    with Engine(command) as engine:
        spins = {spin[1].lower(): spin for spin in map(SPIN.match, engine.ask("uci", "uciok")) if spin}
    parameters: list[Parameter] = []
    for text in wishes:
        if not (wish := TUNE_ARGUMENT.fullmatch(text)):
            raise ValueError(f"'{text}' is not NAME, NAME=START or NAME=START:NUDGE")
        if not (spin := spins.get(wish[1].strip().lower())):
            hint = "kyudo offers its constants when it is built with --features tune"
            raise ValueError(f"'{wish[1]}' is none of the engine's spin options: {', '.join(spins)}; {hint}")
        if any(parameter.name == spin[1] for parameter in parameters):
            raise ValueError(f"{spin[1]} is given twice")
        value, low, high = int(wish[2] or spin[2]), int(spin[3]), int(spin[4])
        if not low <= value <= high:
            raise ValueError(f"{spin[1]} must start from {low} to {high}")
        parameters.append(Parameter(spin[1], value, low, high, int(wish[3] or 0) or max((high - low) / 20, 1)))
    return parameters


def play_round(arguments: argparse.Namespace, parameters: list[Parameter], number: int) -> None:
    rounds, chance = arguments.rounds, random.Random(number)
    nudges = [chance.choice([-1, 1]) * each.nudge * (rounds / number) ** GAMMA for each in parameters]
    # Stochastic rounding lets a fraction of a step have an effect.
    roundings = [chance.random() for _ in parameters]
    program, *words = shlex.split(arguments.engine)
    # The rounds are shards of one match, so no two share an opening.
    command = [find_kyudo(), "match", "--json", "--shard", f"{number}/{rounds}", "--games"]
    command.append(str(2 * arguments.pairs * rounds))
    for name, sign in ("plus", 1), ("minus", -1):
        command += ["--engine", f"name={name}", f"cmd={program}", *(f"arg={word}" for word in words)]
        for each, nudge, rounding in zip(parameters, nudges, roundings, strict=True):
            command.append(f"option.{each.name}={math.floor(each.clamp(each.value + sign * nudge) + rounding)}")
    result = json.loads(subprocess.check_output(command + arguments.match))
    forfeits = sum(sum(engine["forfeits"].values()) for engine in result["engines"])
    if forfeits == result["games"]:
        raise ValueError(f"every game of round {number} was forfeited")
    lead = sum(engine["wins"] - engine["losses"] for engine in result["engines"] if engine["name"] == "plus")
    # By default, luck alone moves a value by about one nudge over the whole tuning.
    rate = arguments.rate or 0.5 / math.sqrt(2 * arguments.pairs * rounds)
    gain = rate * (1.1 * rounds / (0.1 * rounds + number)) ** ALPHA
    for each, nudge in zip(parameters, nudges, strict=True):
        each.value = each.clamp(each.value + gain * each.nudge**2 * lead / nudge)


def tune(arguments: argparse.Namespace) -> None:
    plan = {name: getattr(arguments, name) for name in ("engine", "tune", "rounds", "pairs", "rate")}
    plan["match"] = re.sub(r" ?--concurrency[ =]\d+", "", shlex.join(arguments.match)).strip()
    if own := re.search(r"--(pgn|sprt|games|shard|resume|engine|anchor)\b", plan["match"]):
        raise ValueError(f"a round's match cannot be given {own[0]}")
    if arguments.state.exists():
        state = json.loads(arguments.state.read_text(encoding="utf-8-sig"))
        if changed := [name for name in plan if state["plan"][name] != plan[name]]:
            raise ValueError(f"{arguments.state} is from another tuning: {', '.join(changed)} changed")
        played, parameters = state["played"], [Parameter(**fields) for fields in state["parameters"]]
    else:
        played, parameters = 0, read_parameters(arguments.engine, arguments.tune)
    for number in range(played + 1, arguments.rounds + 1):
        play_round(arguments, parameters, number)
        draft = Path(f"{arguments.state}.new")
        draft.write_text(json.dumps({"plan": plan, "played": number, "parameters": list(map(asdict, parameters))}))
        draft.replace(arguments.state)
        values = ", ".join(f"{each.name} {each.value:.1f}" for each in parameters)
        print(f"Round {number} of {arguments.rounds}: {values}", file=sys.stderr)
    print(shlex.join(f"option.{each.name}={round(each.value)}" for each in parameters))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("state", type=Path, help="the file that keeps the tuning")
    parser.add_argument("--engine", required=True, help="the engine's command line")
    wish = "an option; by default it starts at the engine's value, and its last nudges are a 20th of its range"
    parser.add_argument("--tune", action="append", required=True, metavar="NAME[=START[:NUDGE]]", help=wish)
    parser.add_argument("--rounds", type=positive, default=500, help="default: %(default)s")
    parser.add_argument("--pairs", type=positive, default=4, help="pairs of games a round; default: %(default)s")
    parser.add_argument("--rate", type=float, help="the share of a nudge that one win moves a value by at the end")
    split = [*sys.argv, "--"].index("--")
    try:
        tune(parser.parse_args(sys.argv[1:split], argparse.Namespace(match=sys.argv[split + 1 :])))
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
    except (json.JSONDecodeError, KeyError, TypeError):
        sys.exit("error: the state file is not from this script")
    except (ValueError, OSError, EOFError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
