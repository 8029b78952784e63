"""Measures speed against other engines, the gains from SIMD and threads, latency and memory. See docs/speed.md."""

import argparse
import os
import re
import shlex
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.measuring import Measure, compare, played_games
from cli import positive
from uci import RELEASE, Engine, choose, field

ONITAMA = "position fen ppmpp/5/5/5/PPMPP w boar,ox elephant,horse crab"


def perft_rate(command: str) -> float:
    position = "position fen 7*2/2q1*5/2Q1*2q*1/6*1*1/8*1/1q*3**2/Q**3*Q**/2**q**2*/4Q1*3/2*3**2 w - - 24 13"
    with Engine(command, choose("amazons"), position) as engine:
        start = time.perf_counter()
        nodes = int(field(engine.ask("go perft 3", "Nodes"), "searched:"))
        return nodes / (time.perf_counter() - start)


def search_rate(command: str, variant: str, threads: int = 1) -> float:
    position = ONITAMA if variant == "onitama" else "position startpos"
    with Engine(command, choose(variant), f"setoption name Threads value {threads}", position) as engine:
        return float(field(engine.go("movetime 2000"), "nps"))


def botzone_rate(command: str) -> float:
    """The bot thinks for two seconds about its first move, and prints its counts after it."""
    output = subprocess.check_output(shlex.split(command), input="1\n-1 -1 -1 -1 -1 -1\n", text=True)
    counts = dict(re.findall(r"(\w+): ([\d.]+)", output))
    return float(counts["evaluate"]) / float(counts["elapse"])


def start_milliseconds(command: str) -> float:
    start = time.perf_counter()
    with Engine(command):
        return 1000 * (time.perf_counter() - start)


def stop_milliseconds(command: str, variant: str) -> float:
    with Engine(command, choose(variant)) as engine:
        engine.send("go infinite")
        time.sleep(0.1)
        start = time.perf_counter()
        engine.ask("stop", "bestmove")
        return 1000 * (time.perf_counter() - start)


def peak_mebibytes(process: int) -> float:
    peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    return int(peak[0]) / 1024 if peak else 0


def peak_at_exit(process: int) -> float:
    """Polls a child's peak memory until it exits. The caller must still wait for it."""
    peak = 0.0
    while not os.waitid(os.P_PID, process, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        peak = max(peak, peak_mebibytes(process))
        time.sleep(0.005)
    return peak


def print_memory(command: str, seconds: float) -> None:
    with Engine(command, choose("amazons")) as amazons, Engine(command, choose("onitama")) as onitama:
        for engine in amazons, onitama:
            engine.send("go infinite")
        time.sleep(seconds)
        for name, engine in ("amazons", amazons), ("onitama", onitama):
            print(f"| Peak memory at Hash 64, {name} | {peak_mebibytes(engine.process.pid):.0f} MiB |")


def print_arena(command: str, games: int) -> None:
    start = time.perf_counter()
    plies = 2 * 6
    arguments = f"match --nodes 1 --json --games {games} --plies 0 --maxmoves {plies // 2}"
    arena = subprocess.Popen(shlex.split(f"{command} {arguments}"), stdout=subprocess.DEVNULL)
    peak = peak_at_exit(arena.pid)
    # Until it is waited for, /proc has its processor time without that of the engines.
    ticks = sum(map(int, Path(f"/proc/{arena.pid}/stat").read_text().split()[13:15]))
    arena.wait()
    own = 1000 * ticks / os.sysconf("SC_CLK_TCK") / (games * plies)
    print(f"| Arena, {games} games | {time.perf_counter() - start:.2f} s, {peak:.1f} MiB, {own:.3f} ms a move |")


def print_convert(command: str, games: int) -> None:
    with tempfile.NamedTemporaryFile("w") as file:
        print(played_games(command, "onitama", 200) * (games // 200), file=file, flush=True)
        start = time.perf_counter()
        with subprocess.Popen([command, "convert", file.name], stdout=subprocess.DEVNULL) as process:
            peak = peak_at_exit(process.pid)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    print(f"| Convert, {games} games | {time.perf_counter() - start:.2f} s, {peak:.1f} MiB |")


def print_ratio(name: str, ours: Measure, theirs: Measure, rounds: int) -> None:
    rates = compare(ours, theirs, rounds)
    print(f"| {name} | {rates.ratio:.2f}× ({rates.ours / 1e6:.1f} against {rates.theirs / 1e6:.1f} M/s) |", flush=True)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--engine", default=RELEASE, help="default: the release build")
    parser.add_argument("--fairy", help="the command of a Fairy-Stockfish that has Amazons")
    parser.add_argument("--botzone", help="the command of the Botzone bot")
    parser.add_argument("--onitama-peer", help="the command of a UCI engine for Onitama")
    parser.add_argument("--rounds", type=positive, default=3, help="default: %(default)s")
    parser.add_argument("--memory-seconds", type=float, default=60, help="of search before memory is read; default: 60")


def main(arguments: argparse.Namespace) -> None:
    kyudo, ratio = arguments.engine, partial(print_ratio, rounds=arguments.rounds)

    def rate(variant: str, command: str = kyudo, threads: int = 1) -> Measure:
        return partial(search_rate, command, variant, threads)

    print("| measure | result |\n|---|---|")
    if arguments.fairy:
        ratio("Perft against Fairy-Stockfish", partial(perft_rate, kyudo), partial(perft_rate, arguments.fairy))
    if arguments.botzone:
        ratio("Nodes against the Botzone bot", rate("amazons8x4"), partial(botzone_rate, arguments.botzone))
    if arguments.onitama_peer:
        ratio("Onitama nodes against the peer", rate("onitama"), rate("onitama", arguments.onitama_peer))
    for variant in "amazons8x4", "amazons":
        avx2 = rate(variant, f"{kyudo} --simd avx2")
        ratio(f"AVX2 against scalar, {variant}", avx2, rate(variant, f"{kyudo} --simd scalar"))
        if subprocess.run([kyudo, "--simd", "avx512"], input=b"", capture_output=True).returncode == 0:
            ratio(f"AVX-512 against AVX2, {variant}", rate(variant, f"{kyudo} --simd avx512"), avx2)
    for variant in "amazons", "onitama":
        ratio(f"Two threads against one, {variant}", rate(variant, threads=2), rate(variant))
    print(f"| Start to readyok | {median(start_milliseconds(kyudo) for _ in range(21)):.1f} ms |")
    for variant in "amazons", "onitama":
        print(
            f"| Stop to bestmove, {variant} | {median(stop_milliseconds(kyudo, variant) for _ in range(11)):.1f} ms |"
        )
    for games in 100, 1000:
        print_arena(kyudo, games)
    for games in 20_000, 200_000:
        print_convert(kyudo, games)
    print_memory(kyudo, arguments.memory_seconds)
