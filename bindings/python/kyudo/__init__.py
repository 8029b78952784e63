"""The board games Amazons and Onitama, and an engine for both, with an API modelled on python-chess."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from . import _native
from ._board import BLACK, BLUE, RED, WHITE, Board, Outcome
from ._engine import Analysis, Engine, Info, PlayResult
from ._limit import Limit
from ._native import EngineError, IllegalMoveError, LegalMoves, Move, RecordError
from ._records import Record, read_games
from ._scores import PovScore, PovWdl, Score, Wdl
from ._uci import run_engine

if TYPE_CHECKING:
    from ._batch import Batch, Episode, Ratings, Symmetry
    from ._env import Env
else:

    def __getattr__(name: str) -> type:
        """Imports these classes on first use, because NumPy takes longer to load than the rest of the package."""
        if name not in ("Batch", "Episode", "Ratings", "Symmetry"):
            raise AttributeError(f"module 'kyudo' has no attribute {name!r}")
        from . import _batch

        return getattr(_batch, name)


def env(
    variant: str = "amazons8", *, fen: str | None = None, deck: str | None = None, render_mode: str | None = None
) -> "Env":
    """A PettingZoo environment with the actions of `Batch`. It needs `pip install pettingzoo`."""
    try:
        from ._env import Env
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"{error}: kyudo.env needs 'pip install pettingzoo'") from error
    return Env(variant, fen, deck, render_mode)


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
    "Batch",
    "Board",
    "Engine",
    "EngineError",
    "Episode",
    "IllegalMoveError",
    "Info",
    "LegalMoves",
    "Limit",
    "Move",
    "Outcome",
    "PlayResult",
    "PovScore",
    "PovWdl",
    "Ratings",
    "Record",
    "RecordError",
    "Score",
    "Symmetry",
    "Wdl",
    "env",
    "read_games",
    "run_engine",
]
