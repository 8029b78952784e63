#!/usr/bin/env python3
"""Plays Amazons on Botzone from this machine, through the site's local-AI interface.

Usage: BOTZONE_URL=ADDRESS botzone_home.py [OPTION...], with the options of `kyudo bot botzone`.
The address is the one that the site shows, which ends in /localai. It holds your secret and is never printed.
KYUDO names the binary.
"""

import http.client
import json
import os
import subprocess
import sys
import time
from contextlib import closing
from urllib.parse import urlsplit

from uci import find_kyudo

RETRY_SECONDS = 5
POLL_SECONDS = 300


def fetch(url: str, headers: dict[str, str]) -> tuple[int, bytes]:
    # urllib would change the letter case of a match's id in a header's name.
    address = urlsplit(url)
    kind = http.client.HTTPSConnection if address.scheme == "https" else http.client.HTTPConnection
    with closing(kind(address.netloc, timeout=POLL_SECONDS)) as connection:
        connection.request("GET", address.path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read()


def poll(url: str, answers: dict[str, str]) -> list[str]:
    """Submits the answers, and waits for the site's next requests and results."""
    while True:
        try:
            status, body = fetch(url, {f"X-Match-{match}": answer for match, answer in answers.items()})
            if status == 200:
                return body.decode().splitlines()
            if status not in (502, 504):
                sys.exit("error: the secret is wrong" if status == 401 else f"error: the site answered {status}")
        except http.client.InvalidURL:
            sys.exit("error: BOTZONE_URL is not an address")
        except (OSError, http.client.HTTPException) as error:
            # Show only the error's type, since its message may contain the secret address.
            print(f"No answer ({type(error).__name__}); trying again", file=sys.stderr)
        time.sleep(RETRY_SECONDS)


def think(turns: list[str]) -> str:
    """Answers the last request. `turns` alternates requests and answers, as JSON or as plain text."""
    is_json = turns[0].startswith("{")
    if is_json:
        request = f'{{"requests":[{",".join(turns[::2])}],"responses":[{",".join(turns[1::2])}]}}'
    else:
        request = "\n".join([str(len(turns) // 2 + 1), *turns])
    command = [find_kyudo(), "bot", "botzone", *sys.argv[1:]]
    answer = subprocess.check_output(command, input=request, text=True).split("\n")[0]
    return json.dumps(json.loads(answer)["response"]) if is_json else answer


def play(url: str) -> None:
    matches: dict[str, list[str]] = {}
    answers: dict[str, str] = {}
    while True:
        counts, *lines = poll(url, answers) or ["0 0"]
        asked, ended = map(int, counts.split())
        answers = {}
        for match, request in zip(lines[: 2 * asked : 2], lines[1 : 2 * asked : 2], strict=True):
            turns = matches.setdefault(match, [])
            try:
                answers[match] = think([*turns, request])
                turns += [request, answers[match]]
            except subprocess.CalledProcessError:
                print(f"Match {match} cannot be followed; was it begun before this script?", file=sys.stderr)
        for line in lines[2 * asked :][:ended]:
            match, seat, _, *scores = line.split()
            matches.pop(match, None)
            print(f"Match {match}: seat {seat}, scores {' '.join(scores) or 'none'}", flush=True)


def main() -> None:
    url = os.environ.get("BOTZONE_URL", "").strip()
    if not url.startswith(("http://", "https://")) or {"-h", "--help"} & set(sys.argv):
        sys.exit(__doc__)
    try:
        think(["-1 -1 -1 -1 -1 -1"])
        play(url)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: kyudo does not play: {error}")
    except ValueError:
        sys.exit("error: what came from BOTZONE_URL is not in the local-AI interface's form")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
