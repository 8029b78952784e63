"""Runs the tutorial and the arena's scripts against the binary that KYUDO names. All servers are on loopback."""

import http.server
import io
import json
import os
import re
import socket
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path
from unittest.mock import patch

import botzone_home

SCRIPTS = Path(__file__).resolve().parent.parent
KYUDO = os.environ.setdefault("KYUDO", str(SCRIPTS.parent / "target/debug/kyudo"))
WITH_KYUDO = {**os.environ, "PATH": f"{Path(KYUDO).parent}:{os.environ['PATH']}"}


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, *command: str | Path, status: int = 0, **environment: str) -> subprocess.CompletedProcess[str]:
        env = WITH_KYUDO | environment
        done = subprocess.run(command, cwd=self.folder, env=env, text=True, capture_output=True, timeout=300)
        self.assertEqual(done.returncode, status, done.stderr)
        return done


class Tutorial(InFolder):
    def test_its_commands_lead_to_an_accepted_test(self) -> None:
        (self.folder / "kyudo").symlink_to(SCRIPTS.parent)
        blocks = re.findall(r"```sh\n(.*?)```", (SCRIPTS.parent / "docs/first-bot.md").read_text(), re.DOTALL)
        done = self.call("bash", "-euc", "".join(blocks), HOME=str(self.folder))
        self.assertEqual(re.findall("Forfeits by .*", done.stdout), ["Forfeits by broken: 1 (abandoned)"])
        self.assertIn("ZeroDivisionError", done.stderr)
        self.assertTrue(done.stdout.endswith("H1 accepted\n"), done.stdout)

    def test_the_bot_is_short_and_plays_onitama_too(self) -> None:
        bot = SCRIPTS.parent / "examples/bot.py"
        self.assertLess(len(bot.read_text().splitlines()), 60)
        match = ["match", "--game=onitama", "--games=4", "--movetime=9000", "--engine", f"cmd={bot}", "--engine=random"]
        self.assertRegex(self.call(KYUDO, *match).stdout, r"Games: 4\n(?!(.|\n)*Forfeits)")


class Spsa(InFolder):
    def command(self, state: str, *more: str) -> list[str]:
        options = ["--engine", KYUDO, "--tune", "skill level=6:4", "--rounds=8", "--pairs=3", *more]
        return [str(SCRIPTS / "spsa.py"), str(self.folder / state), *options, "--", "--game=onitama", "--nodes=500"]

    def test_it_climbs_and_resumes(self) -> None:
        whole = self.call(*self.command("whole")).stdout
        self.assertGreater(int(whole.strip("'\n").removeprefix("option.Skill Level=")), 6)
        with subprocess.Popen(self.command("cut"), stderr=subprocess.PIPE, text=True) as cut:
            next(line for line in cut.stderr or [] if line.startswith("Round 3"))
            cut.kill()
        self.assertNotIn("Round 3", self.call(*self.command("cut"), "--concurrency", "2").stderr)
        self.assertEqual((self.folder / "cut").read_text(), (self.folder / "whole").read_text())

    def test_it_refuses_what_it_cannot_do(self) -> None:
        self.call(*self.command("state", "--rounds=1"))
        self.assertIn("rounds changed", self.call(*self.command("state"), status=1).stderr)
        self.assertIn("spin options", self.call(*self.command("new", "--tune=Luck"), status=1).stderr)
        self.assertIn("--pgn", self.call(*self.command("new"), "--pgn=g.pgn", status=1).stderr)


