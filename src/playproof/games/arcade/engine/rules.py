"""The one engine: any mechanics, over immutable states."""

from collections.abc import Sequence

from playproof.games.arcade.engine.mechanic import Mechanic
from playproof.games.arcade.engine.scene import EXIT, FLOOR, PLAYER, WALL, Scene

ACTIONS = ("up", "right", "down", "left", "use", "restart")
USE, RESTART = 4, 5

State = tuple[int, str, str, str]  # the first four fields of a scene; a bare tuple, since searches make many
WON: State = (-1, "", "", "")


class Engine:
    """The rules of one layout, which is its rows joined together and has a wall all round."""

    def __init__(self, layout: str, width: int, rules: Sequence[Mechanic]) -> None:
        self._width = width
        self._steps = (-width, 1, width, -1, 0)
        self._owners = {thing: rule for rule in rules for thing in rule.things()}
        self._carriers = {thing: rule.carry for thing, rule in self._owners.items() if rule.has("carry")}
        self._uses = [rule.use for rule in rules if rule.has("use")]
        self._ticks = [rule.tick for rule in rules if rule.has("tick")]
        pieces = "".join(rule.pieces() for rule in rules)
        self._solid = WALL + pieces + "".join(rule.solid() for rule in rules)
        # Otherwise `use` changes nothing, and a search need not try it.
        self.useful_actions = range(USE + 1 if self._uses or self._ticks else USE)
        ground = top = layout.replace(PLAYER, FLOOR)
        for piece in pieces:
            ground = ground.replace(piece, FLOOR)
        self.start: State = (layout.index(PLAYER), ground, top, "")

    def step(self, state: State, action: int) -> State:
        if action == RESTART:
            return self.start
        player, ground, top, bag = state
        step = self._steps[action]
        ahead = top[player + step] if step else None
        if ahead == EXIT:
            return WON
        if ahead == FLOOR:
            player += step
        if not self._ticks and ahead in (FLOOR, WALL):  # most moves, so they skip the scene
            return player, ground, top, bag
        scene = Scene(player, ground, top, bag, self._width, self._solid, self._carriers)
        if ahead is None:
            for use in self._uses:
                use(scene)
        elif ahead not in (FLOOR, WALL):
            self._meet(scene, step)
        if scene.player != player:
            underfoot = scene.ground[scene.player]
            if underfoot == EXIT:
                return WON
            if underfoot in self._owners and underfoot not in self._solid:
                self._owners[underfoot].enter(scene)
        for tick in self._ticks:
            tick(scene, step)
        return self.start if scene.dead else (scene.player, scene.ground, scene.top, scene.bag)

    def _meet(self, scene: Scene, step: int) -> None:
        cell = scene.player + step
        if scene.top[cell] in self._solid:
            self._owners[scene.top[cell]].bump(scene, cell, step)
            if scene.top[cell] in self._solid:
                return
        is_carried = scene.ground[cell] in self._carriers
        scene.player = scene.carried(cell, step, scene.is_walkable) if is_carried else cell
