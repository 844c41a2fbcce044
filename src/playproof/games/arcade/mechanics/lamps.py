"""The mechanic "lamps"."""

from playproof.games.arcade.engine.mechanic import Kit, Mechanic
from playproof.games.arcade.engine.scene import FLOOR, Scene


class Lamps(Mechanic, frozen=True):
    """Walking into a lamp switches it and the lamps beside it. Once all are lit, the gates are gone."""

    dark: str
    lit: str
    gate: str

    def kit(self) -> Kit:
        lamps = self.dark + self.lit
        basics = self.gate + self.dark + lamps
        return Kit(basics, (self.dark, self.lit), most=7, barriers=self.gate, in_line=self.lit, patches=lamps)

    def solid(self) -> str:
        return self.things()

    def bump(self, scene: Scene, cell: int, step: int) -> None:
        switched = {self.dark: self.lit, self.lit: self.dark}
        if scene.top[cell] not in switched:
            return
        for lamp in (cell, *(cell + side for side in scene.steps)):
            if scene.top[lamp] in switched:
                scene.put(lamp, switched[scene.top[lamp]])
        if self.dark not in scene.ground:
            scene.change(self.gate, FLOOR)
