"""Small games that break the arcade's habits, to hold the learner to generality.

A game is a rule that changes a world in place, and a few levels drawn as text.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

from playproof.search import distances, shortest_path

STEPS = ((0, -1), (1, 0), (0, 1), (-1, 0))
USE, RESTART = 4, 5
SYMBOLS = "#.@abcdefg"


@dataclass
class World:
    tiles: dict
    me: tuple
    crates: frozenset
    facing: int = 0
    look: str = "@"
    timer: int = 0
    won: bool = False

    @classmethod
    def read(cls, text):
        tiles = {(x, y): symbol for y, row in enumerate(text.split()) for x, symbol in enumerate(row)}
        me = next(place for place, symbol in tiles.items() if symbol == "@")
        crates = frozenset(place for place, symbol in tiles.items() if symbol == "c")
        return cls(tiles | dict.fromkeys([me, *crates], "."), me, crates)

    def __hash__(self):
        return hash((tuple(self.tiles.values()), self.me, self.crates, self.facing, self.look, self.timer))

    def ahead(self, action, start=None):
        (x, y), (dx, dy) = start or self.me, STEPS[action]
        return x + dx, y + dy

    def tile(self, place):
        return self.tiles.get(place, "#")

    def walk(self, action, solid="#"):
        if action < USE and self.tile(self.ahead(action)) not in solid:
            self.me = self.ahead(action)

    def lacks(self, symbol):
        return symbol not in self.tiles.values()

    def find(self, symbol):
        return [place for place, tile in self.tiles.items() if tile == symbol]

    def beside(self, place):
        return [self.ahead(direction, place) for direction in range(USE)]


def sokoban(world, action):
    """Crates onto targets, with no border."""
    if action < USE and (crate := world.ahead(action)) in world.crates:
        beyond = world.ahead(action, crate)
        if world.tile(beyond) == "#" or beyond in world.crates:
            return
        world.crates = world.crates - {crate} | {beyond}
    world.walk(action)
    world.won = all(world.tiles[crate] == "a" for crate in world.crates)


def torus(world, action):
    """Collect everything, over the edges."""
    if action < USE:
        (x, y), (right, bottom) = world.ahead(action), max(world.tiles)
        if world.tiles[place := (x % (right + 1), y % (bottom + 1))] != "#":
            world.me, world.tiles[place] = place, "."
    world.won = world.lacks("a")


def paint(world, action):
    """Slide to the wall, painting, until no floor is bare."""
    before = None
    while world.me != before:
        before, world.tiles[world.me] = world.me, "a"
        world.walk(action)
    world.won = world.lacks(".")


def duel(world, action):
    """Defeat all by facing each and pressing `use`. The avatar's colour shows where it faces."""
    if action < USE:
        world.facing, world.look = action, "@efg"[action]
        world.walk(action, solid="#b")
    elif world.tile(world.ahead(world.facing)) == "b":
        world.tiles[world.ahead(world.facing)] = "."
    world.won = world.lacks("b")


def cave(world, action):
    """Gravity, and soil that can be dug."""
    if action in (1, 2, 3):
        world.walk(action)
        world.tiles[world.me] = "." if world.tiles[world.me] == "b" else world.tiles[world.me]
    while world.tile(world.ahead(2)) in ".a":
        world.walk(2)
    world.won = world.tile(world.me) == "a"


def dye(world, action):
    """A pool dyes the avatar, and only then will the curtain let it by."""
    world.walk(action, solid="#" if world.look == "e" else "#d")
    world.look = "e" if world.tile(world.me) == "b" else world.look
    world.won = world.tile(world.me) == "a"


def backwards(world, action):
    """Every key goes the opposite way."""
    world.walk((action + 2) % 4 if action < USE else action)
    world.won = world.tile(world.me) == "a"


def thaw(world, action):
    """A touch lights a stove, and three turns later it melts the ice all round it, and is gone."""
    if world.timer == 1:
        ((x, y),) = world.find("d")
        near = [(u, v) for u, v in world.find("e") if abs(u - x) <= 1 and abs(v - y) <= 1]
        world.tiles |= dict.fromkeys([(x, y), *near], ".")
    world.timer = max(world.timer - 1, 0)
    if action < USE and world.tile(world.ahead(action)) == "b" and not world.timer:
        world.tiles[world.ahead(action)], world.timer = "d", 3
    world.walk(action, solid="#bde")
    world.won = world.tile(world.me) == "a"


