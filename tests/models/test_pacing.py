"""The pace of requests, on a simulated clock: a real one would make these depend on the machine's load."""

import asyncio
import heapq
from random import Random
from statistics import median

import pytest
from support.loopback import answer

import playproof
from playproof.models.client import calls
from playproof.models.client.pacing import Pacer


async def simulate(reply_at, requests=300, adaptive=True):
    """The most requests in flight, the seconds that all took, and the median latency that is reported."""
    pacer, due, now, most = Pacer(64, adaptive, rate=None), [], 0.0, 0
    latencies = []

    async def send(number):
        await pacer.enter(number)
        heapq.heappush(due, (reply_at(number, now), pacer.stopwatch.start(now)))

    senders = [asyncio.create_task(send(number)) for number in range(requests)]
    for _ in senders:
        await asyncio.sleep(0)
        most = max(most, len(due))
        now, started = heapq.heappop(due)
        latencies.append(pacer.replied(now - started[0], pacer.stopwatch.stop(started, now), "move", 500))
        pacer.leave()
    return most, now, median(latencies)


@pytest.mark.parametrize("cold_start", [0, 0.5, 20])
def test_an_endpoint_that_queues_is_not_flooded(cold_start):
    free_at = cold_start

    def one_at_a_time(number, now):
        nonlocal free_at
        free_at = max(free_at, now) + 0.1
        return free_at

    assert asyncio.run(simulate(one_at_a_time, 3000))[0] <= 8


@pytest.mark.parametrize("spread", [0, 0.3])
def test_an_endpoint_with_room_gets_many_requests_at_once(spread):
    for rng in map(Random, range(20)):
        most, seconds, _ = asyncio.run(simulate(lambda _, now, rng=rng: now + rng.lognormvariate(-1, spread)))
        assert 32 <= most <= 64
        assert seconds < 10


def test_an_endpoint_that_has_become_slower_is_not_taken_to_queue():
    assert asyncio.run(simulate(lambda number, now: now + (0.2 if number < 500 else 0.6), 3000))[1] < 50


def with_slots(slots, spread, rng):
    """An endpoint that takes 3 s for a request, and queues those that find no free slot."""
    free_at = [0.0] * slots

    def reply_at(number, now):
        done = max(heapq.heappop(free_at), now) + 3 * rng.lognormvariate(0, spread) + 20 * (number == 0)
        heapq.heappush(free_at, done)
        return done

    return reply_at


@pytest.mark.parametrize("slots", [1, 2, 4, 64])
@pytest.mark.parametrize(("spread", "tolerance"), [(0, 0.1), (0.2, 0.2)])
def test_the_latency_is_the_models_however_many_slots_it_has(slots, spread, tolerance):
    for rng in map(Random, range(10)):
        _, seconds, latency = asyncio.run(simulate(with_slots(slots, spread, rng), 600))
        assert latency == pytest.approx(3, rel=tolerance)
        assert seconds < 1.25 * 600 * 3 / slots + 60  # the slots are kept busy


@pytest.mark.parametrize("concurrency", [None, 8])
def test_a_run_reports_the_time_that_a_one_slot_server_took(server, concurrency, monkeypatch):
    slot, served = asyncio.Lock(), []
    monkeypatch.setattr(calls, "monotonic", lambda: 0.04 * len(served))  # time passes only in the slot

    async def one_at_a_time(seen):
        async with slot:
            await asyncio.sleep(0.04)
            served.append(seen)
        return answer(seen)

    server.behave = one_at_a_time
    result = playproof.run("dino", server.player, concurrency=concurrency, episodes=12, set={"obstacles": 4})
    assert server.most_in_flight > 1
    assert 30 < result.latency_ms.median < 70
