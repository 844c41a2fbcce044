"""System One request bodies, and a way to put them to `playproof ask`."""

import json
from pathlib import Path

MOVE = {"type": "choice", "instructions": "Pick.", "criteria": {"left": "Step left", "right": None}}

BODY = {
    "model": "jev-latest",
    "state": {"lives": 1},
    "questions": {
        "move": MOVE,
        "danger": {"type": "score", "criteria": ["none", "some", "much"]},
        "last": {"type": "noul", "instructions": "Is it the last life?"},
    },
}


def ask(cli, player, lines, *more, status=0):
    Path("q.jsonl").write_text("\n".join(map(json.dumps, lines)))
    done = cli("ask", "q.jsonl", "--player", player, "--json", "--summary", "s.json", *more, status=status)
    return json.loads(done.stdout), json.loads(Path("s.json").read_text()), done.stderr
