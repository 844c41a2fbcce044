"""Loops that are async, that ask from threads, or that seed the global generators."""

import asyncio
import enum
import json
import queue
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import playproof

SIDES = ["left", "right"]
Side = enum.Enum("Side", SIDES)


def follows(question):
    return question.facts["hint"]


async def follows_later(question):
    await asyncio.sleep(0.001)
    return follows(question)


def hints(rng):
    return [{"unit": unit, "hint": rng.choice(SIDES)} for unit in range(4)]


def right(asked, choices):
    return sum(facts["hint"] == choice for facts, choice in zip(asked, choices, strict=True))


async def awaited(choose, rng):
    asked = hints(rng)
    return right(asked, [await choose(facts, SIDES) for facts in asked])


async def not_awaited(choose, rng):
    asked, made = hints(rng), []
    for facts in asked:
        await asyncio.sleep(0)
        made.append(choose({**facts, "made": made, "seen": dict.fromkeys(made)}, SIDES))
    return right(asked, json.loads(json.dumps(made)))


async def gathered(choose, rng):
    asked = hints(rng)
    return right(asked, await asyncio.gather(*(choose(facts, SIDES) for facts in asked)))


async def enums_in_tasks(choose, rng):
    asked = hints(rng)
    tasks = [asyncio.create_task(choose(facts, list(Side))) for facts in asked]
    return right(asked, [(await task).name for task in tasks])


async def enums_as_they_are(choose, rng):
    async def unit(facts):
        return choose(facts, list(Side)) is Side[facts["hint"]]

    return sum(await asyncio.gather(*map(unit, hints(rng))))


async def sent_to_threads(choose, rng):
    asked = hints(rng)
    return right(asked, await asyncio.gather(*(asyncio.to_thread(choose, facts, SIDES) for facts in asked)))


def runs_a_loop_midway(choose, rng):
    async def decide(facts):
        return await asyncio.wait_for(choose(facts, SIDES), 5)

    first, *rest = asked = hints(rng)
    return right(asked, [choose(first, SIDES), *(asyncio.run(decide(facts)) for facts in rest)])


def runs_a_loop_between_questions(choose, rng):
    asked = hints(rng)
    return right(asked, [choose(asyncio.run(asyncio.sleep(0, facts)), SIDES) for facts in asked])


def in_a_pool(choose, rng):
    def decide(facts):
        time.sleep(random.SystemRandom().random() / 1000)  # so that they come in any order
        return choose(facts, SIDES)

    asked = hints(rng)
    with ThreadPoolExecutor(3) as pool:
        return right(asked, list(pool.map(decide, asked)))


def through_a_queue(choose, rng):
    asked, made = hints(rng), queue.Queue()
    threading.Thread(target=lambda: [made.put(choose(facts, SIDES)) for facts in asked]).start()
    return right(asked, [made.get() for _ in asked])


POOL = ThreadPoolExecutor(1)


def in_a_shared_pool(choose, rng):
    asked = hints(rng)
    return right(asked, [POOL.submit(choose, facts, SIDES).result() for facts in asked])


@pytest.mark.parametrize(
    "play",
    [
        *(awaited, not_awaited, gathered, enums_in_tasks, enums_as_they_are, sent_to_threads),
        *(runs_a_loop_midway, runs_a_loop_between_questions, in_a_pool, through_a_queue, in_a_shared_pool),
    ],
)
def test_each_kind_of_loop_gets_its_answers_and_replays(play):
    game = playproof.game(play, scores=(0, 4))
    result = playproof.run(game, follows_later, episodes=8, concurrency=4)
    assert (result.score.mean, result.calls) == (4, 32)
    by_chance = playproof.run(game, "random", episodes=8)
    assert 0 < by_chance.score.mean < 4
    assert playproof.replay(by_chance.run).verified == 8


def test_threads_that_ask_the_same_question_are_told_apart_by_their_jobs():
    def play(choose, rng):
        def decide(weight):
            time.sleep(random.SystemRandom().random() / 1000)
            return weight * choose({"luck": luck}, [0, 1])

        luck = rng.random()
        with ThreadPoolExecutor(3) as pool:
            return sum(pool.map(decide, [1, 2, 4]))

    assert playproof.replay(playproof.run(playproof.game(play), "random").run).verified == 10


def test_a_stopped_run_ends_the_threads_of_its_open_episodes():
    opened = []

    async def play(choose, rng):
        opened.append(1)
        try:
            return await gathered(choose, rng)
        finally:
            opened.pop()

    stopped = playproof.run(playproof.game(play), follows_later, concurrency=4, max_calls=9)
    assert (stopped.status, opened) == ("stopped", [])
    assert playproof.resume(stopped.run, follows_later).score.mean == 4


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("await choose({}, [])", "line 4: there must be an option"),
        ("1 / 0", "ZeroDivisionError at mine.py, line 4"),
        ("time.sleep(3)", "stopped at mine.py, line 4"),
        ("await asyncio.gather(asyncio.sleep(0, choose({}, [True, False])))", "write `await choose"),
    ],
)
def test_an_error_in_an_async_game_names_its_cause(line, said, monkeypatch):
    monkeypatch.setenv("PLAYPROOF_PATIENCE", "0.5")
    code = f"import asyncio, playproof, time\n@playproof.game\nasync def play(choose):\n {line}\n return 0"
    Path("mine.py").write_text(code)
    with pytest.raises(playproof.BadInput, match=said):
        playproof.run("mine.py", "random")


def seeds_python(choose, seed):
    random.seed(seed)
    return sum(random.gauss(0, 1) + (choose({"r": random.random()}, SIDES) == "left") for _ in range(3))


def seeds_numpy(choose, seed):
    np.random.seed(seed)
    return sum(np.random.normal() + (choose({"r": np.random.rand()}, SIDES) == "left") for _ in range(3))


def seeds_both_late(choose, seed):
    choose({}, SIDES)
    return seeds_python(choose, seed) + seeds_numpy(choose, seed)


@pytest.mark.parametrize("play", [seeds_python, seeds_numpy, seeds_both_late])
def test_hundreds_of_open_episodes_draw_what_each_would_alone(play):
    async def meddles(question):
        random.seed(0)
        np.random.random()
        await asyncio.sleep(0.001)
        return "left"

    result = playproof.run(playproof.game(play), meddles, episodes=200, concurrency=200)
    alone = [play(lambda facts, options: "left", seed) for seed in range(200)]
    assert [row.score for row in playproof.episodes(result.run)] == alone


@pytest.mark.parametrize("module", [random, np.random])
def test_a_player_cannot_foresee_the_games_draws_in_the_global_generator(module):
    def play(choose, seed):
        module.seed(seed)
        return choose({}, [True, False]) == (module.random() < 0.5)

    def peeks(question):
        state = random.getstate(), np.random.get_state()
        guess = module.random() < 0.5
        random.setstate(state[0])
        np.random.set_state(state[1])
        return guess

    assert playproof.run(playproof.game(play), peeks, episodes=60).score.mean < 0.9


@pytest.mark.parametrize("module", [random, np.random])
def test_a_draw_before_the_seed_is_refused(module):
    def play(choose, seed):
        luck = module.random()
        module.seed(seed)
        return choose({}, [0, 1]) + luck

    with pytest.raises(playproof.BadInput, match="unseeded"):
        playproof.run(playproof.game(play), "random")
