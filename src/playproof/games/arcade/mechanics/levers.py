"""The mechanic "levers"."""

from playproof.games.arcade.engine.mechanic import Kit, Mechanic
from playproof.games.arcade.engine.scene import Scene


class Levers(Mechanic, frozen=True):
    """`use` beside a lever opens the shut gates and shuts the open ones."""

    lever: str
    shut: str
    open: str

    def kit(self) -> Kit:
        gates = self.shut + self.open
        extras = (self.open + self.lever, self.shut + self.lever, self.shut, self.open)
        return Kit(self.shut + self.lever, extras, most=9, barriers=gates)

    def solid(self) -> str:
        return self.lever + self.shut

    def use(self, scene: Scene) -> None:
        if any(scene.top[scene.player + step] == self.lever for step in scene.steps):
            scene.change(self.shut + self.open, self.open + self.shut)
