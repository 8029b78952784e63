"""The work that is timed through the Python package.

The features benchmark runs `python -m benchmarks.python_tasks TASK ARGUMENT...` with each build's own interpreter.
That prints the seconds that the task took, without the time to import the package.
"""

import io
import random
import sys
import time

import kyudo


def random_game(variant: str, with_planes: bool = False) -> None:
    board = kyudo.Board(variant)
    while not board.is_game_over():
        if with_planes:
            board.planes()
            board.legal_actions()
        board.push(random.choice(board.legal_moves))


def run(task: str, arguments: list[str], text: str) -> None:
    match task, arguments:
        case (("games" | "planes"), [variant, games]):
            for _ in range(int(games)):
                random_game(variant, with_planes=task == "planes")
        case "search", [variant, nodes]:
            kyudo.Engine().play(kyudo.Board(variant), kyudo.Limit(nodes=int(nodes)))
        case "solve", [variant]:
            if "solved" not in kyudo.Engine().analyse(kyudo.Board(variant, text), kyudo.Limit(solve=True)):
                raise ValueError(f"{text} was not solved")
        case "convert", []:
            for record in kyudo.read_games(io.StringIO(text)):
                str(record)
        case _:
            raise ValueError(f"unknown task: {task} {arguments}")


if __name__ == "__main__":
    random.seed(1)
    text, start = sys.stdin.read(), time.perf_counter()
    run(sys.argv[1], sys.argv[2:], text)
    print(time.perf_counter() - start)
