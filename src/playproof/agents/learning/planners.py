"""What a planner is told, and the planners that are made of plain code."""

from random import Random

from playproof.agents.learning.induction import induce
from playproof.core.game import Rule
from playproof.core.question import Question

SYSTEM_PROMPT = """\
You write the whole prompt of a small, fast model that plays a game it has never been told about. On each
turn it sees your text, the state and the names of its options, and nothing else. It cannot reason.
You are called because it has just failed, or has said that it cannot decide. The level will start again.
`goal` says how the game is won. `turns` holds its last turns, oldest first: the state, the action that
it took, and the outcome. `undecided`, where given, is where it could not decide.
`previous_rules_that_failed`, where given, is what it was following: keep what
the turns bear out, and change what led to the failure.
Work out from the turns what each action does. Then write short facts and imperatives, one to a line, that
speak to the player in the words that the state uses. State the goal. Write no if-then branches.
The clearest imperatives read: Choose OPTION at "words from the state". Never choose OPTION at "words from
the state". Choose OPTION. In quoted words, N stands for any number.
Reply with the prompt alone, in under 200 words.
"""

_EMPTY_RULES = (
    "You are playing a game.",
    "The game is played in turns.",
    "Each turn shows a state.",
    "Each turn has several options.",
    "Read the state.",
    "Read the options.",
    "Pay attention to the details.",
    "Take one option at a time.",
    "Play with care.",
    "Do your best.",
    "The state may differ from turn to turn.",
    "Keep your mind on the game.",
)


def placebo(question: Question, rng: Random) -> str:
    """Rules that say nothing, in new words each time, so that they unsettle a model as a real plan does."""
    return "\n".join(rng.sample(_EMPTY_RULES, 6))


WRITERS: dict[str, Rule] = {"code": induce, "none": lambda question, rng: "", "placebo": placebo}
