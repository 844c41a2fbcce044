"""Revising a theory: find the edits that explain a surprise, and keep the one that best fits all history."""

from collections.abc import Iterable, Iterator, Sequence

from playproof.agents.grid.episode import Step, error_of
from playproof.agents.grid.language import (
    BOUNCE,
    CAUSES,
    IDLE,
    ME,
    MEET,
    MOTION,
    NOTHING,
    RECOLOUR,
    STEER,
    THREAT,
    Rule,
    Slot,
    Theory,
    branches,
    complexity,
)
from playproof.agents.grid.model import Model
from playproof.agents.grid.proposals import Proposals

_SHORTLIST = 40  # How many repairs of the surprise are tried on history,
_GUARDED = 8  # and how many again under each condition.
_MOST_WORK = 100_000  # Questions put to theories in one revision.
_LEAST_GAIN = 0.01


class Revision:
    """A search for edits to a theory that explain one surprise."""

    def __init__(self, theory: Theory, history: Sequence[Step], surprise: Step, known: Theory) -> None:
        """`known` holds rules from other games, which are preferred where they fit."""
        self._theory, self._history, self._surprise, self._known = theory, history, surprise, known
        self._model = Model(theory, surprise.level)
        self._proposals = Proposals(theory, surprise, self._model.step(surprise.before, surprise.action))
        self._errors = sum(step.error for step in history)
        self._best: Theory | None = None
        self._best_gain = _LEAST_GAIN
        self.work = 0

    def best_edit(self) -> Theory | None:
        for edit in self._candidates(self._repairs()):
            if self.work > _MOST_WORK:
                break
            self._weigh(edit)
        return self._best

    def _weigh(self, edit: Theory) -> None:
        if (gain := self._gain(edit, self._best_gain)) > self._best_gain + 1e-9:
            self._best, self._best_gain = edit, gain

    def _can_win(self, edit: Theory) -> bool:
        """Whether the edit would beat the best so far, if it explained every error in history."""
        return self._errors - self._cost(edit) > self._best_gain + 1e-9

    def simplification(self) -> Theory | None:
        """A rule or a condition that history no longer needs."""
        for slot, rule in self._theory.items():
            if rule != NOTHING and rule != self._known.get(slot) and slot[0] != RECOLOUR:
                simpler = [Rule(branch.kind, branch.arg) for branch in branches(rule)] if rule.when else []
                if slot[0] in (THREAT, MOTION, STEER, *CAUSES):
                    simpler.append(NOTHING)
                for other in simpler:
                    if self._gain({slot: other}, _LEAST_GAIN) > _LEAST_GAIN:
                        return {slot: other}
        return None

    def _try(self, edit: Theory) -> tuple[float, list[Slot]]:
        step = self._surprise
        model = Model(self._theory | edit, step.level)
        error = error_of(model.step(step.before, step.action), step.after, step.level)
        self.work += 20 + len(model.scene.asked) + len(step.before.board) // 32
        return error, model.scene.asked

    def _repairs(self) -> list[Theory]:
        """Edits that lessen the surprise, best first. One edit may raise questions that a second answers."""
        surprise = self._surprise
        singles = self._trials(self._proposals.first_edits(surprise.asked))
        doubles = self._trials(
            edit | second
            for error, edit, asked in sorted(singles, key=lambda trial: trial[0] + self._cost(trial[1]))
            if error
            for second in self._proposals.edits(self._raised(edit, asked))
        )
        effects = self._trials(self._proposals.effects())
        better = [trial for trial in singles + doubles + effects if trial[0] < surprise.error]
        return [edit for _, edit, _ in sorted(better, key=lambda trial: trial[0] + self._cost(trial[1]))]

    def _trials(self, edits: Iterable[Theory]) -> list[tuple[float, Theory, list[Slot]]]:
        allowed, trials = self.work + _MOST_WORK / 5, []
        for edit in edits:
            if self.work > allowed:
                break
            if self._best is None or self._can_win(edit):
                error, asked = self._try(edit)
                trials.append((error, edit, asked))
                if not error and self._best is None:  # An early find spares the trials of all dearer edits.
                    self._weigh(edit)
        return trials

    def _raised(self, edit: Theory, asked: list[Slot]) -> list[Slot]:
        """The questions that an edit brings up. Dropping a rule reopens them all."""
        (slot, rule), *_ = edit.items()
        if rule == NOTHING and self._theory.get(slot, NOTHING) != NOTHING:
            return [other for other in asked if other != slot]
        if slot[0] == RECOLOUR:
            return []
        new = [other for other in asked if other not in self._surprise.asked and other != slot]
        # That a thing moves is idea enough, without its also treating the floor strangely.
        return [
            other
            for other in new
            if not (slot[0] == MOTION and other[2] == self._surprise.level.floor and other[0] != BOUNCE)
        ]

    def _candidates(self, repairs: list[Theory]) -> Iterator[Theory]:
        yield from repairs[:_SHORTLIST]
        plain = [edit for edit in repairs if not any(slot[0] in (RECOLOUR, IDLE, *CAUSES) for slot in edit)]
        for edit in plain[:_GUARDED]:
            slot, new = next(iter(edit.items()))
            error = self._try(edit)[0]
            for rule in self._guarded(slot, new):
                if self._can_win(guarded := edit | {slot: rule}) and self._try(guarded)[0] <= error:
                    yield guarded

    def _guarded(self, slot: Slot, new: Rule) -> Iterator[Rule]:
        """The new answer under some condition, and an old one otherwise."""
        current = self._model.scene.answer(slot)
        olds = [Rule(current.kind, current.arg)]
        if current.when:
            olds += [current.otherwise or NOTHING, current]
        for old in olds:
            for when in self._proposals.conditions(slot) if old != new else ():
                yield Rule(new.kind, new.arg, when, old)
                if not old.when:
                    yield Rule(old.kind, old.arg, when, new)

    def _cost(self, edit: Theory) -> float:
        costs = []
        for slot, rule in edit.items():
            cost = complexity(slot, rule) * (0.5 if self._known.get(slot) == rule else 1)
            # Ordinary ground is the last thing to suspect.
            on_floor = slot[0] not in (RECOLOUR, MOTION, *CAUSES) and slot[2] == self._surprise.level.floor
            costs.append(cost + 0.4 * (on_floor and rule != NOTHING))
        saved = 0.9 * sum(complexity(slot, self._theory.get(slot)) for slot in edit)
        # Colours that change together, or there and back, are one idea.
        return (costs[0] if all(slot[0] == RECOLOUR for slot in edit) else sum(costs)) - saved

    def _gain(self, edit: Theory, to_beat: float) -> float:
        """How much better the edited theory fits history, net of its cost. Gives up once it cannot win."""
        steps = self._history
        if not any(
            slot[0] in (MOTION, RECOLOUR, THREAT, IDLE, *CAUSES) or slot[:2] == (MEET, ME) for slot in edit
        ):
            steps = [step for step in steps if any(slot in step.asked for slot in edit)]
        gain = sum(step.error for step in steps) - self._cost(edit)
        theory = self._theory | edit
        models: dict[int, Model] = {}
        for step in steps:
            if gain <= to_beat:
                break
            if id(step.level) not in models:
                models[id(step.level)] = Model(theory, step.level)
            model = models[id(step.level)]
            gain -= error_of(model.step(step.before, step.action), step.after, step.level)
            self.work += len(model.scene.asked) + len(step.before.board) // 64
        return gain
