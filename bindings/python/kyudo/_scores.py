"""Scores and winning chances, from either side's point of view."""

from dataclasses import dataclass
from functools import total_ordering
from typing import Generic, NamedTuple, TypeVar, overload


@total_ordering
@dataclass(frozen=True, repr=False)
class Score:
    """An estimate in centipawns, or a proved win or loss. A better score is greater."""

    _centipawns: int = 0
    _mate: int | None = None
    _wins: bool = False

    def is_mate(self) -> bool:
        return self._mate is not None

    def mate(self) -> int | None:
        """The number of moves to a proved win, negative for a loss. It is 0 when the game is over."""
        return self._mate

    @overload
    def score(self, *, mate_score: int) -> int: ...
    @overload
    def score(self, *, mate_score: None = None) -> int | None: ...
    def score(self, *, mate_score: int | None = None) -> int | None:
        """The centipawns. A mate gives None, or `mate_score` minus its distance if that is given."""
        if self._mate is None:
            return self._centipawns
        return None if mate_score is None else (mate_score if self._wins else -mate_score) - self._mate

    def __neg__(self) -> "Score":
        return Score(-self._centipawns) if self._mate is None else Score(0, -self._mate, not self._wins)

    def __lt__(self, other: "Score") -> bool:
        if not isinstance(other, Score):
            return NotImplemented
        return self.score(mate_score=10**6) < other.score(mate_score=10**6)

    def __str__(self) -> str:
        if self._mate is None:
            return f"{self._centipawns:+}" if self._centipawns else "0"
        return f"#{'+' if self._wins else '-'}{abs(self._mate)}"

    def __repr__(self) -> str:
        return f"<Score {self}>"


class Wdl(NamedTuple):
    """Chances in thousandths."""

    wins: int
    draws: int
    losses: int

    def expectation(self) -> float:
        """The expected score, from 0 to 1."""
        return (self.wins + self.draws / 2) / sum(self)

    def __bool__(self) -> bool:
        return any(self)

    def __neg__(self) -> "Wdl":
        return Wdl(self.losses, self.draws, self.wins)


Worth = TypeVar("Worth", Score, Wdl)


@dataclass(frozen=True)
class _Pov(Generic[Worth]):
    relative: Worth
    turn: bool

    def pov(self, color: bool) -> Worth:
        return self.relative if color == self.turn else -self.relative

    def white(self) -> Worth:
        """For White or Red."""
        return self.pov(True)

    def black(self) -> Worth:
        """For Black or Blue."""
        return self.pov(False)


class PovScore(_Pov[Score]):
    """A score, `relative` to the side whose `turn` it is."""

    def is_mate(self) -> bool:
        return self.relative.is_mate()

    def __eq__(self, other: object) -> bool:
        return self.white() == other.white() if isinstance(other, PovScore) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.white())


class PovWdl(_Pov[Wdl]):
    """Chances, `relative` to the side whose `turn` it is."""
