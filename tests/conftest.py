import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support.loopback import Server

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    max_examples=40,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")

PLAYPROOF = str(Path(sys.executable).with_name("playproof"))


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test has its own store, and no real key."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PLAYPROOF_HOME", raising=False)
    for provider in ("TYPESAFE", "OPENAI", "OPENROUTER", "OPENCODE", "CODIV", "PLAYPROOF"):
        monkeypatch.delenv(f"{provider}_API_KEY", raising=False)


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def priced(server):
    """A player that costs a dollar for a million tokens."""
    entry = f'[players.paid]\nprotocol = "systemone"\nurl = "{server.url}"\nmodel = "m-1"\nprice = 1.0\n'
    Path("playproof.toml").write_text(entry)
    return "paid"


class Cli:
    def __call__(self, *words, status=0, stdin=None, **more):
        done = subprocess.run(
            [PLAYPROOF, *map(str, words)], capture_output=True, text=True, input=stdin, **more
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    def json(self, *words, **more):
        return json.loads(self(*words, "--json", **more).stdout)

    def start(self, *words):
        pipe = subprocess.PIPE
        return subprocess.Popen(
            [PLAYPROOF, *map(str, words)], stdin=pipe, stdout=pipe, stderr=pipe, text=True
        )


@pytest.fixture
def cli():
    return Cli()
