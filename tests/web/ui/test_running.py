"""A result that another process is playing."""

import asyncio
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.loopback import answer
from support.web_app import OWN_GAME, App

import playproof

pytestmark = pytest.mark.xdist_group("web")


def test_a_run_is_running_until_it_is_killed_and_every_count_is_current(page, model):
    allowed = threading.Semaphore(3)

    async def when_allowed(seen):
        while not allowed.acquire(blocking=False):
            await asyncio.sleep(0.02)
        return answer(seen)

    def listed():
        row = next(each for each in playproof.stored() if each.name == "slow")
        return row.status, row.finished, row.score

    model.behave = when_allowed
    playproof.run("dino", "rule", episodes=20, seed=700, set={"obstacles": 1}, name="quick")
    page.goto("/?words=slow")
    words = "run dino --player paid --episodes 20 --seed 700 --set obstacles=1 --concurrency 1 --name slow"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-m", "playproof", *words.split()], **quiet) as command:
        try:
            row = page.locator(".listing tbody tr")
            expect(row).to_contain_text(re.compile(r"running\s*3 of 20"))
            assert listed() == ("running", 3, 1)
            assert (playproof.show("slow").status, playproof.show("slow").stopped) == ("running", None)
            page.goto("/compare?run=slow&run=quick")
            expect(page.locator(".pp-verdict")).to_contain_text(
                re.compile(r"\(so far\)[^$]*slow is still running")
            )
            page.goto("/runs/slow")
            expect(page.locator(".pp-running")).to_contain_text("3 of 20")
            expect(page.locator("main")).not_to_contain_text("playproof resume")
            allowed.release(2)
            expect(page.locator(".pp-running")).to_contain_text("5 of 20")
        finally:
            command.kill()
    expect(page.locator("main")).to_contain_text("playproof resume slow")
    expect(page.locator(".pp-verdict")).to_contain_text("was killed. 5 of 20")
    assert listed() == ("stopped", 5, 1)


def test_back_after_the_example_shows_it(page, tmp_path):
    with App(tmp_path, "dino", "--set", "obstacles=2") as fresh:
        page.goto(fresh.url)
        page.get_by_role("button", name="Play an example").click()
        page.wait_for_url("**/runs/*")
        page.go_back()
        expect(page.locator(".listing tbody tr")).to_contain_text("overlap")
        page.goto("about:blank")


def test_resume_is_offered_only_in_a_form_that_works(app):
    Path("changing.py").write_text(OWN_GAME)
    edited = playproof.run("changing.py", "paid", max_calls=1).run
    Path("changing.py").write_text(OWN_GAME.replace("-50", "-60"))
    assert "It cannot be resumed" in app.send(f"/runs/{edited}")[1]
    by_function = playproof.run("dino", lambda question: question.actions[0], max_calls=1).run
    assert "playproof.resume(" in app.send(f"/runs/{by_function}")[1]
