import gc
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from msgspec.structs import replace
from support.alone import start_no_helpers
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


def pytest_collection_finish():
    """The collector would walk every module and test again and again, for a tenth of the suite's CPU."""
    gc.freeze()
    gc.set_threshold(100_000)  # as in the command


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
def no_search(monkeypatch):
    """rule:auto plays at random, so that the game's own rule stays the one to beat."""

    def nothing_found(runner, spec, *_):
        return replace(found_rules.without_searching(spec).search, fitted=None)

    monkeypatch.setattr(found_rules, "_search", nothing_found)


@pytest.fixture
def one_process(monkeypatch, cli):
    """For tests of other things: no check or worker starts a process, which costs more than a small audit."""
    start_no_helpers(monkeypatch.setattr)
    cli.alone = True
