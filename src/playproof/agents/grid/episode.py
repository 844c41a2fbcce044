"""One level as it was played, and its reading under a theory."""

from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from playproof.agents.grid.board import Level, Shape, State, cells_of, count_differences, differences
from playproof.agents.grid.effects import causes_of
from playproof.agents.grid.goals import Facts, facts_of
from playproof.agents.grid.language import BLANK, ME, RESTART, USE, Slot, Theory, movers
from playproof.agents.grid.model import Model
from playproof.agents.grid.motion import MOST_OF_A_KIND
from playproof.agents.grid.noise import Harm, NoiseMask

_WORST_ERROR = 40
_OPENING = 40  # The pictures that settle which colour is floor.


class Step(NamedTuple):
    """One turn as it was played: the states before and after an action."""

    level: Level
    before: State
    action: int
    after: State
    asked: tuple[Slot, ...]  # Empty if the theory had no say: in a restart, or when noise got in the way.
    error: float
    muddled: frozenset[tuple[int, int]]  # (predicted, seen) for the cells in error, unless by a death.
    strays: frozenset[int] = frozenset()  # Colours that turned up unforeseen, away from the avatar.


def error_of(predicted: State, seen: State, level: Level) -> float:
    """How far the `predicted` state is from the one that was `seen`."""
    if predicted.board == seen.board:
        return 0 if predicted.look == seen.look else 2
    if seen is level.start:  # An unforeseen death, in which no cell is a clue.
        return 5
    return (
        1 + (predicted.look != seen.look) + min(count_differences(predicted.board, seen.board), _WORST_ERROR)
    )


