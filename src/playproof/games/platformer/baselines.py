"""The code players of the platformer. They read only the question that a model gets."""

import re
from random import Random

from playproof.core.question import Question


def rule(question: Question, rng: Random) -> str:
    """Jump when the next space is a hole."""
    at_the_edge = re.match(r"\d+ hole|\*?#", question.facts.get("terrain_ahead", ""))
    return "jump" if at_the_edge or "jump" in question.facts.get("hint", "") else "run"
