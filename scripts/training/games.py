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
# Games, and the labelled positions of format 1.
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
        # The folder's name is part of the seed, so that each generation has its own openings.
        seed = zlib.crc32(f"{file.parent.name}/{file.name}".encode()) * BATCH_GAMES
        command = self.command(variant_of(file), "selfplay", "--seed", seed, "--games", BATCH_GAMES, "--nodes", nodes)
        write_whole(file, output_of(command, file))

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


def batches_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if file.suffix in SUFFIXES)


def batch_files(model: Model, folder: Path, games: int) -> Iterator[Path]:
    variants = [variant for variant, share in model.variants.items() for _ in range(share)]
    for index in range(-(-games // BATCH_GAMES)):
        yield folder / f"{index:06}-{variants[index % len(variants)]}{SUFFIXES[0]}"


def play_missing(engine: Engine, folder: Path, files: list[Path], nodes: int, jobs: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    played = {file.name.partition("-")[0] for file in batches_in(folder)}
    missing = [file for file in files if file.name.partition("-")[0] not in played]
    print(f"{len(missing)} of {len(files)} batches to play", flush=True)
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(lambda file: engine.play(file, nodes), missing))
