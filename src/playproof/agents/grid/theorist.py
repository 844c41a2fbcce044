"""Keeping a theory in step with the levels played: when to patch it, and when to start again."""

from collections import Counter
from collections.abc import Sequence

from playproof.agents.grid.episode import Episode, Step
from playproof.agents.grid.induction import Revision
from playproof.agents.grid.language import BLOCK, ME, RESTART, Slot, Theory, complexity

_STEPS_WEIGHED = 160
_EDITS_PER_SURPRISE = 4
_SURPRISES_REVISITED = 12
# Work counts questions put to theories.
_WORK_PER_MOVE = 300_000
_WORK_PER_LEVEL = 800_000


class Theorist:
    """The keeper of one game's theory, and of the levels that it has to explain."""

    def __init__(self) -> None:
        self.episodes: list[Episode] = []
        self.theory: Theory = {}
        self.prior: Theory = {}  # What came from other games.
        self.looks: set[int] = set()
        self.floor: int | None = None
        self._mistakes = 0
        self.refresh()

    @property
    def episode(self) -> Episode:
        return self.episodes[-1]

    def steps(self) -> list[Step]:
        return [step for episode in self.episodes for step in episode.steps]

    def tested(self) -> set[Slot]:
        return {slot for step in self.steps() for slot in step.asked}

    def refresh(self) -> None:
        """Start on a new level's budget."""
        self._work, self._allowed, self._tolerance = 0, _WORK_PER_MOVE, 3

    def can_think(self) -> bool:
        """Open a move's budget, and tell whether the level's has anything left for it."""
        self._allowed = min(self._work + _WORK_PER_MOVE, _WORK_PER_LEVEL)
        return self._work < self._allowed

    def explain_last_move(self) -> None:
        episode = self.episode
        self._read([episode])
        if episode.state and (step := episode.steps[-1]).error and step.action != RESTART:
            earlier = {slot for other in self.steps()[:-1] for slot in other.asked}
            self._mistakes += earlier.issuperset(step.asked)  # Wrong, and not merely ignorant.
            self._explain(step)
        if self._mistakes >= self._tolerance:
            self._tolerance += 1 + self._tolerance // 2
            self._rethink()

    def review_level(self) -> None:
        self.refresh()
        if self._mistakes > 1 or any(step.error for step in self.episode.steps):
            self._rethink()

    def relearn(self, theory: Theory) -> None:
        """Start from this theory, and explain what it gets wrong in all that has been played."""
        self.theory = theory
        self._read(self.episodes)
        tried = set()
        for _ in range(_SURPRISES_REVISITED):
            wrong = [
                step for step in self._history() if step.error and (step.before, step.action) not in tried
            ]
            if not wrong:
                break
            step = _best_clue(wrong)
            tried.add((step.before, step.action))
            self._explain(step)

    def _rethink(self) -> None:
        """Patches made on little evidence can trap a theory, so build another with hindsight and compare."""
        patched, misfit = self.theory, self._misfit()
        self.relearn(
            self.prior | {slot: BLOCK for slot in patched if slot[1] == ME and patched[slot] == BLOCK}
        )
        if self._misfit() > misfit:
            self.theory = patched
            self._read(self.episodes)
        self._mistakes = 0

    def _misfit(self) -> float:
        own = [complexity(slot, rule) for slot, rule in self.theory.items() if self.prior.get(slot) != rule]
        return sum(step.error for step in self.steps()) + sum(own)

    def _read(self, episodes: Sequence[Episode]) -> None:
        for episode in episodes:
            episode.read(self.theory, self.looks, self.floor)
            self._work += len(episode.pictures) * (10 + len(episode.pictures[0]) // 8)

    def _history(self) -> list[Step]:
        """Recent steps and every kind of older one, without repeats, the latest first."""
        kept: list[Step] = []
        turns = set()
        kinds: Counter[tuple[Slot, ...]] = Counter()
        for step in reversed(self.steps()):
            turn = (step.before.board, step.action, step.after.board)
            telling = len(kept) < 30 or step.error or kinds[step.asked] < 4
            if telling and step.asked and turn not in turns:
                turns.add(turn)
                kinds[step.asked] += 1
                kept.append(step)
        return kept[:_STEPS_WEIGHED]

    def _explain(self, step: Step) -> None:
        # Each edit has the steps read again, so this one is followed by its place.
        episode = next(episode for episode in self.episodes if episode.steps and episode.level is step.level)
        index = episode.steps.index(step)
        for _ in range(_EDITS_PER_SURPRISE):
            if self._work >= self._allowed:
                return
            solved = not episode.steps[index].error
            revision = Revision(self.theory, self._history(), episode.steps[index], self.prior)
            edit = revision.simplification() if solved else revision.best_edit()
            self._work += revision.work
            if edit is None:
                return
            self.theory = self.theory | edit
            self._read(self.episodes)


def _best_clue(wrong: list[Step]) -> Step:
    """The simplest example of the commonest kind of surprise. A death says the least."""
    counts = Counter(pair for step in wrong for pair in step.muddled)
    return max(
        wrong[::-1], key=lambda step: (max(map(counts.__getitem__, step.muddled), default=0), -step.error)
    )
