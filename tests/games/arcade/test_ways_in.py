"""The class, the JSON Lines command and `run` are one test, and a player can be audited on it."""

import json
from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import playproof
from playproof.agents.grid_harness.memory import EFFECTS_A_GAME, RECENT_MOVES, Memory
from playproof.games.arcade import Arcade, Learner, sets
from playproof.games.arcade.engine.rules import ACTIONS

COUNTER = """
class Player:
    def __init__(self):
        self.seen = 0

    def __call__(self, question):
        self.seen += 1
        print(self.seen, question.facts["moves"], file=open("seen.txt", "a"))
        return "up"
"""


@pytest.mark.xdist_group("hidden sets")
def test_the_learner_beats_a_hidden_set_that_is_the_same_by_all_three_ways_in(cli):
    run = playproof.run("arcade", "rule:learner", episodes=1, set={"hidden": 3})
    actions = [ACTIONS.index(decision.choice) for decision in playproof.decisions(run.run)]
    assert run.score.mean > 0.7

    with Arcade(seed=3) as env:
        steps = [(env.reset(), None), *map(env.step, actions)]
        score = env.score()
    assert (run.score.mean, run.measures["return (retention)"].mean) == (score["score"], score["return"])
    learner = Learner()
    assert [learner(*step) for step in steps[:60]] == actions[:60]

    # Another process makes the set anew, with its own order of hashes.
    said = cli("arcade", "--hidden", 3, stdin="\n".join(map(str, actions))).stdout
    replies = list(map(json.loads, said.splitlines()))
    assert replies[-1].pop("score") == score
    assert replies == [{"obs": obs, "result": result} for obs, result in steps]


def test_a_bad_line_is_named_and_costs_no_move(cli):
    said = ["jump", "6", "true", '{"move": 1}', "", '{"action": 4}', "[" * 5000]
    done = cli("arcade", stdin="\n".join(said), status=2)
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert [("error" in reply, reply["obs"]["moves"]) for reply in replies[1:-1]] == [
        *[(True, 0)] * 4,
        (False, 1),
        (True, 1),
    ]
    assert replies[-1]["score"]["score"] == 0
    assert "the input ended" in done.stderr


def test_an_agent_can_wait_for_each_observation(cli):
    with cli.start("arcade") as process:
        for moves in range(3):
            assert json.loads(process.stdout.readline())["obs"]["moves"] == moves
            print(4, file=process.stdin, flush=True)
        process.communicate()


def test_perfect_scores_1_and_is_drawn(cli):
    assert cli.json("run", "arcade", "--player", "perfect", "--episodes", 1)["score"]["mean"] == 1
    cli("replay", "last", "--gif", "a.gif")
    assert Image.open("a.gif").n_frames > 200


def test_a_question_stays_small_and_names_no_rule():
    made = list(playproof.decisions(playproof.run("arcade", "rule", episodes=1).run))
    assert list(made[-1].facts) == ["game", "part", "moves", "grid", "last_level", "recent_moves", "effects"]
    assert max(len(msgspec.json.encode(decision.facts)) for decision in made) < 8000
    assert len(made[-1].facts["effects"]) == 9
    assert {decision.facts["last_level"].split()[0] for decision in made} == {"none", "won", "lost,"}


def test_memory_tells_what_moves_did():
    memory = Memory()
    memory.note_move("A", "right", [[1, 0, 2, 0, 3]], [[0, 1, 2, 0, 3]])
    memory.note_move("A", "right", [[0, 1, 2, 0, 3]], [[0, 0, 1, 2, 3]])
    memory.note_move("A", "right", [[0, 0, 1, 2, 3]], [[0, 0, 1, 2, 3]])
    assert list(memory.recent) == [
        "right towards 0: 1 moved that way",
        "right towards 2: 1 moved that way; 2 moved that way",
        "right towards 2: nothing changed",
    ]


GRIDS = st.lists(st.lists(st.integers(0, 3), min_size=3, max_size=3), min_size=3, max_size=3)


@given(st.lists(st.tuples(st.sampled_from(ACTIONS), GRIDS, GRIDS), min_size=1, max_size=30))
def test_memory_is_bounded_whatever_it_sees(moves):
    memory = Memory()
    for move in moves:
        memory.note_move("A", *move)
    assert len(memory.recent) == min(len(moves), RECENT_MOVES)
    assert len(memory.effects.get("A", ())) <= EFFECTS_A_GAME


def seen():
    return [tuple(map(int, line.split())) for line in Path("seen.txt").read_text().splitlines()]


@pytest.mark.parametrize("memory", ["kept", "wiped"])
def test_a_class_keeps_its_memory_unless_that_is_wiped(memory):
    Path("mine.py").write_text(COUNTER)
    playproof.run("arcade", "python:mine.py:Player", episodes=1, max_calls=400, set={"memory": memory})
    assert sum(moves == 0 for _, moves in seen()) > 1
    assert [count for count, _ in seen()] == [
        moves + 1 if memory == "wiped" else number for number, (_, moves) in enumerate(seen(), 1)
    ]


def test_a_class_starts_each_episode_afresh_and_is_shown_its_past_on_resume():
    class Counting:
        def __init__(self):
            self.seen = 0

        def __call__(self, question):
            self.seen += 1
            return "jump" if self.seen in (11, 24, 37) else "run"

    stopped = playproof.run("platformer", Counting, levels="classic", episodes=3, max_calls=70)
    resumed = playproof.resume(stopped.run, Counting)
    assert (stopped.completed, resumed.completed, resumed.calls) == (1, 3, 3 * 49)


def test_only_an_episode_with_no_chance_in_it_stands_for_the_other_seeds(one_process):
    assert playproof.run("arcade", "random", episodes=3).distinct_trajectories == 3
    assert (
        playproof.run(
            "arcade", "overlap", episodes=2, sample=True, drop="grid,recent_moves,effects"
        ).distinct_trajectories
        == 2
    )
    same = playproof.run("arcade", "perfect", episodes=3)
    assert (same.distinct_trajectories, playproof.replay(same.run).verified) == (1, 3)


def test_a_fallback_with_a_memory_sees_every_turn_and_every_wipe():
    Path("mine.py").write_text(COUNTER)

    def sure_at_first(question):
        return {"choice": "up", "confidence": float(question.facts["moves"] == 0)}

    options = {"gate": 0.5, "fallback": "python:mine.py:Player", "max_calls": 600, "set": {"memory": "wiped"}}
    playproof.run("arcade", sure_at_first, episodes=1, **options)
    assert sum(moves == 0 for _, moves in seen()) > 1
    assert all(count == moves + 1 for count, moves in seen())


def test_the_audit_sets_a_player_against_itself_with_no_memory(monkeypatch, one_process):
    every = sets.practice_levels()
    remix = next(level for level in every if level.part == "remix")
    one_third = [level for level in every if set(level.rules) <= set(remix.rules)]
    monkeypatch.setattr(sets, "practice_levels", lambda: one_third)
    result = playproof.audit("arcade", "rule:learner", episodes=1)
    gaps = result.controls["memory wiped"].measures
    assert gaps["return (retention)"].mean > 0.1
    assert gaps["second levels (speed-up)"].mean > 0 < gaps["remix (transfer)"].mean
    assert result.baseline == "rule"
