"""The edits to a theory that are worth trying, given one turn that it got wrong."""

from collections import Counter
from collections.abc import Iterable, Iterator

from playproof.agents.grid.board import State, cells_of, differences
from playproof.agents.grid.effects import causes_of, effects_for
from playproof.agents.grid.episode import Step
from playproof.agents.grid.language import (
    BLOCK,
    BOUNCE,
    CAUSES,
    DIE,
    DIRECTIONS,
    DOWN,
    EDGE,
    ENTER,
    HIT,
    IDLE,
    LAND,
    LEAVE,
    LOOK,
    ME,
    MEET,
    MOTION,
    NOTHING,
    RECOLOUR,
    SIGHT,
    STEER,
    THREAT,
    USE,
    USE_AFAR,
    USE_ON,
    USES,
    Condition,
    Rule,
    Slot,
    Theory,
)
from playproof.agents.grid.motion import COPIES, HUNT_ORDERS, MOST_OF_A_KIND, PAUSES


def _rules(kind: str, args: Iterable[int]) -> list[Rule]:
    return [Rule(kind, arg) for arg in args]


_SHOVES = [Rule("push"), Rule("kick"), Rule("swap"), Rule("hop")]
_CARRIES = [Rule("onward"), *_rules("force", DIRECTIONS), *_rules("turn", (1, 2, 3)), *_rules("leap", (2, 3))]
_FALLS = [*_rules("drift", (DOWN, 0, 1, 3)), *_rules("fall", (DOWN, 0, 1, 3))]
_MOTIONS = [
    *_rules("patrol", (2, 1, 3, 2 + PAUSES, 1 + PAUSES, 3 + PAUSES)),
    *_rules("chase", range(8)),
    *_rules("hunt", range(len(HUNT_ORDERS))),
    *_rules("flee", range(4)),
    *_rules("copy", range(len(COPIES))),
    *_rules("trail", (1, 0)),
    *_FALLS,
    Rule("spread"),
]
_THREATS = _rules("threat", (15, 31, 21, 26, 17, 18, 20, 24))
_CLOCKS = [Condition("clock", period, phase) for period in (2, 3, 4, 5, 6) for phase in range(period)]


