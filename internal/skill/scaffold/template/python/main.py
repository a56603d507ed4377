"""A Cordon skill. Try it with `cordon skill test`.

It is an ordinary program in a sandbox: it opens files and sends requests as any
other does, as far as the grant allows. Name its packages in requirements.txt.
"""

import json
import sys
from typing import TypedDict


class Params(TypedDict):
    """A field for each param block of skill.hcl."""

    name: str
    shout: bool


def run(params: Params) -> int:
    """Return 0 for success, 2 to blame the arguments, and 1 for any other failure."""
    if not params["name"].strip():
        print("the name is empty; say whom to greet", file=sys.stderr)
        return 2
    greeting = f"Hello, {params['name']}!"
    print(greeting.upper() if params["shout"] else greeting)
    return 0


if __name__ == "__main__":
    sys.exit(run(json.loads(sys.argv[1])))
