import json
from pathlib import Path
from random import Random

import pytest
from support.results_files import CLEAN
from support.tool_logs import saved

import playproof


def lines(name, rows):
    return saved(name, "\n".join(map(json.dumps, rows)))


def scored(name, scores, start=0, **more):
    return lines(name, ({"id": at, "score": score, **more} for at, score in enumerate(scores, start)))


def table(counts, seeds=False):
    rows = [f"{name},{n if seeds else ''},{n % 2}" for name, count in counts.items() for n in range(count)]
    return saved("r.csv", "\n".join(["player,seed,score", *rows]))


def test_a_file_for_each_player_gives_the_result_of_one_file():
    header, *rows = (line.split(",", 1) for line in CLEAN.splitlines())
    files = [
        saved(f"{name}.csv", "\n".join([header[1], *(rest for who, rest in rows if who == name)]))
        for name in ("Jev", "rule")
    ]
    saved("rule.csv", Path("rule.csv").read_text().replace(",", ";").replace(".", ","))
    assert playproof.compare(*files) == playproof.compare(saved("r.csv", CLEAN))


def test_players_that_cannot_be_told_apart_share_a_rank(cli):
    rights = {"mid": 50, "top": 95, "low": 5, "twin": 52}
    files = [scored(f"{name}/r.jsonl", [n < right for n in range(100)]) for name, right in rights.items()]
    found = cli.json("compare", *files, "--require", "worse")
    assert [(row["player"], row["rank"], row["verdict"]) for row in found["ranking"]] == [
        ("top", 1, "better"),
        ("twin", 2, "worse"),
        ("mid", 2, "worse"),
        ("low", 4, "worse"),
    ]
    done = cli("compare", *files, "--require", "not-worse", status=1)
    assert done.stdout.splitlines()[-1] == found["summary"] == "Pick top: it is clearly the best."
    assert "verdict on mid, the first player given, is worse" in done.stderr
    chosen = playproof.compare(files, players="top,low,mid")
    assert (chosen.verdict, chosen.b, len(chosen.ranking)) == ("better", "mid", 3)
    assert "Pick: top" in chosen._repr_html_()
    assert [row.rank for row in playproof.compare(files[0], files[3]).ranking] == [1, 1]


def test_equal_players_are_seldom_put_in_order():
    rng, false_orders = Random(0), 0
    for _ in range(100):
        rows = [f"p{who},{item},{int(rng.random() < item / 60)}" for who in range(6) for item in range(60)]
        found = playproof.compare(saved("r.csv", "\n".join(["player,id,score", *rows])))
        false_orders += any(row.places != (1, 6) for row in found.ranking)
    assert false_orders <= 5


def test_the_leader_is_better_only_if_it_beats_every_other():
    scores = {"top": [1] * 180 + [0] * 20, "second": [1] * 140 + [0] * 60, "few": [1] * 8 + [0] * 4}
    rows = [f"{name},{score}" for name, own in scores.items() for score in own]
    found = playproof.compare(saved("r.csv", "\n".join(["player,score", *rows])))
    assert (found.verdict, found.b, found.not_worse) == ("unclear", "few", False)


def test_only_shared_items_are_compared():
    new, old = scored("new.jsonl", [1] * 50), scored("old.jsonl", [1] * 50 + [0] * 50)
    both = lines(
        "both.jsonl",
        (
            json.loads(row) | {"player": name}
            for name in (new, old)
            for row in Path(name).read_text().splitlines()
        ),
    )
    for found in (playproof.compare(new, old), playproof.compare(both)):
        assert (found.difference.mean, found.episodes) == (0, 50)
        assert "only on the 50 items that all have" in found.notes[0]
    assert playproof.compare(new, old, unpaired=True).verdict == "better"


def test_ids_that_a_data_frame_wrote_as_decimals_still_join():
    assert playproof.compare(saved("a.csv", "id,score\n1.0,1\n2.0,1"), scored("b.jsonl", [0, 0], 1)).paired


def test_a_constant_seed_does_not_hide_the_items():
    found = playproof.compare(scored("a.jsonl", [1] * 20, seed=1), scored("b.jsonl", [0] * 20, seed=2))
    assert (found.item, found.paired, found.verdict) == ("id", True, "better")


def test_files_that_name_one_player_stay_apart_unless_they_hold_other_episodes():
    files = [
        scored(f"{name}.jsonl", [1, 0], player=who)
        for name, who in (("x", "gpt"), ("y", "gpt"), ("z", "rule"))
    ]
    assert [row.player for row in playproof.compare(files).ranking] == ["gpt (x)", "gpt (y)", "rule"]
    assert list(playproof.compare(files[:2]).players) == ["x", "y"]
    parts = [scored(f"{who}{level}.jsonl", [1, 0], player=who, level=level) for who in "ab" for level in "pq"]
    assert playproof.compare(parts).episodes == 4