class Episode:
    """The pictures and actions of one level, and the states that a theory reads into them."""

    def __init__(self, shape: Shape, picture: bytes) -> None:
        self.shape = shape
        self.seen = [picture]
        self.pictures = [picture]  # As seen, but without the noise.
        self.noise: frozenset[int] = frozenset()
        self.noise_mask: NoiseMask | None = None
        self.harm = Harm()
        self.actions: list[int] = []  # A won level has one more than it has steps.
        self.won = False
        self.steps: list[Step] = []
        self.state: State | None = None  # None until the avatar is found.

    def hide(self, noise: Collection[int], looks: Collection[int], floor: int | None) -> None:
        """Draw the pictures again without these colours. They then need to be read."""
        self.noise = frozenset(noise)
        self.noise_mask = (
            NoiseMask(self.noise, looks, floor, self.seen) if noise and floor is not None else None
        )
        self.pictures = list(map(self.noise_mask, self.seen) if self.noise_mask else self.seen)

    def read(self, theory: Theory, looks: Collection[int], floor: int | None) -> None:
        """Work out every state afresh. Hindsight tells what lay under things and where they were heading."""
        self.steps, self.state, self.harm = [], None, Harm()
        self._looks = looks
        self._facts: set[Facts] = set()
        self._steps_noted = 0
        if not any(look in self.pictures[0] for look in looks):
            return
        floor = self._floor(floor)
        self.state = start = self._opening(movers(theory), floor)
        homes = {colour: set(cells_of(start.board, colour)) for colour in set(start.board)}
        scenery = max(sorted(homes.keys() - {floor}), key=start.board.count)
        self.level = Level(self.shape, start, floor, scenery, homes)
        for picture in dict.fromkeys(self.pictures):
            self._note_homes(picture)
        self.model = Model(theory, self.level)
        for action, picture in zip(self.actions, self.pictures[1:], strict=False):
            self._follow(self.state, action, picture)

    def add(self, action: int, picture: bytes) -> None:
        self.actions.append(action)
        self.seen.append(picture)
        self.pictures.append(self.noise_mask(picture) if self.noise_mask else picture)
        if self.state:
            self._follow(self.state, action, self.pictures[-1])

    def culprits(self, action: int) -> set[int]:
        """The noise to blame, if this action has lost the level."""
        return self._culprits(self.state, self.model.step(self.state, action)) if self.state else set()

    def correct(self, action: int) -> None:
        """Record that the last action was really `action`."""
        self.actions[-1] = action
        self._follow(self.steps.pop().before, action, self.pictures[-1])

    def facts(self) -> set[Facts]:
        """What held in each turn that did not win."""
        for step in self.steps[self._steps_noted :]:
            if not step.error or step.after is not self.level.start:
                self._facts.add(facts_of(step.asked, step.after, self.model.scene.theory))
        self._steps_noted = len(self.steps)
        return self._facts

    def _note_homes(self, picture: bytes) -> None:
        for cell in differences(self.pictures[0], picture):
            self.level.homes.setdefault(picture[cell], set()).add(cell)

    def _floor(self, known: int | None) -> int:
        """The usual ground: as in earlier levels, or the commonest that the avatar was seen to stand on."""
        first = self.pictures[0]
        if known is not None and known in first:
            return known
        changes = (
            pair
            for before, after in pairwise(self.pictures[:_OPENING])
            for cell in differences(before, after)
            for pair in ((before[cell], after[cell]), (after[cell], before[cell]))
        )
        trodden = {ground for top, ground in changes if top in self._looks and ground not in self._looks}
        inner = set(first) - {first[0], *self._looks}
        return max(sorted(trodden or inner or {BLANK}), key=first.count)

    def _opening(self, things: set[int], floor: int) -> State:
        first = self.pictures[0]
        me = self._first_avatar()
        board, under = bytearray(first), bytearray([BLANK]) * len(first)
        board[me] = ME
        for cell in (cell for colour in things for cell in cells_of(board, colour)):
            grounds = (picture[cell] for picture in self.pictures)
            under[cell] = next((c for c in grounds if c not in things and c not in self._looks), floor)
        headings: dict[int, int] = {}
        for second, third in pairwise(self.pictures[1:3]):
            turned = self._moves(second, third, floor)
            headings |= {
                start: (way + 2) % 4 for start, way, _ in turned if first[start] not in (floor, second[start])
            }
        for picture in self.pictures[3:0:-1]:
            moves = self._moves(first, picture, floor)
            headings.update({start: way for start, way, _ in moves if start != me})
        return State(bytes(board), bytes(under), me, first[me], headings=tuple(sorted(headings.items())))

    def _first_avatar(self) -> int:
        """The cell that follows the keys, of several that look like the avatar."""
        first = self.pictures[0]
        cells = [cell for look in sorted(self._looks) for cell in cells_of(first, look)][:MOST_OF_A_KIND]

        def obedience(cell: int) -> int:
            count = 0
            for action, picture in zip(self.actions[:12], self.pictures[1:], strict=False):
                ahead = self.shape.next[action][cell] if action < USE else -1
                if ahead >= 0 and picture[ahead] in self._looks:
                    cell, count = ahead, count + 1
                elif picture[cell] not in self._looks:
                    break
            return count

        return max(cells, key=obedience)

    def _moves(self, before: bytes, after: bytes, floor: int) -> list[tuple[int, int, int]]:
        """The (from, direction, to) of whatever seems to have moved by one cell."""
        changed = differences(before, after)
        return [
            (start, way, end)
            for start in (changed if len(changed) <= _WORST_ERROR else ())
            for way, end in self.shape.neighbours(start)
            if before[start] != floor and before[end] != before[start] == after[end]
        ]

    def _follow(self, before: State, action: int, picture: bytes) -> None:
        predicted = self.model.step(before, action)
        if self.noise and predicted is not self.level.start and picture != self.pictures[0]:
            picture = self._as_expected_under_noise(picture, predicted)
        after = self._reconcile(before, action, predicted, picture)
        if self.noise and action != RESTART and self._blame_noise(before, predicted, after):
            self.steps.append(Step(self.level, before, action, after, (), 0, frozenset()))
            self.state = after
            return
        error = error_of(predicted, after, self.level)
        wrong = differences(predicted.board, after.board) if error and after is not self.level.start else ()
        muddled = frozenset((predicted.board[cell], after.board[cell]) for cell in wrong)
        # What merely comes back into view is no stray.
        strays = frozenset(
            after.board[cell]
            for cell in wrong
            if after.board[cell] not in (before.board[cell], self.pictures[0][cell])
            and self.shape.distance(cell, before.me) > 1
        )
        asked = tuple(self.model.scene.asked)
        self.steps.append(Step(self.level, before, action, after, asked, error, muddled, strays))
        self.state = after

    def _as_expected_under_noise(self, picture: bytes, predicted: State) -> bytes:
        seen, result = self.seen[len(self.steps) + 1], bytearray(picture)
        for cell in differences(picture, predicted.board):
            if seen[cell] in self.noise and cell != predicted.me:
                result[cell] = predicted.board[cell]
        return bytes(result)

    def _blame_noise(self, before: State, predicted: State, after: State) -> bool:
        """Whether noise killed or stopped the avatar, which says nothing about the rules."""
        start, target = self.level.start, predicted.me
        if predicted is start:
            return False
        if after is start and predicted.board != start.board:
            culprits = self._culprits(before, predicted)
            self.harm.kills.update(culprits)
            return bool(culprits)
        met = self.seen[len(self.steps)][target]
        if after.me == target:
            self.harm.passes.update({met} & self.noise)
        elif after.me == before.me and before.board[target] == self.level.floor:
            culprits = {met} & self.noise or {self.seen[len(self.steps) + 1][target]} & self.noise
            self.harm.bumps.update(culprits)
            return bool(culprits)
        return False

    def _culprits(self, before: State, predicted: State) -> set[int]:
        """The noise that was on or beside the avatar's next cell, unless that held a danger of its own."""
        seen, target = self.seen[len(self.steps)], predicted.me
        if predicted is self.level.start or before.board[target] not in (self.level.floor, ME):
            return set()
        beside = {seen[cell] for _, cell in self.shape.neighbours(target)}
        return {seen[target]} & self.noise or beside & self.noise

    def _reconcile(self, before: State, action: int, predicted: State, picture: bytes) -> State:
        """The predicted state, corrected by the picture."""
        start = self.level.start
        cells = [cell for look in sorted(self._looks) for cell in cells_of(picture, look)]
        me = min(cells, key=lambda cell: self.shape.distance(cell, predicted.me), default=predicted.me)
        board = picture[:me] + bytes([ME]) + picture[me + 1 :]
        look = picture[me] if cells else before.look
        foreseen = board == predicted.board
        if picture == self.pictures[0]:
            walked_back = self.shape.distance(before.me, start.me) <= 1 and self._is_small_change(
                before, board
            )
            if predicted is start or action == RESTART or not (foreseen or walked_back):
                return start
        under = bytearray(predicted.under)
        for cell in () if foreseen else differences(board, predicted.board):
            ground = before.board[cell] if before.under[cell] == BLANK else before.under[cell]
            if ground in self.model.scene.movers:
                ground = self.level.floor
            under[cell] = ground if board[cell] in self.model.scene.movers else BLANK
        if predicted is start:
            under[me] = before.under[me] if me == before.me else before.board[me]
        headings = {cell: way for cell, way in before.headings if board[cell] == before.board[cell]}
        # What changes colour where it stands is taken to have turned round.
        headings |= {
            cell: (way + 2) % 4
            for cell, way in before.headings
            if board[cell] not in (before.board[cell], self.level.floor, ME)
        }
        headings |= {end: way for _, way, end in self._moves(before.board, board, self.level.floor)}
        headings |= dict(predicted.headings) if foreseen else {}
        return State(
            board,
            bytes(under),
            me,
            look,
            action if action < USE else before.facing,
            me == before.me and before.used != (action == USE),
            before.clock + 1,
            before.idled + (board == before.board),
            tuple(sorted(headings.items())),
            () if action == RESTART else tuple(causes_of(before, action, board, self.level)),
        )

    def _is_small_change(self, before: State, board: bytes) -> bool:
        return count_differences(before.board, board) <= 2 * (before.me != self.level.start.me)
