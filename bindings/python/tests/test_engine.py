import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import kyudo
from kyudo import Board, Engine, Limit

COMMAND = Path(sys.executable).with_name("kyudo")
# A shell's background job starts with Ctrl-C ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)


def wait_until(condition):
    """Polls for an event that cannot be awaited. Only a hang reaches the deadline."""
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.002)


def threads_in(function):
    stacks = map(traceback.walk_stack, sys._current_frames().values())
    return sum(any(frame.f_code is function.__code__ for frame, _ in stack) for stack in stacks)


def command(*words, text=""):
    return subprocess.run([COMMAND, *words], input=text, capture_output=True, text=True, cwd="/")


class EngineTest(unittest.TestCase):
    def test_it_plays_both_games_to_their_end(self):
        with Engine({"hash": 4}) as engine:
            for board in Board("amazons6"), Board.deal(3):
                while not board.is_game_over():
                    board.push(engine.play(board, Limit(nodes=200)).move)
                self.assertIsNone(engine.play(board, Limit(nodes=1)).move)
                score = engine.analyse(board, Limit(nodes=1))["score"]
                self.assertEqual(str(score.pov(board.outcome().winner)), "#+0")
        self.assertRaisesRegex(kyudo.EngineError, "closed", engine.clear)

    def test_it_finds_what_the_command_finds(self):
        info = Engine().analyse(Board("onitama"), Limit(depth=5))
        line = command("--game", "onitama", text="setoption name UCI_ShowWDL value true\ngo depth 5").stdout
        facts = (
            f"cp {info['score'].relative.score()} wdl {' '.join(map(str, info['wdl'].relative))} nodes {info['nodes']} "
        )
        self.assertRegex(line.splitlines()[-2], f"{facts}.* pv {' '.join(map(str, info['pv']))}$")

    def test_proofs_and_lines(self):
        best, second = Engine().analyse(Board("amazons", "q7/********/Q4*** b"), Limit(solve=True), multipv=2)
        self.assertEqual((best["score"].white().mate(), best["solved"], best["margin"]), (-5, "win", 2))
        self.assertEqual((best["score"].black().score(mate_score=100), best["wdl"].white()), (95, (0, 0, 1000)))
        self.assertEqual(second["multipv"], 2)
        self.assertGreater(best["score"].black(), best["score"].white())

    def test_an_analysis_runs_until_it_is_stopped_or_the_engine_is_needed(self):
        engine, board = Engine(), Board("amazons")
        with engine.analysis(board) as analysis:
            for info in analysis:
                if info["depth"] >= 2:
                    analysis.stop()
            self.assertIn(analysis.wait().move, board.legal_moves)
        forgotten = engine.analysis(board)
        self.assertIn(engine.play(board, Limit(white_clock=0.1)).move, board.legal_moves)
        self.assertIn(forgotten.wait().move, board.legal_moves)

    def test_the_info_of_an_analysis_is_its_latest_without_iterating(self):
        engine = Engine()
        analysis = engine.analysis(Board("onitama"), multipv=None)
        wait_until(lambda: analysis.info["depth"] >= 4)
        self.assertGreaterEqual(analysis.multipv[0]["depth"], 4)
        self.assertLess(next(analysis)["depth"], 4)
        engine.close()

    def test_scores_behave_as_in_python_chess(self):
        self.assertEqual([str(kyudo.Score(lead)) for lead in (-3, 0, 3)], ["-3", "0", "+3"])
        self.assertEqual(len({kyudo.PovScore(kyudo.Score(5), True), kyudo.PovScore(kyudo.Score(-5), False)}), 1)
        self.assertEqual((kyudo.Wdl(1, 2, 1).expectation(), bool(kyudo.Wdl(0, 0, 0))), (0.5, False))
        self.assertRaises(TypeError, Limit, *[None] * 8, True)

    def test_another_thread_runs_during_a_search_and_ctrl_c_ends_it(self):
        def interrupt():
            wait_until(lambda: threads_in(kyudo.Analysis.wait) == 1)
            os.kill(os.getpid(), signal.SIGINT)

        engine, board = Engine({"Threads": 2}), Board("amazons")
        with self.assertRaises(KeyboardInterrupt):
            threading.Thread(target=interrupt).start()
            engine.play(board, Limit(time=float("inf")))
        self.assertIn(engine.play(board, Limit(nodes=10)).move, board.legal_moves)

    def test_closing_ends_a_search(self):
        engine, board = Engine(), Board("amazons")
        analysis = engine.analysis(board)
        engine.close()
        self.assertIn(analysis.wait().move, board.legal_moves)
        self.assertRaisesRegex(kyudo.EngineError, "closed", engine.clear)

    def test_closing_refuses_the_searches_that_wait(self):
        engine, pool = Engine(), ThreadPoolExecutor(3)
        searches = [pool.submit(engine.play, Board("amazons"), Limit(time=120)) for _ in range(3)]
        wait_until(lambda: threads_in(Engine.play) == 3 and threads_in(kyudo.Analysis.wait) == 1)
        engine.close()
        self.assertEqual(sum("closed" in str(search.exception(timeout=100)) for search in searches), 2)

    def test_a_forked_process_uses_an_idle_engine_and_is_refused_a_busy_one(self):
        def status(*work):
            child = multiprocessing.get_context("fork").Process(target=work[0], args=work[1:], daemon=True)
            child.start()
            child.join(100)
            return child.exitcode

        engine, board = Engine({"Hash": 1, "Threads": 3}), Board("amazons6")
        self.assertEqual(status(engine.configure, {"Threads": 2}), 0)
        self.assertEqual(status(engine.close), 0)
        for _ in range(10):
            engine.play(board, Limit(nodes=1))
            self.assertEqual(status(engine.play, board, Limit(nodes=1)), 0)
        with engine.analysis(board) as analysis:
            for work in engine.clear, analysis.wait:
                self.assertEqual(status(self.assertRaisesRegex, kyudo.EngineError, "forked", work), 0)
        self.assertEqual(status(engine.play, board, Limit(nodes=1)), 0)

    def test_threads_that_share_an_analysis_all_get_its_answer(self):
        engine = Engine()
        with ThreadPoolExecutor(3) as pool:
            for _ in range(20):
                analysis = engine.analysis(Board("amazons6"), Limit(nodes=2000))
                readers = [pool.submit(analysis.wait), pool.submit(analysis.wait), pool.submit(list, analysis)]
                first, second, _ = (reader.result() for reader in readers)
                self.assertEqual(first, second)

    def test_threads_that_share_an_engine_take_turns(self):
        engine, board = Engine(), Board("amazons6")
        with ThreadPoolExecutor(4) as pool:
            tasks = [(engine.analysis, board), (engine.play, board, Limit(nodes=1))] * 10
            results = [future.result(timeout=100) for future in [pool.submit(*task) for task in tasks]]
        engine.close()
        self.assertTrue(all(result.move in board.legal_moves for result in results[1::2]))

    def test_a_low_level_chooses_by_its_seed(self):
        moves = {Engine({"Skill Level": 0, "Seed": seed}).play(Board(), Limit(depth=1)).move for seed in [1, 2] * 2}
        self.assertEqual(len(moves), 2)

    def test_bad_input_names_its_cause(self):
        engine, board = Engine(), Board()
        for action, error, cause in [
            (lambda: Limit(nodes=-1), ValueError, "nodes must be"),
            (lambda: Limit(time=float("nan")), ValueError, "time must be"),
            (lambda: Limit(depth="3"), TypeError, "depth must be"),
            (lambda: Limit(solve=1), TypeError, "solve must be"),
            (lambda: Engine("kyudo"), TypeError, "options must be"),
            (lambda: engine.play(board, Limit(black_clock=1)), ValueError, "never end"),
            (lambda: engine.play("startpos", Limit(1)), TypeError, "board must be"),
            (lambda: engine.analyse(board, Limit(1), multipv=0), ValueError, "multipv: .* 1 to 500"),
            (lambda: engine.configure({"Colour": 1}), ValueError, "unknown option 'Colour'"),
            (lambda: engine.configure({"Skill Level": 21}), ValueError, "0 to 20"),
            (lambda: engine.configure({"Hash": 2**20}), kyudo.EngineError, "cannot spare"),
            (lambda: engine.load_weights("onitama", b"x"), ValueError, "weights take"),
        ]:
            self.assertRaisesRegex(error, cause, action)


class CommandTest(unittest.TestCase):
    def test_it_starts_itself_for_a_match(self):
        finished = command("match", "--game", "amazons6", "--games", "2", "--nodes", "1", "--pgn", "/dev/stdout")
        self.assertEqual(finished.stdout.count('[Termination "normal"]'), 2, finished.stderr)

    def test_it_has_the_programs_statuses(self):
        self.assertEqual([command(word, text="x").returncode for word in ("--help", "--strict", "--x")], [0, 1, 2])
        with subprocess.Popen([COMMAND], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
            process.stdin.write(b"isready\n")
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(100), -signal.SIGINT)
