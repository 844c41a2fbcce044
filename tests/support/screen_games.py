"""Small games on a screen of 64 by 64 pixels, with clicks, and a timer that is drawn along the bottom.

A game is one level, made from a seed. It draws cells, by the roles of their colours, and each play
gives the roles other colours.
"""

from itertools import product
from random import Random

import numpy as np

STEPS = ((0, -1), (1, 0), (0, 1), (-1, 0))
USE, RESTART, CLICK = 4, 5, 6
FLOOR, WALL, TIMER, A, B, C, D, E, F = range(9)
KEYS = (0, 1, 2, 3)


def block(left, top, width, height):
    return [(x, y) for y in range(top, top + height) for x in range(left, left + width)]


def ahead(cell, key):
    return cell[0] + STEPS[key][0], cell[1] + STEPS[key][1]


class Game:
    size, time, actions = 9, 64, (CLICK,)

    def press(self, key):
        pass

    def click(self, cell):
        pass

    def cells(self):
        return self.tiles

    def pixels(self):
        pitch, screen = 62 // self.size, np.full((64, 64), FLOOR)
        edge = (64 - pitch * self.size) // 2
        for (x, y), role in self.cells().items():
            screen[edge + y * pitch :, edge + x * pitch :][:pitch, :pitch] = role
        return screen

    def cell_at(self, pixel):
        pitch = 62 // self.size
        return tuple((at - (64 - pitch * self.size) // 2) // pitch for at in pixel)


class Mirror(Game):
    """Clicks light the right half, which should mirror the left."""

    def __init__(self, random):
        lit = random.sample(block(0, 0, 4, 9), 6)
        self.tiles = dict.fromkeys(block(4, 0, 1, 9), WALL) | dict.fromkeys(lit, A)
        self.wanted, self.lit = {(8 - x, y) for x, y in lit}, set()

    def click(self, cell):
        self.lit ^= {cell} if cell[0] > 4 else set()

    def cells(self):
        return self.tiles | dict.fromkeys(self.lit, B)

    def won(self):
        return self.lit == self.wanted


class Copy(Game):
    """Clicks take the lower panel's tiles through three colours, until it is like the upper one."""

    size = 11

    def __init__(self, random):
        self.wanted = {cell: random.choice((A, B, C)) for cell in block(4, 6, 3, 3)}
        self.tiles = dict.fromkeys(self.wanted, A) | {(x, y - 5): c for (x, y), c in self.wanted.items()}

    def click(self, cell):
        if cell in self.wanted:
            self.tiles[cell] = A + (self.tiles[cell] - A + 1) % 3

    def won(self):
        return self.wanted.items() <= self.tiles.items()


class Thumbnail(Copy):
    """The same, but the model is drawn small in a corner."""

    def cells(self):
        return {cell: self.tiles[cell] for cell in self.wanted}

    def pixels(self):
        screen = super().pixels()
        screen[9:15, 50:56] = np.kron(np.reshape(list(self.wanted.values()), (3, 3)), np.ones((2, 2)))
        return screen


class Swap(Copy):
    """Two clicks exchange two tiles of the lower row, until it is in the order of the upper one."""

    def __init__(self, random):
        roles, self.held = [A, B, C, D, E], None
        self.wanted = dict(zip(block(3, 7, 5, 1), random.sample(roles, 5), strict=True))
        self.tiles = {(x, 3): role for (x, _), role in self.wanted.items()}
        self.tiles |= {(3 + (x - 1) % 5, y): role for (x, y), role in self.wanted.items()}

    def click(self, cell):
        if cell in self.wanted and self.held:
            self.tiles[cell], self.tiles[self.held] = self.tiles[self.held], self.tiles[cell]
        self.held = cell if cell in self.wanted and not self.held else None

    def cells(self):
        return self.tiles | ({(self.held[0], 8): F} if self.held else {})


class Order(Game):
    """Tiles go when they are clicked in a secret order, and a mistake brings them all back."""

    def __init__(self, random):
        self.order, self.gone = random.sample(list(product(range(1, 9, 2), repeat=2)), 5), 0

    def click(self, cell):
        if cell in self.order[self.gone :]:
            self.gone = self.gone + 1 if cell == self.order[self.gone] else 0

    def cells(self):
        return {cell: A + sorted(self.order).index(cell) for cell in self.order[self.gone :]}

    def won(self):
        return self.gone == len(self.order)


class Pairs(Game):
    """Two cards that are turned up one after the other stay up if they are alike."""

    def __init__(self, random):
        places = product(range(1, 9, 2), (3, 5))
        self.faces = dict(zip(places, random.sample([A, B, C, D] * 2, 8), strict=True))
        self.found, self.up = set(), []

    def click(self, cell):
        self.up = self.up if len(self.up) < 2 else []
        if cell in self.faces and cell not in (*self.found, *self.up):
            self.up.append(cell)
        if len(self.up) == 2 and self.faces[self.up[0]] == self.faces[self.up[1]]:
            self.found.update(self.up)

    def cells(self):
        return {cell: face if cell in (*self.found, *self.up) else WALL for cell, face in self.faces.items()}

    def won(self):
        return len(self.found) == len(self.faces)


class Lights(Game):
    """A click switches a lamp and its neighbours, and all should be out."""

    size = 5

    def __init__(self, random):
        self.lit = set()
        for cell in random.sample(block(0, 0, 5, 5), 5):
            self.click(cell)

    def click(self, cell):
        self.lit ^= {cell, *(ahead(cell, key) for key in KEYS)} & set(block(0, 0, 5, 5))

    def cells(self):
        return dict.fromkeys(block(0, 0, 5, 5), WALL) | dict.fromkeys(self.lit, A)

    def won(self):
        return not self.lit


class Buttons(Game):
    """Four buttons move a block to its pad, among ornaments that do nothing."""

    size = 20

    def __init__(self, random):
        self.at, self.pad, *ornaments = random.sample(list(product(range(1, 18, 3), range(1, 14, 3))), 12)
        self.buttons = {cell: key for key in KEYS for cell in block(3 + 4 * key, 17, 2, 2)}
        self.tiles = dict.fromkeys(self.buttons, C) | {cell: random.choice((D, E)) for cell in ornaments}

    def click(self, cell):
        if cell in self.buttons and (to := ahead(self.at, self.buttons[cell])) in block(0, 0, 19, 15):
            self.at = to

    def cells(self):
        return self.tiles | dict.fromkeys(block(*self.pad, 2, 2), B) | dict.fromkeys(block(*self.at, 2, 2), A)

    def won(self):
        return self.at == self.pad


class Pieces(Game):
    """A click chooses a piece and keys move it. Each belongs on the pad of its own colour."""

    size, actions, time = 10, (*KEYS, CLICK), 128

    def __init__(self, random):
        spots = random.sample(list(product(range(1, 9, 2), repeat=2)), 4)
        self.pieces, self.pads, self.chosen = spots[:2], spots[2:], 0

    def click(self, cell):
        self.chosen = self.pieces.index(cell) if cell in self.pieces else self.chosen

    def press(self, key):
        if (to := ahead(self.pieces[self.chosen], key)) in block(0, 0, 10, 10) and to not in self.pieces:
            self.pieces[self.chosen] = to

    def cells(self):
        return dict(zip(self.pads + self.pieces, (A, B, A, B), strict=True))

    def pixels(self):
        screen = super().pixels()
        for x, y in set(self.pads) - set(self.pieces):
            screen[3 + 6 * y : 7 + 6 * y, 3 + 6 * x : 7 + 6 * x] = FLOOR
        x, y = self.pieces[self.chosen]
        screen[4 + 6 * y : 6 + 6 * y, 4 + 6 * x : 6 + 6 * x] = F
        return screen

    def won(self):
        return self.pieces == self.pads


class Ring(Game):
    """Two buttons turn a ring of tiles, until the odd one is beside the mark."""

    size = 15

    def __init__(self, random):
        top = [(x, 3) for x in range(3, 12, 2)]
        self.ring = [*top, (11, 5), (11, 7), *((x, 9) for x, _ in top[::-1]), (3, 7), (3, 5)]
        self.roles = random.choices((A, B, C), k=14)
        self.roles[random.randrange(5, 12)] = D

    def click(self, cell):
        by = {(1, 12): 1, (13, 12): -1}.get(cell, 0)
        self.roles = self.roles[by:] + self.roles[:by]

    def cells(self):
        return dict(zip(self.ring, self.roles, strict=True)) | {(1, 12): E, (13, 12): F, (5, 1): D}

    def won(self):
        return self.roles[1] == D


class Parcel(Game):
    """The avatar picks up a parcel with `use`, and puts it down on a pad."""

    actions, time = (*KEYS, USE), 128

    def __init__(self, random):
        self.me, self.parcel, self.pad, *self.walls = random.sample(block(1, 1, 7, 7), 7)

    def press(self, key):
        if key == USE:
            self.parcel = None if self.parcel == self.me else self.parcel or self.me
        elif (to := ahead(self.me, key)) in block(0, 0, 9, 9) and to not in self.walls:
            self.me = to

    def cells(self):
        things = {self.pad: C, self.parcel or self.me: B, self.me: A}
        return dict.fromkeys(self.walls, WALL) | things

    def won(self):
        return self.parcel == self.pad


class Robot(Game):
    """A robot of several colours fetches a key, and then goes to a door."""

    size, actions = 12, KEYS

    def __init__(self, random):
        self.me, self.key, self.door, *walls = random.sample(block(1, 1, 10, 10), 15)
        self.walls = set(block(0, 0, 12, 12)) - set(block(1, 1, 10, 10)) | set(walls)

    def press(self, key):
        self.me = self.me if ahead(self.me, key) in self.walls else ahead(self.me, key)
        self.key = None if self.key == self.me else self.key

    def cells(self):
        return dict.fromkeys(self.walls, WALL)

    def pixels(self):
        screen = super().pixels()
        for cell, role, trim in ((self.door, C, E), (self.key, FLOOR, D), (self.me, A, B)):
            if cell:
                sprite = screen[2 + 5 * cell[1] :, 2 + 5 * cell[0] :][:5, :5]
                sprite[:] = role
                sprite[1:4, 2] = sprite[1, 1:4] = trim
        return screen

    def won(self):
        return self.me == self.door and not self.key


class Giant(Game):
    """An avatar of four cells walks to a pad, past three guards that pace to and fro."""

    size, actions = 15, KEYS

    def __init__(self, random):
        self.me, self.pad = (1, random.randrange(13)), (12, random.randrange(13))
        self.ticks = [random.randrange(28) for _ in range(3)]

    def guards(self):
        return [(5 + 2 * at, abs(tick % 28 - 14)) for at, tick in enumerate(self.ticks)]

    def press(self, key):
        self.ticks, to = [tick + 1 for tick in self.ticks], ahead(self.me, key)
        if to in block(0, 0, 14, 14) and set(block(*to, 2, 2)).isdisjoint(self.guards()):
            self.me = to

    def cells(self):
        pad, me = dict.fromkeys(block(*self.pad, 2, 2), B), dict.fromkeys(block(*self.me, 2, 2), A)
        return pad | dict(zip(self.guards(), (C, D, E), strict=True)) | me

    def won(self):
        return self.me == self.pad


class Stamp(Game):
    """Keys move a cursor, and `use` stamps its cell. The marked cells should be stamped, and no others."""

    size, actions, time = 7, (*KEYS, USE), 128

    def __init__(self, random):
        (self.me, *self.marked), self.stamped = random.sample(block(0, 0, 7, 7), 5), set()

    def press(self, key):
        if key == USE:
            self.stamped ^= {self.me}
        elif ahead(self.me, key) in block(0, 0, 7, 7):
            self.me = ahead(self.me, key)

    def cells(self):
        return dict.fromkeys(self.marked, B) | dict.fromkeys(self.stamped, C) | {self.me: A}

    def won(self):
        return self.stamped == set(self.marked)


GAMES = [
    Mirror,
    Copy,
    Thumbnail,
    Swap,
    Order,
    Pairs,
    Lights,
    Buttons,
    Pieces,
    Ring,
    Parcel,
    Robot,
    Giant,
    Stamp,
]


def levels_won(agent, make, seed=0, levels=4, moves=500):
    """How many `levels` the `agent` wins in so many `moves`. A level begins again when its time is up."""
    palette, won, age, result = np.array(Random(seed).sample(range(16), 9)), 0, 0, None

    def grid():
        screen = game.pixels()
        screen[63, : 64 - 64 * age // game.time] = TIMER
        return palette[screen]

    game = make(Random(100 * seed))
    for _ in range(moves):
        action = agent({"grid": grid(), "actions": [*game.actions, *[RESTART] * bool(age)]}, result)
        if isinstance(action, tuple):
            game.click(game.cell_at(action))
        elif action != RESTART:
            game.press(action)
        age, result = age + 1, None
        if game.won() or age == game.time:
            won, result = won + game.won(), {"won": game.won(), "grid": grid()}
        if won == levels:
            break
        if result or action == RESTART:
            game, age = make(Random(100 * seed + won)), 0
    return won