class Spread(InFolder):
    def start_sshd(self) -> str:
        """Starts an SSH server on loopback, and returns the ssh command that connects to it."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        key = self.folder / "key"
        self.call("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
        settings = [f"ListenAddress=127.0.0.1:{port}", f"HostKey={key}", f"AuthorizedKeysFile={key}.pub"]
        settings += ["StrictModes=no", "PidFile=none", "PasswordAuthentication=no", f"SetEnv=HOME={self.folder}"]
        if os.getuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)
        command = ["/usr/sbin/sshd", "-Def", "/dev/null", *(f"-o{each}" for each in settings)]
        self.sshd = self.enterContext(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        self.addCleanup(self.sshd.terminate)
        self.assertTrue(any("listening" in line for line in self.sshd.stderr or []))
        (self.folder / "known").write_text(f"[127.0.0.1]:{port} {Path(f'{key}.pub').read_text()}")
        return f"ssh -F /dev/null -p {port} -i {key} -oBatchMode=yes -oUserKnownHostsFile={self.folder}/known"

    def check(self, engine: str, *hosts: str) -> None:
        """The shards must give the same report as one whole match, also when the match is then extended."""

        def untimed(*command: str | Path) -> object:
            report = json.loads(self.call(*command).stdout)
            return report | {"engines": [engine | {"usage": None} for engine in report["engines"]]}

        (self.folder / "a {} book").write_text(self.call(KYUDO, "book", "--game=amazons6", "--nodes=300").stdout)
        match = ["--game", "amazons6", "--nodes", "300", "--engine", "name=a {} $(b); 'c", f"cmd={engine}"]
        (self.folder / "eng").symlink_to(KYUDO)
        match += ["--openings=a {} book", "--sprt", "elo0=0", "elo1=1", "--json", "--anchor", "kyudo=1500"]
        for games in "--games=6", "--games=10":
            spread = untimed(SCRIPTS / "spread.sh", "the results", "3", *hosts, "--", *match, games)
            self.assertEqual(spread, untimed(KYUDO, "match", *match, games))

    def test_here(self) -> None:
        self.check("./eng", "--jobs", "2")

    def test_here_by_name(self) -> None:
        self.check("./eng", "-S", ":")

    def test_over_ssh(self) -> None:
        self.check(KYUDO, "--ssh", self.start_sshd(), "-S", "2/127.0.0.1")
        self.sshd.terminate()
        self.assertTrue(any("Accepted publickey" in line for line in self.sshd.stderr or []))

    def test_a_proof_over_ssh(self) -> None:
        hosts = ["--ssh", self.start_sshd(), "-S", "1/127.0.0.1,1/:"]
        proof = ["1q1q1/q3q/5/Q3Q/1Q1Q1 w", "--job-nodes=400", "--hash=8"]
        run = self.call(SCRIPTS / "spread-proof.sh", "a proof", "3", *hosts, "--", *proof)
        self.assertEqual(run.stdout, "White wins with b1b3,b3d3\n")
        self.assertEqual(len(list((self.folder / "a proof").iterdir())), 3, "the shards left no work")
        self.call(KYUDO, "solve", "--check", "--dir=a proof", "--hash=8")
        self.sshd.terminate()
        self.assertTrue(any("Accepted publickey" in line for line in self.sshd.stderr or []))


class BotzoneFromHome(InFolder):
    def test_it_answers_each_match_retries_and_keeps_the_secret(self) -> None:
        first = json.dumps(dict.fromkeys(["x0", "y0", "x1", "y1", "x2", "y2"], -1))
        news = [f"2 0\n5aB\n2 0 2 5 3 5\n6c\n{first}\n", 502, "1 1\n5aB\n5 0 6 0 7 0\n6c 0 2 2 0\n", 401]
        polls = []

        class Site(http.server.BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                polls.append({name: value for name, value in self.headers.items() if name.startswith("X-Match")})
                reply = news.pop(0) if self.path == "/SECRET/localai" else 404
                self.send_response(200 if isinstance(reply, str) else reply)
                self.end_headers()
                self.wfile.write(str(reply).encode())

            def log_message(self, *_: object) -> None:
                pass

        site = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), Site))
        threading.Thread(target=site.serve_forever).start()
        self.addCleanup(site.shutdown)
        url = f"http://127.0.0.1:{site.server_port}/SECRET/localai"
        self.enterContext(patch.dict(os.environ, BOTZONE_URL=url))
        self.enterContext(patch("sys.argv", ["botzone_home.py", "--nodes=50"]))
        clock = self.enterContext(patch("botzone_home.time"))
        output, errors = (self.enterContext(patch(stream, io.StringIO())) for stream in ("sys.stdout", "sys.stderr"))
        self.assertRaisesRegex(SystemExit, "^error: the secret is wrong$", botzone_home.main)
        self.assertEqual((output.getvalue(), errors.getvalue()), ("Match 6c: seat 0, scores 2 0\n", ""))
        clock.sleep.assert_called_once_with(botzone_home.RETRY_SECONDS)
        self.assertEqual((polls[0], polls[1], list(polls[3])), ({}, polls[2], ["X-Match-5aB"]))
        self.assertRegex(polls[1]["X-Match-5aB"], r"^([25] 7|[07] 5)( [0-7]){4}$")
        self.assertIn(json.loads(polls[1]["X-Match-6c"])["y0"], [0, 2])
