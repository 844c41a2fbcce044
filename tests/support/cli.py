"""The installed command, run as a user would run it."""

import json
import subprocess
import sys
from pathlib import Path

PLAYPROOF = str(Path(sys.executable).with_name("playproof"))
_ALONE = [sys.executable, "-P", str(Path(__file__).with_name("alone.py"))]


class Cli:
    alone = False  # if so, a command that plays starts no helper process

    def __call__(self, *words, status=0, stdin=None, **more):
        command = _ALONE if self.alone and words[0] in ("run", "audit", "study", "resume") else [PLAYPROOF]
        done = subprocess.run(
            [*command, *map(str, words)], capture_output=True, text=True, input=stdin, **more
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *words, **more):
        return json.loads(self(*words, "--json", **more).stdout)

    def start(self, *words):
        pipe = subprocess.PIPE
        return subprocess.Popen(
            [PLAYPROOF, *map(str, words)], stdin=pipe, stdout=pipe, stderr=pipe, text=True
        )