class Proposals:
    """The candidate edits for one turn that a theory got wrong."""

    def __init__(self, theory: Theory, step: Step, predicted: State) -> None:
        self._theory, self._step, self._predicted = theory, step, predicted
        before, after = step.before, step.after
        self._died = after is step.level.start
        wrong = [] if self._died else differences(predicted.board, after.board)
        self._colours = sorted(colour for colour in set(before.board) if colour < ME)
        self._appeared = sorted({after.board[cell] for cell in wrong if after.board[cell] < ME})
        self._involved = {
            board[cell] for cell in wrong for board in (before.board, predicted.board, after.board)
        }
        pairs = {
            (board[cell], after.board[cell]) for cell in wrong for board in (before.board, predicted.board)
        }
        self._recolourings = sorted(pair for pair in pairs if pair[0] != pair[1] and max(pair) < ME)
        changes = Counter(
            (before.board[cell], after.board[cell]) for cell in differences(before.board, after.board)
        )
        everywhere = [
            (old, new)
            for (old, new), count in sorted(changes.items())
            if not self._died and max(old, new) < ME and count >= before.board.count(old) - 1
        ]
        # Colours that take each other's places, wherever they are.
        self._cycle = [
            (old, new) for old, new in everywhere if any(a == new or b == old for a, b in everywhere)
        ]
        self._new_looks = _rules("look", {after.look} - {predicted.look})

    def first_edits(self, asked: Iterable[Slot]) -> Iterator[Theory]:
        scenery = self._step.level.scenery
        slots = [*asked, (IDLE, 0, 0), (MOTION, ME, 0)]
        if self._step.action == USE:
            slots.append((SIGHT, ME, scenery))
        board = self._step.before.board
        for colour in self._colours:
            if colour != self._step.level.floor and board.count(colour) <= MOST_OF_A_KIND:
                if self._died or colour in self._involved:
                    slots.append((MOTION, colour, 0))
                if self._died:
                    slots.append((THREAT, colour, 0))
        yield from self.edits(slots)
        yield from self._two_faced_edits()
        yield from self._recolour_edits(list(dict.fromkeys(asked)))

    def effects(self) -> Iterator[Theory]:
        level, before, action, after = self._step[:4]
        if self._predicted is not level.start:
            causes = causes_of(before, action, self._predicted.board, level)
            yield from effects_for(causes, self._predicted, after, level)

    def edits(self, slots: Iterable[Slot]) -> Iterator[Theory]:
        for slot in dict.fromkeys(slots):
            for rule in self._answers(slot):
                if rule != self._theory.get(slot, None if slot[0] in (MEET, SIGHT, LAND, HIT) else NOTHING):
                    yield {slot: rule}

    def _answers(self, slot: Slot) -> list[Rule]:
        question, mover, colour = slot
        changes = _rules("change", self._appeared)
        if question == MEET:
            if colour in (EDGE, ME):
                return [BLOCK, DIE, Rule("wrap")]
            if colour == self._step.level.floor:
                return [BLOCK, ENTER, *_rules("change" if mover == ME else "merge", self._appeared)]
            own = [Rule("burn")] if mover == ME else _rules("merge", sorted({colour, *self._appeared}))
            return [
                BLOCK,
                ENTER,
                DIE,
                *own,
                *_SHOVES,
                *changes,
                *(self._bodily(colour) if mover == ME else ()),
            ]
        if question in (LAND, USE_ON):
            ends = [end for end in self._colours if self._step.before.board.count(end) <= 2]
            moves = [*_CARRIES, *_rules("warp through", ends)]
            if question == USE_ON:
                moves = [*_rules("leap", (2, 3)), *_rules("exchange", ends)]
            return [NOTHING, *_rules("warp", ends), *moves, *self._new_looks]
        if question in USES:
            if colour == self._step.level.floor:
                return [NOTHING, *changes]
            from_afar = [Rule("pull"), Rule("reach")] if question == USE_AFAR else []
            return [NOTHING, *changes, *_SHOVES, *from_afar]
        if question == MOTION:
            return [NOTHING, *(_FALLS if mover == ME else _MOTIONS)]
        return {
            LEAVE: [NOTHING, *changes],
            HIT: [NOTHING, DIE] if colour == ME else [NOTHING, *changes],
            STEER: [NOTHING, *_rules("steer", DIRECTIONS), *_rules("stride", (0, 2, 3))],
            LOOK: [NOTHING, *self._new_looks],
            THREAT: [NOTHING, *_THREATS],
            RECOLOUR: [NOTHING],
            SIGHT: [NOTHING, BLOCK],
            BOUNCE: [NOTHING, *changes, *_rules("rebound", self._appeared)],
            IDLE: [NOTHING, Rule("wait")],
        }.get(question, [NOTHING] if question in CAUSES else [])

    def _bodily(self, colour: int) -> list[Rule]:
        """The ways in which an object of several cells can move: along, or round a colour beside it."""
        (shape, _, floor, scenery, _), board = self._step.level, self._step.before.board
        beside = {board[near] for cell in cells_of(board, colour) for _, near in shape.neighbours(cell)}
        pivots = sorted(beside - {ME, colour, floor, scenery})
        return [Rule("push whole"), *_rules("rotate", pivots), *_rules("sweep", pivots)]

    def _two_faced_edits(self) -> Iterator[Theory]:
        """Two colours may be one thing going there and back, which no edit of a single rule would show."""
        level, theory = self._step.level, self._theory
        pairs = [
            (slot[1], rule.arg) for slot, rule in theory.items() if slot[0] == BOUNCE and rule != NOTHING
        ]
        pairs += [slot[1:] for slot in theory if slot[0] == RECOLOUR]
        for a, b in dict.fromkeys(self._recolourings[:6] + pairs):
            if a != b and {a, b} & self._involved and not {a, b} & {level.floor, level.scenery}:
                turns: Theory = {(BOUNCE, a, 0): Rule("change", b), (BOUNCE, b, 0): Rule("change", a)}
                turns |= {slot: NOTHING for slot in ((RECOLOUR, a, b), (RECOLOUR, b, a)) if slot in theory}
                for patrol in _rules("patrol", (2 + PAUSES, 2)):
                    yield {(MOTION, a, 0): patrol, (MOTION, b, 0): patrol} | turns

    def _recolour_edits(self, asked: list[Slot]) -> Iterator[Theory]:
        level = self._step.level
        events = [slot for slot in asked if slot[0] in (MEET, LAND, LEAVE, *USES) and slot[2] != level.floor]
        events += [slot for slot in asked if slot[0] == USE_ON and slot not in events]
        triggers = [None, *(Condition("event", event=slot) for slot in events)]
        triggers += [when for when in _CLOCKS if when.b in self._ticks(when.a)]
        states = [
            Condition(kind, colour) for kind in ("hidden", "cleared", "taken") for colour in self._scarce()
        ]

        def rule(old: int, when: Condition | None) -> Rule:
            # Floor turns only into what has been there before.
            return Rule("restore" if old == level.floor else "recolour", 0, when)

        for when in triggers if len(self._cycle) > 1 else ():
            yield {(RECOLOUR, old, new): rule(old, when) for old, new in self._cycle}
        for old, new in self._recolourings[:6]:
            there, back = (RECOLOUR, old, new), (RECOLOUR, new, old)
            for when in triggers:
                yield {there: rule(old, when), back: rule(new, when)}
                yield {there: rule(old, when)}
                yield {there: Rule("restore", 0, when)}
            for when in states:
                yield {there: rule(old, when), back: Rule("nothing", 0, when, rule(new, None))}
                yield {back: rule(new, when), there: Rule("nothing", 0, when, rule(old, None))}
                yield {there: rule(old, when)}

    def _ticks(self, period: int) -> tuple[int, int]:
        before = self._step.before
        return before.clock % period, (before.clock - before.idled) % period

    def _scarce(self) -> list[int]:
        return sorted(
            colour for colour in set(self._step.level.start.board) - {self._step.level.floor} if colour < ME
        )

    def conditions(self, slot: Slot) -> list[Condition]:
        """What the answer to a slot might depend on."""
        if slot[0] == MOTION:
            return _CLOCKS[:5] + [Condition(kind, c) for kind in ("hidden", "taken") for c in self._scarce()]
        return [
            *(Condition("spare", colour, slot[2]) for colour in self._scarce() if colour != slot[2]),
            *(
                Condition(kind, colour)
                for kind in ("hidden", "taken", "on", "odd")
                for colour in self._scarce()
            ),
            *(Condition("heading", direction) for direction in DIRECTIONS),
            *(
                Condition("looks", look)
                for look in sorted({self._step.before.look, self._step.level.start.look})
            ),
            *(Condition("axis"), Condition("carried"), *_CLOCKS[:5]),
            *([Condition("used")] if slot[0] == LEAVE else []),
            *([Condition("facing")] if slot[0] == USE_AFAR else []),
        ]
