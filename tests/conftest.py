from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support.cli import Cli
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


@pytest.fixture
def cli():
    return Cli()
