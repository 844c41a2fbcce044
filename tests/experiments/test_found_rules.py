"""The found players in audits: when the search runs, what the verdict says, and keeping the rule."""

import runpy
from pathlib import Path

import pytest

import playproof

PRICES = """
import playproof

def shop(choose, rng):
    total = 0
    for _ in range(5):
        prices = {f"stall {n}": rng.randrange(100) for n in range(40)}
        total += prices[choose({"prices": prices}, list(prices))] == min(prices.values())
    return total / 5

GAME = playproof.game(shop, scores=(0, 1), rule=lambda question: "stall 0")

def cheapest(question):
    return min(question.options, key=question.facts["prices"].get)
"""
SECRETS = """
import playproof

def doors(choose, rng):
    safe = rng.choice("abc")
    return choose({"noise": rng.random(), "note": safe}, list("abc"), state=safe) == safe

GAME = playproof.game(doors, scores=(0, 1), solver=lambda state: state)
"""
CODE_BOOK = """
import random
import playproof

BOOK = random.Random(7).choices("abcd", k=100)

def decode(choose, rng):
    numbers = rng.choices(range(100), k=4)
    return sum(choose({"symbol": f"s{n}x"}, list("abcd")) == BOOK[n] for n in numbers) / 4

GAME = playproof.game(decode, scores=(0, 1))
"""


def write(text):
    Path("mine.py").write_text(text)
    return "mine.py"


def test_a_weak_rule_of_the_games_own_earns_a_one_liner_nothing(cli, one_process):
    words = ("audit", write(PRICES), "--player", "python:mine.py:cheapest", "--episodes", 120)
    first = cli(*words, "--search-effort", 1)
    assert "Verdict: same" in first.stdout and "adds nothing over rule:auto" in first.stdout
    assert "Searching for a rule" in first.stderr and "until it reached the best score" in first.stdout
    assert "--to rule.py" in first.stdout and "does as well" in first.stdout
    short = cli(*words[:-1], 4, "--search-effort", 1).stdout
    assert "Verdict: unclear" in short and "--to rule.py" in short and "does as well" not in short
    assert "Searching for a rule" not in cli(*words).stderr
    assert "Searching for a rule" in cli(*words, "--search-effort", 2).stderr
    write(PRICES.replace("min(prices.values", "max(prices.values"))
    assert cli.json(*words, "--search-effort", 1)["ladder"]["rule:auto"]["score"]["mean"] == 1


def test_the_rule_can_be_kept_and_plays_the_same(cli, one_process):
    audit = playproof.audit(write(PRICES), "random", episodes=10, search_effort=1)
    assert cli.json("export", "last", "--to", "kept.py")["player"] == "rule:auto"
    found = audit.ladder["rule:auto"]
    kept = playproof.run("mine.py", "python:kept.py:rule", episodes=found.episodes)
    assert [row.choice for row in playproof.decisions(kept)] == [
        row.choice for row in playproof.decisions(found)
    ]
    assert callable(runpy.run_path("kept.py")["rule"])
    playproof.write_rule(audit, "kept.py")
    with pytest.raises(playproof.BadInput, match="is not overwritten"):
        playproof.write_rule(audit, "mine.py")
    with pytest.raises(playproof.BadInput, match="no rule from a search"):
        playproof.write_rule(kept, "other.py")


def test_a_fact_that_is_the_answer_is_named(one_process):
    result = playproof.audit(write(SECRETS), lambda question: question.facts["note"], search_effort=1)
    assert result.verdict != "better" and result.search.leak == "note"
    assert "Possible leak: the fact note" in result.summary


def test_a_fitted_player_is_called_what_it_is(cli):
    result = playproof.audit(write(CODE_BOOK), "random", episodes=40, search_effort=0.1)
    assert (result.verdict, result.baseline) == ("worse", "rule:fitted")
    assert f"than rule:fitted, {result.search.fitted}:" in result.summary
    assert result.search.fitted.startswith("a table of")
    assert result.search.fitted in cli("show", "last").stdout
    cli("export", "last", "--to", "report.html")
    assert "The player that a search fitted" in Path("report.html").read_text()
    assert playproof.write_rule(result, "table.py") == "rule:fitted"


def test_no_fitted_player_is_made_up_where_a_rule_will_do(one_process):
    with pytest.raises(playproof.BadInput, match="no table or linear score"):
        playproof.run(write(PRICES), "rule:fitted", search_effort=1)
