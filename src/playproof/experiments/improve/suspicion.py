"""Which sentence or fact group the mistakes point at, so that removing it is tried first."""

import re
from collections.abc import Sequence
from statistics import fmean

from playproof.core.wire import as_text
from playproof.experiments.improve.candidate import Candidate
from playproof.experiments.improve.examples import Example


def suspicion(candidate: Candidate, mistakes: Sequence[Example]) -> float:
    """The share of the `mistakes` in which what the `candidate` last took out names the wrong choice."""
    change, groups = candidate.changes[-1], candidate.configured.game.groups
    if not mistakes or change.first or change.last or len(change.remove) + len(change.drop) != 1:
        return 0
    said = words(*(sentence.text for sentence in change.remove))
    keys = [key for group in change.drop for key in groups[group].keys]
    return fmean(
        bool(_marks(each) & (said | words(*map(each.question.facts.get, keys)))) for each in mistakes
    )


def _marks(mistake: Example) -> set[str]:
    """The words that the chosen option has, and that no good one has."""
    options = mistake.question.options
    good = words(*(part for name in mistake.good for part in (name, options.get(name))))
    return words(mistake.choice, options.get(mistake.choice)) - good


def words(*values: object) -> set[str]:
    """The words and numbers in the `values`, in lower case."""
    return set(re.findall(r"[^\W_]+", " ".join(as_text(each) for each in values if each is not None).lower()))
