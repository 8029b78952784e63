"""Times every feature through the shell, Python and the browser, beside the last release. See docs/speed.md."""

import argparse
import gzip
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from urllib.request import ProxyHandler, build_opener

from benchmarks.builds import ROOT, Build
from benchmarks.measuring import compare, played_games
from cli import positive
from uci import choose

LAST_RELEASE = "51aca8d"
# Each host, with the part of a build that it runs.
HOSTS = {"shell": "engine", "python": "python", "browser": "site"}
PROOFS = {
    "amazons": {"5×4 board": "1q1q1/q3q/Q3Q/1Q1Q1 w", "4×6 board": "1qq1/q2q/4/4/Q2Q/1QQ1 w"},
    "onitama": {
        "win in 5": "1pmpp/5/1Pp2/PM1P1/3P1 w dragon,horse mantis,tiger ox",
        "loss in 7": "3p1/5/3P1/1m3/2PMP b bear,iguana ox,tiger otter",
    },
}
# On a 5×4 board every position is proved at once, so its review is quick.
SHORT_GAME = '[FEN "1q1q1/q3q/Q3Q/1Q1Q1 w"] 1. b1b2,b2b1 b4b3,b3b4 *'
BOTZONE_FIRST_TURN = "1\n-1 -1 -1 -1 -1 -1\n"

# Measures a build on an input of the given size.
Timer = Callable[[Build, Any], float]
# The standard input for a size: either a template in which {} is the size, or a function of the size.
Input = str | Callable[[Any], str]


class Feature(NamedTuple):
    name: str
    label: str
    sizes: list[Any]  # The small input, then the large one.
    shell: Timer | None = None
    python: Timer | None = None
    browser: Timer | None = None
    unit: str = "s"


class UnsupportedError(ValueError):
    """The build does not have the feature."""


def output_of(command: list[Any], text: str = "", folder: Path | str = ROOT / "scripts", **environment: str) -> str:
    env = os.environ | environment
    done = subprocess.run(command, input=text, cwd=folder, env=env, text=True, capture_output=True)
    if done.returncode:
        raise ValueError(f"{shlex.join(map(str, command))} failed: {done.stderr or done.stdout}")
    return done.stdout


