"""The web app in Chromium: a list of 10,000 runs, jumps in a long episode, and play beside an audit.

These are waits that a person feels, so they are in wall time. Use an idle machine.
"""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import playproof
from playproof.storage.store import Store

PLAYPROOF = Path(sys.executable).with_name("playproof")
RUNS, DECISIONS, JUMPS, REPEATS = 10_000, 10_000, 60, 9
FRAMES = {"dino": 600, "miner": 120}  # ten seconds of each

JUMP = """async (turn) => {
    const [viewer, slider] = ["#viewer", ".timeline input"].map((each) => document.querySelector(each));
    const began = performance.now();
    const shown = new Promise((done) => new MutationObserver(() => viewer.dataset.turn == turn && done())
        .observe(viewer, {attributes: true}));
    slider.value = turn;
    slider.dispatchEvent(new Event("input"));
    await shown;
    await new Promise(requestAnimationFrame);
    return performance.now() - began;
}"""
TIME_FRAMES = """() => {
    window.drawn = [];
    new MutationObserver(() => drawn.push(performance.now()))
        .observe(document.querySelector("#board"), {attributeFilter: ["data-turn"]});
}"""


@contextmanager
def running(*words):
    command = [PLAYPROOF, *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def fill_the_store():
    playproof.run("room", "rule", episodes=1, name="the-oldest")
    played = [playproof.run(game, "rule", episodes=1).run for game in ("dino", "miner", "platformer")]
    with Store() as store, store.db.transaction():
        originals = [store.find(ref) for ref in played]
        for number in range(RUNS - 4):
            store.create(originals[number % 3].plan, originals[number % 3].progress)


def time_the_list(page):
    for name, address in (
        ("the list", "/"),
        ("a filter that only the oldest run fits", "/?words=the-oldest"),
    ):
        waits = []
        for _ in range(REPEATS):
            page.goto(address)
            assert page.locator(".listing tbody tr").count()
            waits.append(page.evaluate("performance.getEntriesByType('navigation')[0].loadEventStart"))
        print(f"{name}, of {RUNS:,} runs: {median(waits):,.0f} ms to load (target: 200)")


def time_jumps(page, name, result):
    page.goto(f"/replay/{result.run}/0")
    page.wait_for_selector(".decision")
    opening, turns = (
        page.evaluate("performance.now()"),
        int(page.locator(".timeline input").get_attribute("max")),
    )
    waits = [page.evaluate(JUMP, turn) for turn in Random(0).sample(range(1, turns), JUMPS)]
    print(
        f"{name}, {result.decisions:,} decisions: opens in {opening / 1000:.1f} s; a jump takes "
        f"{median(waits):,.0f} ms, and 95% are within {quantiles(waits, n=20)[-1]:,.0f} ms (target: 100)"
    )


def time_frames(page, game):
    """The frame rate, over as many lives as it takes. The gaps between them are left out."""
    gaps = []
    while len(gaps) < FRAMES[game]:
        page.goto(f"/play/{game}")
        page.wait_for_selector("#paused")
        page.evaluate(TIME_FRAMES)
        page.keyboard.press("Space")
        enough = f"drawn.length > {FRAMES[game] - len(gaps) + 1} || !!document.querySelector('.score')"
        while not page.evaluate(enough):
            page.wait_for_timeout(500)
        drawn = page.evaluate("drawn")[:-1]  # the last frame waits for the run to be stored
        gaps += [after - before for before, after in pairwise(drawn)]
    rate = page.locator("#board").get_attribute("data-rate")
    print(
        f"{game} beside an audit: {1000 * len(gaps) / sum(gaps):.1f} frames a second (target: {rate}); "
        f"99% of gaps are within {quantiles(gaps, n=100)[-1]:.0f} ms"
    )


def long_episodes():
    Path("long.py").write_text(
        "import playproof\n"
        "@playproof.game(draw=str)\n"
        "def walk(choose, rng):\n"
        "    at = 0\n"
        f"    for _ in range({DECISIONS}):\n"
        "        at += choose({'at': at}, [-1, 1])\n"
        "    return at + rng.random()\n"
    )
    return {
        "arcade": playproof.run("arcade", "random", episodes=1),
        "dino": playproof.run("dino", "rule", episodes=1, set={"obstacles": DECISIONS}),
        "a user's game, played up to each turn": playproof.run("long.py", "random", episodes=1),
    }


def main():
    browser = os.environ.get("PLAYPROOF_BROWSER") or shutil.which("chromium")
    if not browser:
        sys.exit("This needs Chromium: install it, or name it in PLAYPROOF_BROWSER.")
    fill_the_store()
    episodes = long_episodes()
    with running("ui", "--port", "0", "--json") as app, sync_playwright() as playwright:
        url = json.loads(app.stdout.readline())["url"]
        page = playwright.chromium.launch(executable_path=browser, args=["--disable-gpu"]).new_page(
            base_url=url
        )
        time_the_list(page)
        for name, result in episodes.items():
            time_jumps(page, name, result)
        endless = ("--player", "rule:memory", "--episodes", "100000", "--margin", "0")
        with running("audit", "miner", *endless) as audit:
            for game in FRAMES:
                time_frames(page, game)
            assert audit.poll() is None, "the audit ended too soon"


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["PLAYPROOF_HOME"] = folder
        main()