def planks(world, action):
    """Crates that touch are one plank, which moves as a whole."""
    if action < USE and (touched := world.ahead(action)) in world.crates:
        plank = distances([touched], lambda place: world.crates.intersection(world.beside(place)))
        moved = {world.ahead(action, place) for place in plank}
        if any(world.tile(place) != "." for place in moved):
            return
        world.crates = world.crates.difference(plank) | moved
    world.walk(action)
    world.won = world.tile(world.me) == "a"


def gate(world, action):
    """A bar swings a quarter turn round its post when it is pushed from the side."""
    if action < USE and (bar := world.ahead(action)) in world.crates:
        post = next(place for place in world.beside(bar) if world.tile(place) == "b")
        swung = world.ahead(action, post)
        if world.ahead(action, bar) == post or world.tile(swung) != "." or swung in world.crates:
            return
        world.crates = world.crates - {bar} | {swung}
    world.walk(action, solid="#b")
    world.won = world.tile(world.me) == "a"


def wheel(world, action):
    """No avatar: two keys turn two dials."""
    if action < 2:
        world.tiles[action, 0] = {"a": "b", "b": "d", "d": "a"}[world.tiles[action, 0]]
    world.won = world.tiles[0, 0] == world.tiles[1, 0] == "d"


class Game(NamedTuple):
    rule: Callable
    levels: tuple


MAZES = (
    "#### #@.# ##.# #a.# ####",
    "####### #@..#a# ###.#.# #...#.# #.###.# #.....# #######",
    "####### #a#...# #.#.#.# #...#@# #######",
    "######## #...#..# #.#...## #@##.#a# ##...#.# ##.#...# ########",
)
GAMES = {
    "sokoban": Game(
        sokoban,
        (
            "..... @.c.a .....",
            "..a... .c.#.. @..c.a ......",
            "a.... .#c.. ..c@. a...#",
            ".a..a. .c#c.. ...... #.@c.a",
        ),
    ),
    "torus": Game(
        torus,
        (
            "@.#. a.#a ..#.",
            ".#a.#. @#..#a .#.a..",
            "a..#.. ###### .@.#a. ..a#..",
            "a#.a#a .#.@#. ###### .a.#a.",
        ),
    ),
    "paint": Game(
        paint, ("@... ###. ###.", "@... .##. ....", "....# .##.. .##@. .....", "@..#.. ##.#.. ...... .####.")
    ),
    "duel": Game(
        duel,
        (
            "..... .@.b. .....",
            "b.... ..#.b .@#.. ....b",
            ".b.#. ...#b @.... b#...",
            "b..b.. .##... ..@.#b b.....",
        ),
    ),
    "cave": Game(
        cave,
        (
            "@... ##b# ...a",
            "..@... #b##b# ...#.. b###b# .a.#..",
            "...@.. b####b ..#... ###b## a.b...",
            ".@.... ###b#b ....#. b##### ..b.a.",
        ),
    ),
    "dye": Game(
        dye, ("b.@d.a", "b#..d. .#@.#. ....#a", "a.d... ###.#. @...#b", "...#.a .#.d.. b#@### ##....")
    ),
    "thaw": Game(
        thaw,
        (
            "@.be.a ..#e## ..####",
            "a.e... ##eb.@ ###...",
            "@..#.. ...#.a ..be.. ##e###",
            "b..@... ...#b.. ####e#e ...#.## a.eb... ##e####",
            "@.....b ..b#### ##ee### ..e.... .##b### a######",
            ".##.... a.#.... #...ee# #.##be. .##e.e# .....@.",
        ),
    ),
    "planks": Game(
        planks,
        (
            "@.c... ..c... ####.a",
            "..@.. .ccc# #.... #.... ####a",
            "a##... ...c.@ ...c.. ###c## ###.##",
            "@..### .ccc.. #.c..# #....# ###a##",
            "...c..# @..cc.# ###...# ###.### ###..a#",
            "#.#...# .@#..## ...cc.# ##..c.. ..###.. ..#.#.a",
        ),
    ),
    "gate": Game(
        gate,
        (
            "##b.# @.c.a #####",
            "a.c.@ #.b## #####",
            "#@### #cb## #..#a #....",
            "@.c..## ##b.### ##.cb## a....##",
            "a.c..#@ #.b#.#. ####.c. ####.b#",
            ".c#..#. #ba.b.. #.#.c.# #.###.. .@##... #......",
        ),
    ),
    "backwards": Game(backwards, MAZES),
    "maze": Game(lambda world, action: backwards(world, (action + 2) % 4 if action < USE else action), MAZES),
    "wheel": Game(wheel, ("ab@", "ba@")),
}


