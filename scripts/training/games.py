"""Self-play in small batches. Each batch is a file that appears only once it is complete."""

import json
import subprocess
import tempfile
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .model import Model, Rows

BATCH_GAMES = 50
HELD_OUT_INTERVAL = 31
# A batch with a tablebase has one deal, and enough games to be worth building the table.
TABLE_PREFIX, TABLE_GAMES = "table", 1000
# A batch holds games, or format 1's labelled positions.
SUFFIXES = ".jsonl", ".tsv"


@dataclass(frozen=True)
class Engine:
    binary: Path
    weights: Path | None = None

    def command(self, variant: str, *arguments: object) -> list[str]:
        weights = ["--weights", self.weights] if self.weights else []
        return [str(word) for word in [self.binary.absolute(), "--game", variant, *weights, *arguments]]

    def check(self, variant: str) -> None:
        """Fails if the weights do not load."""
        output_of(self.command(variant), Path("--weights"))

    def play(self, file: Path, nodes: int) -> None:
        write_whole(file, self.games(file, BATCH_GAMES, nodes))

    def play_with_table(self, file: Path, nodes: int, men: int) -> None:
        with tempfile.TemporaryDirectory() as folder:
            build = "tablebase", "--cards", self.deal(file), "--men", men, "--dir", folder, "--threads", 1
            output_of(Engine(self.binary).command(variant_of(file), *build), file)
            table = next(Path(folder).glob("*.tablebase"))
            write_whole(file, self.games(file, TABLE_GAMES, nodes, "--tablebase", table))

    def games(self, file: Path, count: int, nodes: int, *options: object) -> bytes:
        # The folder's name is part of the seed, so that each generation has its own openings.
        seed = zlib.crc32(f"{file.parent.name}/{file.name}".encode()) * BATCH_GAMES
        selfplay = "selfplay", "--seed", seed, "--games", count, "--nodes", nodes, *options
        return output_of(self.command(variant_of(file), *selfplay), file)

    def deal(self, file: Path) -> str:
        """Five cards as self-play deals them. A game can end among its random plies, and then lists none."""
        games = map(json.loads, self.games(file, BATCH_GAMES, nodes=1).splitlines())
        return ",".join(next(ply for game in games for ply in game["plies"])["fen"].split()[2:])

    def rows(self, file: Path, kind: str, record: np.dtype) -> Rows:
        return np.frombuffer(
            output_of(self.command(variant_of(file), "training", kind), file, file.read_bytes()), record
        )


def output_of(command: list[str], about: Path, content: bytes = b"") -> bytes:
    run = subprocess.run(command, input=content, capture_output=True)
    if run.returncode:
        raise ValueError(f"{about}: {run.stderr.decode().strip().removeprefix('error: ') or 'the engine was stopped'}")
    return run.stdout


def write_whole(file: Path, content: bytes) -> None:
    partial = file.with_suffix(".partial")
    partial.write_bytes(content)
    partial.replace(file)


def variant_of(file: Path) -> str:
    return file.stem.rpartition("-")[2]


def has_table(file: Path) -> bool:
    return file.name.startswith(TABLE_PREFIX)


def number_of(file: Path) -> str:
    return file.name.partition("-")[0]


def is_held_out(file: Path) -> bool:
    """Whole batches are held out, since the positions of one game resemble each other. Batches with a tablebase never
    are, since their single deal would dominate the loss."""
    return number_of(file).isdigit() and int(number_of(file)) % HELD_OUT_INTERVAL == HELD_OUT_INTERVAL - 1


def batches_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if file.suffix in SUFFIXES)


def batch_files(model: Model, folder: Path, games: int, tables: int) -> Iterator[Path]:
    variants = [variant for variant, share in model.variants.items() for _ in range(share)]
    for index in range(-(-games // BATCH_GAMES)):
        yield folder / f"{index:06}-{variants[index % len(variants)]}{SUFFIXES[0]}"
    for index in range(tables):
        yield folder / f"{TABLE_PREFIX}{index:04}-{variants[0]}{SUFFIXES[0]}"


def play_missing(engine: Engine, folder: Path, files: list[Path], nodes: int, table_men: int, jobs: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    played = {number_of(file) for file in batches_in(folder)}
    missing = [file for file in files if number_of(file) not in played]
    print(f"{len(missing)} of {len(files)} batches to play", flush=True)

    def play(file: Path) -> None:
        return engine.play_with_table(file, nodes, table_men) if has_table(file) else engine.play(file, nodes)

    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(play, missing))
