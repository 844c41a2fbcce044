"""The working copy of a state during one simulated turn, which notes every question put to the theory."""

from playproof.agents.grid.board import Level, State
from playproof.agents.grid.language import (
    BLANK,
    BLOCK,
    DIE,
    EDGE,
    ENTER,
    HIT,
    LAND,
    LEAVE,
    ME,
    MEET,
    MOTION,
    NOTHING,
    SIGHT,
    Condition,
    Rule,
    Slot,
    Theory,
    is_used_up,
    movers,
)


class Scene:
    """The mutable state of one simulated turn."""

    def __init__(self, theory: Theory, level: Level) -> None:
        self.theory, self.level = theory, level
        self.shape, self.floor = level.shape, level.floor
        self.movers = movers(theory)
        self.distance_maps: dict[tuple[int, bytes], dict[int, int]] = {}
        self._answers = dict(theory)
        self.load(level.start, 0)

    def load(self, state: State, clock: int) -> None:
        self.board, self.under = bytearray(state.board), bytearray(state.under)
        self.me, self.look, self.used, self.clock = state.me, state.look, state.used, clock
        self.facing = self.heading = state.facing  # The heading is that of whatever is moving now.
        self.carried = self.dead = False
        self.asked: list[Slot] = []

    def ask(self, slot: Slot) -> Rule:
        self.asked.append(slot)
        rule = self._answers.get(slot) or self.answer(slot)
        while rule.when and not self.holds(rule.when):
            rule = rule.otherwise or NOTHING
        return rule

    def answer(self, slot: Slot) -> Rule:
        """The theory's rule, or else a guess."""
        if slot not in self._answers:
            self._answers[slot] = self._guess(*slot)
        return self._answers[slot]

    def _guess(self, question: str, mover: int, colour: int) -> Rule:
        if question == MEET:
            return self._guess_contact(mover, colour)
        if question == SIGHT and colour == self.level.scenery:
            return BLOCK
        if question == LAND and colour != self.floor:  # Ground probably treats all things alike.
            return self.theory.get((LAND, ME, colour), NOTHING)
        if question == HIT and colour == ME:  # What destroys things probably kills.
            fates = (rule for slot, rule in self.theory.items() if slot[:2] == (HIT, mover) != (HIT, slot[2]))
            return DIE if Rule("change", self.floor) in fates else NOTHING
        return NOTHING

    def _guess_contact(self, mover: int, colour: int) -> Rule:
        if colour in (EDGE, BLANK):
            return self.theory.get((MEET, ME, colour), BLOCK)
        if mover == ME:
            return DIE if self._is_hostile(colour) else ENTER
        if colour == ME:
            return DIE if self._is_hostile(mover) else BLOCK
        if colour in self.movers or colour == self.level.scenery:
            return BLOCK
        for_me = self.theory.get((MEET, ME, colour), ENTER)
        if self.theory.get((MOTION, mover, 0), NOTHING).kind == "copy":
            return for_me
        return ENTER if for_me == ENTER else BLOCK

    def _is_hostile(self, colour: int) -> bool:
        return self.theory.get((MOTION, colour, 0), NOTHING).kind in (
            "patrol",
            "chase",
            "hunt",
            "spread",
            "drift",
        )

    def holds(self, condition: Condition) -> bool:
        kind, a, b, event = condition
        match kind:
            case "event":
                return event in self.asked
            case "hidden":
                return not self._count(a)
            case "cleared":
                return not self._count(a) and self.under[self.me] != a
            case "taken":
                return self._gone(a) > 0
            case "spare":  # An inventory needs no memory: it is what was taken less what was spent.
                return self._gone(a) > self._gone(b)
            case "odd":
                return self._gone(a) % 2 == 1
            case "clock":
                return self.clock % a == b
            case "heading":
                return self.heading == a
            case "facing":
                return self.heading == self.facing
            case "axis":
                return self.heading % 2 == a
            case "looks":
                return self.look == a
            case "on":
                return self.under[self.me] == a
            case "used":
                return self.used
            case _:
                return self.carried

    def _gone(self, colour: int) -> int:
        return self.level.start.board.count(colour) - self._count(colour)

    def _count(self, colour: int) -> int:
        """How many there are of a colour. Ground counts only while seen, but a covered pick-up counts."""
        count = self.board.count(colour)
        if is_used_up(colour, self.theory):
            count += self.under.count(colour) - (self.under[self.me] == colour)
        return count

    def lift(self, cell: int) -> None:
        ground = self.under[cell]
        if ground == BLANK:
            ground = self.floor
        rule = self.ask((LEAVE, self.board[cell], ground))
        self.board[cell] = rule.arg if rule.kind == "change" else ground
        self.under[cell] = BLANK

    def place(self, cell: int, mover: int) -> None:
        if self.under[cell] == BLANK:
            self.under[cell] = self.board[cell]
        self.board[cell] = mover
        if mover == ME:
            self.me, self.used = cell, False

    def shift(self, cell: int, target: int) -> int:
        mover = self.board[cell]
        self.lift(cell)
        self.place(target, mover)
        return target

    def change(self, cell: int, colour: int) -> None:
        """Put another colour in the place of whatever is seen in a cell."""
        if colour in self.movers:
            self.place(cell, colour)
        else:
            self.board[cell], self.under[cell] = colour, BLANK
