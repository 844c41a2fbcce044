"""One browser, one model and one app serve all of these tests."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support.loopback import Server, answer
from support.web_app import GAME_IN_GLOBALS, KEY, OWN_GAME, App, define_model

PATIENCE = 300_000  # ms; the first page may wait for a game to be compiled on a busy machine
REFUSED = "Failed to load resource: the server responded with a status of 400 (Bad Request)"
GAMES = ("dino", "miner", "platformer", "room", "arcade", "overworld", "pokemon", "pile.py", "climb.py")


@pytest.fixture(scope="package")
def browser(shared_model):
    """The model starts first: once Playwright has an event loop in this thread, no other can run in it."""
    found = (
        os.environ.get("PLAYPROOF_BROWSER") or shutil.which("chromium") or shutil.which("chromium-browser")
    )
    if not found:
        missing = "the web app's tests need Chromium: install it, or name it in PLAYPROOF_BROWSER"
        (pytest.fail if os.environ.get("PLAYPROOF_REQUIRE_BROWSER") else pytest.skip)(missing)
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=["--disable-gpu"])


@pytest.fixture(scope="package")
def shared_model():
    with Server() as running:
        yield running


@pytest.fixture(scope="package")
def shared_app(shared_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("app")
    define_model(folder, shared_model.url)
    (folder / "pile.py").write_text(OWN_GAME)
    (folder / "climb.py").write_text(GAME_IN_GLOBALS)
    with App(folder, *GAMES, "--player", "paid", "--player", "spare") as running:
        yield running


@pytest.fixture
def model(shared_model):
    shared_model.behave = answer
    shared_model.seen.clear()
    return shared_model


@pytest.fixture
def app(shared_app, model, own_folder, monkeypatch):
    """The test's own calls to playproof use the app's store and players."""
    monkeypatch.chdir(shared_app.folder)
    monkeypatch.setenv("MODEL_KEY", KEY)
    return shared_app


@pytest.fixture(scope="package")
def tab(browser, shared_app):
    # Small, since drawing a page costs most of these tests' time.
    view = {"viewport": {"width": 1000, "height": 640}, "permissions": ["clipboard-read", "clipboard-write"]}
    opened = browser.new_context(base_url=shared_app.url, **view).new_page()
    opened.set_default_timeout(PATIENCE)
    opened.errors = []
    opened.on("console", lambda said: said.type == "error" and opened.errors.append(said.text))
    opened.on("pageerror", lambda error: opened.errors.append(str(error)))
    opened.on("dialog", lambda dialog: (opened.errors.append("a script ran"), dialog.dismiss()))
    return opened


@pytest.fixture
def page(tab, app):
    """Any error on its console fails the test, but for the `refusals` that the test expects."""
    tab.errors.clear()
    tab.refusals = 0
    yield tab
    errors = list(tab.errors)  # before leaving, which cuts off whatever is under way
    tab.goto("about:blank")
    assert errors == [REFUSED] * tab.refusals
