"""`playproof ui` in a process of its own, and the few things that tests do to its pages again and again."""

import json
import os
import re
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

from playwright.sync_api import expect

KEY = "sk-<very>-secret-key"
NASTY = "<img src=x onerror=alert(1)>"

OWN_GAME = f'''\
"""Pile up <b>points</b>."""
import playproof

@playproof.game(instructions="Take the big one.", rule=lambda question: "big")
def pile(choose, rng, rounds=3, label="plain"):
    total = 0
    for _ in range(rounds):
        taken = choose({{"total": total, "note": "{NASTY}"}}, ["<i>small</i>", "big"])
        total += rng.randint(100, 200) if taken == "big" else -50
    return total
'''

GAME_IN_GLOBALS = """\
import playproof

SHARED = {}

@playproof.game(one_at_a_time=True, draw=lambda state: f"at {SHARED['at']}", rule=lambda question: "up")
def climb(choose, rng):
    SHARED["at"] = rng.randint(0, 1000)
    for _ in range(3):
        SHARED["at"] += 10 if choose(dict(SHARED), ["up", "down"]) == "up" else -10
    return SHARED["at"]
"""


class App:
    def __init__(self, folder, *words):
        command = [Path(sys.executable).with_name("playproof"), "ui", "--port", "0", "--json", *words]
        environment = {**os.environ, "PLAYPROOF_HOME": str(folder / ".playproof"), "MODEL_KEY": KEY}
        self.process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE)
        self.folder, self.url = folder, json.loads(self.process.stdout.readline())["url"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate(timeout=120)

    def send(self, path, body=None, **headers):
        """The status and the text. A body makes it a POST from the app's own page."""
        own = {} if body is None else {"Origin": self.url}
        given = {name.replace("_", "-"): value for name, value in (own | headers).items() if value}
        data = None if body is None else json.dumps(body).encode()
        try:
            with _DIRECT.open(urllib.request.Request(self.url + path, data, given)) as reply:
                return reply.status, reply.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def call(self, path, status=200, **body):
        found, text = self.send(f"/api/{path}", body)
        assert found == status, text
        return json.loads(text)


_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def define_model(folder, url):
    """The players `paid` and `spare` cost a dollar for a million tokens."""
    entry = f'protocol = "systemone"\nurl = "{url}"\nmodel = "m-1"\nprice = 1.0\nkey = "MODEL_KEY"\n'
    (folder / "playproof.toml").write_text(
        f"[players.paid]\n{entry}[players.spare]\n{entry.replace('m-1', 'm-2')}"
    )


def at_turn(page, turn):
    expect(page.locator("#viewer, #board")).to_have_attribute("data-turn", str(turn))


def past_turn(page, turn):
    page.wait_for_selector(f"xpath=//*[@id='viewer' or @id='board'][@data-turn > {turn}]")


def picture(page, place=".screen"):
    return page.locator(f"{place} canvas").first.evaluate("canvas => canvas.toDataURL()")


def run_of(page):
    """The id of the person's run, once the address shows it."""
    page.wait_for_url(address := re.compile(r"/play/(\w{8})/\d+$"))
    return address.search(page.url)[1]


def branch_of(page, choice):
    """Force the option `choice` at the turn on screen, in the last pane, and wait for the branch."""
    page.locator(".panel:visible").last.get_by_role("button", name="What if").first.click()
    page.locator(f"[data-do=force][value={choice}]").click()
    expect(page.locator(".second .who")).to_contain_text(f"{choice} at turn")
    expect(page.locator(".second .decision").first).to_be_visible()


def go_to(page, turn):
    page.get_by_label("Turn", exact=True).fill(str(turn))
    at_turn(page, turn)
