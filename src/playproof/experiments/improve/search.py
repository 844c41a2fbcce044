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
from playproof.experiments.improve.screening import Evidence, Screen
from playproof.experiments.improve.trials import Spent, Stepping, Trials
from playproof.experiments.improve.trimming import trimmed
from playproof.experiments.improve.wording import rewordings

log = logging.getLogger(__name__)

Finalists = tuple[list[Candidate], Evidence | None]  # best first, and what shows that one to be a cure

_MOST_PASSES, _MOST_JOINED, _MOST_UNMASKED = 6, 3, 2
_WIDE = 12  # mistakes that every proposal is tried on, if none is a cure
_EPISODES_FOR_EACH = 20  # of the search's, for each candidate that races without having passed the screening
_MAIN_SHARE = 0.8  # of the episodes and questions. The rest is for the gate and for trimming
_GATE_MARGINS = 2  # a gate hands decisions to code, so it must gain this many margins


class Search:
    """Improves a candidate one step at a time. The best so far is the holder."""

    def __init__(self, trials: Trials) -> None:
        self._trials, self._record, self._scout = trials, trials.record, scouting.Scout(trials)
        self._unraced: Candidate | None = None  # the best of those that were screened, until it has raced
        self._tried: set[str] = set()
        self._lost: set[str] = set()  # the candidates that have lost a race
        self._rewrites: dict[tuple[str, int], list[Change]] = {}  # by holder, and lot of mistakes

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
        for _ in range(_MOST_PASSES):
            holder = self._holder
            finalists, cures = yield from self._finalists(holder)
            if not finalists:
                return
            log.info("Racing %s on the same episodes.", counted(len(finalists), "candidate"))
            is_refining = bool(holder.changes) and not cures
            least = self._trials.margin(holder.spec) if is_refining else 0
            winner = yield from race(self._trials, holder, finalists, cures, least)
            self._unraced = None
            if winner:
                self._adopt(winner)
            elif is_refining or self._lost:
                return
            else:
                self._lost.update(candidate.key for candidate in finalists)

    def _is_flawless(self, holder: Candidate, examples: Sequence[Example]) -> bool:
        return self._trials.is_perfect(holder.spec) or all(each.exact and not each.wrong for each in examples)

    def _finalists(self, holder: Candidate) -> Stepping[Finalists]:
        """The candidates that are worth a race. A few decisions may show a cure, and else more are played."""
        screen, everything = None, list[Candidate]()
        for briefly in (True, False):
            examples = yield from self._scout.examples(holder, briefly)
            if self._is_flawless(holder, examples):
                if holder.changes or not briefly:
                    return [], None
            elif not screen or examples is not screen.examples:
                screen = Screen(self._trials, holder, examples)
                yield from screen.open()
                if screen.can_tell and holder.changes and (yield from screen.only_slips()):
                    return [], None
                everything = []
                if cure := (yield from self._first_cure(screen, everything)):
                    return [cure], screen.evidence
                if holder.changes and not screen.can_tell:
                    break
        assert screen
        roles, groups = self._roles(holder, screen.examples), self._groups(holder, screen.examples)
        everything += self._candidates(
            holder, proposals.rearrangements(holder, roles, groups, screen.examples)
        )
        best, most = list[Candidate](), self._record.most_episodes // _EPISODES_FOR_EACH
        if screen.can_tell:
            best, cures = yield from self._screened(screen, everything)
            if cures:
                return best, screen.evidence
        if screen.steadiness is None:
            best = screen.likeliest_first(everything)[:most]
        elif not (best or holder.changes or screen.evidence == "right answers"):  # the labels may mislead
            asked = list(in_turn(screen.mistakes, screen.others))[:_WIDE]
            yield from screen.ask([holder, *everything], asked)
            best = screen.distinct(everything, asked)[:most]
        reworded = [] if "wording" in self._record.keep else self._candidates(holder, rewordings(holder))
        return best + reworded, None

    def _first_cure(self, screen: Screen, proposed: list[Candidate]) -> Stepping[Candidate | None]:
        """Add the planner's changes, removals and additions to those `proposed`, until one is a cure."""
        holder, examples = screen.holder, screen.examples
        roles, groups = self._roles(holder, examples), self._groups(holder, examples)

        def tried(changes: Iterable[Change]) -> Stepping[Candidate | None]:
            proposed.extend(candidates := self._candidates(holder, changes))
            self._unraced = (yield from screen.first_cure(candidates)) if screen.can_tell else None
            return self._unraced

        for number, mistakes in enumerate(self._for_the_planner(holder, roles, examples)):
            if (holder.key, number) not in self._rewrites:
                self._rewrites[holder.key, number] = yield from self._rewritten(holder, roles[0], mistakes)
            if cure := (yield from tried(self._rewrites[holder.key, number])):
                return cure
        cure = yield from tried(proposals.removals(holder, roles, groups))
        return cure or (yield from tried(proposals.additions(holder, roles, examples)))

    def _screened(
        self, screen: Screen, candidates: Sequence[Candidate]
    ) -> Stepping[tuple[list[Candidate], bool]]:
        """The best of the `candidates`. Changes that each put other mistakes right are then joined."""
        promising = yield from screen.promising(candidates, _WIDE)
        best, cures = yield from screen.best(promising)
        # One fault may hide another, so that removing the first only changes the mistakes.
        for unmasked in [] if cures else screen.distinct(promising, screen.mistakes[:_WIDE])[:_MOST_UNMASKED]:
            roles, groups = self._roles(unmasked, screen.examples), self._groups(unmasked, screen.examples)
            changes = [
                *proposals.removals(unmasked, roles, groups),
                *proposals.additions(unmasked, roles, screen.examples),
            ]
            if cure := (yield from screen.first_cure(self._candidates(unmasked, changes))):
                best, cures = [cure], True
                break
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
        if len(self._rewrites) >= planner.MOST_REWRITES:
            return []
        log.info("Asking the planner to rewrite the instructions.")
        reply = yield from self._trials.ask_planner(
            len(self._rewrites), planner.request(holder, role, mistakes)
        )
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
        for episodes in scouting.EPISODES:  # for as long as a gate looks likely, but is not shown
            if gate_for(examples) or not gate_for(examples, clearly=False):
                break
            examples = yield from self._scout.after(holder, episodes)
        gate = gate_for(examples)
        if gate is None or not (rule := (yield from self._scout.best_rule(holder))):
            return
        about = f"Below a confidence of {gate:g}, {rule.player.name} decides"
        gated = self._candidates(holder, [Change("gate", about, gate=(gate, rule.player.name))])
        least = _GATE_MARGINS * self._trials.margin(holder.spec)
        if winner := (yield from race(self._trials, holder, gated, None, least)):
            self._adopt(winner)

    def _trim(self, holder: Candidate) -> Stepping[None]:
        """Take out the sentences and groups that the player does as well without."""
        if "length" in self._record.keep:
            return
        examples, spec = (yield from self._scout.examples(holder, briefly=True)), holder.spec
        groups = [] if spec.fallback or spec.on_invalid == "rule" else self._groups(holder, examples)
        if shorter := (
            yield from trimmed(self._trials, holder, examples, self._roles(holder, examples), groups)
        ):
            self._record.tried += 1
            self._adopt(shorter)
