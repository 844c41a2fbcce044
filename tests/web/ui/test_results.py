"""The list, the report's pages inside the app, and the ways from them to a moment."""

import re

import pytest
from playwright.sync_api import expect
from support.web_app import App, at_turn

import playproof

pytestmark = pytest.mark.xdist_group("web")

# The page gets the reply to a post only once it has looked at the store twice more.
SLOW_POSTS = """() => {
  const send = fetch;
  let looked = () => {};
  window.fetch = async (url, options) => {
    const response = await send(url, options);
    if (options?.method !== "POST") looked();
    else for (const _ of [1, 2]) await new Promise((wake) => (looked = wake));
    return response;
  };
}"""


def test_an_empty_store_offers_an_example(page, tmp_path):
    with App(tmp_path, "platformer", "dino") as fresh:
        page.goto(fresh.url)
        page.evaluate(SLOW_POSTS)
        page.get_by_role("button", name="Play an example").click()
        expect(page.locator("h1")).to_contain_text("beat a few lines of code at dino")
        expect(page.locator(".pp-word")).to_contain_text("worse")
        page.locator(".episodes a").first.click()
        at_turn(page, 0)
        assert not page.errors
        page.goto("about:blank")
    page.errors.clear()  # its farewell may have come too late for the server
    assert fresh.process.returncode == 0


def test_filtering_and_comparing(page):
    playproof.run("platformer", "rule", episodes=4, name="sieve-good")
    playproof.run("platformer", "always:run", episodes=4, name="sieve-bad")
    playproof.audit("dino", "always:duck", episodes=30, name="sieve-audit")
    page.goto("/")
    page.keyboard.press("/")
    page.keyboard.type("SIEVE")
    rows = page.locator(".listing tbody tr")
    page.wait_for_url("**/?words=SIEVE&*")
    expect(rows).to_have_count(3)
    page.get_by_label("Verdict").select_option("worse")
    expect(rows).to_have_text([re.compile("sieve-audit")])
    page.get_by_label("Verdict").select_option("")
    page.get_by_label("Kind").select_option("run")
    expect(rows).to_have_count(2)

    page.get_by_label("Compare sieve-good").check()
    page.get_by_label("Compare sieve-bad").check()
    page.get_by_role("link", name="Compare").click()
    expected = playproof.compare("sieve-good", "sieve-bad")
    expect(page.locator(".pp-word")).to_contain_text(expected.verdict)
    expect(page.locator(".pp-values b").first).to_have_text(f"{expected.difference.mean:+.2f}")
    page.get_by_role("link", name="classic").click()
    expect(page.locator(".who")).to_have_text(["rule", "always:run"])

    playproof.run("platformer", "random", episodes=1, name="third-ticked")
    page.goto("/?words=third-ticked")
    page.get_by_label("Compare third-ticked").check()
    expect(page.locator("#chosen span")).to_have_text("sieve-good against 2 others")
    page.get_by_role("link", name="Compare").click()
    ranked = playproof.compare("sieve-good", "sieve-bad", "third-ticked")
    expect(page.locator(".pp-said")).to_have_text(ranked.summary)
    expect(page.locator(".pp-ranking td:nth-child(2)")).to_have_text([row.player for row in ranked.ranking])
    page.go_back()
    page.get_by_role("button", name="Clear").click()


def test_older_results_are_a_page_away(app):
    for number in range(52):
        playproof.run("dino", "always:duck", episodes=1, name=f"paged-{number}")
    first = app.send("/?words=paged")[1]
    second = app.send(re.search(r'href="([^"]+)">Older', first)[1].replace("&amp;", "&"))[1]
    assert re.findall(r"<td>paged-(\d+)", first + second) == [str(number) for number in range(51, -1, -1)]
    assert "Older" not in second


def test_a_costly_decision_and_a_levels_bar_lead_to_their_moments(page):
    audit = playproof.audit("platformer", "always:run", episodes=3, deep=True)
    costly = audit.deep.regret.costliest[0]
    page.goto(f"/runs/{audit.run}")
    told_apart = [re.compile(rf"Episode {c.episode} .* turn {c.turn}:") for c in audit.deep.regret.costliest]
    expect(page.locator("li:has(.to-moment)")).to_contain_text(told_apart)
    page.get_by_role("link", name="See this moment").first.click()
    at_turn(page, costly.turn)
    assert f"/replay/{audit.run}/{costly.episode}?" in page.url
    expect(page.locator(".options li:has(.departure) .name")).to_contain_text(costly.better)
    expect(page.locator(".costly .callout")).to_contain_text(f"the solver chose {costly.better}")

    page.goto(f"/runs/{audit.run}")
    level = list(audit.ladder["rule"].levels)[1]
    bar = page.locator(".pp-row", has=page.get_by_role("link", name=level))
    bar.locator(".pp-track").click(force=True)
    expect(page.locator("#episode")).to_contain_text(f"Level {level}")
    expect(page.locator(".who")).to_have_text(["always:run", audit.baseline])


def test_a_study_stands_for_its_arms(page):
    study = playproof.study("dino", "overlap", episodes=1, name="whole-study")
    page.goto("/?kind=study")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(study.title)
    expect(page.locator("#episodes h3")).to_have_text(list(study.arms))
    page.goto(f"/?words={study.arms['raw'].result.run}")
    expect(page.locator("#found")).to_contain_text("Nothing that is stored fits")


def test_the_theme_is_remembered(page):
    def background():
        return page.locator("html").evaluate("root => getComputedStyle(root).backgroundColor")

    page.goto("/live/dino")
    light = background()
    page.get_by_label("Switch between light and dark").click()
    page.reload()
    assert background() != light
    page.get_by_label("Switch between light and dark").click()
    assert background() == light


def test_a_leaderboard_shows_its_ranking_and_leads_to_each_player(page):
    playproof.audit("dino", ["overlap", "paid"], set={"obstacles": 3}, episodes=40, name="two on dino")
    page.goto("/?kind=leaderboard&words=paid")
    page.get_by_role("link", name="2 players").click()
    expect(page.locator(".pp-word")).to_have_text("Pick: rule")
    expect(page.locator(".pp-ranking tr", has_text="paid")).to_contain_text("$0.0003")
    expect(page.locator(".pp-scatter .pp-name", has_text="paid")).to_be_visible()
    page.locator("#episodes").get_by_role("link", name="overlap", exact=True).click()
    expect(page.locator(".pp-word")).to_contain_text("Score:")


def test_an_improvement_is_listed_and_shown(page):
    found = playproof.improve("dino", "overlap", set={"obstacles": 5}, episodes=10, name="polished")
    page.goto("/?kind=improve")
    page.locator(".listing tbody tr", has_text="polished").get_by_role("link").click()
    expect(page.locator(".pp-said")).to_have_text(found.summary)
    expect(page.locator(".pp-diff del").first).to_be_visible()
    page.locator(".episodes a").first.click()
    at_turn(page, 0)
