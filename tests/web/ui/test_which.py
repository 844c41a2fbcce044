"""Every page says which result is which, and offers like with like."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.web_app import at_turn

import playproof
from playproof.report.html.page import write_report

pytestmark = pytest.mark.xdist_group("web")

SHORT = {"obstacles": 2}
STUDY = """
title = "Heights in words"
[defaults]
game = "dino"
episodes = 2
seed = 740
set = { obstacles = 2 }
[source]
about = "From a write-up."
[arms.coded]
player = "rule"
[arms.asked]
published = [{ by = "someone", score = 0.5 }]
"""


def test_ticked_results_keep_their_names_and_their_ticks(page):
    for name in ("tick-one", "tick-two"):
        playproof.run("dino", "overlap", episodes=2, set=SHORT, name=name)
    other = playproof.run("platformer", "rule", episodes=1, name="tick-other").run
    page.goto("/?words=tick-one")
    page.get_by_label("Compare tick-one").check()
    page.goto("/?words=tick-two")
    page.get_by_label("Compare tick-two").check()
    expect(page.locator("#chosen span")).to_have_text("tick-one against tick-two")
    page.get_by_role("link", name="Compare").click()
    expect(page.locator("h1")).to_contain_text("“tick-one” against “tick-two”")
    expect(page.locator(".pp-said")).to_contain_text(re.compile("tick-one .* tick-two"))
    page.go_back()
    expect(page.get_by_label("Compare tick-two")).to_be_checked()
    page.get_by_role("button", name="Clear").click()
    refused = page.request.get(f"/compare?run=tick-one&run={other}").text()
    assert "tick-one and tick-other cannot be compared" in refused


def test_a_verdict_against_a_stored_run_says_so_and_why_ticking_differs(page):
    playproof.run("dino", "rule", episodes=2, seed=720, set=SHORT, name="was")
    now = playproof.audit("dino", "perfect", against="was", set=SHORT, name="is-now")
    assert (now.verdict, playproof.compare("is-now", "was").verdict) == ("same", "unclear")
    page.goto("/?words=is-now")
    expect(page.locator(".listing tbody tr")).to_contain_text(re.compile(r"same\s+against was"))
    page.goto("/compare?run=was&run=is-now")
    expect(page.locator(".pp-caveat")).to_contain_text(
        f"against was, since it rests on {now.episodes} episodes"
    )


def test_a_report_keeps_to_the_games_own_scale(page):
    Path("dice.py").write_text(
        "import playproof\n"
        "@playproof.game\n"
        "def dice(choose, rng):\n"
        "    return rng.randint(0, 9) + 20 * (choose({'roll': 1}, ['a', 'b']) == 'a')\n"
    )
    run = playproof.run("dice.py", "random", episodes=30, name="own-scale")
    page.goto(write_report(run, "dice.html").resolve().as_uri())
    expect(page.locator("footer")).to_contain_text("The game states no range")
    expect(page.locator(".kicker")).to_contain_text("own-scale")
    steps = page.locator(".pp-ticks span").count() - 1
    size = page.locator(".pp-track").evaluate("track => getComputedStyle(track).backgroundSize")
    assert steps != 4
    assert float(size.partition("%")[0]) == pytest.approx(100 / steps, abs=0.01)


def test_a_study_is_found_and_its_arms_are_named_and_lead_back(page):
    Path("heights.toml").write_text(STUDY)
    playproof.study("heights.toml", "spare", max_calls=0, name="heights")
    playproof.audit("dino", "always:duck", episodes=2, deep=True, set=SHORT, name="dug")
    for words, found in (("spare+heights", "Heights in words"), ("in+words", "spare"), ("deep+duck", "dug")):
        page.goto(f"/?words={words}")
        expect(page.locator(".listing tbody tr")).to_contain_text([found])
    page.goto("/runs/heights")
    expect(page.locator(".pp-row", has_text="as published")).to_contain_text("not played")
    page.locator("#episodes").get_by_role("link", name="coded").click()
    expect(page.locator("h1")).to_contain_text("as “coded”")
    page.get_by_role("link", name="study heights").click()
    expect(page.locator("h1")).to_have_text("Heights in words")


def test_only_like_is_offered_as_like(page):
    place = {"levels": "classic", "episodes": 1, "seed": 760}
    own = playproof.run("platformer", "always:run", **place).run
    playproof.run("platformer", "rule", **place, name="alike")
    learner = playproof.run("platformer", "rule", **place, set={"mode": "learn"}, name="learner").run
    page.goto(f"/replay/{own}/0")
    at_turn(page, 0)
    expect(page.locator("optgroup[label^='The same'] option")).to_have_text(["rule (alike)"])
    expect(page.locator("optgroup[label^='Not like'] option")).to_contain_text(["mode (learn against ruled)"])
    page.get_by_label("Another player").select_option(learner)
    expect(page.locator(".second .remark")).to_contain_text("Not like with like")
    assert "not like with like" in playproof.compare(learner, own).caveats[0]

    page.goto(f"/play/{own}/0")
    while not page.locator(".score").count():
        page.keyboard.press("ArrowRight")
    expect(page.locator(".score .actions").last.get_by_role("link")).to_have_text(
        ["rule alike", f"always:run {own}"]
    )
    expect(page.locator(".score details li")).to_contain_text(["learner"])
