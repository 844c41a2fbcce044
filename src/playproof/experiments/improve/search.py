"""The search: propose changes, screen them on stored decisions, and race the survivors on paired episodes."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress

from playproof.core.errors import BadInput
from playproof.core.text import counted
from playproof.experiments.improve import planner, proposals, scouting
from playproof.experiments.improve.candidate import Candidate, Change, starting_candidate
from playproof.experiments.improve.examples import Example, in_turn, varied
from playproof.experiments.improve.gate import gate_for
from playproof.experiments.improve.racing import race
from playproof.experiments.improve.screening import Screen
from playproof.experiments.improve.trials import Spent, Stepping, Trials
from playproof.experiments.improve.trimming import trimmed
from playproof.experiments.improve.wording import rewordings

log = logging.getLogger(__name__)

Finalists = tuple[list[Candidate], bool]  # best first, and whether that one puts nearly every mistake right

_MOST_PASSES, _MOST_LOST_RACES, _MOST_JOINED = 6, 2, 3
_WIDE = 12  # mistakes that every proposal is tried on, if none is a cure
_MOST_UNSCREENED = 12  # candidates in a race
_MAIN_SHARE = 0.8  # of the episodes and questions. The rest is for the gate and for trimming
_GATE_MARGINS = 2  # a gate hands decisions to code, so it must gain this many margins


class Search:
    """Improves a candidate one step at a time. The best so far is the holder."""

    def __init__(self, trials: Trials) -> None:
        self._trials, self._record, self._scout = trials, trials.record, scouting.Scout(trials)
        self._unraced: Candidate | None = None  # the best of those that were screened, until it has raced
        self._tried: set[str] = set()
        self._lost: set[str] = set()  # the candidates that have lost a race
        self._rewrites = 0

    def steps(self) -> Stepping[Candidate]:
        """Search until nothing more is found, or nothing more may be spent, and give the winner."""
        trials = self._trials
        log.info("Playing the start, to find its mistakes.")
        trials.share = _MAIN_SHARE
        with suppress(Spent):
            yield from trials.play([trials.start], trials.rounds_for(scouting.EPISODES[0]))
        asked = [moment.question for moment in trials.sample(trials.start).moments]
        self._holder = starting_candidate(trials.start, trials.start.load_game(), asked)
        with suppress(Spent):
            yield from self._improve()
        if self._unraced and not self._holder.changes:  # the test will say what it is worth
            return self._unraced
        trials.share = 1
        for last_step in (self._try_gate, self._trim):
            with suppress(Spent):
                yield from last_step(self._holder)
        return self._holder

    def _adopt(self, candidate: Candidate) -> None:
        for change in candidate.changes[len(self._holder.changes) :]:
            log.info("Kept a change. %s", change)
        self._holder = candidate

    def _improve(self) -> Stepping[None]:
        lost_races = 0
        for _ in range(_MOST_PASSES):
            holder = self._holder
            examples = yield from self._scout.examples(holder, briefly=bool(holder.changes))
            if lost_races == _MOST_LOST_RACES or self._is_flawless(holder, examples):
                return
            finalists, cures = yield from self._finalists(holder, examples)
            if not finalists:
                return
            log.info("Racing %s on the same episodes.", counted(len(finalists), "candidate"))
            least = 0 if cures or not holder.changes else self._trials.margin(holder.spec)
            winner = yield from race(self._trials, holder, finalists, cures, least)
            self._unraced = None
            if winner:
                self._adopt(winner)
            else:
                self._lost.update(candidate.key for candidate in finalists)
                lost_races += 1 if cures or not holder.changes else _MOST_LOST_RACES - lost_races

    def _is_flawless(self, holder: Candidate, examples: Sequence[Example]) -> bool:
        scores = holder.spec.scores
        if scores and (self._trials.scores(holder.spec) >= scores[1]).all():
            return True
        return all(example.exact and not example.wrong for example in examples)

    def _finalists(self, holder: Candidate, examples: Sequence[Example]) -> Stepping[Finalists]:
        """The candidates that are worth a race. Each kind of change is tried only if the last had no cure."""
        log.info("Screening changes on its stored decisions.")
        screen, keep = Screen(self._trials, holder, examples), self._record.keep
        yield from screen.open()
        can_screen = screen.steadiness is not None and screen.mistakes
        if can_screen and holder.changes and (yield from screen.only_slips()):
            return [], False
        roles, groups = self._roles(holder, examples), self._groups(holder, examples)
        everything: list[Candidate] = []
        for mistakes in self._for_the_planner(holder, roles, examples):
            rewrite = self._candidates(holder, (yield from self._rewritten(holder, roles[0], mistakes)))
            everything += rewrite
            if can_screen and (yield from screen.first_cure(rewrite)):
                self._unraced = rewrite[0]
                return rewrite, True
        for changes in (
            proposals.removals(holder, roles, groups),
            proposals.additions(holder, roles, examples),
            proposals.rearrangements(holder, roles, groups, examples),
        ):
            everything += (candidates := self._candidates(holder, changes))
            if can_screen and (cure := (yield from screen.first_cure(candidates))):
                self._unraced = cure
                return [cure], True
        best: list[Candidate] = []
        if can_screen:
            best, cures = yield from self._screened(screen, everything)
            if cures:
                return best, True
        if screen.steadiness is None:
            best = everything[: 2 * _MOST_UNSCREENED]
        elif not (best or holder.changes or all(each.exact for each in examples)):  # labels may mislead
            asked = list(in_turn(screen.mistakes, screen.others))[:_WIDE]
            yield from screen.ask([holder, *everything], asked)
            best = screen.distinct(everything, asked)[:_MOST_UNSCREENED]
        return best + ([] if "wording" in keep else self._candidates(holder, rewordings(holder))), False

    def _screened(self, screen: Screen, candidates: Sequence[Candidate]) -> Stepping[Finalists]:
        """The best of the `candidates`. Changes that each put other mistakes right are then joined."""
        promising = yield from screen.promising(candidates, _WIDE)
        best, cures = yield from screen.best(promising)
        for _ in range(_MOST_JOINED):
            self._unraced = leader = best[0] if best else None
            if cures or not leader:
                break
            others = screen.besides(leader, promising, _WIDE)
            joined = self._candidates(leader, (each.changes[-1] for each in others))
            better, cures = yield from screen.best([*(yield from screen.promising(joined, _WIDE)), leader])
            if not better or better[0] is leader:
                break
            best = better if cures else [better[0], *best[:2]]
        return best, cures

    def _roles(self, holder: Candidate, examples: Sequence[Example]) -> list[str]:
        """The roles whose instructions may be changed, by the cost of their mistakes."""
        if "instructions" in self._record.keep:
            return []
        game, costs = holder.configured.game, defaultdict[str, float](float)
        for example in examples:
            costs[game.role_for(example.question.role)] += example.cost if example.wrong else 0
        known = game.program.roles if game.program else holder.setup.instructions
        unprompted = holder.configured.conditions.help.unprompted
        return sorted(
            (role for role in costs if role in known and role not in unprompted), key=lambda r: -costs[r]
        )

    def _groups(self, holder: Candidate, examples: Sequence[Example]) -> list[str]:
        return [] if "facts" in self._record.keep else proposals.groups_in(holder, examples)

    def _candidates(self, holder: Candidate, changes: Iterable[Change]) -> list[Candidate]:
        """The `holder` with each of the `changes` that is valid, and has not lost a race."""
        found: dict[str, Candidate] = {}
        for change in changes:
            with suppress(BadInput):
                candidate = holder.changed(change)
                if candidate.key != holder.key and candidate.key not in self._lost:
                    found.setdefault(candidate.key, candidate)
        self._tried.update(found)
        self._record.tried = len(self._tried)
        return list(found.values())

    def _for_the_planner(
        self, holder: Candidate, roles: Sequence[str], examples: Sequence[Example]
    ) -> list[list[Example]]:
        """Two lots of the first role's costliest mistakes. If none is known, those of the worst episodes."""
        if not (self._record.planner and roles):
            return []
        own = [each for each in examples if holder.configured.game.role_for(each.question.role) == roles[0]]
        by_cost = sorted([each for each in own if each.wrong] or own, key=lambda each: -each.cost)
        mistakes, shown = varied(by_cost, repeats=False), planner.SHOWN
        return [lot for lot in (mistakes[:shown], mistakes[shown : 2 * shown]) if lot]

    def _rewritten(self, holder: Candidate, role: str, mistakes: Sequence[Example]) -> Stepping[list[Change]]:
        """The planner's rewrite of a `role` after reading the `mistakes`, if it gives one."""
        if self._rewrites == planner.MOST_REWRITES:
            return []
        log.info("Asking the planner to rewrite the instructions.")
        self._rewrites += 1
        reply = yield from self._trials.ask_planner(self._rewrites, planner.request(holder, role, mistakes))
        return [change] if reply and (change := planner.rewrite(holder, role, reply)) else []

    def _try_gate(self, holder: Candidate) -> Stepping[None]:
        """Add a gate if the player's doubt marks its mistakes, and the rule does much better there."""
        if (
            "gate" in self._record.keep
            or holder.spec.gate is not None
            or not holder.configured.allows_fallback
        ):
            return
        examples = yield from self._scout.examples(holder, briefly=True)
        if gate_for(examples, clearly=False) is None:
            return
        gate = gate_for(examples) or gate_for((yield from self._scout.examples(holder)))
        if gate is None or not (rule := (yield from self._scout.best_rule(holder))):
            return
        about = f"Below a confidence of {gate:g}, {rule.player.name} decides"
        gated = self._candidates(holder, [Change("gate", about, gate=(gate, rule.player.name))])
        least = _GATE_MARGINS * self._trials.margin(holder.spec)
        if winner := (yield from race(self._trials, holder, gated, False, least)):
            self._adopt(winner)

    def _trim(self, holder: Candidate) -> Stepping[None]:
        """Take out the sentences and groups that the player does as well without."""
        examples, spec = (yield from self._scout.examples(holder, briefly=True)), holder.spec
        groups = [] if spec.fallback or spec.on_invalid == "rule" else self._groups(holder, examples)
        if shorter := (
            yield from trimmed(self._trials, holder, examples, self._roles(holder, examples), groups)
        ):
            self._record.tried += 1
            self._adopt(shorter)
