"""A theory run as a simulator: the order of events in one turn."""

from playproof.agents.grid.board import Cause, Level, State, cells_of
from playproof.agents.grid.contact import GONE, travel, use
from playproof.agents.grid.effects import causes_of, take_effect
from playproof.agents.grid.language import (
    BLANK,
    CAUSES,
    IDLE,
    LOOK,
    ME,
    MEET,
    MOTION,
    NOTHING,
    RECOLOUR,
    REST,
    RESTART,
    STEER,
    THREAT,
    USE,
    Rule,
    Slot,
    Theory,
)
from playproof.agents.grid.motion import move_all
from playproof.agents.grid.scene import Scene

_BY_THEMSELVES = {MOTION, THREAT, RECOLOUR, *CAUSES}  # The slots that no move of the avatar asks about.


def _is_set_off(rule: Rule) -> bool:
    return bool(rule.when and rule.when.event and rule.when.event[1] == ME)


def _is_counted(rule: Rule) -> bool:
    return bool(rule.when and rule.when.kind in ("hidden", "cleared", "taken"))


class Model:
    """A simulator of one level under a theory."""

    def __init__(self, theory: Theory, level: Level) -> None:
        self.level, self.scene = level, Scene(theory, level)
        unasked = (slot for slot in theory if slot[0] in _BY_THEMSELVES)
        present = [slot for slot in unasked if slot[1] in level.homes and theory[slot] != NOTHING]
        self._motions = [slot for slot in present if slot[0] == MOTION]
        self._threats = [slot for slot in present if slot[0] == THREAT]
        recolours = [slot for slot in present if slot[0] == RECOLOUR]
        # What the avatar sets off happens before other things move. What a count decides is checked twice.
        switches = [slot for slot in recolours if _is_set_off(theory[slot])]
        self._recolours = [slot for slot in recolours if slot not in switches]
        self._switches = switches + [
            slot for slot in recolours if self._motions and _is_counted(theory[slot])
        ]
        # The causes that are still to have an effect.
        effects = [slot for slot in present if slot[0] in CAUSES]
        self.pending = {(kind, colour, age) for kind, colour, delay in effects for age in range(delay)}
        self._causing = {colour for _, colour, _ in effects}
        self.waits = theory.get((IDLE, 0, 0), NOTHING) != NOTHING

    def step(self, state: State, action: int) -> State:
        """The next state. Afterwards the scene tells what was asked, and whether the avatar died."""
        scene = self.scene
        scene.load(state, state.clock - state.idled if self.waits else state.clock)
        if action == RESTART:
            return self.level.start
        if action == USE:
            use(scene)
        else:
            self._walk(action)
        facing = state.facing if action == USE else action
        idle = self.waits and scene.board == state.board and not self._did_something(action)
        headings = state.headings if idle else self._run_world(state, action)
        causes = self._run_effects(state, action) if self._causing else ()
        if scene.dead or self._is_in_danger():
            scene.dead = True
            return self.level.start
        scene.asked.append((REST, ME, scene.under[scene.me]))
        board, under = bytes(scene.board), bytes(scene.under)
        clock, idled = state.clock + 1, state.idled + idle
        return State(board, under, scene.me, scene.look, facing, scene.used, clock, idled, headings, causes)

    def _run_effects(self, before: State, action: int) -> tuple[Cause, ...]:
        scene = self.scene
        board = bytes(scene.board)
        take_effect(scene, causes := causes_of(before, action, board, self.level, self._causing))
        if scene.board != board:  # An effect may be the cause of another.
            causes = causes_of(before, action, bytes(scene.board), self.level, self._causing)
        return tuple(cause for cause in causes if cause[0] in self.pending)

    def _walk(self, key: int) -> None:
        scene = self.scene
        rule = scene.ask((STEER, ME, key))
        direction = rule.arg if rule.kind == "steer" else key
        for _ in range(rule.arg if rule.kind == "stride" else 1):
            if scene.dead or travel(scene, scene.me, direction) == GONE:
                break
        if (rule := scene.ask((LOOK, ME, key))).kind == "look":
            scene.look = rule.arg

    def _did_something(self, action: int) -> bool:
        scene = self.scene
        copied = action != USE and any(scene.theory[slot].kind == "copy" for slot in self._motions)
        triggers = [scene.theory[slot].when for slot in self._switches]
        return copied or any(when and when.event in scene.asked for when in triggers)

    def _run_world(self, before: State, action: int) -> tuple[tuple[int, int], ...]:
        if self._switches:
            self._recolour(self._switches)
        headings = tuple(sorted(move_all(self.scene, self._motions, before, action))) if self._motions else ()
        if self._recolours:
            self._recolour(self._recolours)
        return headings

    def _recolour(self, slots: list[Slot]) -> None:
        """Change the colours all at once, so that two can change places."""
        scene = self.scene
        changes = []
        for slot in slots:
            _, old, new = slot
            if (kind := scene.ask(slot).kind) == "recolour":
                changes += [
                    (layer, cell, new)
                    for layer in (scene.board, scene.under)
                    for cell in cells_of(layer, old)
                ]
            elif kind == "restore":
                homes = self.level.homes.get(new, ())
                layers = (scene.board, scene.under)
                changes += [(layer, cell, new) for layer in layers for cell in homes if layer[cell] == old]
        for layer, cell, new in changes:
            layer[cell] = new
            if layer is scene.board and new not in scene.movers:
                scene.under[cell] = BLANK

    def _is_in_danger(self) -> bool:
        scene = self.scene
        ground = (MEET, ME, scene.under[scene.me])
        rule = scene.theory.get(ground)
        if rule and not rule.when and rule.kind in ("die", "burn"):
            scene.asked.append(ground)
            return True
        return bool(self._threats) and any(map(self._threatens, self._threats))

    def _threatens(self, slot: Slot) -> bool:
        """A threat reaches one cell, or with 16 added over any floor, in the directions of its low bits."""
        scene = self.scene
        rule = scene.ask(slot)
        for way in range(4) if rule.kind == "threat" else ():
            for cell in scene.shape.ray(scene.me, way) if rule.arg >> way & 1 else ():
                if scene.board[cell] == slot[1]:
                    return True
                if scene.board[cell] != scene.floor or rule.arg < 16:
                    break
        return False
