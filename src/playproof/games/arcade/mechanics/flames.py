"""The mechanic "flames"."""

from playproof.games.arcade.engine.mechanic import Kit, Mechanic
from playproof.games.arcade.engine.scene import Scene


class Flames(Mechanic, frozen=True):
    """With every move ash turns to ember, ember to flame and flame to ash. A flame kills."""

    ash: str
    ember: str
    flame: str

    def kit(self) -> Kit:
        return Kit(self.flame, (self.ash, self.ember, self.flame), most=10, barriers=self.things())

    def enter(self, scene: Scene) -> None:
        scene.dead |= scene.ground[scene.player] == self.flame

    def tick(self, scene: Scene, step: int) -> None:
        scene.change(self.ash + self.ember + self.flame, self.ember + self.flame + self.ash)
        self.enter(scene)
