import io
import pickle
import unittest
from pathlib import Path

import kyudo

SAMPLES = Path(__file__).parents[3] / "tests/data/records"


class RecordTest(unittest.TestCase):
    def test_each_format_is_read(self):
        records = [record for file in SAMPLES.iterdir() for record in kyudo.read_games(file)]
        self.assertEqual([record.headers["White"] for record in records], ["Ann"] * 7)
        for record in records:
            board = record.board()
            for move in record.mainline_moves():
                board.push(move)
            self.assertEqual((board, str(pickle.loads(pickle.dumps(record)))), (record.end(), str(record)))

    def test_a_board_is_written_and_its_text_stays_text(self):
        board = kyudo.Board("onitama")
        board.push("ox:c1c2")
        record = kyudo.Record.from_board(board)
        record.headers.update(White='A"] 0-1', Result="1-0")
        self.assertRaisesRegex(kyudo.RecordError, "FEN is unchanged", record.headers.update, FEN="x")
        self.assertRaisesRegex(ValueError, "no name", record.headers.update, {"Time Control": "1"})
        record.headers.setdefault("white", "B")
        (read,) = kyudo.read_games(io.StringIO(str(record)))
        self.assertEqual((read.headers["White"], read.end()), ('A"] 0-1', board))
        self.assertTrue(str(read).endswith("1. ox:c1c2 1-0"))

    def test_a_bad_record_is_named_and_may_be_skipped(self):
        text, errors = b"1. d1d2,d2d3 *\n\n1. d1d1,d1d1 *\n\nstartpos", []
        games = kyudo.read_games(io.BytesIO(text), variant="amazons", on_error=errors.append)
        self.assertEqual([len(record.mainline_moves()) for record in games], [1, 0])
        self.assertRegex(str(*errors), "game 2, line 3: ply 1: illegal move")
        self.assertRaises(kyudo.RecordError, list, kyudo.read_games(io.BytesIO(text), variant="amazons"))

    def test_a_result_that_the_moves_contradict_gives_way_with_a_warning(self):
        with self.assertWarnsRegex(UserWarning, "Black cannot move"):
            (record,) = kyudo.read_games(io.StringIO('[FEN "Q1q w"] 1. a1b1,b1a1 0-1'))
        self.assertEqual(record.headers["Result"], "1-0")

    def test_an_encoding_can_be_named_and_text_needs_none(self):
        text = "(;GM[18]CA[latin1]PB[张三])"
        for file in io.BytesIO(text.encode("gbk")), io.StringIO(text):
            (record,) = kyudo.read_games(file, encoding="gbk")
            self.assertEqual(record.headers["White"], "张三")
        self.assertRaisesRegex(ValueError, "no encoding", list, kyudo.read_games(io.BytesIO(), encoding="klingon"))

    def test_what_the_file_raises_is_passed_on(self):
        closed = io.BytesIO()
        closed.close()
        self.assertRaisesRegex(ValueError, "closed file", list, kyudo.read_games(closed, on_error=print))