def process_seconds(command: list[Any], text: str = "") -> float:
    """The time from start to exit, in an empty folder."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        output_of(command, text, folder)
        return time.perf_counter() - start


def filled(text: Input, size: object) -> str:
    return text(size) if callable(text) else text.format(size)


def shell(arguments: str, text: Input = "") -> Timer:
    return lambda build, size: process_seconds([build.engine, *arguments.format(size).split()], filled(text, size))


def python(task: str, text: Input = "") -> Timer:
    def seconds(build: Build, size: object) -> float:
        command = [build.python, "-m", "benchmarks.python_tasks", *task.format(size).split()]
        return float(output_of(command, filled(text, size)))

    return seconds


def browser(task: str, text: Input = "") -> Timer:
    def seconds(build: Build, size: object) -> float:
        command = ["node", ROOT / "tests/browser/benchmark.js", *task.format(size).split()]
        output = output_of(command, filled(text, size), SITE=str(build.site))
        if output.strip() == "unsupported":
            raise UnsupportedError(f"{build.site} does not support '{task.format(size)}'")
        return float(output)

    return seconds


def protocol(commands: Input, in_python: Timer | None = None) -> tuple[Timer, Timer | None, Timer]:
    """The shell and the browser get the same commands."""
    return shell("--strict", commands), in_python, browser("protocol", commands)


def python_start_seconds(build: Build, mebibytes: int) -> float:
    program = f"import kyudo; kyudo.Engine({{'Hash': {mebibytes}}}).play(kyudo.Board(), kyudo.Limit(nodes=1))"
    return process_seconds([build.python, "-c", program])


def serve_seconds(build: Build, records: str) -> float:
    """Starts the server, fetches its page and uploads the records."""
    start, client = time.perf_counter(), build_opener(ProxyHandler({}))
    with subprocess.Popen([build.engine, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            line = server.stdout.readline() if server.stdout else ""
            address = line[line.index("http://") :].split()[0]
            client.open(address).read()
            client.open(f"{address}pgn/read", records.encode()).read()
            return time.perf_counter() - start
        finally:
            server.kill()


def site_megabytes(build: Build, _: object) -> float:
    return sum(len(gzip.compress(file.read_bytes())) for file in build.site.rglob("*") if file.is_file()) / 1e6


def engine_features() -> Iterator[Feature]:
    start = "setoption name Hash value {}\ngo nodes 1"
    yield Feature("start-up", "Hash {}", [16, 512], *protocol(start, python_start_seconds))
    for variant, depths in ("amazons8", [2, 3]), ("onitama", [5, 7]):
        yield Feature(f"perft, {variant}", "depth {}", depths, *protocol(f"{choose(variant)}\ngo perft {{}}"))
    for variant in "amazons", "onitama":
        yield Feature(f"random games, {variant}", "{:,} games", [100, 10_000], python=python(f"games {variant} {{}}"))
        yield Feature(f"planes, {variant}", "{:,} games", [20, 2000], python=python(f"planes {variant} {{}}"))
    for variant, nodes in ("amazons8", 20_000), ("amazons", 20_000), ("onitama", 50_000):
        search = protocol(f"{choose(variant)}\ngo nodes {{}}", python(f"search {variant} {{}}"))
        yield Feature(f"search, {variant}", "{:,} nodes", [nodes, 100 * nodes], *search)
    for variant, fens in PROOFS.items():
        scripts = {name: f"{choose(variant)}\nposition fen {fen}\ngo solve" for name, fen in fens.items()}
        solve = protocol(scripts.__getitem__, python(f"solve {variant}", fens.__getitem__))
        yield Feature(f"solve, {variant}", "{}", list(fens), *solve)
    tablebase = "tablebase --cards dragon,horse,rabbit,ox,cobra --threads 1 --men {}"
    yield Feature("tablebase", "{} men", [4, 5], shell(tablebase))


def tool_features(release: Build) -> Iterator[Feature]:
    @cache
    def games(variant: str, count: int) -> str:
        """The release plays them, so both builds can read them. Beyond 20, they repeat."""
        return played_games(release.engine, variant, count) if count <= 20 else games(variant, 20) * (count // 20)

    def reviewed_game(_: int) -> str:
        return output_of([release.engine, "analyse", "--nodes", "2000", "-"], games("amazons", 1))

    def game_to_review(name: str) -> str:
        return SHORT_GAME if name == "two plies" else games(name, 1)

    records = partial(games, "onitama")
    convert = shell("convert -", records), python("convert", records), browser("convert", records)
    yield Feature("convert", "{:,} games", [20, 4000], *convert)
    yield Feature("report", "{:,} games", [20, 4000], shell("report -", records))
    review = shell("analyse --threads 1 -", game_to_review), None, browser("review", game_to_review)
    yield Feature("review", "{}", ["two plies", "amazons8"], *review)
    yield Feature("match", "{} games", [2, 100], shell("match --game onitama --nodes 1000 --pgn games.pgn --games {}"))
    yield Feature("book", "{} openings", [2, 50], shell("book --nodes 10000 --count {}"))
    yield Feature("selfplay", "{} games", [2, 20], shell("selfplay --nodes 2000 --games {}"))
    yield Feature("bot", "{:,} nodes", [1000, 1_000_000], shell("bot botzone --nodes {}", BOTZONE_FIRST_TURN))
    yield Feature("play", "{:,} redraws", [10, 5000], shell("play", lambda redraws: "flip\n" * redraws))
    yield Feature("serve", "{:,} games", [20, 4000], lambda build, count: serve_seconds(build, records(count)))
    yield Feature("page, first move", "{}", ["empty cache"], browser=browser("first-move"))
    yield Feature("page, first marks", "{}", ["onitama", "amazons"], browser=browser("first-marks", game_to_review))
    yield Feature("page, fair deal", "slowest of {}", [5, 50], browser=browser("fair-deals {}"))
    yield Feature("page, My games", "{:,} games", [20, 2000], browser=browser("my-games {}", reviewed_game))
    yield Feature("page, size", "{}", ["with gzip"], browser=site_megabytes, unit="MB")


def cells(timer: Timer, size: object, unit: str, new: Build, old: Build, rounds: int) -> list[str]:
    def shown(value: float) -> str:
        return f"{1000 * value:.3g} ms" if unit == "s" and value < 0.9995 else f"{value:.3g} {unit}"

    try:
        result = compare(partial(timer, new, size), partial(timer, old, size), rounds)
    except UnsupportedError:
        return [shown(median(timer(new, size) for _ in range(rounds))), "none", ""]
    return [shown(result.ours), shown(result.theirs), f"{result.ratio:.2f}"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--release", default=LAST_RELEASE, help="the revision to compare with; default: %(default)s")
    parser.add_argument("--only", nargs="+", default=[""], metavar="TEXT", help="features whose names contain this")
    parser.add_argument("--hosts", nargs="+", choices=HOSTS, default=list(HOSTS), help="default: all")
    parser.add_argument("--rounds", type=positive, help="default: 5")
    parser.add_argument("--quick", action="store_true", help="small inputs only, and one round by default")
    for prefix, title in ("", "the working tree"), ("old-", "the release"):
        group = parser.add_argument_group(f"existing builds to use for {title}")
        group.add_argument(f"--{prefix}engine", type=Path, metavar="FILE", help="the binary")
        group.add_argument(f"--{prefix}python", type=Path, metavar="FILE", help="a Python with the package installed")
        group.add_argument(f"--{prefix}site", type=Path, metavar="FOLDER", help="the output of scripts/site.sh")


def main(arguments: argparse.Namespace) -> None:
    new = Build(None, arguments.engine, arguments.python, arguments.site)
    old = Build(arguments.release, arguments.old_engine, arguments.old_python, arguments.old_site)
    rounds = arguments.rounds or (1 if arguments.quick else 5)
    rows = [
        (feature, host, size)
        for feature, host in product([*engine_features(), *tool_features(old)], arguments.hosts)
        if getattr(feature, host) and any(text in feature.name for text in arguments.only)
        for size in feature.sizes[: 1 if arguments.quick else None]
    ]
    if not rows:
        raise ValueError(f"--only matches no feature of these hosts: {', '.join(arguments.hosts)}")
    # Build first, so that no compiler output interrupts the table.
    for build, (_, host, _) in product([new, old], rows):
        getattr(build, HOSTS[host])
    line = "| {:22} | {:7} | {:15} | {:>9} | {:>9} | {:>5} |".format
    print(line("feature", "host", "input", "now", "release", "ratio"), "|---|---|---|--:|--:|--:|", sep="\n")
    for feature, host, size in rows:
        figures = cells(getattr(feature, host), size, feature.unit, new, old, rounds)
        print(line(feature.name, host, feature.label.format(size), *figures), flush=True)
