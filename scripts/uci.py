"""A small UCI client for the scripts."""

import os
import shlex
import subprocess
from pathlib import Path
from typing import Self

RELEASE = str(Path(__file__).resolve().parent.parent / "target/release/kyudo")


def find_kyudo() -> str:
    """The binary that KYUDO names, or else the release build, or else the one on the PATH."""
    return os.environ.get("KYUDO", RELEASE if Path(RELEASE).exists() else "kyudo")


class Engine:
    def __init__(self, command: str, *commands: str) -> None:
        self.process = subprocess.Popen(shlex.split(command), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.ask("uci", "uciok")
        self.ask("\n".join([*commands, "isready"]), "readyok")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in filter(None, (self.process.stdin, self.process.stdout)):
            pipe.close()

    def send(self, lines: str) -> None:
        print(lines, file=self.process.stdin, flush=True)

    def ask(self, lines: str, last: str) -> list[str]:
        """Sends `lines`, and returns the output up to the first line that starts with `last`."""
        self.send(lines)
        output = []
        for line in self.process.stdout or []:
            output.append(line.strip())
            if line.startswith(last):
                return output
            if line.startswith("info string ERROR"):
                raise ValueError(line.strip())
        raise EOFError(f"the engine ended without {last}")

    def query(self, what: str) -> str:
        return self.ask(f"query {what}", "response")[-1].removeprefix("response").strip()

    def go(self, limits: str) -> list[str]:
        return self.ask(f"go {limits}", "bestmove")


def field(output: list[str], name: str) -> str:
    """The word after the last `name` in `output`."""
    words = " ".join(output).split()[::-1]
    return words[words.index(name) - 1]


def choose(variant: str) -> str:
    return f"setoption name UCI_Variant value {variant}"
