"""Three small games, and players with one known fault each, for the benchmarks of `improve`."""

from random import Random

import playproof

WAYS = {"red": "left", "green": "ahead", "blue": "right"}
INSTRUCTIONS = (
    "You drive a train through a yard of junctions. Each junction has one open track. "
    "When in doubt, keep left. A closed track costs you the point. The yard is busy today. "
    "Do not stop between junctions."
)
GROUPS = {"lamp": "seen", "rumour": "seen", "weather": "seen"}
SLIPS = 0.1  # the share of choices that every planted player makes at random


def _junction(rng):
    return {
        "junction": rng.randrange(10_000),
        "lamp": rng.choice(list(WAYS)),
        "rumour": rng.choice(list(WAYS.values())),
        "weather": rng.choice(["dry", "wet", "foggy"]),
    }


def _ten_junctions(choose, rng):
    junctions = [_junction(rng) for _ in range(10)]
    return sum(choose(facts, list(WAYS.values())) == WAYS[facts["lamp"]] for facts in junctions) / 10


# A point for each of ten junctions, with no rule and no solver. The second has a prompt of 24 sentences.
yard = playproof.game(_ten_junctions, name="yard", instructions=INSTRUCTIONS, scores=(0, 1), groups=GROUPS)
_NOTICES = " ".join(f"Notice {number} of the yard's handbook applies." for number in range(1, 19))
wordy = playproof.game(
    _ten_junctions, name="wordy", instructions=f"{_NOTICES} {INSTRUCTIONS}", scores=(0, 1), groups=GROUPS
)


@playproof.game(
    instructions=INSTRUCTIONS, scores=(0, 1), groups=GROUPS, solver=lambda state: WAYS[state["lamp"]]
)
def express(choose, rng):
    """The first closed track ends the run. It has a solver."""
    for passed in range(10):
        facts = _junction(rng)
        if choose(facts, list(WAYS.values())) != WAYS[facts["lamp"]]:
            return passed / 10
    return 1.0


class Planted:
    """A player with a `fault`. It counts its calls, and its dice start from `seed`."""

    def __init__(self, fault, seed=0):
        self.__name__, self.calls, self._rng = fault, 0, Random(seed)

    def __call__(self, question):
        self.calls += 1
        rng, facts, options = self._rng, question.facts, list(question.options)
        choice, sure = WAYS.get(facts.get("lamp")) or rng.choice(options), rng.uniform(0.6, 1)
        match self.__name__:
            case "misled" if "keep left" in question.instructions and rng.random() < 0.6:
                choice = "left"
            case "distracted" if "rumour" in facts and rng.random() < 0.6:
                choice = facts["rumour"]
            case "unhinted" if "lamp" not in question.instructions:
                choice = rng.choice(options)
            case "doubtful" if rng.random() < 0.5:
                choice, sure = rng.choice(options), rng.uniform(0.35, 0.5)
            case "hopeless" if rng.random() < 0.4:
                choice = rng.choice(options)
            case "lucky":  # each prompt has its own mistakes, so some look good on the search's seeds
                dice = Random(f"{question.instructions}{facts}")
                return dice.choice(options) if dice.random() < 0.5 else choice
        if rng.random() < SLIPS:
            choice = rng.choice(options)
        return {name: sure if name == choice else (1 - sure) / 2 for name in options}
