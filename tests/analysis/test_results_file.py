import json
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import astuple
from scipy.stats import ttest_ind
from support.results_files import AS_JSON, CLEAN, HEADER

import playproof
from playproof.analysis.stats import intervals, verdicts
from playproof.analysis.stats.scale import UNIT, usual_margin

RULE = [10, 10, 9, 10, 0, 8, 9, 6, 7, 3, 7, 0, 5, 9, 9, 0, 4, 5, 1, 2]
JEV = [4, 10, 3, 10, 0, 10, 1, 2, 10, 4, 8, 0, 2, 10, 0, 0, 2, 9, 0, 4]


def compared(content, name="r.csv", **options):
    if isinstance(content, list):
        content = "\n".join([HEADER, *(",".join(map(str, row)) for row in content)])
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return playproof.compare(Path(name), **options)


def figures(result, unit=1):
    found = [result, *filter(None, [result.across_levels])]
    return [x for each in found for x in (*(end / unit for end in astuple(each.difference)), each.p)]


def test_the_published_manic_miner_counts(cli):
    wins = {"rule": RULE, "jev": JEV}
    rows = [
        f"{who},{at},{int(run < won)}"
        for who in wins
        for at, won in enumerate(wins[who])
        for run in range(10)
    ]
    Path("miner.csv").write_text("\n".join(["Agent,Cavern,Won", *rows]))
    words = (
        "compare",
        "miner.csv",
        "--column",
        "player=agent",
        "--column",
        "level=cavern",
        "--column",
        "score=won",
    )
    found = cli.json(*words)
    assert (found["a"], found["b"], found["verdict"], found["paired"]) == ("rule", "jev", "better", False)
    assert found["difference"]["mean"] == pytest.approx((114 - 89) / 200)
    assert found["p"] < 0.01
    assert found["across_levels"]["p"] == pytest.approx(0.15, abs=0.02)
    said = cli(*words, "--players", "jev,rule").stdout
    assert "jev plays worse than rule" in said
    assert "unpaired, within level" in said


@given(st.integers(1, 6), st.integers(1, 4), st.integers(0, 999))
def test_a_full_table_gets_the_statistics_of_stored_runs_in_any_row_order(seeds, levels, seed):
    a, b = np.random.default_rng(seed).random((2, seeds, levels))
    rows = [
        (who, at[1], at[0], score) for who, own in (("a", a), ("b", b)) for at, score in np.ndenumerate(own)
    ]
    Random(seed).shuffle(rows)
    found = compared(rows, players=["a", "b"])
    stored = verdicts.effect(a, b, UNIT, seeds, intervals.Z95, usual_margin((0, 1), [a, b]), 0, 1)
    both = filter(None, [stored, intervals.difference_across_levels(a, b)])
    assert figures(found) == pytest.approx([x for each in both for x in (*astuple(each.difference), each.p)])
    assert (found.verdict, found.more_episodes) == (stored.verdict, stored.more_episodes)


@given(st.integers(-1000, 1000), st.integers(2, 1000), st.booleans())
def test_the_scale_of_the_scores_changes_only_the_units(low, span, unpaired):
    rng = Random(span)
    rows = [(who, seed % 3, seed, rng.random()) for who in "ab" for seed in range(11)]
    plain = compared(rows, unpaired=unpaired)
    scaled = compared(
        [(*row[:3], low + span * row[3]) for row in rows], range=(low, low + span), unpaired=unpaired
    )
    assert figures(scaled, span) == pytest.approx(figures(plain))
    assert (scaled.verdict, scaled.margin) == (plain.verdict, pytest.approx(0.05 * span))


def test_with_no_range_an_outlier_cannot_make_players_the_same():
    rows = [(who, "", seed, 10**6 if seed == 0 else seed % 7) for who in "ab" for seed in range(200)]
    found = compared(rows)
    assert (found.verdict, found.range) == ("unclear", None)
    assert "No --range was given" in found.notes[0]
    assert "No --range was given" in found._repr_html_()
    assert compared(rows, range="0:1e6").verdict == "unclear"
    assert compared(rows, margin=50_000).verdict == "same"


