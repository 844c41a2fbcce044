"""A branch differs from its source only by what its label names."""

import re

import pytest
from playwright.sync_api import expect
from support.loopback import answer
from support.web_app import at_turn, branch_of, go_to

import playproof

pytestmark = pytest.mark.xdist_group("web")

MOVES = ("jump", "duck", "keep_running")


def to_the_end(app, view):
    while not (status := app.call(f"views/{view}/scenes", turn=999))["ended"]:
        pass
    return status


def test_an_edit_goes_into_a_branch_only_under_its_name(page, model):
    def sent():
        return {seen.body["questions"]["maneuver"]["instructions"] for seen in model.seen}

    model.behave = lambda seen: answer(seen, top=0.8)
    run = playproof.run("dino", "paid", episodes=1, seed=800, set={"mode": "chosen", "obstacles": 4}).run
    made = list(playproof.decisions(run))
    other = next(move for move in MOVES if move != made[3].choice)
    page.goto(f"/replay/{run}/0?turn=3")
    page.get_by_role("button", name="What if").click()
    page.get_by_role("textbox", name="Instructions").fill("Be brave.")
    model.behave = lambda seen: answer(seen, top=0.6)
    page.get_by_role("button", name="Ask again").click()
    expect(page.locator(".shares .chosen")).to_have_text(["80%", "60%"])
    page.keyboard.press("Escape")
    model.seen.clear()
    branch_of(page, other)
    page.keyboard.press("End")
    expect(page.locator(".second .ending")).to_be_visible()
    assert sent() == {made[3].instructions}

    go_to(page, 3)
    model.seen.clear()
    page.locator(".first").get_by_role("button", name="What if").click()
    expect(page.get_by_role("textbox", name="Instructions")).to_have_value("Be brave.")
    page.get_by_label("with the edited instructions too").check()
    page.locator(f"[data-do=force][value={other}]").click()
    expect(page.locator(".second .who")).to_have_text(
        f"{other} at turn 3, then paid with edited instructions"
    )
    page.keyboard.press("End")
    expect(page.locator(".second .ending")).to_be_visible()
    assert sent() == {"Be brave."}
    for turn, instructions in ((1, made[1].instructions), (5, "Be brave.")):
        go_to(page, turn)
        expect(page.locator(".second [data-fold^=instructions] pre")).to_have_text(instructions)


@pytest.mark.parametrize("options", [{"gate": 0.5, "fallback": "random"}, {"sample": True}])
def test_forcing_the_stored_option_changes_nothing_and_dice_keep_their_places(app, model, options):
    model.behave = lambda seen: answer(seen, top=0.4)
    settings = {"mode": "chosen", "obstacles": 12}
    run = playproof.run("dino", "paid", episodes=1, seed=810, set=settings, **options).run
    made, view = list(playproof.decisions(run)), app.call("stored", run=run)["name"]
    force = {"turn": 7, "role": "maneuver", "player": "paid"}
    model.seen.clear()
    same = app.call(f"views/{view}/branch", **force, choice=made[7].choice)["name"]
    to_the_end(app, same)
    assert (app.call(f"views/{same}/divergence", name=view), model.seen) == ({"turn": None}, [])

    # The obstacles do not depend on the choices, so with the same dice only the forced one differs.
    other = next(move for move in MOVES if move != made[7].choice)
    changed = app.call(f"views/{view}/branch", **force, choice=other)["name"]
    to_the_end(app, changed)
    panels = [app.call(f"views/{changed}/scenes", turn=turn)["scenes"][0]["panel"] for turn in range(24)]
    choices = [re.search(r'class="choice">([^<]+)', panel)[1] for panel in panels]
    assert choices == [other if each.turn == 7 else each.choice for each in made]


def test_a_second_force_keeps_the_first_and_a_link_past_the_first_end_opens_its_turn(page):
    run = playproof.run("platformer", "always:run", levels="classic", episodes=1).run
    fatal = list(playproof.decisions(run))[-1].turn
    page.emulate_media(reduced_motion="reduce")  # so that a branch does not play by itself
    page.goto(f"/replay/{run}/0?turn={fatal}")
    branch_of(page, "jump")
    expect(page.locator(".second .who")).to_contain_text("then always:run")
    page.keyboard.press("ArrowRight")
    at_turn(page, fatal + 1)
    branch_of(page, "run")
    page.emulate_media(reduced_motion="null")
    expect(page.locator(".second .who")).to_contain_text(re.compile(f"jump at turn {fatal}.*run at turn"))
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".second .decider")).to_have_text("forced by you")

    page.goto(f"/replay/{run}/0?with=code:rule&turn={fatal + 4}")
    expect(page.locator(".second .decision")).to_be_visible()
    at_turn(page, fatal + 4)
