"""Reading and writing game records."""

import io
import os
import warnings
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import nullcontext
from typing import Any, Protocol, Self

from . import _native
from ._board import Board
from ._checks import instance
from ._native import Move, RecordError

CHUNK = 1 << 16


class _Readable(Protocol):
    def read(self, size: int, /) -> str | bytes: ...


class _Headers(MutableMapping[str, str]):
    def __init__(self, record: _native.Record) -> None:
        self._record = record

    def __getitem__(self, name: str) -> str:
        if not isinstance(name, str) or (value := self._record.tag(name)) is None:
            raise KeyError(name)
        return value

    def __setitem__(self, name: str, value: str) -> None:
        self._record.set_tag(name, value)

    def __delitem__(self, name: str) -> None:
        raise TypeError("a header can be changed, but not removed")

    def __iter__(self) -> Iterator[str]:
        return iter(dict(self._record.tags()))

    def __len__(self) -> int:
        return len(dict(self._record.tags()))

    def __repr__(self) -> str:
        return repr(dict(self))


class Record:
    """One game. As a `str` it is PGN, with all the comments, marks and variations that it was read with."""

    def __init__(self, record: _native.Record) -> None:
        self._record = record
        self.headers: MutableMapping[str, str] = _Headers(record)

    @classmethod
    def from_board(cls, board: Board) -> Self:
        instance("board", board, Board)
        return cls(_native.Record(board))

    def board(self) -> Board:
        """The position before its first move."""
        return self.end().root()

    def end(self) -> Board:
        """The position after its main line, with all the moves."""
        return Board._of(self._record.replay())

    def mainline_moves(self) -> list[Move]:
        return self._record.replay().move_stack

    def __str__(self) -> str:
        return self._record.pgn().rstrip()

    def __repr__(self) -> str:
        return f"<Record of {self.headers['Variant']}: {self.headers['White']!r} against {self.headers['Black']!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (str(self),)


def _restore(pgn: str) -> Record:
    """Stored pickles refer to this function, so it must keep its name."""
    return next(read_games(io.StringIO(pgn)))


def read_games(
    file: str | os.PathLike[str] | _Readable,
    *,
    variant: str | None = None,
    encoding: str | None = None,
    on_error: Callable[[RecordError], object] | None = None,
) -> Iterator[Record]:
    """The games of a path or an open file, one at a time, in any format that kyudo reads.

    `variant` is for records that name none. A bad record raises `RecordError`, or is passed to `on_error` and skipped.
    `encoding` is a WHATWG label such as "gbk", for a path or a binary file. By default the encoding is detected.
    """
    with open(file, "rb") if isinstance(file, str | os.PathLike) else nullcontext(file) as opened:
        if not hasattr(opened, "read"):
            raise TypeError(f"file must be a path or an open file, not {type(file).__name__}")

        unread = [opened.read(CHUNK)]

        def more() -> bytes:
            chunk = unread.pop() if unread else opened.read(CHUNK)
            return chunk.encode(errors="surrogateescape") if isinstance(chunk, str) else chunk

        # Text has been decoded already, whatever encoding its records declare.
        is_text = isinstance(unread[0], str)
        records = _native.Records(more, variant, "utf-8" if is_text else encoding)
        while True:
            try:
                read = records.next()
            except RecordError as error:
                if on_error is None:
                    raise
                on_error(error)
                continue
            if read is None:
                return
            record, messages = read
            for message in messages:
                warnings.warn(f"{Record(record)!r}: {message}", stacklevel=2)
            yield Record(record)
