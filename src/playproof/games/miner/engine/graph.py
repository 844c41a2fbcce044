"""The movement graph: everywhere that Willy can get to, with the guardians switched off.

A place is his position, facing and the switches left. A node adds the two tiles that he stands on, and the
first state to reach it stands for all. So the graph does not know what other floors have crumbled since.
"""

from typing import Any, NamedTuple

import numpy as np

from playproof.games.miner.engine.cavern import (
    BOSS_ONLY,
    COLUMNS,
    CRUMBLING,
    FIRST_SWITCH,
    KEY_BITS,
    KONG,
    NO_GUARDIANS,
    PLAYING,
    PORTAL,
    RIGHT,
    ROWS,
    STATE,
    Layout,
    State,
)
from playproof.games.miner.engine.compiled import compiled, copy_into, helper
from playproof.games.miner.engine.moves import TAPE, is_dead, play_move
from playproof.games.miner.engine.rules import cell_of, on_conveyor

PLACES = 4 * 2 * ROWS * COLUMNS * 4
FAR = 30_000  # the distance to what cannot be reached
NOT_IN_GRAPH = -1
_PLENTY_OF_AIR = 1000


class Graph(NamedTuple):
    """The movement graph, as arrays by node. The last three are by node and move."""

    place: Any
    target: Any  # the node that the move leads to, or -1
    touched: Any  # the goals reached on the way
    frames: Any


@compiled
def place_of(state: State) -> int:
    """One number for Willy's position and facing, and the switches."""
    switches = state.goals >> FIRST_SWITCH
    return int(((switches * 2 + (state.facing == RIGHT)) * ROWS * COLUMNS + cell_of(state)) * 4 + state.frame)


@helper
def _footing(state: State) -> int:
    underfoot = cell_of(state) + 2 * COLUMNS
    carried = on_conveyor(state) and state.moving
    return int(state.tiles[underfoot] * 32 + state.tiles[underfoot + 1] * 2 + carried)


@compiled
def explore(layout: Layout, start: State, moves: int, most_nodes: int, mend: bool) -> Graph:
    """The graph from `start`, breadth first. With `mend`, floors that Willy has left behind grow back."""
    nodes = np.empty(most_nodes + 1, STATE)
    tape = np.empty(1, TAPE)[0]
    place, footing = np.empty(most_nodes, np.int32), np.empty(most_nodes, np.int32)
    newest, older = np.full(PLACES, -1, np.int32), np.empty(most_nodes, np.int32)  # the nodes of each place
    target = np.empty((most_nodes, moves), np.int32)
    touched, frames = np.empty((most_nodes, moves), np.int32), np.empty((most_nodes, moves), np.int32)
    after = nodes[most_nodes]

    copy_into(nodes[0], start)
    nodes[0].guardians = BOSS_ONLY if layout.boss == KONG else NO_GUARDIANS  # the Beast never steps aside
    place[0], footing[0], older[0], newest[place_of(start)] = place_of(start), _footing(start), -1, 0
    node, count = 0, 1
    while node < count:
        nodes[node].air = _PLENTY_OF_AIR
        nodes[node].goals |= start.goals & KEY_BITS  # so that every move that passes a key shows it
        if mend:
            _mend(nodes[node], start)
        for move in range(moves):
            copy_into(after, nodes[node])
            play_move(layout, after, move, tape)
            found = -1
            if after.status == PLAYING:
                at, on = place_of(after), _footing(after)
                found = newest[at]
                while found >= 0 and footing[found] != on:
                    found = older[found]
                if found < 0 and count < most_nodes:
                    found, count = count, count + 1
                    copy_into(nodes[found], after)
                    place[found], footing[found], older[found], newest[at] = at, on, newest[at], found
            target[node, move], frames[node, move] = found, tape.frames
            # A fatal move counts if it passes the portal, which will end it once no other key is left.
            touched[node, move] = 0 if is_dead(after) and not after.touched >> PORTAL else after.touched
        node += 1
    return Graph(place[:count].copy(), target[:count].copy(), touched[:count].copy(), frames[:count].copy())


@helper
def _mend(state: State, start: State) -> None:
    underfoot = cell_of(state) + 2 * COLUMNS
    for cell in range(ROWS * COLUMNS):
        if start.tiles[cell] >= CRUMBLING and not 0 <= cell - underfoot <= 1:
            state.tiles[cell] = start.tiles[cell]


@helper
def arrivals(graph: Graph) -> tuple[Any, Any]:
    """The edges into each node, as linked lists. An edge is node * moves + move."""
    target = graph.target.ravel()
    first, following = np.full(len(graph.place), -1, np.int32), np.empty(len(target), np.int32)
    for edge in range(len(target)):
        if target[edge] >= 0:
            following[edge], first[target[edge]] = first[target[edge]], edge
    return first, following


@compiled
def distances(graph: Graph) -> Any:
    """The fewest moves by place and goal, up to and including one that reaches the goal."""
    count, moves = graph.target.shape
    first, following = arrivals(graph)
    by_place = np.full((PLACES, PORTAL + 1), NOT_IN_GRAPH, np.int16)
    reaches = np.zeros(count, np.int32)
    for node in range(count):
        by_place[graph.place[node]] = FAR
        for move in range(moves):
            reaches[node] |= graph.touched[node, move]
    queue, distance = np.empty(count, np.int32), np.empty(count, np.int32)
    for goal in range(PORTAL + 1):
        queued = 0
        for node in range(count):
            distance[node] = FAR
            if reaches[node] >> goal & 1:
                distance[node], queue[queued] = 1, node
                queued += 1
        done = 0
        while done < queued:
            node = queue[done]
            done += 1
            by_place[graph.place[node], goal] = min(by_place[graph.place[node], goal], distance[node])
            edge = first[node]
            while edge >= 0:
                if distance[edge // moves] == FAR:
                    distance[edge // moves], queue[queued] = distance[node] + 1, edge // moves
                    queued += 1
                edge = following[edge]
    return by_place
