"""Playing a candidate until its mistakes show, beside the rules that can say what it should have chosen."""

from msgspec.structs import replace

from playproof.core.errors import GameFault
from playproof.execution.roles import play_by_code
from playproof.experiments.audit.ladder import played_by
from playproof.experiments.improve.candidate import Candidate
from playproof.experiments.improve.examples import Example, examples_of
from playproof.experiments.improve.trials import Stepping, Trials
from playproof.players.found import AUTO
from playproof.spec.run import RunSpec

EPISODES = (2, 4, 8, 16, 32)  # until it has enough decisions and mistakes
_FEW, _ENOUGH, _PLENTY_OF_DECISIONS = (16, 5), (40, 12), 300  # decisions, and mistakes among them
_RULE_EPISODES = 16


class Scout:
    """Gives each candidate's decisions as examples."""

    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        self._known: dict[tuple[str, int], list[Example]] = {}  # by candidate and its rounds

    def examples(self, holder: Candidate, briefly: bool = False) -> Stepping[list[Example]]:
        """The `holder`'s decisions. It plays until they hold enough mistakes, or `briefly` for a few."""
        examples = list[Example]()
        decisions, least = _FEW if briefly else _ENOUGH
        for episodes in EPISODES[:3] if briefly else EPISODES:
            examples = yield from self.after(holder, episodes)
            mistakes = sum(example.wrong for example in examples)
            is_enough = mistakes >= least or (briefly and bool(holder.changes))
            if len(examples) >= (decisions if is_enough else _PLENTY_OF_DECISIONS):
                break
        return examples

    def after(self, holder: Candidate, episodes: int) -> Stepping[list[Example]]:
        """The `holder`'s decisions, once it has played at least so many `episodes`."""
        trials = self._trials
        yield from trials.play([holder.spec], trials.rounds_for(episodes))
        if (key := (holder.key, trials.played(holder.spec))) not in self._known:
            sample = trials.sample(holder.spec)
            needs_rule = not all(moment.right for moment in sample.moments)
            rule = (yield from self.best_rule(holder)) if needs_rule else None
            teaches = rule is not None and self._teaches(rule, holder)
            is_perfect = rule is not None and teaches and trials.is_perfect(rule)
            self._known[key] = examples_of(sample, rule.player.name if rule else None, teaches, is_perfect)
        return self._known[key]

    def best_rule(self, holder: Candidate) -> Stepping[RunSpec | None]:
        """The rule that does best on the facts that the `holder` sends. A later one must be clearly ahead."""
        trials, game = self._trials, holder.configured.game
        plain = replace(holder.spec, prompt=trials.start.prompt, prompt_file=trials.start.prompt_file)
        names = [name for name in (*game.baselines, AUTO) if name in game.rules and name != plain.player.name]
        if holder.spec.settings != trials.start.settings:
            names = [name for name in names if _can_play(name, holder)]
        specs, rounds = [played_by(name, plain, holder.configured) for name in names], self._rounds()
        if not specs:
            return None
        yield from trials.play(specs, rounds)
        best = specs[0]
        for spec in specs[1:]:
            if trials.lead(spec, best, rounds).z > 1:
                best = spec
        return best

    def _rounds(self) -> int:
        return self._trials.rounds_for(_RULE_EPISODES)

    def _teaches(self, rule: RunSpec, holder: Candidate) -> bool:
        """Whether the `rule` is ahead of the start, and not clearly behind the `holder`."""
        trials = self._trials
        over_start, over_holder = (
            trials.lead(rule, rival, min(self._rounds(), trials.played(rival)))
            for rival in (trials.start, holder.spec)
        )
        return over_start.mean > 0 and over_holder.z > -2


def _can_play(rule: str, holder: Candidate) -> bool:
    """Whether a `rule` copes with the `holder`'s wording, which it was not written for."""
    try:
        play_by_code(holder.configured, rule, *holder.spec.place(0))
    except GameFault:
        return False
    return True
