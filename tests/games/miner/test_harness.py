"""Manic Miner as users play it: facts, filters, targets, scores and the solver."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import playproof
from playproof.execution.roles import play_by_code
from playproof.games.miner.files.cavern_file import built_in
from playproof.storage.store import Store

pytestmark = pytest.mark.usefixtures("one_process")

EMPTY = "#" + "." * 30 + "#"
FIXED = {"start": "fixed"}


def cavern(*rows, lines="", air=1500):
    """A cavern whose lowest rows are these, above a plain floor. Short rows are padded."""
    drawn = [f"#{row.ljust(30, '.')}#" for row in rows]
    text = "\n".join([f"name Test\nair {air}\n{lines}\nmap", *[EMPTY] * (15 - len(rows)), *drawn, "#" * 32])
    Path("test.cavern").write_text(text)
    return {"source": "test.cavern"} | FIXED


def decisions(player, values, **options):
    result = playproof.run("miner", player, set=values, episodes=1, **options)
    return result, list(playproof.decisions(result.run))


def first_move(values, **options):
    return next(d for d in decisions("rule", values, **options)[1] if d.role == "move")


def test_facts_are_relative_to_willy():
    move = first_move(cavern("...WW.......A.............PP", "...WW..X..................PP"))
    assert move.facts["target"] == {
        "what": "a key",
        "side": "right",
        "horizontal_cells": 8,
        "horizontal_distance": "medium",
        "height": "same level",
        "floor_rows_apart": 0,
        "rows_above_its_floor": 2,
        "cells_away": 9,
    }
    assert move.facts["to_the_right"] == {"first_thing": "nasty", "distance_cells": 3}
    assert move.facts["to_the_left"] == {"first_thing": "wall", "distance_cells": 4}
    assert move.options["walk_right"] == {
        "movement": "1 cell right",
        "progress": "nearer",
        "place": "new place",
        "tried_from_here": "no",
    }
    assert (move.options["wait"]["progress"], move.options["jump_left"]["progress"]) == ("same", "farther")


def test_deadly_moves_are_withheld_with_the_reason_unless_that_filter_is_dropped():
    values = cavern("...WW.......A.............PP", "...WWX....................PP")
    assert first_move(values).facts["moves_not_offered"]["walk_right"] == "Willy is killed by a nasty"
    offered = first_move(values, drop="deadly").options
    assert offered["walk_right"]["warning"] == "Willy is killed by a nasty"
    result, _ = decisions("always:walk_right", values, drop="deadly")
    assert (result.score.mean, result.ends) == (0, {"the player passed over a good move": 1})
    assert result.counts == {"the harness's failures": 0, "the player's failures": 1}


def test_a_dead_end_is_withheld():
    """A belt carries him into a nasty, beneath more that rule out a jump."""
    values = cavern(
        ".......XXXXXX",
        "A....WW...................PP",
        ".....WW..X................PP",
        "=======>>>>>================",
        "",
    )
    assert "dead end" in first_move(values).facts["moves_not_offered"]["walk_right"]
    assert first_move(values, drop="dead_end,no_way_back").options["walk_right"]["warning"] == "a dead end"


def test_a_drop_with_no_way_back_is_withheld():
    values = cavern(
        "A..WW", "...WW", "=====", "", "..........................PP", "..........................PP"
    )
    kept, made = decisions("always:walk_right", values)
    assert "no way back to key A" in str([decision.facts for decision in made])
    loose, made = decisions("always:walk_right", values, drop="no_way_back")
    assert made[-1].facts["target"]["height"] == "higher"
    assert loose.ends == {"no move was nearer": 1} != kept.ends


def test_moves_that_end_alike_are_offered_once():
    values = cavern(
        "A.........WW..............PP", "..........WW..............PP", "======>>>>>>>>>>>===========", ""
    )
    assert first_move(values).facts["moves_not_offered"]["walk_right"] == "the same as wait"
    assert "walk_right" in first_move(values, drop="no_effect").options


def test_a_filter_that_would_withhold_every_move_is_relaxed():
    values = cavern("...WW.......A.............PP", "...WW.....................PP", air=6)
    result, made = decisions("rule", values)
    assert len(next(d for d in made if d.role == "move").options) > 1
    assert result.ends == {"out of air": 1}


def test_the_score_is_the_share_of_keys_and_portal_and_thirty_stale_moves_end_a_run():
    values = cavern("C", "", "", "", "", "", "...WW..A...B..............PP", "...WW.....................PP")
    result, _ = decisions("rule", values)
    assert (result.score.mean, result.completed) == (2 / 4, 0)
    assert result.counts["the harness's failures"] == 1
    _, made = decisions("always:wait", values)
    assert sum(d.role == "move" for d in made) == 30


KEYS = ("B........WW...A........C..PP", ".........WW...............PP")


@pytest.mark.parametrize(("order", "first_side"), [(None, "right"), ("bca", "left"), ("1:BAC", "left")])
def test_the_target_is_the_nearest_key_or_the_one_in_the_users_order(order, first_side):
    result, made = decisions("rule", cavern(*KEYS) | {"order": order})
    assert next(d for d in made if d.role == "move").facts["target"]["side"] == first_side
    assert result.completed == 1
    assert ("key" in result.roles) == (order is None)


def test_the_solver_can_choose_the_keys():
    values = cavern(*KEYS)
    assert decisions("rule", values, role={"key": "perfect"})[1][0].choice == "key_B"
    assert first_move(values | {"order": "solver"}).facts["target"]["side"] == "left"


def test_a_model_can_choose_the_keys_with_or_without_the_map(server):
    values = cavern(*KEYS)

    def last_option(seen):
        ((role, question),) = seen.body["questions"].items()
        return {"model": "m", "answers": {role: {"choice": list(question["criteria"])[-1]}}}

    server.behave = last_option
    result, made = decisions("rule", values, role={"key": server.player})
    assert (made[0].choice, made[0].decided_by, result.completed) == ("key_C", "other", 1)
    assert server.seen[0].body["state"]["map"].splitlines()[13] == f"#{KEYS[0]}..#"
    decisions("rule", values, role={"key": server.player}, drop="map")
    assert "map" not in server.seen[-1].body["state"]


def test_optional_facts():
    values = cavern(*KEYS)
    plain, full = first_move(values), first_move(values | {"map": "after", "vertical": True})
    assert not {"map", "vertical_guardians"} & plain.facts.keys()
    assert "vertical_guardians" not in plain.instructions
    assert full.facts["map"].splitlines()[14].index("WW") == 10
    assert full.options["walk_right"]["map_after"].splitlines()[14].index("WW") == 11


def test_guardians_are_described():
    _, made = decisions("perfect", {"vertical": True}, levels=",".join(map(str, range(1, 11))))
    moves = [d.facts for d in made if d.role == "move"]
    walking = [g for facts in moves for g in facts["guardians"]]
    assert {g["direction"] for g in walking} == {"toward Willy", "away from Willy", "at Willy"}
    assert all(("willy_is_in_its_patrol_area" in g) == (g["height"] == "same level") for g in walking)
    assert {g["direction"] for facts in moves for g in facts["vertical_guardians"]} == {"up", "down"}


def test_the_guess_points_at_the_way_up_and_the_route_knows_better():
    values = cavern(
        "..........A", "", "....========", "..............WW..........PP", "..==..........WW..........PP"
    )
    guess = first_move(values | {"progress": "way_up"})
    assert (guess.facts["progress_measures"], guess.facts["target"]["way_up"]["side"]) == (
        "distance to the way up",
        "left",
    )
    assert "way_up" not in first_move(values | {"progress": "way_up"}, drop="progress").facts["target"]
    assert decisions("rule", values)[0].completed == 1


def test_seeds_give_different_episodes_even_to_a_deterministic_player():
    def distinct(**values):
        return playproof.run("miner", "overlap", levels="1", set=values).distinct_trajectories

    assert (distinct(), distinct(start="fixed")) == (10, 1)


def test_the_solver_finishes_all_our_caverns(cli):
    levels = cli.json("solve", "miner")["levels"]
    assert list(levels) == [str(number) for number in range(1, 21)]
    assert all(level["solved"] and level["moves"] > 10 for level in levels.values())
    assert (
        not playproof.solve("miner", set=cavern("A", "", "", "", "", "", "WW.PP", "WW.PP")).levels["1"].solved
    )


def test_more_help_gives_the_rule_a_higher_score_and_the_verdict_names_it():
    results = [
        playproof.run("miner", "rule", levels="1,4,8,14", episodes=1, set={"progress": kind})
        for kind in ("way_up", "route", "timed")
    ]
    assert [result.help for result in results] == ["lookahead", "route", "solution"]
    assert results[0].completed < results[1].completed < results[2].completed == 4
    summary = playproof.audit("miner", "random", levels="1,2", episodes=5).summary
    assert "on playproof's own caverns, when told the route to the goal" in summary


def test_the_audit_runs_with_nothing_to_supply(cli):
    result = cli.json("audit", "miner", "--levels", "1,2,3,4", "--episodes", 10)
    assert (result["status"], result["verdict"]) == ("finished", "worse")
    assert set(result["ladder"]) == {"random", "local", "overlap", "rule", "rule:memory", "perfect"}
    own = result["ladder"]["local"]
    assert sum(own["counts"].values()) == own["finished"] - own["completed"]
    assert result["across_levels"]["difference"]["mean"] == pytest.approx(result["difference"]["mean"])


@settings(max_examples=12)
@given(
    level=st.integers(1, 20),
    seed=st.integers(0, 2**32),
    progress=st.sampled_from(["way_up", "route"]),
    drop=st.sets(st.sampled_from(["deadly", "dead_end", "no_effect", "no_way_back", "withheld", "progress"])),
)
def test_any_episode_offers_or_explains_each_move_and_replays(level, seed, progress, drop):
    result, made = decisions(
        "random", {"progress": progress}, levels=str(level), seed=seed, drop=sorted(drop)
    )
    assert playproof.replay(result.run).verified == 1
    for decision in made:
        if decision.role == "move" and "withheld" not in drop:
            withheld = decision.facts["moves_not_offered"]
            assert len(decision.options) + (0 if withheld == "none" else len(withheld)) == 8


def test_a_changed_cavern_file_is_never_mixed_with_the_old_one():
    values = cavern(*KEYS)
    playproof.run("miner", "rule", set=values)
    cavern(*KEYS, air=999)
    with pytest.raises(playproof.BadInput, match="have changed"):
        playproof.replay("last")
    assert playproof.show("last").finished == 10


def test_a_folder_of_caverns_and_generated_ones():
    Path("mine").mkdir()
    for file in built_in()[:3]:
        Path("mine", file.name).write_bytes(file.read_bytes())
    assert list(playproof.run("miner", "rule", episodes=1, set={"source": "mine"}).levels) == ["1", "2", "3"]
    assert playproof.run("miner", "perfect", episodes=2, levels="1,9", set={"generate": 5}).completed == 4


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"source": "nowhere.z80"}, "cannot read"),
        ({"source": "."}, "holds no .cavern file"),
        ({"source": __file__}, "cannot read Manic Miner"),
        ({"source": ".", "generate": 1}, "keep one"),
        ({"order": "AAB"}, "each once"),
        ({"order": "21:AB"}, "unknown level '21'"),
        ({"moves": 7}, "6 or 8"),
        ({"order": "1:AB,1:BA"}, "two orders"),
        ({"order": "1:EA"}, "last key of level 1 is D"),
    ],
)
def test_bad_settings_name_the_cause(values, cause):
    with pytest.raises(playproof.BadInput, match=cause):
        playproof.run("miner", "rule", set=values)


def test_replay_draws_every_frame(cli):
    playproof.run("miner", "perfect", episodes=1, set=cavern(*KEYS))
    cli("replay", "last", "--gif", "out.gif")
    with Image.open("out.gif") as gif:
        assert gif.n_frames > 100


def test_questions_carry_the_solvers_choice(cli):
    lines = cli("questions", "miner", "--levels", 1, "--episodes", 1, "--set", "moves=6").stdout.splitlines()
    assert all(line["right"][0] in line["options"] for line in map(json.loads, lines))
    assert not any("step_left" in line for line in lines)


def test_failures_are_blamed_on_what_the_player_was_shown():
    strayed = playproof.run("miner", "random", episodes=2, set=cavern(*KEYS, air=240) | {"progress": "timed"})
    assert strayed.counts == {"the harness's failures": 0, "the player's failures": 2}
    with Store() as store:
        played = play_by_code(store.find(strayed.run).spec.load_game(), "random", "1", 0)
    blamed = range(played.decisions[-1].turn + 1)[played.outcome.lost_at]
    (move,) = [each for each in playproof.decisions(strayed, 0) if each.turn == blamed]
    shown = {name: option["progress"] for name, option in move.options.items()}
    assert shown[move.choice] != "nearer" and "nearer" in shown.values()
    blind = playproof.run("miner", "rule", levels="1,2,3,4", episodes=1, drop="progress")
    assert blind.counts["the player's failures"] == 0 < blind.counts["the harness's failures"]


def test_dropping_the_target_facts_leaves_the_nearest_key_the_nearest():
    assert (
        len(
            {
                playproof.run("miner", "rule", levels="1,2,3,4", episodes=1, drop=drop).decisions
                for drop in ([], ["target"])
            }
        )
        == 1
    )


def test_the_timed_line_goes_with_the_progress_facts():
    def asked(progress):
        return [d.facts for d in decisions("rule", {"progress": progress}, levels="3", drop="progress")[1]]

    assert asked("timed") == asked("route")


def test_a_key_order_counts_as_help_however_it_is_given():
    guess = cavern(*KEYS) | {"progress": "way_up"}
    assert decisions("rule", guess, role={"key": "perfect"})[0].help == "route"
    assert decisions("rule", guess | {"order": "solver"}, drop="target")[0].help == "route"
    with pytest.raises(playproof.BadInput, match="nothing for the role key"):
        decisions("rule", guess | {"order": "ABC"}, role={"key": "random"})


def test_the_legend_stays_while_any_map_is_shown():
    values = cavern(*KEYS) | {"map": "after"}
    assert "legend" in first_move(values, drop="map").facts
    assert "legend" not in first_move(values, drop="map,map_after").facts


def test_numbas_own_cache_folder_is_still_split_by_our_sources(tmp_path):
    """numba would go on using a function whose callee, in another file, has changed."""
    code = "from playproof.games.miner.engine import compiled, rules;"
    code += "print(compiled._DIGEST.hexdigest()[:16])"
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "theirs")}
    digest = subprocess.check_output([sys.executable, "-c", code], env=env, text=True).strip()
    assert [folder.name for folder in (tmp_path / "theirs").iterdir()] == [digest]
