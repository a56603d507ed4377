"""The probe of kits.txtar."""

import itertools
import json
import os
import sys
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

CALLS = itertools.count(1)


def post(url: str) -> None:
    try:
        response = urlopen(Request(url, b"body", {"Accept": "text/plain"}))
    except HTTPError as error:
        if error.code == 403:  # how a program hears of a refusal
            raise
        response = error
    kind = response.headers["content-type"]
    print(response.status, kind, response.read().decode(), end="")


def run(
    action: str, target: str, number: int, loud: bool, words: tuple[str, ...] = ()
) -> int:
    if action == "params":
        print(target, ",".join(words), number, str(loud).lower(), sep="|")
    elif action == "count":
        print(next(CALLS))
    elif action == "stdin":
        sys.stdout.buffer.write(sys.stdin.buffer.read())
    elif action == "env":
        print(os.environ.get(target, ""))
    elif action == "read":
        print(
            Path(target).read_text() if Path(target).exists() else "refused\n", end=""
        )
    elif action == "write":
        Path(target).write_text("new")
        if loud:
            raise RuntimeError("gave up")
    elif action == "post":
        post(target)
    else:
        print("no such action", file=sys.stderr)
        return 2
    return 0


sys.exit(run(**json.loads(sys.argv[1])))