def test_a_wide_range_does_not_make_players_the_same():
    rows = [(who, "x", seed, score) for who, score in (("a", 0), ("b", 10)) for seed in range(400)]
    assert compared(rows, range="-200:200").verdict != "same"


def test_the_verdict_names_the_one_level_that_carries_it():
    cells = [(who, level, seed) for who in "ab" for level in "pqrst" for seed in range(60)]
    found = compared([(*cell, 0.9 * (cell[:2] == ("a", "s")) + cell[2] / 600) for cell in cells])
    assert found.verdict == "better"
    assert "This rests on one level of 5: without s," in found.summary


def test_small_scores_are_not_the_same_on_a_guessed_range(cli):
    rows = [(who, "", seed, score) for who, score in (("new", "2%"), ("old", "0.5%")) for seed in range(120)]
    found = compared(rows)
    assert (found.verdict, found.margin) == ("unclear", 0)
    assert "taken to be 0 to 1" in found.notes[0]
    assert "mean 0.005" in cli("compare", "r.csv").stdout
    assert compared(rows, range="0:1").verdict == "unclear"
    assert compared(rows, margin=0.05).verdict == "same"
    assert "0.0150 more" in compared(rows, range="0:0.03").summary


def test_a_note_says_why_a_steady_paired_lead_is_unclear():
    def lead(seeds):
        return compared(
            [(who, "", n, 300 + n % 30 * 15 + 20 * (who == "a")) for who in "ab" for n in range(seeds)]
        )

    assert "More episodes shrink" in lead(30).notes[-1]
    assert (lead(30).verdict, lead(120).verdict) == ("unclear", "better")


def test_unpaired_episodes_agree_with_welchs_test():
    rng = np.random.default_rng(0)
    a, b = rng.uniform(0, 1, 1500), rng.uniform(0.4, 0.6, 4000)
    found = compared([(who, "", "", x) for who, own in (("a", a), ("b", b)) for x in own]).difference
    welch = ttest_ind(a, b, equal_var=False).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(welch), abs=4e-4)


def test_playing_more_of_an_easy_level_is_no_advantage():
    counts = {("a", "easy"): 90, ("a", "hard"): 10, ("b", "easy"): 10, ("b", "hard"): 90}
    rows = [(who, level, "", int(level == "easy")) for (who, level), n in counts.items() for _ in range(n)]
    found = compared(rows)
    assert (found.difference.mean, found.players["a"].mean) == (0, 0.9)
    assert "unequally often" in found.notes[-2]


@pytest.mark.parametrize("paired", [True, False])
def test_intervals_cover_the_truth_on_levels_of_unequal_size(paired):
    rng, trials, covered, widths = Random(0), 300, 0, 0
    sizes = {"a": [1, 2, 5, 12, 40], "b": [1, 2, 5, 12, 40] if paired else [6, 1, 20, 4, 25]}
    for _ in range(trials):
        rows = [
            (who, level, seed if paired else "", int(rng.random() < 0.1 + 0.15 * level + 0.2 * (who == "a")))
            for who in "ab"
            for level, size in enumerate(sizes[who])
            for seed in range(size)
        ]
        found = compared(rows).difference
        covered += found.low <= 0.2 <= found.high
        widths += found.high - found.low
    assert covered / trials > 0.93
    assert widths / trials < 0.45


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.csv", CLEAN.replace(",", ";").replace(".", ",")),
        ("r.csv", CLEAN.replace("0.85", '"0,85"').replace("0.5", '"0,5"').replace("0.07", '"0,07"')),
        ("r.CSV", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("r.csv", CLEAN.replace(HEADER, HEADER.upper()).replace("Jev,two", " JEV ,Two")),
        ("r.csv", 'Scores, "final\n,,,\n' + CLEAN.replace("\n", ",,\n\n,,,\n")),
        (
            "r.csv",
            CLEAN.replace("0.85", "85%")
            .replace("0.07", "7.0 %")
            .replace("0.5", "50%")
            .replace(",1\n", ",100%\n"),
        ),
        ("r.csv", CLEAN.replace(",1\n", ",TRUE\n").replace(",0\n", ",False\n")),
        ("r.csv", CLEAN.replace("Jev,two", f"{HEADER}\nJev,two")),
        ("r.csv", CLEAN.replace("Jev,two", f"\ufeff{HEADER}\nJev,two")),
        ("r.csv", CLEAN.replace("score", 'score,"time\n(s)"')),
        (
            "r.csv",
            CLEAN.replace("score", "score,notes").replace("0.5", '0.5,"so\nred, white, tan, or blue, too"'),
        ),
        ("r.csv", CLEAN.replace("score", "score,notes,notes")),
        ("r.tsv", CLEAN.replace(",", "\t")),
        ("r.jsonl", AS_JSON),
    ],
)
def test_a_file_as_it_was_saved_gives_the_clean_result(name, content):
    found, clean = compared(content, name), compared(CLEAN)
    assert (figures(found), found.summary) == (figures(clean), clean.summary)


