"""Runs the scripts against the binary that KYUDO names."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from training import amazons, fit

SCRIPTS = Path(__file__).resolve().parent
KYUDO = os.environ.setdefault("KYUDO", str(SCRIPTS.parent / "target/debug/kyudo"))


class Scripts(unittest.TestCase):
    def play_through_client(self, variant: str) -> str:
        """Answers each prompt with the example in it, after one bad move."""
        command = ["python3", "-u", str(SCRIPTS / "client.py"), KYUDO, "--game", variant]
        output = ""
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as client:
            for line in client.stdout or []:
                if line.startswith("Your move"):
                    print(line.split()[-1][:-1] if "Your move" in output else "oops", file=client.stdin, flush=True)
                output += line
        self.assertEqual(client.returncode, 0)
        return output

    def test_the_client_hosts_both_games(self) -> None:
        for variant, ending in ("amazons6", "White cannot move"), ("onitama", "Blue "):
            output = self.play_through_client(variant)
            self.assertIn("cannot read the move 'oops'", output)
            self.assertIn(f"p2win: {ending}", output.splitlines()[-1])

    def test_the_trainer_and_the_page_agree_with_the_engine_on_names_and_numbers(self) -> None:
        def source(name: str) -> str:
            return (SCRIPTS.parent / "src" / name).read_text()

        variants = re.findall(r"^    (\w+),$", source("amazons/eval/features.rs"), re.MULTILINE)
        names = amazons.SIDE_FEATURES + amazons.SHARED_FEATURES
        self.assertEqual([name.title().replace("_", "") for name in names], variants)
        for name in "search/score.rs", "app/web/page/analysis.js":
            self.assertRegex(source(name), rf"const CENTIPAWNS_PER_LOGIT.* = {fit.CENTIPAWNS_PER_LOGIT};")

    def test_training_writes_weights_that_the_engine_agrees_with(self) -> None:
        for game in "amazons", "onitama":
            with tempfile.TemporaryDirectory() as folder:
                command = [str(SCRIPTS / "train.py"), game, folder, "--engine", KYUDO, "--games=100", "--nodes=200"]
                subprocess.check_output([*command, "--shard", "1/2"])
                output = subprocess.check_output([*command, "--epochs", "2"], text=True)
                self.assertIn("1 of 2 batches to play", output)
                self.assertIn("the engine's evaluation is within", output)