@pytest.mark.parametrize(
    ("new", "old", "named"),
    [
        ("id,score\n1,1\n2,1", "id,score\n3,0\n4,0", "no id is common.*row 2 of new.csv.*--unpaired"),
        ("id,task,score\n1,a,1\n2,a,1", "id,task,score\n1,b,0\n2,b,0", "no 'task' in common"),
        ("id,score\n1,1\n2,1\nTotal,2", "id,score\n1,0\n2,0", "row 4 of new.csv looks like a row of totals"),
        ("id,score\n1,1\n2,1\n,2", "id,score\n1,0\n2,0\n,0", "row 4 of new.csv has no id"),
        ("score\n60\n70", "score\n80%\n90%", "old.csv has percent signs, and new.csv has none"),
        ("score\n1", "score\nx", "old.csv: row 2 has the score 'x'"),
        ("score\n1", "reward\n0", "old.csv: no column is called 'score'"),
        ("score\nC\n85", "score\n1", "row 2 has the score 'C'"),
        ("seed,score\n1,1\n2,1", "seed,score\n1,0", r"row 3 of new.csv \(seed 2\) has no match for old"),
    ],
)
def test_files_that_do_not_fit_together_are_named(new, old, named):
    with pytest.raises(playproof.BadInput, match=named):
        playproof.compare(saved("new.csv", new), saved("old.csv", old))


@pytest.mark.parametrize("seeds", [True, False])
@pytest.mark.parametrize(
    ("counts", "named"),
    [
        ({"new": 29, "old": 30, "nwe": 1}, "nwe from row 61 has 1 row, and may be a slip for new"),
        ({"gpt-4o": 20, "rule": 30, "gpt4o": 10}, "gpt4o .* slip for gpt-4o"),
        ({"claude": 18, "cluade": 12, "rule": 30}, "cluade .* slip for claude"),
        ({"a": 30, "b": 30, "c": 30, "see notes": 2}, "see notes .* has 2 rows, where others have 30"),
        ({"a": 30, "b": 30, "Average": 30}, "Average .* totals"),
        ({"a": 30, "Total:": 1}, "Total: .* totals"),
    ],
)
def test_a_stray_name_is_an_error_and_not_a_player(counts, named, seeds):
    with pytest.raises(playproof.BadInput, match=named):
        playproof.compare(table(counts, seeds))


@pytest.mark.parametrize(
    "counts",
    [
        {"gpt-4": 100, "gpt-4.1": 20, "gpt-41": 100, "random": 1000},
        {"model_a": 30, "model_b": 28, "model_c": 25},
        {"mean": 30, "forest": 30},
    ],
)
def test_real_players_are_not_taken_for_strays(counts):
    assert len(playproof.compare(table(counts)).ranking) == len(counts)


def test_nested_fields_arrays_and_nan_are_read():
    def rows(reward):
        return [
            {
                "meta": {"id": n // 3},
                "metrics": {"reward": reward, "loss": float("nan")},
                "all": ["NaN", reward],
            }
            for n in range(30)
        ]

    new, old = lines("new.jsonl", rows(1)), saved("old.json", json.dumps({"results": rows(0)}, indent=1))
    for score in ("Metrics.reward", "all.1"):
        found = playproof.compare(new, old, saved("c.json", json.dumps(rows(0))), column={"score": score})
        assert (found.verdict, found.episodes) == ("better", 10)
    for score, named in (
        ("metrics.loss", "row 1 has no score"),
        ("all.0", "'NaN'"),
        ("reward", "'metrics.reward'"),
    ):
        with pytest.raises(playproof.BadInput, match=named):
            playproof.compare(new, old, column={"score": score})


def test_stored_runs_are_ranked_on_the_episodes_that_all_share(priced):
    runs = [
        playproof.run("dino", name, episodes=count)
        for name, count in (("rule", 30), ("random", 20), (priced, 20))
    ]
    found = playproof.compare(*runs)
    rows = {row.player: row for row in found.ranking}
    assert (found.pick, rows["random"].verdict, found.episodes, rows["rule"].run) == (
        "rule",
        "worse",
        20,
        runs[0].run,
    )
    assert rows["paid"].cost_per_episode_usd == runs[2].cost_per_episode_usd > 0
    assert "one run has 30" in found.notes[0]
    two = playproof.compare(runs[0], runs[1], 0.25)
    assert (two.margin, two.ranking[0].difference, two.ranking[1].rank) == (0.25, two.difference, 2)
    assert [row.rank for row in playproof.compare(runs[0], runs[0]).ranking] == [1, 1]
    with pytest.raises(playproof.BadInput, match=r"is a stored run, and r\.csv is a file"):
        playproof.compare(runs[0], saved("r.csv", CLEAN))


def test_a_ranking_says_when_the_winners_lead_rests_on_one_level(tmp_path):
    rows = (
        f"{player},L{level},{seed},{0.9 * (player == 'new' and level == 0) + seed / 300}"
        for player in ("new", "old", "older")
        for level in range(4)
        for seed in range(30)
    )
    (path := tmp_path / "levels.csv").write_text("\n".join(["player,level,seed,score", *rows]))
    result = playproof.compare(path)
    assert result.verdict == "better"
    assert any("rests on one level of 4: without L0" in note for note in result.notes)
