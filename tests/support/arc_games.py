"""Small games for the ARC-AGI-3 engine, written into a folder as its toolkit stores them."""

import json

_COMMON = """
from arcengine import ARCBaseGame, Camera, Level, Sprite

def thing(colour, x, y, name):
    return Sprite([[colour]], name=name, x=x, y=y, layer=name == "me")

def camera():
    return Camera(width=8, height=8, background=5, letter_box=5)
"""

# Walk to the goal. The pit above the start loses, and undo takes a step back.
WALK = """
class Walk(ARCBaseGame):
    def __init__(self):
        ends = [(3, 1), (1, 5), (5, 4)]
        levels = [Level([thing(9, 1, 1, "me"), thing(14, *at, "goal"), thing(8, 1, 0, "pit")]) for at in ends]
        super().__init__("walk", levels, camera(), available_actions=[1, 2, 3, 4, 7])

    def on_set_level(self, level):
        self.path = [(1, 1)]

    def step(self):
        me, goal = (self.current_level.get_sprites_by_name(name)[0] for name in ("me", "goal"))
        dx, dy = {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}.get(self.action.id.value, (0, 0))
        if self.action.id.value == 7:
            self.path = self.path[:-1] or self.path
        elif (dx or dy) and 0 <= me.x + dx < 8 and 0 <= me.y + dy < 8:
            self.path.append((me.x + dx, me.y + dy))
        me.set_position(*self.path[-1])
        if self.path[-1] == (1, 0):
            self.lose()
        elif self.path[-1] == (goal.x, goal.y):
            self.next_level()
        self.complete_action()
"""

# Click every dot away. The second level's two dots touch, and so look like one object.
DOTS = """
class Dots(ARCBaseGame):
    def __init__(self):
        dots = [[(1, 1), (5, 2)], [(2, 6), (3, 6)]]
        levels = [Level([thing(11, *at, "dot") for at in each]) for each in dots]
        super().__init__("dots", levels, camera(), available_actions=[6])

    def step(self):
        if self.action.id.value == 6:
            level, data = self.current_level, self.action.data
            for dot in level.get_sprites():
                if (dot.x, dot.y) == (data["x"] // 8, data["y"] // 8):
                    level.remove_sprite(dot)
            if not level.get_sprites():
                self.next_level()
        self.complete_action()
"""

WALK_BASELINES = [3, 4, 7]


def write_game(folder, name, source, version="v1", **metadata):
    place = folder / name / version
    place.mkdir(parents=True)
    (place / f"{name}.py").write_text(_COMMON + source)
    (place / "metadata.json").write_text(json.dumps({"game_id": f"{name}-{version}", **metadata}))


def write_games(folder):
    """Only `walk` has human baselines."""
    write_game(folder, "walk", WALK, baseline_actions=WALK_BASELINES)
    write_game(folder, "dots", DOTS)
    return f"arc:{folder}"
