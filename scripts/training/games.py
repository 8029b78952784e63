"""Self-play in small batches, each a file that appears only once it is whole."""

import subprocess
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .model import Model, Rows

BATCH_GAMES = 50


@dataclass(frozen=True)
class Engine:
    binary: Path
    weights: Path | None = None

    def command(self, variant: str, *arguments: object) -> list[str]:
        weights = ["--weights", self.weights] if self.weights else []
        return [str(word) for word in [self.binary, "--game", variant, *weights, "training", *arguments]]

    def play(self, file: Path, nodes: int) -> None:
        # The folder's name is part of the seed, so that each generation has its own openings.
        seed = zlib.crc32(f"{file.parent.name}/{file.name}".encode()) * BATCH_GAMES
        command = self.command(variant_of(file), "games", "--seed", seed, "--games", BATCH_GAMES, "--nodes", nodes)
        write_whole(file, subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    def rows(self, model: Model, file: Path) -> Rows:
        with file.open("rb") as lines:
            run = subprocess.run(self.command(variant_of(file), "inputs"), stdin=lines, capture_output=True)
        if run.returncode:
            raise ValueError(f"{file}: {run.stderr.decode().strip()}")
        return np.frombuffer(run.stdout, "<i4").reshape(-1, 2 + model.columns)


def write_whole(file: Path, content: bytes) -> None:
    partial = file.with_suffix(".partial")
    partial.write_bytes(content)
    partial.replace(file)


def variant_of(file: Path) -> str:
    return file.stem.rpartition("-")[2]


def batch_files(model: Model, folder: Path, games: int) -> Iterator[Path]:
    variants = [variant for variant, share in model.variants.items() for _ in range(share)]
    for index in range(-(-games // BATCH_GAMES)):
        yield folder / f"{index:06}-{variants[index % len(variants)]}.tsv"


def play_missing(engine: Engine, files: list[Path], nodes: int, jobs: int) -> None:
    missing = [file for file in files if not file.exists()]
    print(f"{len(missing)} of {len(files)} batches to play", flush=True)
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(lambda file: engine.play(file, nodes), missing))
