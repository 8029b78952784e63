#!/usr/bin/env python3
"""An example front end for both games. It knows none of their rules, and asks the engine instead.

Usage: client.py ENGINE [ARGUMENT...], as in `client.py kyudo --game onitama`. You play the first side.
"""

import json
import subprocess
import sys
from typing import Any

engine = subprocess.Popen(sys.argv[1:] or sys.exit(__doc__), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def ask(commands: str, answer: str) -> str:
    """Sends commands, shows any error, and returns what follows the word `answer`."""
    print(commands, file=engine.stdin, flush=True)
    for line in engine.stdout or []:
        word, _, rest = line.strip().partition(" ")
        if word == answer:
            return rest
        if rest.startswith("string ERROR: "):
            print(rest.removeprefix("string ERROR: "))
    sys.exit("the engine has ended")


def draw(state: dict[str, Any]) -> None:
    symbols = {piece["square"]: piece["symbol"] for piece in state["marks"] + state["pieces"]}
    files = "abcdefghijkl"[: state["files"]]
    for rank in range(state["ranks"], 0, -1):
        print(f"{rank:2}", *(symbols.get(f"{file}{rank}", ".") for file in files))
    print("  ", *files)
    for card in state["cards"]:
        print(f"{state['players'].get(card['holder'], 'Side')}: {card['name']} {card['steps']}")


state = json.loads(ask("query state", "response"))
while state["result"] == "none":
    if state["turn"] == "p1":
        draw(state)
        print(f"Your move, such as {state['moves'][0]['move']}:")
        move = "".join((sys.stdin.readline() or sys.exit()).split())
    else:
        move = ask("go movetime 200", "bestmove")
        print("The engine plays", move)
    state = json.loads(ask(f"play {move}\nquery state", "response"))
draw(state)
print(f"{state['result']}: {state['reason']}")
