"""The HTML report and the notebook's view, read as a browser would parse them."""

import base64
import dataclasses
import io
import re
import shlex
import subprocess
import sys
from contextlib import closing
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support.loopback import answer

import playproof
from playproof import games
from playproof.execution import human
from playproof.spec.options import Options, parse_options
from playproof.spec.player import HUMAN
from playproof.spec.run import make_spec

pytestmark = pytest.mark.usefixtures("one_process")

SHORT = {"obstacles": 4}
MARKUP = "<script>alert(1)</script><img src=x>"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.html, self.tags, self._text = html, [], []
        self.feed(re.sub(r"<style>.*?</style>", "", html, flags=re.DOTALL))
        self.text = " ".join("".join(self._text).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self._text.append(data)

    def section(self, heading):
        return Page(self.html.split(f"<h2>{heading}</h2>")[1].split("</section>")[0])

    @property
    def command(self):
        return Page(re.search(r"<pre.*?</pre>", self.section("To repeat it").html)[0]).text

    @property
    def animation(self):
        return base64.b64decode(re.search(r"image/webp;base64,([^\"]+)", self.html)[1])


def page_of(result, **options):
    return Page(playproof.write_report(result, "report.html", **options).read_text(encoding="utf-8"))


def change_dino(monkeypatch, **changes):
    changed = dataclasses.replace(games.find("dino"), **changes)
    monkeypatch.setattr(games, "find", lambda name: changed)


def test_a_deep_audit_shows_its_verdict_first_and_every_finding(cli, server):
    server.behave = lambda seen: answer(seen, "jump", top=0.99 if seen.lane == "overhead" else 0.8)
    result = playproof.audit("dino", server.player, deep=True, set=SHORT, episodes=20)
    assert str(Path("page.html").resolve()) in cli("export", "last", "--to", "page.html").stdout
    page, deep = Page(Path("page.html").read_text(encoding="utf-8")), result.deep

    top = page.text.split("The ladder")[0]
    assert deep.faults
    for said in ("Verdict: worse", result.summary, "NOT JEV", *deep.faults.values()):
        assert said in top
    assert "so far" not in top
    assert {"help", "groups", "agreement", "regret", "calibration", "steadiness"} <= deep.sentences.keys()
    for said in (*deep.sentences.values(), *deep.unsettled, *result.found_rule):
        assert said in page.text
    assert deep.regret.costliest[0].command in page.text
    assert f"{result.calls:,} calls" in page.section("To repeat it").text
    assert "--deep" in page.command

    assert not {"script", "link", "iframe"} & {tag for tag, _ in page.tags}
    assert all(a["src"].startswith("data:") and a["alt"] for tag, a in page.tags if tag == "img")
    assert not re.search(r"url\(|@import|href=", page.html)
    assert Image.open(io.BytesIO(page.animation)).n_frames > 5


def test_each_mark_stands_where_its_figure_says():
    result = playproof.audit("dino", "random", set=SHORT, episodes=20)
    ladder = page_of(result).section("The ladder")
    dots = [a["style"] for _, a in ladder.tags if "pp-dot" in a.get("class", "")]
    drawn = [float(style.removeprefix("left:").rstrip("%")) / 100 for style in dots]
    scores = [rung.score.mean for rung in reversed(result.ladder.values())]
    assert drawn == pytest.approx([*scores, (1 + result.difference.mean) / 2], abs=1e-4)
    own = result.ladder["random"].score
    assert f"{own.mean:.2f} {own.low:.2f} to {own.high:.2f}" in ladder.text


def test_the_command_on_the_page_gives_the_same_result(cli):
    Path("my prompt.txt").write_text("Mind the birds.")
    options = {"set": SHORT, "drop": ["obstacle"], "seed": 7, "instructions": "my prompt.txt"}
    first = playproof.audit("dino", "random", episodes=30, margin=0.2, **options)
    page = page_of(first)
    again = cli.json(*shlex.split(page.command)[1:])
    assert (again["summary"], again["most_episodes"], again["margin"]) == (first.summary, 30, 0.2)
    assert playproof.compare(first, again["run"]).changes == []
    assert playproof.compare(first, again["run"]).difference.mean == 0
    assert "Mind the birds." in page.text
    assert "Seeds7 to" in page.text


def test_a_function_is_repeated_in_python():
    def jumper(question):
        return next(iter(question.options))

    first = playproof.run("dino", jumper, set=SHORT, episodes=3, seed=2)
    again = eval(page_of(first).command, {"playproof": playproof, "jumper": jumper})
    assert (again.score, again.settings, again.episodes) == (first.score, first.settings, 3)


def test_learning_is_drawn_beside_its_controls():
    result = playproof.audit("platformer", "rule:follow", set={"mode": "learn", "attempts": 3}, episodes=2)
    page = page_of(result)
    learning = page.section("Did it learn?")
    assert result.learning in learning.text
    assert [tag for tag, _ in learning.tags].count("polyline") == 1 + len(result.controls) == 3
    assert f"placebo3{result.ladder['placebo'].measures['by attempt 3'].mean:.2f}" in learning.text
    assert all(level in page.section("Level by level").text for level in result.ladder["rule"].levels)


def test_an_audit_that_stopped_says_so_even_with_nothing_played(server):
    result = playproof.audit("dino", server.player, deep=True, set=SHORT, max_calls=1)
    page = page_of(result)
    assert "Verdict: unclear (so far)" in page.text
    assert result.stopped in page.text
    assert "There is no animation: no episode was finished" in page.text


def test_text_stays_text_and_keys_stay_out(server, monkeypatch):
    key = "sk-a&b<c>-0123456789"
    monkeypatch.setenv("SOME_API_KEY", key)
    Path("prompt.txt").write_text(f"{MARKUP} {{{{ 7 * 7 }}}} {key}")
    server.behave = lambda seen: answer(seen, model=MARKUP)
    result = playproof.run("dino", server.player, set=SHORT, episodes=1, instructions="prompt.txt")
    page = page_of(result)
    assert f"{MARKUP} {{{{ 7 * 7 }}}} [key]" in page.text
    for shown in (page, Page(result._repr_html_())):
        assert MARKUP in shown.text
        assert "<script" not in shown.html
        assert "0123456789" not in shown.text


def test_a_long_episode_is_cut_to_fit(monkeypatch):
    result = playproof.run("dino", "rule", episodes=1, set={"obstacles": 12})
    noise = np.random.default_rng(0)
    monkeypatch.setattr("playproof.report.gif._DRAWING_SECONDS", 60)  # so that only its size cuts it
    change_dino(monkeypatch, draw=lambda state: noise.integers(0, 255, (4, 200, 200, 3), dtype=np.uint8))
    page = page_of(result)
    assert 400_000 < len(page.animation) <= 750_000
    assert "only its start is shown" in page.text


def test_the_example_is_the_median_episode_unless_one_is_named():
    result = playproof.run("dino", "random", set=SHORT, episodes=9)
    scores = {each.episode: each.score for each in playproof.decisions(result.run)}
    page = page_of(result)
    assert f"scored {sorted(scores.values())[4]:.2f}" in page.text
    assert "only its start" not in page.text
    assert "Episode 8 of random" in page_of(result, episode=8).text
    with pytest.raises(playproof.BadInput, match="no episode 9"):
        page_of(result, episode=9)


def test_the_page_is_still_written_when_the_game_has_changed(monkeypatch):
    result = playproof.audit("dino", "random", set=SHORT, episodes=10)
    change_dino(monkeypatch, version=999)
    page = page_of(result)
    assert re.search("There is no animation: .* version 999 is installed", page.text)
    assert result.summary in page.text
    assert "--set obstacles=4" in page.command


def test_a_study_shows_its_arms_and_comparisons(cli):
    study = playproof.study("dino", "rule", episodes=2)
    cli("export", "last", "--to", "study.html")
    page = Page(Path("study.html").read_text(encoding="utf-8"))
    assert study.comparisons
    assert all(each.comparison.summary in page.text for each in study.comparisons)
    assert page.command == f"playproof {study.command}"
    for shown in (page.section("The arms"), Page(study._repr_html_())):
        for name, arm in study.arms.items():
            assert name in shown.text
            assert f"{arm.result.score.low:.2f} to {arm.result.score.high:.2f}" in shown.text


def test_a_notebook_shows_results_and_keeps_their_styles_in():
    run = playproof.run("dino", "rule", set=SHORT, episodes=10)
    audit = playproof.audit("dino", "random", set=SHORT, episodes=10)
    comparison = playproof.compare(run, audit)
    for result, said in ((run, "Score: 1.00"), (audit, audit.summary), (comparison, comparison.summary)):
        html = result._repr_html_()
        assert said in Page(html).text
    css = re.sub(r"/\*.*?\*/|\([^()]*\)", "", html.split("<style>")[1].split("</style>")[0])
    selectors = [each.strip() for rule in re.findall(r"([^{}]+)\{", css) for each in rule.split(",")]
    assert all(each.startswith((".playproof", "@container")) for each in selectors)


def test_playing_does_not_load_the_templates():
    code = (
        "import sys, playproof; playproof.run('dino', 'rule', episodes=1); assert 'jinja2' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_persons_run_is_not_put_down_to_code():
    options = parse_options(Options, {"set": {"obstacles": 1}})
    sitting = human.HumanSession(human.for_a_person(make_spec(games.find("dino"), HUMAN, options), True))
    with closing(sitting):
        sitting.start()
        sitting.choose("duck", 1)
    page = page_of("last")
    assert "A person played, and no model was called" in page.text and "Plain code" not in page.text
    assert page.command == "playproof ui dino --set obstacles=1"
