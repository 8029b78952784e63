"""The board games Amazons and Onitama, and an engine for both, with an API modelled on python-chess."""

from collections.abc import Sequence

from . import _native
from ._board import BLACK, BLUE, RED, WHITE, Board, Outcome
from ._engine import Analysis, Engine, Info, PlayResult
from ._limit import Limit
from ._native import EngineError, IllegalMoveError, LegalMoves, Move, RecordError
from ._records import Record, read_games
from ._scores import PovScore, PovWdl, Score, Wdl

__version__ = _native.VERSION
VARIANTS = tuple(_native.variants())
Sequence.register(LegalMoves)

__all__ = [
    "BLACK",
    "BLUE",
    "RED",
    "VARIANTS",
    "WHITE",
    "Analysis",
    "Board",
    "Engine",
    "EngineError",
    "IllegalMoveError",
    "Info",
    "LegalMoves",
    "Limit",
    "Move",
    "Outcome",
    "PlayResult",
    "PovScore",
    "PovWdl",
    "Record",
    "RecordError",
    "Score",
    "Wdl",
    "read_games",
]
