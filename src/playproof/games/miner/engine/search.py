"""Finding a way to finish a cavern with the guardians on: a beam search through time.

States at the same frame face the same guardians, so they compete fairly. They are ranked by the frames that
would be left to play if there were no guardians.
"""

from typing import Any

import numpy as np

from playproof.games.miner.engine.cavern import (
    CELLS,
    COMPLETED,
    CRUMBLING,
    CRUMBLING_STEPS,
    EMPTY,
    KEY_BITS,
    PLAYING,
    PORTAL,
    ROWS,
    STATE,
    Layout,
    State,
)
from playproof.games.miner.engine.compiled import compiled, copy_into, helper
from playproof.games.miner.engine.graph import FAR, PLACES, Graph, arrivals, place_of
from playproof.games.miner.engine.moves import MOST_STALE_MOVES, TAPE, play_move

_LONGEST_MOVE = 64  # frames, with room to spare
_MOST_IDLE = MOST_STALE_MOVES - 2  # moves in a row that get no closer, or reach no new cell
_SLACK = 40  # frames by which the estimate may be too high
_OFF_THE_GRAPH = 40  # frames added to the estimate from before, where the graph has none

_CANDIDATE = np.dtype(
    [
        ("rank", "i4"),
        ("identity", "i4"),
        ("step", "i4"),
        ("left", "i4"),  # the estimate
        ("least_left", "i4"),
        ("idle", "i4"),  # moves since the estimate last fell
        ("stale", "i4"),  # moves since he last reached a new cell
        ("seen", "u4", (ROWS,)),  # those cells, since the last key or switch
    ]
)


@compiled
def frames_left(graph: Graph, stages: Any) -> Any:
    """The fewest frames to take the keys and finish, by keys left and place."""
    count, moves = graph.target.shape
    first, following = arrivals(graph)
    by_node = np.full((KEY_BITS + 1, count), FAR, np.int32)
    by_place = np.full((KEY_BITS + 1, PLACES), FAR, np.int16)
    queue, queued = np.empty(count + 1, np.int32), np.zeros(count, np.bool_)
    for left in range(KEY_BITS + 1):
        if not stages[left]:
            continue
        cost = by_node[left]
        head = tail = 0
        for node in range(count):
            for move in range(moves):
                reached, target = graph.touched[node, move], graph.target[node, move]
                if not left & ~reached and reached >> PORTAL & 1 and (not left or target < 0):
                    cost[node] = min(cost[node], graph.frames[node, move])
                elif left & reached and target >= 0:
                    cost[node] = min(cost[node], graph.frames[node, move] + by_node[left & ~reached, target])
            if cost[node] < FAR:
                queue[tail], queued[node] = node, True
                tail += 1
        while head != tail:
            node = queue[head]
            head, queued[node] = (head + 1) % len(queue), False
            edge = first[node]
            while edge >= 0:
                source, move = edge // moves, edge % moves
                through = cost[node] + graph.frames[source, move]
                if through < cost[source] and not graph.touched[source, move] & left:
                    cost[source] = through
                    if not queued[source]:
                        queue[tail], queued[source] = source, True
                        tail = (tail + 1) % len(queue)
                edge = following[edge]
        for node in range(count):
            by_place[left, graph.place[node]] = min(by_place[left, graph.place[node]], cost[node])
    return by_place


@compiled
def beam_search(layout: Layout, start: State, left: Any, allowed: Any, width: int) -> Any:
    """The moves that finish the cavern, or none. The first is one of those that are `allowed`."""
    states = np.empty((_LONGEST_MOVE, width), STATE)
    beam = np.zeros((_LONGEST_MOVE, width), _CANDIDATE)
    sizes = np.zeros(_LONGEST_MOVE, np.int32)
    state, tape = np.empty(1, STATE)[0], np.empty(1, TAPE)[0]
    # Each state that is expanded is a step: the move that made it, and the step before.
    steps = np.empty((start.air + 1) * width + 1, np.int32)
    step_count = 0

    copy_into(states[0, 0], start)
    sizes[0] = 1
    beam[0, 0].left = beam[0, 0].least_left = FAR // 2
    beam[0, 0].step = -1
    for frame in range(start.air):
        now = frame % _LONGEST_MOVE
        for index in range(sizes[now]):
            parent = beam[now, index]
            steps[step_count] = parent.step
            step_count += 1
            for move in range(len(allowed)):
                if frame == 0 and not allowed[move]:
                    continue
                copy_into(state, states[now, index])
                play_move(layout, state, move, tape)
                step = (step_count - 1) * 8 + move
                if state.status == COMPLETED:
                    return _moves_to(steps, step)
                if state.status != PLAYING:
                    continue
                keys = state.goals & KEY_BITS
                estimate = left[keys, place_of(state)]
                if estimate == FAR:
                    estimate = parent.left + _OFF_THE_GRAPH
                scored = state.goals != states[now, index].goals
                closer = scored or estimate < parent.least_left
                idle = 0 if closer else parent.idle + 1
                stale = parent.stale + 1 if not scored and parent.seen[state.y // 8] >> state.x & 1 else 0
                if max(idle, stale) > _MOST_IDLE or state.air + _SLACK < estimate < FAR // 2:
                    continue
                then = (frame + tape.frames) % _LONGEST_MOVE
                burnt = start.air - frame - tape.frames - state.air
                rank = estimate + burnt + stale  # so that, held up, some keep moving and outlast the wait
                identity = (place_of(state) * (KEY_BITS + 1) + keys) * 2 + state.moving
                slot = _slot(beam[then], sizes[then], identity)
                kept = beam[then, slot]
                if slot < sizes[then] and rank >= kept.rank:
                    if rank > kept.rank or identity != kept.identity:
                        continue
                    if _floor_left(state) <= _floor_left(states[then, slot]):
                        continue
                sizes[then] = max(sizes[then], slot + 1)
                copy_into(states[then, slot], state)
                kept.rank, kept.identity, kept.step = rank, identity, step
                kept.left, kept.idle, kept.stale = estimate, idle, stale
                kept.least_left = estimate if closer else parent.least_left
                for row in range(ROWS):
                    kept.seen[row] = 0 if scored else parent.seen[row]
                kept.seen[state.y // 8] |= 1 << state.x
        sizes[now] = 0
    return np.empty(0, np.int32)


@helper
def _slot(beam: Any, size: int, identity: int) -> int:
    """Where a state could go: over its twin, into a free slot, or over the worst."""
    worst = 0
    for index in range(size):
        if beam[index].identity == identity:
            return index
        if beam[index].rank > beam[worst].rank:
            worst = index
    return size if size < len(beam) else worst


@helper
def _floor_left(state: State) -> int:
    total = 0
    for cell in range(CELLS):
        tile = state.tiles[cell]
        total += CRUMBLING + CRUMBLING_STEPS - tile if tile >= CRUMBLING else EMPTY
    return total


@helper
def _moves_to(steps: Any, last: int) -> Any:
    count, step = 0, last
    while step >= 0:
        count, step = count + 1, steps[step // 8]
    moves = np.empty(count, np.int32)
    for index in range(count - 1, -1, -1):
        moves[index], last = last % 8, steps[last // 8]
    return moves