@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=3, max_size=3), st.sampled_from([",.", ".,", " ,", "'."])
)
def test_grouped_digits_are_read_with_either_decimal_mark(cents, marks):
    written = [f"{each / 100:,.2f}".translate(str.maketrans(",.", marks)) for each in cents]
    found = compared("\n".join(["player;score", "a;1e8", *(f"b;{each}" for each in written)]))
    assert found.players["b"].mean == pytest.approx(sum(cents) / 300, abs=1e-6)


def test_whole_scores_beside_whole_numbers_are_not_taken_for_split_ones():
    assert compared("player,score,steps\na,1,85\nb,0,5").players["a"].mean == 1
    assert compared("player,score,seed\na,1,0\nb,0,0\na,0,1\nb,0,1").players["a"].mean == 0.5
    assert compared("player,score,deaths\na,1,0\nb,0,5", decimal="point").players["b"].mean == 0


def test_options_settle_what_a_file_leaves_open():
    doubtful = "player;score\nZoë;1.234\nb;2"
    assert compared(doubtful, decimal="comma").players["Zoë"].mean == 1234
    assert (
        compared(doubtful.encode("cp1252"), decimal="point", encoding="cp1252").players["Zoë"].mean == 1.234
    )
    three = compared(CLEAN + "third,one,1,\n", players="RULE, jev")
    assert (three.a, three.difference.mean) == ("rule", -compared(CLEAN).difference.mean)
    assert three.notes[0] == "Rows of other players were left out: 1."
    assert compared(CLEAN + "Jev,two,2,1\n", unpaired=True).players["Jev"].episodes == 4
    assert "not used: seeds" in compared(CLEAN.replace("seed", "seeds")).notes[1]


