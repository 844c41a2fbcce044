"""`--require not-worse`: a loss larger than the margin must be ruled out."""

from pathlib import Path

import pytest

import playproof


def test_an_unclear_audit_is_not_worse_only_within_its_margin(cli):
    audit = ("audit", "dino", "--player", "perfect", "--episodes", 20, "--set", "obstacles=6", "--require")
    failed = cli(*audit, "better,not-worse", status=1)
    assert "larger than the margin of 0.05 is not ruled out" in failed.stderr
    assert playproof.show("last").not_worse is False
    assert cli.json(*audit, "better,not-worse", "--margin", 0.3)["not_worse"] is True


def test_a_loss_must_be_ruled_out_against_every_simple_player(no_search):
    @playproof.game(instructions="Pick.", scores=(0, 1), rule=lambda question: "safe")
    def bet(choose, rng):
        luck, best = 0.9 * (rng.random() < 0.5), rng.choice(["left", "right"])
        scores = {"left": luck, "right": luck, best: luck + 0.04, "safe": 0.43}
        return scores[choose({"best": best}, list(scores))]

    result = playproof.audit(bet, lambda question: question.facts["best"], episodes=40, margin=0.12)
    assert (result.verdict, result.difference.low >= -0.12, result.not_worse) == ("same", True, False)


@pytest.mark.parametrize(("margin", "status"), [(0.1, 0), (0.01, 1)])
def test_compare_passes_a_likely_gain_that_is_neither_better_nor_same(cli, margin, status):
    scores = {"new": [1] * 28 + [0] * 12, "old": [0] * 12 + [1] * 21 + [0] * 7}
    rows = [f"{name},{seed},{score}" for name, own in scores.items() for seed, score in enumerate(own)]
    Path("r.csv").write_text("\n".join(["player,seed,score", *rows]))
    words = ("compare", "r.csv", "--margin", margin, "--require")
    result = cli.json(*words, "not-worse", status=status)
    assert (result["verdict"], result["not_worse"]) == ("unclear", not status)
    assert -0.1 < result["difference"]["low"] < -0.01
    cli(*words, "better,same", status=1)


def test_compare_takes_require_for_stored_runs(cli):
    for player in ("rule", "random"):
        playproof.run("dino", player, name=player)
    cli("compare", "rule", "random", "--require", "not-worse")
    cli("compare", "random", "rule", "--require", "not-worse", status=1)
    cli("compare", "random", "rule", "--require", "not-worse,worse")
    assert "not-worse" in cli("compare", "rule", "random", "--require", "notworse", status=2).stderr
