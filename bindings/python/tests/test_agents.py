import copy
import json
import pickle
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path

import numpy as np
import pyspiel
from pettingzoo.test import api_test, seed_test

import kyudo

STUCK = "ppmpp/5/5/5/PPMPP b crab,ox aa:red:b,bb:red:bb boar"
SHUFFLING = "m4/5/5/5/4M w a:red:l+r,b:red:l+r c:red:l+r,d:red:l+r e:red:l+r"
KYUDO = [sys.executable, "-m", "kyudo"]


def run(*command, text=None, **more):
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True, **more).stdout


def expected_view(board, begun):
    """The planes and the legal actions, worked out from `Board` alone. Also the move that each whole turn makes."""
    digits = np.transpose(np.unravel_index(board.legal_actions(), board.action_shape))
    planes = board.planes()[:-1]
    if board.variant == "onitama":
        if board.turn == kyudo.BLUE:
            planes = planes[:, ::-1, ::-1]
            digits[:, 1:] = np.where(digits[:, 1:2] == digits[:, 2:], 0, 24 - digits[:, 1:])
        digits = np.ravel_multi_index(digits.T, board.action_shape)[:, None]
    else:
        planes = np.concatenate([planes, np.zeros_like(planes[:2])])
        cells = planes.reshape(5, -1)
        if len(begun) == 1:
            cells[3, begun[0]] = 1
        if len(begun) == 2:
            cells[0, begun[0]], cells[0, begun[1]], cells[4, begun[1]] = 0, 1, 1
    fits = np.flatnonzero((digits[:, : len(begun)] == begun).all(1))
    moves = {digits[index, -1]: board.legal_moves[int(index)] for index in fits if len(begun) + 1 == digits.shape[1]}
    return planes, set(digits[fits, len(begun)]), moves


