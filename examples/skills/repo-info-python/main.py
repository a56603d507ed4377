"""Calls an API that needs a token, and has no code for one.

Cordon adds the header that agent.hcl names, outside the sandbox.
"""

import json
import sys
from typing import TypedDict
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import urlopen


class Params(TypedDict):
    repository: str
    api: str


class Repository(TypedDict):
    full_name: str
    description: str | None
    stargazers_count: int
    open_issues_count: int


def fail(status: int, message: str) -> int:
    print(message, file=sys.stderr)
    return status


def run(params: Params) -> int:
    owner, _, name = params["repository"].partition("/")
    if not owner or not name:
        return fail(2, "write the repository as OWNER/NAME, such as golang/go")
    url = f"{params['api']}/repos/{quote(owner, safe='')}/{quote(name, safe='')}"
    try:
        with urlopen(url) as response:
            found: Repository = json.load(response)
    except HTTPError as error:
        return fail(1, f"the API answered {error.code}; check the name and the token")
    stars, issues = found["stargazers_count"], found["open_issues_count"]
    print(f"{found['full_name']}: {found['description'] or ''}")
    print(f"{stars} stars, {issues} open issues and pull requests")
    return 0


if __name__ == "__main__":
    sys.exit(run(json.loads(sys.argv[1])))
