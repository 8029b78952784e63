"""The steps of one generation, self-play and training, and their command-line arguments."""

import argparse
import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from cli import positive

from . import amazons, onitama
from .fit import CENTIPAWNS_PER_LOGIT
from .games import BATCH_GAMES, TABLE_GAMES, Engine, batch_files, batches_in, is_held_out, play_missing, variant_of
from .model import ROOT, Recipe, Split, embedded_weights

MODELS = {"amazons": amazons.MODEL, "onitama": onitama.MODEL}
CHECKED_ROWS, MAX_ROUNDING_ERROR, MAX_CENTIPAWNS = 2000, 15, 9000


def shard(text: str) -> slice:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count)):
        raise argparse.ArgumentTypeError(f"{text!r} is not I/N with I from 1 to N")
    return slice(int(index) - 1, None, int(count))


def common_arguments(description: str | None, folder: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("game", choices=MODELS, type=str.lower)
    parser.add_argument("folder", type=Path, help=folder)
    games = f"the games of a generation, rounded up to batches of {BATCH_GAMES}; default: %(default)s"
    parser.add_argument("--games", type=int, default=5000, help=games)
    nodes = ", ".join(f"{model.nodes} in {game}" for game, model in MODELS.items())
    parser.add_argument("--nodes", type=positive, help=f"the search effort for each move; default: {nodes}")
    tables = f"Onitama: for so many deals more, build a tablebase and play {TABLE_GAMES} games with it"
    parser.add_argument("--tables", type=positive, default=0, metavar="DEALS", help=tables)
    men = "the men of those tables; default: %(default)s"
    parser.add_argument("--men", type=int, choices=range(2, 11), default=6, metavar="MEN", help=men)
    parser.add_argument("--shard", type=shard, metavar="I/N", help="only play part I of the games, from 1 to N")
    parser.add_argument("--also", type=Path, nargs="*", default=[], help="folders of earlier games to learn from")
    parser.add_argument("--epochs", type=positive, default=12, help="default: %(default)s")
    parser.add_argument("--jobs", type=positive, default=os.cpu_count(), help="games at a time; default: one a core")
    parser.add_argument("--engine", type=Path, default=ROOT / "target/release/kyudo", help="kyudo itself")
    parser.add_argument("--weights", type=Path, help="start from these weights rather than the embedded ones")
    parser.add_argument("--afresh", action="store_true", help="fit from random weights")
    return parser


def run(main: Callable[[argparse.Namespace], None], arguments: argparse.Namespace) -> None:
    try:
        if not arguments.engine.exists():
            raise ValueError(
                f"{arguments.engine} is missing: run cargo build --release, or give kyudo's path as --engine"
            )
        if arguments.tables and arguments.game != "onitama":
            raise ValueError("--tables is for onitama alone")
        if arguments.weights:
            Engine(arguments.engine, arguments.weights).check(arguments.game)
        for folder in arguments.also:
            if not folder.is_dir():
                raise ValueError(f"--also {folder} is no folder")
            require_game(arguments.game, folder)
        main(arguments)
    except (ValueError, OverflowError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def require_game(game: str, folder: Path) -> None:
    for file in batches_in(folder) if folder.exists() else []:
        if any(variant_of(file) in model.variants for other, model in MODELS.items() if other != game):
            raise ValueError(f"{folder} holds games of {variant_of(file)}, not of {game}")


def play(arguments: argparse.Namespace, folder: Path, weights: Path | None) -> None:
    model = MODELS[arguments.game]
    require_game(arguments.game, folder)
    files = list(batch_files(model, folder, arguments.games, arguments.tables))[arguments.shard or slice(None)]
    nodes = arguments.nodes or model.nodes
    play_missing(Engine(arguments.engine, weights), folder, files, nodes, arguments.men, arguments.jobs)


@contextmanager
def ending_on_interrupt() -> Iterator[None]:
    """Lets Ctrl-C end the process at once. Inside JAX, a KeyboardInterrupt can become another error, or a crash."""
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


@ending_on_interrupt()
def train(arguments: argparse.Namespace, folders: list[Path], start: Path | None, output: Path) -> None:
    model, engine = MODELS[arguments.game], Engine(arguments.engine)
    files = [file for folder in folders for file in batches_in(folder)]
    if len(files) < 2:
        raise ValueError(f"training needs at least two batches of games: use --games {2 * BATCH_GAMES} or more")

    def data(kind: str, record: np.dtype) -> Split:
        def split(file: Path) -> Split:
            rows = engine.rows(file, kind, record)
            return Split(rows[:0], rows) if is_held_out(file) else Split(rows, rows[:0])

        with ThreadPoolExecutor(arguments.jobs) as pool:
            return Split.joined(list(pool.map(split, files)))

    earlier = None if arguments.afresh else (start or embedded_weights(arguments.game)).read_bytes()
    trained = model.train(data, Recipe(earlier, arguments.epochs))
    unchecked = output.with_suffix(".unchecked")
    unchecked.write_bytes(trained.weights)
    rows = Engine(arguments.engine, unchecked).rows(files[0], "inputs", model.value_row)[:CHECKED_ROWS]
    expected = trained.logits(rows) * CENTIPAWNS_PER_LOGIT
    error = np.abs(expected.clip(-MAX_CENTIPAWNS, MAX_CENTIPAWNS) - rows["evaluation"]).mean()
    if not error <= MAX_ROUNDING_ERROR:
        raise ValueError(f"the engine's evaluation with {unchecked} is {error:.1f} cp from the model's on average")
    unchecked.replace(output)
    if trained.weights == earlier:
        print("the weights are unchanged: so few games or epochs move them by less than their rounding")
    print(f"wrote {output}; the engine's evaluation is within {error:.1f} cp of the model's on average", flush=True)