class BatchTest(unittest.TestCase):
    def test_games_agree_with_board_at_each_step(self):
        starts = [(variant, {}) for variant in kyudo.VARIANTS] + [
            ("amazons", {"fen": "q5q/7/2*4/Q5Q b"}),
            ("onitama", {"deck": "all"}),
            ("onitama", {"fen": STUCK}),
            ("onitama", {"fen": SHUFFLING}),
        ]
        results = set()
        for variant, start in starts:
            batch, ended = kyudo.Batch(variant, 2, seed=1, **start), 0
            boards, begun = [batch.board(0), batch.board(1)], [[], []]
            while ended < (20 if variant == "onitama" else 2):
                (planes, masks), turns, actions = batch.observe(), batch.turns, batch.random_actions()
                rewards, done = batch.step(actions)
                for game, board in enumerate(boards):
                    expected, legal, moves = expected_view(board, begun[game])
                    np.testing.assert_array_equal(planes[game], expected)
                    self.assertEqual((set(np.flatnonzero(masks[game])), turns[game]), (legal, board.turn))
                    begun[game] = [] if moves else [*begun[game], actions[game]]
                    if moves:
                        board.push(moves[actions[game]])
                    won = board.result() == ("1-0" if turns[game] else "0-1")
                    self.assertEqual((done[game], rewards[game]), (board.is_game_over(), won))
                    if done[game]:
                        results.add(board.result())
                        boards[game], ended = batch.board(game), ended + 1
                        self.assertEqual(boards[game].move_stack, [])
        self.assertEqual(results, {"1-0", "0-1", "1/2-1/2"})

    def test_games_agree_with_open_spiel_at_each_step(self):
        for size, variant, fen in (
            (10, "amazons", None),
            (8, "amazons8x4", None),
            (6, "amazons6", "1q2q1/q4q/6/6/Q4Q/1Q2Q1"),
        ):
            batch, flip = (
                kyudo.Batch(variant, 1, seed=size, fen=fen),
                np.arange(size**2).reshape(size, -1)[::-1].ravel(),
            )
            for _ in range(5):
                state = pyspiel.load_game("amazons", {"board_size": size}).new_initial_state()
                while not state.is_terminal():
                    self.assertEqual(sorted(flip[batch.observe()[1][0]]), sorted(state.legal_actions()))
                    player, actions = state.current_player(), batch.random_actions()
                    self.assertEqual(player == 0, batch.turns[0])
                    state.apply_action(flip[actions[0]])
                    rewards, done = batch.step(actions)
                    self.assertEqual((rewards[0], done[0]), (state.returns()[player], state.is_terminal()))

    def test_a_seed_decides_the_deals_from_the_deck(self):
        def deals(seed, deck):
            batch = kyudo.Batch("onitama", 30, seed, deck=deck)
            return [batch.board(game) for game in range(len(batch))]

        self.assertEqual(deals(1, "sensei"), deals(1, "sensei"))
        self.assertNotEqual(deals(1, "sensei"), deals(2, "sensei"))
        for deck, used in (None, {"base"}), ("promo", {"promo"}), ("all", {"base", "sensei"}):
            self.assertEqual({card["deck"] for board in deals(1, deck) for card in board.state()["cards"]}, used)

    def test_an_illegal_action_names_its_game_and_changes_nothing(self):
        batch = kyudo.Batch("amazons6", 3)
        before = batch.observe()[0]
        for action in 0, -1, 36, 258, 2**40:
            self.assertRaisesRegex(kyudo.IllegalMoveError, f"action {action} .* game 2", batch.step, [2, 2, action])
        self.assertRaisesRegex(ValueError, r"shape \(3,\)", batch.step, [2, 2])
        self.assertRaisesRegex(TypeError, "whole numbers", batch.step, [2.0, 2.0, 2.0])
        np.testing.assert_array_equal(batch.observe()[0], before)
        batch.step(np.array([2, 0, 2, 0, 2], np.int64)[::2])
        self.assertEqual(batch.observe()[0][:, 3, 0, 2].tolist(), [1, 1, 1])

    def test_a_copy_of_an_episode_goes_its_own_way_in_the_middle_of_a_turn(self):
        batch = kyudo.Batch("amazons6", 1)
        batch.step([2])
        episode = batch.episode(0)
        for other in episode.copy(), copy.copy(episode), copy.deepcopy(episode), pickle.loads(pickle.dumps(episode)):
            other.step(8)
            self.assertEqual((episode.begun, other.begun), ([2], [2, 8]))

    def test_bad_arguments_are_explained(self):
        for arguments, keywords, cause in [
            (("amazons", 0), {}, "size must be"),
            (("chess", 1), {}, "unknown variant"),
            (("amazons", 1), {"deck": "base"}, "only for Onitama"),
            (("onitama", 1), {"deck": "tarot"}, "unknown deck"),
            (("amazons", 1), {"fen": "Qq w"}, "already over"),
        ]:
            self.assertRaisesRegex(ValueError, cause, kyudo.Batch, *arguments, **keywords)
        symmetry, (planes, masks) = kyudo.Batch("amazons8", 1).symmetries[1], kyudo.Batch("amazons", 1).observe()
        for transform, wrong in (symmetry.planes, planes), (symmetry.policy, masks), (symmetry.actions, -1):
            self.assertRaisesRegex(ValueError, "must", transform, wrong)

    def test_a_symmetry_gives_the_view_of_the_mirrored_game(self):
        mirrored_cards = (
            "a:red:ffl+r,b:red:fr c:red:l+f,d:red:fll e:red:fl",
            "a:red:ffr+l,b:red:fl c:red:r+f,d:red:frr e:red:fr",
        )
        onitama = [kyudo.Board("onitama", f"ppmpp/5/5/5/PPMPP b {cards}") for cards in mirrored_cards]
        stuck = kyudo.Board("onitama", "ppmpp/5/5/5/PPMPP b crab,dragon aa:red:b,bb:red:bb boar")
        # Each of these Amazons boards is its own image under every symmetry.
        square, oblong = kyudo.Board("amazons", "Q3Q/5/2q2/5/Q3Q"), kyudo.Board("amazons", "Q3Q/2q2/Q3Q")
        for first, second, count in (*onitama, 2), (stuck, stuck, 2), (square, square, 8), (oblong, oblong, 4):
            symmetries = kyudo.Episode(first).symmetries
            self.assertEqual(len({symmetry.actions(range(15)).tobytes() for symmetry in symmetries}), count)
            for symmetry in symmetries[1:]:
                episode, image, random = kyudo.Episode(first), kyudo.Episode(second), np.random.default_rng(1)
                while not episode.board.is_game_over():
                    planes, mask = episode.observe()
                    np.testing.assert_array_equal(symmetry.planes(planes), image.observe()[0])
                    np.testing.assert_array_equal(symmetry.policy(mask), image.observe()[1])
                    episode.step(action := random.choice(np.flatnonzero(mask)))
                    image.step(symmetry.actions(action))


