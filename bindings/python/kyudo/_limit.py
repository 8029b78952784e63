"""Search limits."""

from dataclasses import KW_ONLY, dataclass

from ._checks import instance, seconds, whole


@dataclass(frozen=True)
class Limit:
    """A search ends at the first limit that it reaches, or when it knows the exact result. Times are in seconds.

    `mate` looks for a win in that many moves, and `solve` searches until the result is proved. Red uses White's clock.
    """

    time: float | None = None
    depth: int | None = None
    nodes: int | None = None
    mate: int | None = None
    white_clock: float | None = None
    black_clock: float | None = None
    white_inc: float | None = None
    black_inc: float | None = None
    # python-chess's next positional argument is `remaining_moves`, so `solve` is keyword-only.
    _: KW_ONLY
    solve: bool = False

    def __post_init__(self) -> None:
        instance("solve", self.solve, bool)
        for name, value in vars(self).items():
            if value is not None and name != "solve":
                (whole if name in ("depth", "nodes", "mate") else seconds)(name, value)

    def _clock(self, turn: bool) -> tuple[float, float] | None:
        time, increment = (self.white_clock, self.white_inc) if turn else (self.black_clock, self.black_inc)
        return None if time is None else (time, increment or 0)

    def _ends(self, turn: bool) -> bool:
        limits = self.time, self.depth, self.nodes, self.mate, self._clock(turn)
        return self.solve or any(limit is not None for limit in limits)
