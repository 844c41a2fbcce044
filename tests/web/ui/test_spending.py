"""Paid models, against a server on loopback."""

import re

import pytest
from aiohttp import web
from msgspec.structs import replace
from playwright.sync_api import expect
from support.loopback import answer
from support.web_app import App, at_turn, define_model

import playproof
from playproof.storage.store import Store

pytestmark = pytest.mark.xdist_group("web")


def unusable(seen):
    return answer(seen) | {"answers": {}}


@pytest.mark.parametrize("behave", [lambda seen: web.Response(status=500), unusable])
def test_most_calls_counts_every_request(page, model, behave):
    model.behave = behave
    page.goto("/live/dino?way=1&seed=820&max_calls=1")
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".ending")).to_contain_text("its budget of 1 call is used up")
    assert len(model.seen) == 1


def test_the_bar_counts_a_failed_question_and_max_cost_stops_play(page, model, tmp_path):
    define_model(tmp_path, model.url)
    model.behave = lambda seen: answer(seen, tokens=10_000) | ({"answers": {}} if 0 < seen.number < 4 else {})
    with App(tmp_path, "dino", "--player", "paid", "--max-cost", "0.065") as own:
        view = own.call("live", game="dino", query="way=1")["name"]
        own.call(f"views/{view}/scenes", turn=0)
        page.goto(f"{own.url}/live/dino?way=1&open={view}")
        expect(page.locator(".figures").first).to_contain_text("cost $0.01")
        page.get_by_role("button", name="What if").first.click()
        page.get_by_role("button", name="Ask again").click()
        expect(page.locator(".problem")).to_contain_text("no usable reply")
        page.refusals = 1
        expect(page.locator("#spent")).to_contain_text(re.compile(r"\$0.04\d* of .* 4 calls"))
        page.keyboard.press("Escape")
        page.keyboard.press("End")
        expect(page.locator(".ending")).to_contain_text("--max-cost")
        assert len(model.seen) == 6
        page.goto("about:blank")


def test_only_jevs_own_address_earns_the_badge(page, model):
    model.behave = lambda seen: answer(seen, model="jev-1")
    run = playproof.run("dino", f"systemone:jev-1@{model.url}", episodes=1, set={"obstacles": 1}).run

    def badges():
        for path in (f"/runs/{run}", f"/replay/{run}/0"):
            page.goto(path)
            yield page.locator(".pp-badge").text_content()
        at_turn(page, 0)

    assert list(badges()) == ["NOT JEV"] * 2
    with Store(create=True) as store:  # only the record changes, and nothing is sent there
        stored = store.find(run)
        config = replace(stored.spec.player.config, url="https://api.typesafe.ai")
        stored.spec = replace(stored.spec, player=replace(stored.spec.player, config=config))
        store.save(stored)
    assert list(badges()) == ["REAL JEV"] * 2
    assert len(model.seen) == 1


def test_a_chat_model_plans_and_plays_with_no_veto(page, model, tmp_path):
    def chat(seen):
        plans = "You write the whole prompt" in str(seen.body["messages"])
        message = {"role": "assistant", "content": "Choose jump." if plans else "jump"}
        usage = {"prompt_tokens": 1000, "completion_tokens": 1}
        return {"model": "c-1", "choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}

    model.behave = chat
    entry = f'protocol = "openai"\nurl = "{model.url}/v1"\nmodel = "c-1"\nprice = 1.0\n'
    (tmp_path / "playproof.toml").write_text(f"[players.chat]\n{entry}")
    with App(tmp_path, "dino", "platformer", "--player", "chat") as own:
        page.goto(f"{own.url}/live/platformer?way=1&player=random&set.attempts=2&planner=chat")
        page.get_by_role("button", name="Start").click()
        expect(page.locator(".decision").first).to_be_visible()
        page.keyboard.press("End")
        expect(page.locator(".rules ins")).to_have_text("Choose jump.")
        expect(page.locator(".ending .figures")).to_contain_text(re.compile(r"1 call\s*cost \$0.001"))

        page.goto(f"{own.url}/live/dino?set.obstacles=2")
        page.get_by_role("button", name="Start").click()
        expect(page.locator(".decision").first).to_be_visible()
        page.keyboard.press("End")
        expect(page.locator(".ending .choice")).to_contain_text("Score")
        expect(page.locator(".first .remark")).to_contain_text(
            "gives no probabilities, so it plays with no veto"
        )
        page.goto("about:blank")