class EnvTest(unittest.TestCase):
    def test_it_passes_petting_zoos_tests(self):
        for variant in kyudo.VARIANTS:
            with warnings.catch_warnings(action="ignore"):
                api_test(kyudo.env(variant), num_cycles=300)
                seed_test(lambda variant=variant: kyudo.env(variant))

    def test_the_winner_gets_one_and_the_loser_minus_one(self):
        env, totals = kyudo.env("amazons", fen="Q1q w", render_mode="ansi"), {}
        env.reset()
        self.assertRaises(kyudo.IllegalMoveError, env.step, 2)
        for agent in env.agent_iter():
            observation, totals[agent], is_over, _, _ = env.last()
            env.step(None if is_over else observation["action_mask"].argmax())
        self.assertEqual((totals, env.render().split()), ({"player_0": 1, "player_1": -1}, ["*", "Q", "q"]))


class TeacherTest(unittest.TestCase):
    def test_every_move_is_rated_in_the_action_space(self):
        for board in kyudo.Board("amazons6"), kyudo.Board.deal(1):
            with kyudo.Engine() as engine:
                ratings, episode = engine.rate_moves(board, kyudo.Limit(nodes=20000)), kyudo.Episode(board)
            self.assertEqual(set(ratings.moves), set(board.legal_moves))
            self.assertEqual(ratings.actions.tolist(), [episode.actions_of(move) for move in ratings.moves])
            self.assertEqual(ratings.action_visits().sum(), ratings.visits.sum())
            for count, action in enumerate(ratings.actions[0]):
                begun = ratings.actions[0, :count]
                np.testing.assert_array_equal(~np.isnan(ratings.action_chances(*begun)), episode.observe()[1])
                self.assertGreater(ratings.action_visits(*begun)[action], 0)
                played = episode.step(action)
            self.assertEqual(played, ratings.moves[0])

    def test_proofs_and_the_static_evaluation_are_for_the_side_to_move(self):
        board, engine = kyudo.Board("onitama", "5/2m2/2P2/p4/M4 w crab,ox boar,horse eel"), kyudo.Engine()
        ratings = engine.rate_moves(board, kyudo.Limit(depth=3), root_moves=["ox:c3d3", "ox:c3c4"])
        self.assertEqual((ratings.scores.tolist(), ratings.chances.tolist()), ([29999, -29999], [1, 0]))
        self.assertGreater(engine.evaluate(kyudo.Board("amazons", "q7/********/Q2***** b")).black().score(), 100)

    def test_the_visits_are_always_a_policy_over_all_moves(self):
        board, limit = kyudo.Board("amazons6"), kyudo.Limit(depth=1)
        ratings = kyudo.Engine().rate_moves(board, limit)
        self.assertEqual(np.flatnonzero(ratings.action_visits()).tolist(), [ratings.actions[0, 0]])
        self.assertRaises(kyudo.IllegalMoveError, ratings.action_visits, 0)
        self.assertRaisesRegex(ValueError, "Skill Level", kyudo.Engine({"Skill Level": 3}).rate_moves, board, limit)

    def test_root_moves_limit_every_kind_of_search(self):
        board, engine, limit = kyudo.Board("onitama"), kyudo.Engine(), kyudo.Limit(depth=3)
        only = [kyudo.Move("ox:e1e2")]
        self.assertEqual(engine.play(board, limit, root_moves=only).move, only[0])
        self.assertEqual([line["pv"][:1] for line in engine.analyse(board, limit, multipv=3, root_moves=only)], [only])
        self.assertEqual(engine.analysis(board, limit, root_moves=iter(only)).wait().move, only[0])
        self.assertRaises(kyudo.IllegalMoveError, engine.play, board, limit, root_moves=["ox:a1a3"])
        self.assertRaisesRegex(ValueError, "empty", engine.play, board, limit, root_moves=[])

    def test_the_protocols_options_take_effect(self):
        board = kyudo.Board("onitama", SHUFFLING)
        with kyudo.Engine({"Move Overhead": 50, "Clear Hash": None, "Repetitions": 0}) as engine:
            for men, solved in (0, None), (4, "draw"):
                engine.configure({"tablebase men": men})
                self.assertEqual(engine.analyse(board, kyudo.Limit(depth=10))["solved"], solved)
            self.assertRaisesRegex(kyudo.EngineError, "cannot read", engine.configure, {"Tablebase Path": Path("none")})
            self.assertRaisesRegex(ValueError, "multipv=", engine.configure, {"MultiPV": 2})
            self.assertRaisesRegex(ValueError, "0, or 2", engine.configure, {"Repetitions": 1})

    def test_self_play_games_are_read(self):
        for variant in "amazons6", "onitama":
            with tempfile.NamedTemporaryFile("w+") as file:
                file.write(lines := run(*KYUDO, "selfplay", "--game", variant, "--games", "3", "--nodes", "300"))
                file.flush()
                records = list(kyudo.read_games(file.name))
            for record, game in zip(records, map(json.loads, lines.splitlines()), strict=True):
                self.assertEqual(list(map(str, record.mainline_moves())), [ply["played"] for ply in game["plies"]])
                self.assertEqual(
                    (record.board().fen(), record.end().result()), (game["plies"][0]["fen"], record.headers["Result"])
                )