@pytest.mark.parametrize(
    ("content", "options", "named"),
    [
        ("Title\n\n" + CLEAN.replace("0.5", ""), {}, "row 5 has no score"),
        (CLEAN.replace("0.5", "#N/A").replace("0.07", "nan"), {}, "row 3 has the score '#N/A'.*row 6"),
        (CLEAN.replace("0.5", "1e999"), {}, "row 3 has the score"),
        (CLEAN + "jev,one,2,1\n", {}, "row 8 repeats row 4"),
        (CLEAN + "rule,two,2,1\n", {}, r"row 8 \(level two, seed 2\) has no match for Jev.*--unpaired"),
        (CLEAN + "rule,three,2,1\n", {"unpaired": True}, "row 8 .* Both must have played each level"),
        (CLEAN.replace("rule,one,2", "rule,one,"), {}, "row 5 has no seed"),
        (CLEAN + ",,,3.42\n", {}, "row 8 has no player"),
        (CLEAN + "Total,,,3.42\n", {}, "Total from row 8.*--players"),
        (CLEAN, {"players": "Jev,rul"}, "did you mean rule"),
        (CLEAN, {"players": "Jev,jev"}, "two different"),
        (CLEAN.replace("0.5", "0,5"), {}, "row 3 has more cells"),
        (CLEAN.replace("0.5", '"0.5'), {}, "row 3 has a stray quote"),
        (CLEAN.replace("score", "reward"), {}, "'reward'.*--column score=NAME"),
        (",agent,reward\n0,a,1\n1,b,0", {}, "it has '', 'agent', 'reward'"),
        (CLEAN, {"column": {"level": "cavern"}}, "no column is called 'cavern'"),
        (CLEAN.replace("seed", "Score"), {}, "two columns"),
        (CLEAN, {"range": "0:0.9"}, "row 4 has the score '1', outside"),
        (CLEAN, {"range": "0:1e308"}, "within 1e"),
        (CLEAN, {"range": "0:inf"}, "within 1e"),
        ("player,score\na,5e-324\nb,-5e-324", {}, "scale them up"),
        (CLEAN, {"range": "1:0"}, "LOW below HIGH"),
        ("player,score\na,50%\nb,0", {"range": "0:100"}, "read as 0.85"),
        (CLEAN.replace("0.5", "50%").replace("0.85", "85"), {}, "row 2 .* percent sign"),
        ("player;score\na;1.234\nb;2", {}, "row 2 .* 1.234 or 1234: add --decimal"),
        ('player\tscore\tsaid\na\t1\t"Hi\nb\t0\tbye"\nb\t1\tz', {}, "row 2 has a quote that swallows"),
        ('player,score,notes\na,1,ok\nb,0,"\na,1,"', {}, "row 3 has a quote that swallows"),
        ('notes,player,score\n"x,a,1\ny",b,0\nz,a,1', {}, "row 2 has a quote that swallows"),
        (CLEAN + "Jev,Total,1,1\nrule,Total,1,1", {}, "row 8 has the level 'Total'"),
        (CLEAN + "Jev,one,mean,1\nrule,one,mean,1", {}, "row 8 has the seed 'mean'"),
        ("player\tscore\na\t1.234\nb\t950", {}, "row 2 .* 1.234 or 1234: add --decimal"),
        ("player,score,notes\na,1\nb,0,85", {}, "row 3 .* decimal comma"),
        ("player,score,time\na,0,85\nb,0,5\nb,1,0", {}, "row 2 .* under 'time'.* decimal comma"),
        ("player,score,Notes\na,12,5\nb,7,25", {}, "row 2 .* decimal comma"),
        ("player,score,time\na,12,5,\nb,7,25,", {}, "row 2 has more cells .* decimal comma"),
        ("player,score\na,2%\nb,1", {}, "row 3 .* percent sign"),
        ("player,score,time\na,1,5\nplayer,time,score\nb,9,0", {"players": "a,b"}, "row 3 is a header"),
        ("player,score\na,5\nb,5", {}, "add --range"),
        ("player,score\na,1\na,0", {}, "needs two players"),
        (CLEAN.encode("utf-16"), {}, "--encoding"),
        (HEADER, {}, "no results"),
        ("", {}, "no column"),
        (AS_JSON.replace("0.5", "null"), {"name": "r.jsonl"}, "row 2 has no score"),
        (AS_JSON + "\n[1]", {"name": "r.jsonl"}, "row 7 is not a JSON object"),
        (CLEAN, {"name": "r.xlsx"}, ".csv, .tsv or .jsonl"),
    ],
)
def test_a_fault_is_named(content, options, named):
    with pytest.raises(playproof.BadInput, match=named):
        compared(content, **options)


AHEAD, BEHIND = [1, 1, 1, 1, 0, 1, 0, 1, 1, 0, 1, 0, 1, 1], [1, 0, 0, 1, 1, 0, 0, 1, 0, 1, 1, 0, 0, 1]


def logged(columns, slips=0.0, name="r.csv", truth=(AHEAD, BEHIND), **options):
    """Each item eight times. `columns` gives a row's further cells from its player, item and repeat."""
    rng = Random(3)
    rows = [
        {"player": who, **columns(who, item, again), "score": score ^ (rng.random() < slips)}
        for who, scores in zip("ab", truth, strict=True)
        for item, score in enumerate(scores)
        for again in range(8)
    ]
    lines = [",".join(map(str, row)) for row in (rows[0], *(row.values() for row in rows))]
    return compared("\n".join(map(json.dumps, rows) if name.endswith("jsonl") else lines), name, **options)


