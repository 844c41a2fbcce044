"""What can make a difference under a theory, and so is worth a search's while."""

from math import lcm

from playproof.agents.grid.board import NOWHERE, OUTSIDE, State
from playproof.agents.grid.language import MOTION, NOTHING, RECOLOUR, USE_FACING, USE_ON, USED, USES, branches
from playproof.agents.grid.model import Model


class Relevance:
    """The parts of a state that a theory depends on."""

    def __init__(self, model: Model) -> None:
        theory, level = model.scene.theory, model.level
        self._shape, self._waits, self._pending = level.shape, model.waits, model.pending
        active = {slot: rule for slot, rule in theory.items() if rule != NOTHING}
        present = {slot: rule for slot, rule in active.items() if slot[1] in level.homes}
        conditions = [
            branch.when
            for slot, rule in present.items()
            if slot[0] != RECOLOUR or slot[1] != level.floor or slot[2] in level.homes
            for branch in branches(rule)
            if branch.when
        ]
        self._period = lcm(*(when.a for when in conditions if when.kind == "clock"))
        self._minds_use = any(when.kind == "used" for when in conditions)
        self._minds_facing = any(when.kind == "facing" for when in conditions) or any(
            (slot[0], rule.kind) == (USE_ON, "leap") for slot, rule in active.items()
        )
        # `use` is worth planning with if it does something, even if that is only to let time pass.
        self.has_use = (
            any(slot[0] in (MOTION, USED, *USES) for slot in present)
            or bool(model.pending)
            or any(slot[0] == RECOLOUR and not rule.when for slot, rule in present.items())
            or any(when.kind in ("used", "clock") for when in conditions)
            or any(when.event and when.event[0] in USES for when in conditions)
        )
        self.worth_facing = {slot[2] for slot in active if slot[0] == USE_FACING}
        self._patrols = {
            slot[1] for slot, rule in present.items() if (slot[0], rule.kind) == (MOTION, "patrol")
        }

    def reduced(self, state: State) -> State:
        """The state without what this theory ignores, so that a search meets each situation once."""
        board, under, me, look, facing, used, clock, idled, headings, causes = state
        if not self._minds_facing and facing != NOWHERE:
            ahead = self._shape.next[facing][me]
            if ahead == OUTSIDE or board[ahead] not in self.worth_facing:
                facing = NOWHERE
        clock = (clock - idled if self._waits else clock) % self._period
        headings = headings and tuple(pair for pair in headings if board[pair[0]] in self._patrols)
        causes = causes and tuple(cause for cause in causes if cause[0] in self._pending)
        return State(board, under, me, look, facing, used and self._minds_use, clock, 0, headings, causes)
