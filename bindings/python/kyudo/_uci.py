"""Turns a function from a board to a move into a UCI engine."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout

from . import _native
from ._board import Board
from ._native import Move


def run_engine(choose: Callable[[Board], Move | str], name: str = "Python agent") -> None:
    """Speaks UCI on standard input and output until `quit`, and answers each `go` with `choose(board)`.

    `choose` gets a board of its own, with the game's moves. Whatever it prints goes to standard error. It is not told
    the time limit, and cannot be stopped.
    """
    host, variant = sys.stdout, Board().variant
    board: Board | None = Board()

    def say(*lines: str) -> None:
        print(*lines, sep="\n", file=host, flush=True)

    with redirect_stdout(sys.stderr):
        for line in sys.stdin:
            words = line.split()
            try:
                match [word.lower() for word in words]:
                    case ["uci", *_]:
                        option = f"option name UCI_Variant type combo default {variant} var "
                        say(f"id name {' '.join(name.split())}", option + " var ".join(_native.variants()), "uciok")
                    case ["isready", *_]:
                        say("readyok")
                    case ["setoption", "name", "uci_variant", "value", chosen]:
                        board = Board(chosen)
                        variant = board.variant
                    case ["position", *_]:
                        # If it is refused, the next `go` must not search the earlier position.
                        board = None
                        board = _position(variant, words[1:])
                    case ["quit", *_]:
                        return
            except ValueError as error:
                say(f"info string ERROR: {error}")
            # An exception in `choose` is not caught, so that the host shows its traceback.
            if words[:1] == ["go"]:
                say(f"bestmove {_answer(choose, board) if board and board.legal_moves else '(none)'}")


def _position(variant: str, words: list[str]) -> Board:
    end = words.index("moves") if "moves" in words else len(words)
    match words[:end]:
        case ["startpos"]:
            board = Board(variant)
        case ["fen", *fields]:
            board = Board(variant, " ".join(fields))
        case _:
            raise ValueError("'position' needs startpos or fen")
    for move in words[end + 1 :]:
        board.push(move)
    return board


def _answer(choose: Callable[[Board], Move | str], board: Board) -> Move:
    move = choose(board.copy())
    if not isinstance(move, Move | str):
        raise TypeError(f"the function must return a Move or a str, not {type(move).__name__}")
    return board.parse_uci(str(move))
