import copy
import pickle
import random
import unittest
from xml.etree import ElementTree

import numpy as np

import kyudo

BLOCKED = "p3m/5/5/5/M4 w a:red:b,b:red:bb crab,ox eel"


def random_game(variant, seed):
    """Yields each position of the game."""
    board, chooser = kyudo.Board(variant), random.Random(seed)
    while not board.is_game_over():
        yield board
        board.push(chooser.choice(board.legal_moves))
    yield board


class Annotated(kyudo.Board):
    def __init__(self, note):
        super().__init__("onitama")
        self.note = note


class BoardTest(unittest.TestCase):
    def test_moves_are_played_and_taken_back(self):
        board = kyudo.Board("Amazons")
        start, moves = board.fen(), board.legal_moves
        self.assertEqual((len(moves), moves[-1], moves[:2]), (2176, list(moves)[-1], [moves[0], moves[1]]))
        move = board.push_uci("D1-D7/G7")
        self.assertEqual({move, kyudo.Move.from_uci("d1d7,d7g7"), board.peek()}, {move})
        self.assertEqual((board.turn, board.move_stack, board.root().fen()), (kyudo.BLACK, [move], start))
        self.assertTrue(move in moves and move not in board.legal_moves and not board.is_legal(move))
        self.assertEqual((board.pop(), board.fen(), board.outcome()), (move, start, None))

    def test_every_way_to_ask_agrees_on_what_is_legal(self):
        board, of_another_width = kyudo.Board("amazons"), kyudo.Board("amazons8x4").parse_uci("c1c4,c4b3")
        board.set_fen(board.fen().replace("3Q2Q3", "2Q3Q3"))
        for move in of_another_width, "c1c4b3", kyudo.Move.from_uci("C1-C4/B3"):
            self.assertTrue(move in board.legal_moves and board.is_legal(move))
            self.assertEqual(board.move_of(board.action_of(move)), of_another_width)
            board.push(move)
            self.assertEqual((board.ply(), board.copy(stack=False).ply(), board.pop()), (1, 1, of_another_width))
        self.assertEqual(len(set(random.sample(board.legal_moves, 3))), 3)

    def test_a_game_ends_with_its_outcome(self):
        board = kyudo.Board("amazons", fen="Q1q w")
        board.push("a1b1,b1a1")
        self.assertEqual((board.outcome(), board.result()), ((kyudo.WHITE, "Black cannot move"), "1-0"))
        self.assertFalse(board.legal_moves)

    def test_bad_input_names_its_cause_and_changes_nothing(self):
        board = kyudo.Board("onitama")
        for action, error, cause in [
            (lambda: kyudo.Board("chess"), ValueError, "unknown variant 'chess'"),
            (lambda: board.set_fen("ppmpp/5/5/5/PPMPP b"), ValueError, "lacks Red's hand"),
            (lambda: board.push("ox:c1c3"), kyudo.IllegalMoveError, "illegal move 'ox:c1c3'"),
            (lambda: board.push(kyudo.Board().legal_moves[0]), kyudo.IllegalMoveError, "cannot read"),
            (lambda: board.push(None), TypeError, "not NoneType"),
            (lambda: board.move_of(0), kyudo.IllegalMoveError, "the number 0"),
            (lambda: board.legal_moves[-1000], IndexError, "no move -1000"),
            (lambda: kyudo.Board.deal(-1), ValueError, "seed"),
            (board.pop, IndexError, "no move"),
        ]:
            self.assertRaisesRegex(error, cause, action)
        self.assertEqual(board, kyudo.Board("onitama"))

    def test_copies_and_pickles_keep_the_moves_and_share_nothing(self):
        board = Annotated("mine")
        move = board.push_uci("ox:c1c2")
        for other in board.copy(), copy.copy(board), copy.deepcopy(board), pickle.loads(pickle.dumps(board)):
            self.assertEqual((other, type(other), other.note), (board, Annotated, "mine"))
            self.assertEqual((other.pop(), board.move_stack), (move, [move]))
        self.assertEqual(pickle.loads(pickle.dumps(move)), move)

    def test_ply_counts_from_the_start_of_the_game(self):
        self.assertEqual(kyudo.Board("amazons", "Q2/3/2q b - - 0 10").ply(), 19)
        for variant in kyudo.VARIANTS:
            self.assertTrue(all(board.ply() == len(board.move_stack) for board in random_game(variant, 2)))
        self.assertEqual(kyudo.Board("onitama", "ppmpp/5/5/5/PPMPP b crab,tiger eel,ox boar").ply(), 1)

    def test_a_copy_keeps_so_many_moves(self):
        for variant in "amazons6", "onitama":
            *_, board = random_game(variant, 3)
            moves = board.move_stack
            for stack, kept in (1, moves[-1:]), (3, moves[-3:]), (0, []), (False, []), (True, moves), (999, moves):
                other = pickle.loads(pickle.dumps(board.copy(stack=stack)))
                self.assertEqual((other, other.move_stack, other.ply()), (board, kept, board.ply()))
                self.assertEqual(other.root().ply(), len(moves) - len(kept))
                other.set_fen(other.starting_fen)
                self.assertEqual((other, other.ply()), (kyudo.Board(variant), 0))

    def test_a_draw_can_be_claimed_a_move_early(self):
        board = kyudo.Board("onitama", "4m/5/5/5/M4 w a:red:l+r,b:red:l+r c:red:l+r,d:red:l+r e:red:l+r")
        while not board.is_game_over():
            board.push(board.legal_moves[0])
        board.pop()
        self.assertEqual((board.result(), board.result(claim_draw=True)), ("*", "1/2-1/2"))
        self.assertIsNone(board.outcome(claim_draw=True).winner)
        self.assertFalse(board.root().is_game_over(claim_draw=True))

    def test_it_draws_itself(self):
        self.assertEqual(str(kyudo.Board("amazons", "Q*1/2q w")), "Q * .\n. . q")
        for variant, men in ("amazons", 8), ("onitama", 10):
            drawing = ElementTree.fromstring(kyudo.Board(variant)._repr_svg_())
            self.assertEqual(len(drawing.findall("{*}circle")), men)

    def test_planes_are_the_movers_on_an_unturned_board(self):
        planes = kyudo.Board("amazons", "Q*1/2q b").planes()
        self.assertEqual([np.argwhere(plane).tolist() for plane in planes], [[[0, 2]], [[1, 0]], [[1, 1]], []])
        planes = kyudo.Board("onitama", "p3m/5/5/5/M4 w crab,tiger boar,ox eel").planes()
        men, tiger, ox = [[], [[0, 0]], [[4, 0]], [[4, 4]]], [[1, 2], [4, 2]], [[1, 2], [2, 1], [3, 2]]
        self.assertEqual([np.argwhere(planes[index]).tolist() for index in (0, 1, 2, 3, 5, 7)], [*men, tiger, ox])
        self.assertEqual((planes.shape, planes[9].min()), ((10, 5, 5), 1))

    def test_each_move_has_a_number_that_fits_the_planes(self):
        for variant in kyudo.VARIANTS:
            for board in random_game(variant, 1):
                actions, planes = board.legal_actions(), board.planes()
                self.assertEqual(len(set(actions)), len(board.legal_moves))
                for move in board.legal_moves[::97]:
                    self.assertEqual(board.move_of(board.action_of(move)), move)
                    first, second, third = np.unravel_index(board.action_of(move), board.action_shape)
                    if variant == "onitama":
                        self.assertTrue(planes[:2].any(0).flat[second] and planes[4 + first].flat[12 + third - second])
                    else:
                        self.assertTrue(planes[0].flat[first] and not planes[:3].any(0).flat[second])
        self.assertEqual(kyudo.Board("onitama", BLOCKED).legal_actions(), [0, 625])
