"""An audit's verdict: the player against every simple rung, in one comparison and one sentence."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from playproof.analysis.compare import Comparison, Side, compare_runs
from playproof.analysis.scores import Scores, paired, stored_scores
from playproof.analysis.stats.intervals import Z95
from playproof.analysis.stats.rivals import Decided, Rivalry, deciding_rival, plainly_ahead
from playproof.analysis.stats.scale import usual_margin
from playproof.analysis.stats.verdicts import shared_by
from playproof.analysis.versus import Versus
from playproof.core.game import TEXTS
from playproof.core.program import NO_MODEL
from playproof.experiments.audit.record import Audit
from playproof.players.code import BLANK
from playproof.spec.run import RunSpec
from playproof.storage.records import Run
from playproof.storage.store import Store

ONLY_CHANCE = "but only chance was beaten, since no simple player is shown to beat chance"
_OWN_PLAY = (
    "Even blank beats random, so a lead over random may come from "
    "what the program does when an answer is unsure."
)


class Judgement(Struct, frozen=True):
    """An audit's verdict so far."""

    comparison: Comparison  # with the rung that gives the player the least credit
    only_chance: bool  # no simple rung is shown to beat random


def judge(store: Store, audit: Audit, rungs: Mapping[str, Run], family: int | None = None) -> Judgement:
    """The verdict on the episodes that are stored so far. A leaderboard gives its `family` of comparisons."""
    player = Side(rungs[audit.player], audit.player)
    if audit.against:
        stored = Side(rungs[audit.baseline], audit.baseline, "the stored baseline")
        return Judgement(compare_runs(store, player, stored, audit.margin, audit.most_rounds), False)

    versus = Versus(audit.player, audit.baselines, audit.only_for_better, family)
    rivals = versus.all_rivals
    scores = {name: stored_scores(store, rungs[name]) for name in (audit.player, *rivals)}
    rivalries = {name: versus.rivalry(name, scores, audit.margin, audit.most_rounds) for name in rivals}
    above_chance = [name for name in audit.baselines if _beats_chance(scores, name, len(audit.baselines))]
    wrote = _wrote_text(store, rungs[audit.player])
    if wrote:  # what cannot write is no match for a player that can
        above_chance = [name for name in above_chance if name == "rule"]

    def against(names: list[str]) -> Comparison:
        decided = deciding_rival({name: rivalries[name] for name in names}, family or 1)
        run = rungs[decided.rival]
        about = _about_writer(decided, above_chance) if wrote else _about(decided, above_chance, run.spec)
        rival = Side(run, decided.rival, about)
        margin = rivalries[decided.rival].margin
        return compare_runs(store, player, rival, margin, audit.most_rounds, decided.family)

    found = against(audit.baselines)
    if found.verdict == "better" and versus.only_for_better:
        above_chance += [name for name in versus.only_for_better if _beats_chance(scores, name, len(rivals))]
        found = against(rivals)
    if found.b == audit.player and found.difference:
        itself = f"{audit.player} is itself one of the simple players, so it adds nothing to them."
        others = [name for name in audit.baselines if not _same_scores(rivalries[name])]
        found = replace(found, summary=f"{itself} {against(others).summary}" if others else itself)
    if wrote:
        found = replace(found, summary=f"{found.summary} {_what_remains(audit)}")
    if player.run.spec.program and BLANK in above_chance:
        found = replace(found, summary=f"{found.summary} {_OWN_PLAY}")
    search = player.run.spec.search
    if search and search.leak:
        leak = f"the fact {search.leak.fact} alone gives the solver's choice every time"
        found = replace(found, summary=f"{found.summary} Possible leak: {leak}, so it may be the answer.")
    if search and search.still_improving and found.verdict == "better":
        found = replace(found, summary=f"{found.summary} The search for a rule was still improving.")
    return Judgement(found, not above_chance)


def against_rung(store: Store, audit: Audit, rungs: Mapping[str, Run], name: str) -> Comparison:
    """The player against one rung, such as a control."""
    player, other = Side(rungs[audit.player], audit.player), Side(rungs[name], name)
    return compare_runs(store, player, other, audit.margin, audit.most_rounds)


def no_loss_to_any(store: Store, audit: Audit, rungs: Mapping[str, Run], found: Comparison) -> bool:
    """Whether the player is not worse, given the comparison that decided its verdict.

    Short of better, a loss must be ruled out against every baseline: the one that decided the
    verdict need not have the widest interval.
    """
    if found.verdict == "better":
        return True
    others = (name for name in audit.baselines if name not in (audit.player, found.b))
    return found.not_worse and all(against_rung(store, audit, rungs, name).not_worse for name in others)


def default_margin(store: Store, audit: Audit, rungs: Mapping[str, Run]) -> float:
    """The margin that the scores so far allow, on all the rungs."""
    seen = [stored_scores(store, rung).table() for rung in rungs.values()]
    return usual_margin(rungs[audit.player].spec.scores, seen)


def _beats_chance(scores: Mapping[str, Scores], name: str, family: int) -> bool:
    if (chance := scores.get("random", scores.get(BLANK))) is None:
        return False
    both = paired(scores[name], chance)
    return plainly_ahead(both.ours - both.theirs, shared_by(family, Z95))


def _same_scores(rivalry: Rivalry) -> bool:
    return bool((rivalry.ours == rivalry.theirs).all())


def _about(decided: Decided, above_chance: list[str], rival: RunSpec) -> str:
    """The words that follow the rival's name in the verdict."""
    if decided.verdict == "better" and not above_chance:
        return ONLY_CHANCE
    if decided.rival == NO_MODEL:
        return "the program's own fallback"
    if decided.rival == BLANK:
        return "which gives even probabilities, and so leaves the play to the game's own code"
    if decided.rival in above_chance:
        found = rival.found_rules().get(rival.player.name)
        return (found and found.fitted_size) or "a few lines of code"
    return "which is chance" if decided.rival == "random" else "which is not shown to beat chance"


def _wrote_text(store: Store, run: Run) -> bool:
    """Whether a user's loop asks for free text, which may show only once the player gets far enough."""
    if "text" in run.spec.demands or not run.spec.origin:
        return "text" in run.spec.demands
    return any(TEXTS in row.tally.counts for row in store.episodes(run, decisions=False))


def _about_writer(decided: Decided, above_chance: list[str]) -> str:
    """The words that follow the rival's name, where the player wrote text."""
    if decided.rival in above_chance:
        return "a few lines of code"
    return "which is not shown to beat writing nothing" if decided.rival == "rule" else "which writes nothing"


def _what_remains(audit: Audit) -> str:
    """The sentence that says which simple players there are, where the player wrote text."""
    if "random" in audit.baselines:
        said = "The game asked it for free text, for which random, fixed and searched players gave none."
    else:
        remain = " and ".join(audit.baselines) + (" remain" if audit.simple else " remains")
        said = f"The game asks for free text, so players that cannot write are left out, and only {remain}."
    if "rule" not in audit.baselines:
        said += " No code that writes was compared: for that, give the game a `rule`."
    return said
