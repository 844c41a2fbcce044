from contextlib import nullcontext
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from msgspec.structs import replace
from support.cli import Cli
from support.loopback import Server

from playproof.experiments import found_rules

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
    """Each test has its own store, no real key, and a short search for a rule."""
    monkeypatch.setenv("PLAYPROOF_SEARCH_EFFORT", "0.01")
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


@pytest.fixture
def one_process(monkeypatch):
    """A game's checks start no other process, which would take most of a short test's time."""
    monkeypatch.setattr("playproof.execution.fresh_replay._marks", lambda *_: b"")
    monkeypatch.setattr("playproof.experiments.conformance.same_elsewhere", lambda *_: nullcontext())


@pytest.fixture
def no_search(monkeypatch):
    """rule:auto plays at random, so that the game's own rule stays the one to beat."""

    def nothing_found(runner, spec, *_):
        return replace(found_rules.without_searching(spec).search, fitted=None)

    monkeypatch.setattr(found_rules, "_search", nothing_found)