def plain(grid, moves):
    return grid


def enlarged(grid, moves):
    """Five pixels to a cell, off centre on a 64 x 64 screen."""
    screen = [[15] * 64 for _ in range(64)]
    for y in range(5 * len(grid)):
        screen[y + 7][3 : 3 + 5 * len(grid[0])] = [colour for colour in grid[y // 5] for _ in range(5)]
    return screen


def with_counter(grid, moves):
    """A bar below the board that runs down with every move."""
    width = 40
    return [*(row + [15] * (width - len(row)) for row in grid), [13 + (x >= moves) for x in range(width)]]


def after(rule, start, world, action):
    if action == RESTART:
        return start
    world = replace(world, tiles=dict(world.tiles), won=False)
    rule(world, action)
    return world


def draw(world, palette):
    right, bottom = max(world.tiles)
    shown = world.tiles | dict.fromkeys(world.crates, "c") | {world.me: world.look}
    return [[palette[shown[x, y]] for x in range(right + 1)] for y in range(bottom + 1)]


def play(agent, names, seed=0, screen=plain):
    """Each game's score in each of its levels, by the arcade's rules. Every game has colours of its own."""
    random, result, scores = Random(seed), None, {}
    for name in names:
        rule, levels = GAMES[name]
        palette = dict(zip(SYMBOLS, random.sample(range(13), len(SYMBOLS)), strict=True))
        for level in levels:
            world = start = World.read(level)
            par, moves = _par(rule, start), 0
            while not world.won and moves < max(100, 20 * par):
                grid = screen(draw(world, palette), moves)
                obs = {"grid": grid, "game": name, "part": "learn", "moves": moves, "done": False}
                world, result, moves = after(rule, start, world, agent(obs, result)), None, moves + 1
            result = {"won": world.won}
            scores.setdefault(name, []).append(par / moves if world.won else 0)
    return scores


def _par(rule, start):
    def moves(world):
        return ((action, after(rule, start, world, action)) for action in range(RESTART))

    return len(shortest_path(start, moves, lambda world: world.won))


class Field:
    """A walk from one corner to an exit in another, among things that move or flicker at random."""

    WALL, FLOOR, AVATAR, EXIT, WANDERER = 7, 3, 0, 12, 14
    DECOR = (1, 2, 4, 5, 6, 8, 9)

    def __init__(self, seed, size=9, wanderers=0, touch="harmless", flickers=0, confetti=0.0):
        self.random, self.touch, self.flickers, self.deaths = Random(seed), touch, flickers, 0
        self.size, self.me, self.exit = size, (1, 1), (size - 2, size - 2)
        inside = [(x, y) for y in range(1, size - 1) for x in range(1, size - 1)]
        self.tiles = {
            place: self.random.choice(self.DECOR) if self.random.random() < confetti else self.FLOOR
            for place in inside
        }
        self.spots = [place for place in inside if sum(place) > 4 and place != self.exit]
        self.wanderers = self.random.sample(self.spots, wanderers)

    def grid(self):
        shown = self.tiles | dict.fromkeys(self.wanderers, self.WANDERER)
        shown |= {self.exit: self.EXIT, self.me: self.AVATAR}
        return [[shown.get((x, y), self.WALL) for x in range(self.size)] for y in range(self.size)]

    def step(self, action):
        """Returns whether the exit was reached."""
        if action < USE:
            self.me = self._ahead(self.me, action, self.wanderers if self.touch == "solid" else ())
        met = self.me in self.wanderers
        barred = [self.exit, (1, 1), *[self.me] * (self.touch == "solid")]
        self.wanderers = [self._ahead(place, self.random.randrange(4), barred) for place in self.wanderers]
        died = self.touch == "deadly" and (met or self.me in self.wanderers)
        self.deaths += died
        if died or action == RESTART:
            self.me = (1, 1)
        for place in self.random.sample(self.spots, self.flickers):
            self.tiles[place] = self.random.choice((self.FLOOR, *self.DECOR))
        return self.me == self.exit

    def _ahead(self, place, action, barred):
        ahead = place[0] + STEPS[action][0], place[1] + STEPS[action][1]
        return ahead if ahead in self.tiles and ahead not in barred else place


def cross(agent, fields, limit=240):
    """The moves that each field took, or None where the limit came first."""
    result, taken = None, []
    for field in fields:
        won, moves = False, 0
        while not won and moves < limit:
            won, result, moves = field.step(agent({"grid": field.grid()}, result)), None, moves + 1
        result = {"won": won}
        taken.append(moves if won else None)
    return taken
