"""A game drawn from its state, as text and as SVG."""

from collections.abc import Iterator
from html import escape
from typing import Any

State = dict[str, Any]

# Lengths are in squares.
PIXELS = 40
MARGIN = 0.5
CARD_CELL = 0.24
CARDS_WIDTH = 3.2
SQUARES, PLAYED, INK, PAPER = ("#d9b98a", "#f0dfc0"), "#9bc700", "#33302b", "#faf6ee"
COLOURS = {"White": "#fff", "Black": "#26231f", "Red": "#c23b2a", "Blue": "#2a62c2"}


def _files(state: State) -> str:
    return "abcdefghijkl"[: state["files"]]


def _cards_of(state: State, holder: str | None) -> list[State]:
    return [card for card in state["cards"] if card["holder"] == holder]


def text(state: State) -> str:
    symbols = {piece["square"]: piece["symbol"] for piece in state["pieces"]}
    ranks = range(state["ranks"], 0, -1)
    lines = [" ".join(symbols.get(f"{file}{rank}", ".") for file in _files(state)) for rank in ranks]
    for row, holder in ((0, "p2"), (2, None), (4, "p1")) if state["cards"] else ():
        lines[row] += "   " + " ".join(card["name"] for card in _cards_of(state, holder))
    return "\n".join(lines)


def _tag(name: str, content: str = "", /, **attributes: float | str) -> str:
    values = {key: f"{value:g}" if isinstance(value, float) else value for key, value in attributes.items()}
    written = "".join(f' {key.replace("_", "-")}="{escape(str(value))}"' for key, value in values.items())
    return f"<{name}{written}>{content}</{name}>"


def _words(words: object, x: float, y: float, size: float = 0.28, fill: str = INK) -> str:
    # Browsers round tiny fonts up, so the text is scaled instead.
    place = f"translate({x:g} {y:g}) scale({size / 20:g})"
    return _tag("text", escape(str(words)), transform=place, font_size=20, dy=7, fill=fill)


def _board(state: State) -> Iterator[str]:
    def corner(square: str) -> tuple[int, int]:
        return _files(state).index(square[0]), state["ranks"] - int(square[1:])

    for x, file in enumerate(_files(state)):
        yield _words(file, x + 0.5, state["ranks"] + MARGIN / 2)
        for y in range(state["ranks"]):
            yield _tag("rect", x=x, y=y, width=1, height=1, fill=SQUARES[(x + state["ranks"] - 1 - y) % 2])
    yield from (_words(state["ranks"] - y, -MARGIN / 2, y + 0.5) for y in range(state["ranks"]))
    for x, y in map(corner, state["last"]["path"] if state["last"] else ()):
        yield _tag("rect", x=x, y=y, width=1, height=1, fill=PLAYED, opacity=0.45)
    for x, y in (corner(mark["square"]) for mark in state["marks"]):
        yield _tag("rect", x=x + 0.06, y=y + 0.06, width=0.88, height=0.88, fill="none", stroke=INK, stroke_width=0.04)
    for piece in state["pieces"]:
        x, y = corner(piece["square"])
        if not piece["owner"]:
            yield _tag("rect", x=x + 0.2, y=y + 0.2, width=0.6, height=0.6, rx=0.1, fill="#6b5b47")
            continue
        player, radius = state["players"][piece["owner"]], 0.28 if piece["kind"] == "pawn" else 0.38
        yield _tag("circle", cx=x + 0.5, cy=y + 0.5, r=radius, fill=COLOURS[player], stroke=INK, stroke_width=0.04)
        if piece["kind"] != "pawn":
            yield _words(piece["symbol"].upper(), x + 0.5, y + 0.5, 0.42, INK if player == "White" else "#fff")


def _cards(state: State) -> Iterator[str]:
    """Draws each card from its holder's side. The side card faces the mover."""
    for top, holder in (0, "p2"), (1.75, None), (3.5, "p1"):
        side = holder or state["turn"]
        sign, colour = 1 if side == "p1" else -1, COLOURS[state["players"][side]] if holder else "#8a8272"
        for place, card in enumerate(_cards_of(state, holder)):
            left = state["files"] + 0.3 + (place if holder else 0.5) * 1.5
            fills = {(2 + sign * right, 2 - sign * forward): colour for right, forward in card["steps"]} | {(2, 2): INK}
            for x, y in ((x, y) for x in range(5) for y in range(5)):
                size, fill = 0.9 * CARD_CELL, fills.get((x, y), SQUARES[1])
                yield _tag("rect", x=left + x * CARD_CELL, y=top + y * CARD_CELL, width=size, height=size, fill=fill)
            yield _words(card["name"], left + 2.5 * CARD_CELL, top + 5.7 * CARD_CELL, 0.24)


def svg(state: State) -> str:
    width, height = state["files"] + 2 * MARGIN + (CARDS_WIDTH if state["cards"] else 0), state["ranks"] + 2 * MARGIN
    status = state["reason"] or f"{state['players'][state['turn']]} to move"
    paper = _tag("rect", x=-MARGIN, y=-MARGIN, width=width, height=height, fill=PAPER)
    caption = _words(status, width / 2 - MARGIN, -MARGIN / 2)
    return _tag(
        "svg",
        "".join([_tag("title", escape(state["fen"])), paper, caption, *_board(state), *_cards(state)]),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"{-MARGIN} {-MARGIN} {width:g} {height:g}",
        width=width * PIXELS,
        height=height * PIXELS,
        font_family="sans-serif",
        text_anchor="middle",
    )
