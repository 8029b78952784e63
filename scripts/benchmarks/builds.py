"""The binary, the Python package and the static site of the working tree or of a git revision."""

import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "target/benchmark"


def run(*command: object, folder: Path = ROOT) -> None:
    subprocess.run(list(map(str, command)), cwd=folder, stdout=sys.stderr, check=True)


@dataclass
class Build:
    """Each part is built when it is first used, unless it is given. No revision means the working tree."""

    revision: str | None
    given_engine: Path | None
    given_python: Path | None
    given_site: Path | None

    @cached_property
    def source(self) -> Path:
        if self.revision is None:
            return ROOT
        parse = ["git", "rev-parse", "--verify", "--end-of-options", f"{self.revision}^{{commit}}"]
        commit = subprocess.check_output(parse, cwd=ROOT, text=True).strip()
        source = WORK / commit
        if not source.exists():
            WORK.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=WORK) as scratch:
                run("git", "archive", "--prefix=source/", "--output", f"{scratch}/source.tar", commit)
                run("tar", "-xf", "source.tar", folder=Path(scratch))
                Path(scratch, "source").rename(source)
        return source

    @cached_property
    def engine(self) -> Path:
        if self.given_engine:
            return self.given_engine.absolute()
        run("cargo", "build", "--locked", "--release", "--target-dir", "target", folder=self.source)
        return self.source / "target/release/kyudo"

    @cached_property
    def python(self) -> Path:
        """An interpreter that has the package installed."""
        if self.given_python:
            return self.given_python.absolute()
        environment = self.source / "target/benchmark/venv"
        run(sys.executable, "-m", "venv", environment)
        run(environment / "bin/pip", "install", "--quiet", self.source / "bindings/python")
        return environment / "bin/python"

    @cached_property
    def site(self) -> Path:
        if self.given_site:
            return self.given_site.absolute()
        site = self.source / "target/benchmark/site"
        run(self.source / "scripts/site.sh", site)
        return site