@pytest.mark.parametrize("name", ["r.csv", "r.jsonl"])
@pytest.mark.parametrize(
    ("columns", "roles", "item"),
    [
        (lambda who, i, n: {"id": i, "epoch": n}, {}, "id"),
        (lambda who, i, n: {"id": i, "epoch": n}, {"level": "id", "seed": "epoch"}, "id"),
        (lambda who, i, n: {"id": i, "epoch": n}, {"level": "id"}, "id"),
        (lambda who, i, n: {"id": i, "epoch": n}, {"seed": "epoch"}, "id"),
        (lambda who, i, n: {"id": i, "epoch": n}, {"seed": "id"}, "id"),
        (lambda who, i, n: {"id": i, "epoch": n}, {"level": "epoch", "seed": "id"}, "id"),
        (lambda who, i, n: {"seed": i, "run": n}, {"level": "run"}, "seed"),
        (lambda who, i, n: {"Doc ID": i}, {}, "Doc ID"),
        (lambda who, i, n: {"meta.id": i, "tokens.input": n}, {}, "meta.id"),
        (lambda who, i, n: {"question": f"why {i}", "seed": 8 * i + n}, {}, "question"),
        (lambda who, i, n: {"id": f"{who}{i}/{n}", "prompt": i}, {}, "prompt"),
        (lambda who, i, n: {"sample_id": n, "task_id": i}, {}, "task_id"),
        (lambda who, i, n: {"task": i % 2, "doc_id": i // 2, "run": n}, {}, "doc_id"),
        (lambda who, i, n: {"Frage": i, "trial": n}, {}, "Frage"),
        (lambda who, i, n: {"Frage": i, "trial": n}, {"level": "Frage", "seed": "trial"}, "Frage"),
        (lambda who, i, n: {"Frage": i, "Lauf": n}, {}, "Frage"),
        (lambda who, i, n: {"map": i}, {"item": "map"}, "map"),
        (lambda who, i, n: {"map": i, "epoch": n}, {"item": "map", "level": "epoch"}, "map"),
    ],
)
def test_repeats_of_an_item_are_no_new_evidence(columns, roles, item, name):
    found = logged(columns, 0.03, name, column=roles)
    means = logged(lambda who, i, n: {"x": i}, 0.03, column={"item": "x"})
    assert (found.verdict, found.item, found.episodes, found.paired) == ("unclear", item, 14, True)
    assert figures(found) == figures(means)
    assert "224 rows make 28" in found.notes[0]


def test_identical_repeats_give_the_figures_of_one_row_each():
    once = compared([(who, "", *row) for who, own in (("a", AHEAD), ("b", BEHIND)) for row in enumerate(own)])
    assert figures(logged(lambda who, i, n: {"id": i})) == figures(once)
    assert figures(logged(lambda who, i, n: {"level": i, "seed": n})) == figures(once)
    assert logged(lambda who, i, n: {"id": i}, column={"item": "none"}).verdict == "better"


def test_players_that_met_other_items_are_compared_unpaired_by_item():
    found = logged(lambda who, i, n: {"id": f"{who}{i}"})
    assert (found.verdict, found.episodes, found.paired) == ("unclear", 14, False)


def test_a_file_that_was_joined_to_itself_gains_nothing():
    rng = Random(0)
    text = "player,score\n" + "".join(f"{who},{rng.random()}\n" for who in "ab" * 10)
    assert figures(compared(text * 5)) == pytest.approx(figures(compared(text)))


def test_repeats_of_nothing_that_is_named_are_refused():
    with pytest.raises(playproof.BadInput, match=r"'epoch' counts repeats.*item=NAME"):
        logged(lambda who, i, n: {"epoch": n})


@pytest.mark.parametrize(
    "columns",
    [
        lambda who, i, n: {"level": i, "seed": n, "run_id": who, "prompt": who},
        lambda who, i, n: {"level": i, "run": n},
        lambda who, i, n: {"trial": 8 * i + n},
        lambda who, i, n: {"worker": n},
    ],
)
def test_episodes_that_differ_each_count(columns):
    found = logged(columns, 0.03)
    assert (found.verdict, found.item, found.episodes) == ("better", None, 112)


def test_items_that_do_not_repeat_join_the_players():
    found = logged(lambda who, i, n: {"task": i % 2, "doc_id": 8 * i + n, "topic": i}, 0.03)
    assert (found.verdict, found.item, found.episodes, found.paired) == ("better", "doc_id", 112, True)


def test_a_real_lead_over_many_repeated_items_stands():
    assert logged(lambda who, i, n: {"id": i}, truth=(AHEAD * 8, BEHIND * 8)).verdict == "better"
