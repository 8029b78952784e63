"""Runs the scripts against the binary that KYUDO names."""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import jax
import numpy as np

from benchmarks import endings, perfection
from training import amazons_teacher, fit
from training.amazons_board import ARCHER, after, survey
from training.amazons_network import ENGINE_SHAPE
from uci import Engine, choose

SCRIPTS = Path(__file__).resolve().parent.parent
BENCHMARK = SCRIPTS / "benchmark.py"
KYUDO = os.environ.setdefault("KYUDO", str(SCRIPTS.parent / "target/debug/kyudo"))
# These networks take longer to compile than to train.
os.environ.update(JAX_DISABLE_MOST_OPTIMIZATIONS="1", XLA_FLAGS="--xla_cpu_use_fusion_emitters=false")


class Scripts(unittest.TestCase):
    def play_through_client(self, variant: str) -> str:
        """Types one bad move, and then the example move of each prompt."""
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

    def test_the_features_of_the_shell_are_timed_in_both_builds(self) -> None:
        command = [BENCHMARK, "features", "--quick", "--hosts=shell", "--engine", KYUDO, "--old-engine"]
        rows = subprocess.check_output([*command, KYUDO], text=True).splitlines()[2:]
        self.assertGreater(len(rows), 15)
        for row in rows:
            self.assertRegex(row, r"\| shell +\|[^|]+(\| +[\d.]+ m?s ){2}\| +\d+\.\d\d \|$")
        failed = subprocess.run([*command, "/bin/false"], capture_output=True, text=True)
        self.assertEqual((failed.returncode, failed.stderr), (1, "error: /bin/false --strict failed: \n"))

    def test_the_trainer_agrees_with_the_engine_on_the_scale(self) -> None:
        source = (SCRIPTS.parent / "src/search/score.rs").read_text()
        self.assertRegex(source, rf"const CENTIPAWNS_PER_LOGIT.* = {fit.CENTIPAWNS_PER_LOGIT};")

    def test_a_move_that_the_table_refutes_counts_as_given_away(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            command = [BENCHMARK, "perfection", "--dir", folder, "--men=4", "--positions=1", "--limits=depth 14"]
            figures = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
            self.assertEqual((figures["positions"], figures["given_away"]), (1, 0))
            arguments = argparse.Namespace(cards="dragon,horse,rabbit,ox,cobra", dir=folder, men=4, seed=1)
            problem = next(perfection.problems(arguments))
            with Engine(KYUDO, choose("onitama"), f"position fen {problem.fen}") as engine:
                moves = engine.query("moves").split()
                verdicts = {perfection.gives_away(engine, problem, f"depth 1 searchmoves {move}") for move in moves}
            self.assertEqual(verdicts, {True, False})

    def test_a_move_that_the_solver_refutes_counts_as_thrown_away(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            # White wins by shutting Black in, and loses if it leaves Black a move.
            table = Path(folder, "wins.tsv")
            table.write_text("variant\tfen\twinning\namazons8\tQ2q w\ta1b1,b1c1\n")
            for move, lost in ("a1b1,b1c1", 0), ("a1c1,c1b1", 0), ("a1b1,b1a1", 1):
                command = [BENCHMARK, "wins", "--file", table, f"--limits=depth 1 searchmoves {move}"]
                self.assertIn(f"all: {lost} of 1 thrown away, 0 unproved", subprocess.check_output(command, text=True))

    def test_a_shut_in_amazon_takes_nothing_from_the_moves_in_hand(self) -> None:
        with Engine(KYUDO, "position fen **1/1q*/1*Q w") as engine:
            self.assertEqual(endings.moves_in_hand(engine), 3)
        with Engine(KYUDO, f"position fen Q*9/**9/{'11/' * 8}10q w") as engine:
            self.assertRaisesRegex(ValueError, "two more ranks", endings.moves_in_hand, engine)

    def test_chances_are_set_against_games_that_are_played_only_once(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "games.jsonl")
            command = [BENCHMARK, "chances", file, "--engine", KYUDO, "--games=3", "--nodes=300"]
            table = subprocess.check_output(command, text=True)
            self.assertRegex(table, r"(?s)amazons, 12 games\n  50-60%: stated 5.*onitama, 3 games")
            games = file.read_text()
            file.write_text(games + '{"cut')
            self.assertIn("SPREAD [", subprocess.check_output([*command, "--fit"], text=True))
            self.assertEqual(file.read_text(), games)

    def test_proved_endings_are_counted_and_played_out(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "endings.tsv")
            lines = [f"amazons8\t{fen}\t8" for fen in ("1qq1/q2q/Q2Q/1QQ1 w", "Q3/4/3q w", "2q2q2/8/8/8/8/8/8/2Q2Q2 w")]
            file.write_text("\n".join(["variant\tfen\tsquares", *lines]))
            output = subprocess.check_output([BENCHMARK, "endings", "--file", file, "--opponent", KYUDO], text=True)
            self.assertRegex(output, r"^amazons8, 8 squares: 2 of 3 proved in \d+\.\d s, and each won as claimed\n$")
            faults = {
                "": "lists no ending",
                "amazons8 Q3/4/3q w - - 2 2": "line 1: expected",
                "amazons8 Q*q w 0": "is over",
            }
            for text, cause in faults.items():
                file.write_text(text)
                self.assertIn(cause, subprocess.getoutput(f"'{BENCHMARK}' endings --file '{file}'"))

    def test_proved_deals_are_counted(self) -> None:
        command = [BENCHMARK, "deals", "--engine", KYUDO, "--seed=1", "--deals=2", "--movetime=20", "--hash=8"]
        self.assertRegex(subprocess.check_output(command, text=True), r"^1: ppmpp.* cp\n2: .*\n0 of 2 proved\n$")

    def test_training_writes_weights_that_the_engine_agrees_with(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            command = [str(SCRIPTS / "train.py"), "onitama", folder, "--engine", KYUDO, "--games=100", "--nodes=200"]
            subprocess.check_output([*command, "--shard", "1/2"])
            output = subprocess.check_output([*command, "--epochs", "2"], text=True)
            self.assertRegex(output, "(?s)1 of 2 batches to play.*the engine's evaluation is within")

    def test_amazons_games_are_learned_from_even_with_weights_of_an_earlier_format(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            games = subprocess.check_output([KYUDO, "selfplay", "--game=amazons", "--nodes=4000"])
            Path(folder, "000000-amazons.jsonl").write_bytes(games)
            shutil.copy(SCRIPTS.parent / "tests/data/batch-format-1-amazons8.tsv", Path(folder, "000001-amazons8.tsv"))
            command = [str(SCRIPTS / "train.py"), "amazons", folder, "--engine", KYUDO, "--games=100", "--epochs=1"]
            command += ["--weights", str(SCRIPTS.parent / "tests/data/amazons-weights-format-2.bin")]
            output = subprocess.check_output(command, text=True)
            self.assertRegex(output, "(?s)0 of 2 batches.*continues from the built-in.*evaluation is within [01]\\.")

    def test_teaching_resumes_and_writes_weights_that_the_engine_loads(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            command = [str(SCRIPTS / "teach.py"), folder, "--games=2", "--rounds=1", "--student-rounds=1"]
            output = subprocess.check_output([*command, "--teacher=8x8x8x1"], text=True)
            self.assertRegex(output, r"(?s)teacher, round 1 of 1; losses: lead \d.*student-1, round 1 of 1")
            weights = Path(folder, "weights.bin").read_bytes()
            self.assertNotIn("round", subprocess.check_output([*command, "--teacher=8x8x8x1"], text=True))
            self.assertEqual(Path(folder, "weights.bin").read_bytes(), weights)
            self.assertIn("another shape", subprocess.run(command, capture_output=True, text=True).stderr)
            with Engine(f"{KYUDO} --weights {folder}/weights.bin") as engine:
                self.assertIn("bestmove", engine.go("depth 2")[-1])

    def test_the_teacher_plays_by_the_rules_of_the_engine(self) -> None:
        random = np.random.default_rng(1)
        starts = np.stack([amazons_teacher.start_position(random, 8) for _ in range(30)])
        boards = np.array(amazons_teacher.scrambled(jax.random.key(1), starts, 30))
        boards, moves = boards[~(boards == ARCHER).any(1)], jax.jit(survey)
        surveyed = moves(boards)
        board, amazon, target = np.nonzero(surveyed.legal)
        slid = after(boards[board], surveyed.origins[board, amazon], target[:, None] == np.arange(64))
        counts = np.bincount(board, moves(slid).legal.sum((1, 2)), len(boards))
        self.assertGreater(len(boards), 10)
        with Engine(KYUDO) as engine:
            for cells, count in zip(boards, counts, strict=True):
                ranks = "/".join("".join("*1Qq"[cell] for cell in rank) for rank in cells.reshape(8, 8))
                engine.send(f"position fen {re.sub('1+', lambda run: str(len(run[0])), ranks)} w")
                self.assertEqual(len(engine.query("moves").split()), count, ranks)

    def test_each_solver_agrees_with_the_twin_of_its_network(self) -> None:
        for game, variant in [("amazons", "amazons8"), ("onitama", "onitama")]:
            with self.subTest(game), tempfile.TemporaryDirectory() as folder:
                games = subprocess.check_output([KYUDO, "selfplay", "--game", variant, "--games=2", "--nodes=200"])
                Path(folder, f"000000-{variant}.jsonl").write_bytes(games)
                command = [str(SCRIPTS / "train_effort.py"), folder, "--game", game, "--engine", KYUDO]
                output = subprocess.check_output([*command, "--games=1", "--epochs=1"], text=True)
                self.assertIn("the engine's forecasts are within", output)
                built_in = SCRIPTS.parent / "src" / game / "eval/effort.bin"
                self.assertEqual(Path(folder, "effort.bin").stat().st_size, built_in.stat().st_size)

    def test_games_with_tablebases_are_learned_from_and_format_1_weights_play_them(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            command = [str(SCRIPTS / "train.py"), "onitama", folder, "--engine", KYUDO, "--games=0", "--nodes=100"]
            command += ["--weights", str(SCRIPTS.parent / "tests/data/onitama-weights-format-1.bin")]
            output = subprocess.check_output([*command, "--tables=2", "--men=3", "--epochs=1"], text=True)
            self.assertRegex(output, "(?s)2 of 2 batches to play.*continues from the built-in.*evaluation is within")

    def test_amazons_weights_come_back_from_the_trainer_as_they_went_in(self) -> None:
        weights = (SCRIPTS.parent / "src/amazons/eval/weights.bin").read_bytes()
        self.assertEqual(ENGINE_SHAPE.write(ENGINE_SHAPE.read(weights)), weights)

    def test_batches_of_format_1_are_learned_from(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            batch = (SCRIPTS.parent / "tests/data/batch-format-1-amazons8.tsv").read_bytes()
            for index in range(2):
                Path(folder, f"{index:06}-amazons8.tsv").write_bytes(batch)
            command = [str(SCRIPTS / "train.py"), "amazons", folder, "--engine", KYUDO, "--games=100", "--epochs=1"]
            output = subprocess.check_output(command, text=True)
            self.assertRegex(output, "(?s)0 of 2 batches to play.*the engine's evaluation is within")

    def test_a_generation_replaces_the_best_weights_only_by_passing_its_gate(self) -> None:
        with tempfile.TemporaryDirectory() as name:
            root, embedded = Path(name, "run"), (SCRIPTS.parent / "src/onitama/eval/weights.bin").read_bytes()
            command = [str(SCRIPTS / "generations.py"), "onitama", str(root), "--engine", KYUDO, "--games=100"]
            command += ["--nodes=300", "--generations=1", "--epochs=1", "--elo=100", "--afresh"]
            subprocess.check_output([*command, "--shard", "2/2"])
            output = subprocess.check_output(command, text=True)
            self.assertIn("1 of 2 batches to play", output)
            self.assertIn("run-01 did not pass", output)
            self.assertEqual((root / "best.bin").read_bytes(), embedded)

            gate = json.loads((root / "run-01/gate.json").read_text())
            self.assertEqual(gate["sprt"]["accepted"], "H0")
            gate["sprt"]["accepted"] = "H1"
            (root / "run-01/gate.json").write_text(json.dumps(gate))
            self.assertRegex(subprocess.check_output(command, text=True), "^run-01 passed")
            self.assertEqual((root / "best.bin").read_bytes(), (root / "run-01/weights.bin").read_bytes())

            command[2] = str(root.rename(Path(name, "renamed")))
            self.assertRegex(subprocess.check_output(command, text=True), "^run-01 passed")
            for weights, cause in (f"{name}/renamed/best.bin", "began with other weights"), (__file__, "cannot use"):
                refused = subprocess.run([*command, "--weights", weights], capture_output=True, text=True)
                self.assertIn(cause, refused.stderr)
            refused = subprocess.run([command[0], "amazons", *command[2:]], capture_output=True, text=True)
            self.assertIn("holds games of onitama, not of amazons", refused.stderr)

            root = Path(command[2])
            shutil.copytree(root / "run-01", root / "run-02")
            (root / "run-01/weights.bin").unlink()
            subprocess.check_output([*command, "--shard", "1/1"])
            self.assertEqual(list(root.glob("*/gate.*")), [])