class YardstickTest(unittest.TestCase):
    AGENT = "import kyudo; kyudo.run_engine(lambda board: print('thinking') or board.legal_moves[0], 'first')"

    def test_a_function_plays_a_match(self):
        for variant in "amazons6", "onitama":
            engines = [
                "--engine",
                "name=first",
                f"cmd={sys.executable}",
                "arg=-c",
                f"arg={self.AGENT}",
                "--engine",
                "nodes=500",
            ]
            with tempfile.TemporaryDirectory() as folder:
                run(
                    *KYUDO,
                    "match",
                    "--game",
                    variant,
                    "--games",
                    "2",
                    "--movetime",
                    "9000",
                    "--pgn",
                    "g",
                    *engines,
                    cwd=folder,
                )
                records = list(kyudo.read_games(Path(folder, "g")))
            self.assertEqual([record.headers["Termination"] for record in records], ["normal"] * 2)

    def test_a_bad_position_is_refused_and_the_engine_lives(self):
        script = "position fen Qx\ngo\nposition fen Qq w\ngo\nposition fen Q1q w\ngo movetime 5\n"
        error, *answers = run(sys.executable, "-c", self.AGENT, text=script).splitlines()
        self.assertIn("info string ERROR", error)
        self.assertEqual(answers, ["bestmove (none)", "bestmove (none)", "bestmove a1b1,b1a1"])
