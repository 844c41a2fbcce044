"""Small boards and maps. Each game NAME has its obvious rule in NAME_lines."""

import playproof

STEPS = {"N": (-1, 0), "S": (1, 0), "W": (0, -1), "E": (0, 1)}


def _four(rows, row, column, mark):
    for down, across in ((0, 1), (1, 0), (1, 1), (1, -1)):
        line = ""
        for far in range(-3, 4):
            r, c = row + far * down, column + far * across
            line += mark if far == 0 else rows[r][c] if 0 <= r < 5 and 0 <= c < 6 else " "
        if mark * 4 in line:
            return True
    return False


def _landing(rows, column):
    return max(row for row in range(5) if rows[row][column] == ".")


@playproof.game(scores=(0, 1))
def connect(choose, rng):
    rows = [["."] * 6 for _ in range(5)]
    for mark in "XO" * 15:
        free = [column for column in range(6) if rows[0][column] == "."]
        if mark == "X":
            column = choose({"board": ["".join(row) for row in rows]}, free)
        else:
            column = rng.choice([c for c in free if _four(rows, _landing(rows, c), c, "O")] or free)
        row = _landing(rows, column)
        rows[row][column] = mark
        if _four(rows, row, column, mark):
            return mark == "X"
    return 0.5


def connect_lines(q):
    rows = q.facts["board"]
    return max(
        map(int, q.options),
        key=lambda c: ([_four(rows, _landing(rows, c), c, m) for m in "XO"], -abs(c - 2.4)),
    )


@playproof.game
def coins(choose, rng):
    cells = rng.sample([(r, c) for r in range(1, 7) for c in range(1, 7)], 10)
    me, gold, pits = cells[0], set(cells[1:7]), set(cells[7:])
    for _ in range(25):
        marks = {**dict.fromkeys(gold, "$"), **dict.fromkeys(pits, "^"), me: "@"}
        rows = [
            "".join(marks.get((r, c), "." if 0 < r < 7 and 0 < c < 7 else "#") for c in range(8))
            for r in range(8)
        ]
        down, across = STEPS[choose({"map": "\n".join(rows)}, list(STEPS))]
        if rows[me[0] + down][me[1] + across] != "#":
            me = (me[0] + down, me[1] + across)
        gold.discard(me)
        if me in pits or not gold:
            break
    return 6 - len(gold)


def coins_lines(q):
    cells = {(r, c): mark for r, row in enumerate(q.facts["map"].split()) for c, mark in enumerate(row)}
    row, column = next(at for at in cells if cells[at] == "@")

    def cost(name):
        r, c = row + STEPS[name][0], column + STEPS[name][1]
        return cells[r, c] in "#^", min(abs(r - a) + abs(c - b) for a, b in cells if cells[a, b] == "$")

    return min(STEPS, key=cost)


@playproof.game
def maze(choose, rng):
    walls = set(rng.sample([(r, c) for r in range(7) for c in range(7)], 13))
    me, goal = rng.sample([(r, c) for r in range(7) for c in range(7) if (r, c) not in walls], 2)
    for step in range(40):
        facts = {"you": me, "exit": goal, "walls": sorted(walls)}
        down, across = STEPS[choose(facts, list(STEPS))]
        to = (me[0] + down, me[1] + across)
        me = to if to not in walls and min(to) >= 0 and max(to) < 7 else me
        if me == goal:
            return 50 - step
    return 0


def maze_lines(q):
    reached = [q.facts["exit"]]
    for r, c in reached:
        for name, (down, across) in STEPS.items():
            to = [r - down, c - across]
            if to == q.facts["you"]:
                return name
            if to not in reached + q.facts["walls"] and min(to) >= 0 and max(to) < 7:
                reached.append(to)
    return "N"


@playproof.game(scores=(0, 1))
def heaps(choose, rng):
    sizes = [rng.randint(1, 7) for _ in range(3)]
    while True:
        for mine in (True, False):
            moves = {f"take {n} from heap {at}": (at, n) for at in range(3) for n in range(1, sizes[at] + 1)}
            sure = [name for name, (at, n) in moves.items() if _balanced(sizes, at, n) and rng.random() < 0.7]
            at, count = moves[choose({"heaps": sizes}, list(moves)) if mine else rng.choice(sure or [*moves])]
            sizes[at] -= count
            if not any(sizes):
                return mine


def _balanced(sizes, at, count):
    return sizes[0] ^ sizes[1] ^ sizes[2] ^ sizes[at] == sizes[at] - count


def heaps_lines(q):
    return max(q.options, key=lambda name: _balanced(q.facts["heaps"], int(name[-1]), int(name[5])))


@playproof.game
def lanes(choose, rng):
    lane, road = 1, [[False] * 3 for _ in range(2)]
    for driven in range(60):
        facts = {"lane": lane, "blocked_next": road[0], "blocked_after": road[1]}
        step = {"left": -1, "straight": 0, "right": 1}[choose(facts, ["left", "straight", "right"])]
        lane = min(2, max(0, lane + step))
        if road.pop(0)[lane]:
            return driven
        blocked = rng.randrange(3)
        road.append([at == blocked for at in range(3)])
    return 60


def lanes_lines(q):
    lane = q.facts["lane"]
    if not q.facts["blocked_next"][lane]:
        return "straight"
    return "left" if lane else "right"


@playproof.game
def ships(choose, rng):
    cells = set()
    for length in (4, 3):
        r, c = rng.randrange(6), rng.randrange(7 - length)
        across = rng.random() < 0.5
        cells |= {(r, c + n) if across else (c + n, r) for n in range(length)}
    sea = [["?"] * 6 for _ in range(6)]
    for shots in range(1, 37):
        unknown = [f"{'ABCDEF'[r]}{c + 1}" for r in range(6) for c in range(6) if sea[r][c] == "?"]
        name = choose({"sea": sea}, unknown)
        r, c = "ABCDEF".index(name[0]), int(name[1]) - 1
        sea[r][c] = "hit" if (r, c) in cells else "miss"
        cells.discard((r, c))
        if not cells:
            return -shots
    raise AssertionError


def ships_lines(q):
    def promise(name):
        r, c = "ABCDEF".index(name[0]), int(name[1]) - 1
        near = [q.facts["sea"][r + a][c + b] for a, b in STEPS.values() if 0 <= r + a < 6 and 0 <= c + b < 6]
        return near.count("hit"), (r + c) % 2

    return max(q.options, key=promise)


@playproof.game
def chase(choose, rng):
    me, ghost = [0, 0], [6, 6]
    for step in range(40):
        facts = {"me": {"row": me[0], "col": me[1]}, "ghost": {"row": ghost[0], "col": ghost[1]}}
        me = [min(6, max(0, a + b)) for a, b in zip(me, STEPS[choose(facts, list(STEPS))], strict=True)]
        axis = rng.randrange(2)
        ghost[axis] += (me[axis] > ghost[axis]) - (me[axis] < ghost[axis])
        if me == ghost:
            return step
    return 40


def chase_lines(q):
    me, ghost = q.facts["me"].values(), q.facts["ghost"].values()

    def away(name):
        return sum(abs(min(6, max(0, a + b)) - c) for a, b, c in zip(me, STEPS[name], ghost, strict=True))

    return max(STEPS, key=away)
