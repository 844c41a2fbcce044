"""The pages on a phone."""

import pytest
from playwright.sync_api import expect

import playproof

pytestmark = pytest.mark.xdist_group("web")


@pytest.fixture
def phone(page):
    usual = page.viewport_size
    page.set_viewport_size({"width": 360, "height": 640})
    yield page
    page.set_viewport_size(usual)


def test_results_are_told_apart_and_no_page_scrolls_sideways(phone):
    names = [f"a-long-name-for-a-narrow-screen-{number}" for number in (1, 2)]
    a, b = (playproof.run("dino", "rule", episodes=2, set={"obstacles": 2}, name=name).run for name in names)
    shown = {
        "/?words=narrow-screen": ".listing td:has-text('narrow-screen')",
        f"/replay/{a}/0?with={b}": ".panel-name",
        f"/compare?run={a}&run={b}": ".crumbs span a",
    }
    for path, selector in shown.items():
        phone.goto(path)
        expect(phone.locator(selector).locator("visible=true")).to_have_count(2)
        assert all(name in "".join(phone.locator(selector).all_inner_texts()) for name in names)
        assert phone.evaluate("document.documentElement.scrollWidth") == 360, path
    for path in (f"/runs/{a}", "/live/dino", "/play/platformer?view=facts"):
        phone.goto(path)
        assert phone.evaluate("document.documentElement.scrollWidth") == 360, path
