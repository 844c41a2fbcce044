"""A game, and players with one fault each, for the tests of `improve`."""

from pathlib import Path
from random import Random
from typing import Literal

import playproof

WAYS = {"red": "left", "green": "ahead", "blue": "right"}
OPTIONS = list(WAYS.values())
TOLD = "Pick the open track. When in doubt, keep left. The yard is busy."
_PARTS = {"instructions": TOLD, "scores": (0, 1), "groups": {"lamp": "seen", "rumour": "seen"}}


def _junction(rng):
    return {"junction": rng.randrange(10_000), "lamp": rng.choice(list(WAYS)), "rumour": rng.choice(OPTIONS)}


def _play(choose, rng, level):
    junctions = [_junction(rng) | {"yard": level} for _ in range(5)]
    return sum(choose(facts, OPTIONS) == WAYS[facts["lamp"]] for facts in junctions) / 5


def _with_settings(
    choose, rng, hint: bool = False, easy: bool = False, lamps: Literal["code", "spoiler", "colour"] = "code"
):
    score = 0
    for _ in range(5):
        lamp = rng.choice(list(WAYS))
        shown = {"code": lamp[0], "colour": lamp, "spoiler": f"{lamp}, so go {WAYS[lamp]}"}[lamps]
        facts = {"lamp": shown, "hint": WAYS[lamp] if hint else None}
        score += choose(facts, OPTIONS) == WAYS[lamp] or easy
    return score / 5


def open_track(state):
    return WAYS[state["lamp"]]


def yard(**parts):
    return playproof.game(_play, name="yard", **_PARTS | {"solver": open_track} | parts)


def yard_with_settings():
    return playproof.game(_with_settings, name="yard", instructions="Pick a track.", scores=(0, 1))


def yard_file():
    """The same game in a file, for the command line."""
    Path("yard.py").write_text(Path(__file__).read_text() + "\n\nGAME = yard()\n")
    return "yard.py"


def sees(question):
    return WAYS.get(question.facts.get("lamp"), "left")


def dice(question):
    return Random(question.facts["junction"])


def misled(question):
    return "left" if "keep left" in question.instructions else sees(question)


def distracted(question):
    return question.facts.get("rumour") or sees(question)


def unhinted(question):
    return sees(question) if "lamp" in question.instructions else dice(question).choice(OPTIONS)


def doubtful(question):
    rng = dice(question)
    choice, sure = (rng.choice(OPTIONS), 0.4) if rng.random() < 0.6 else (sees(question), 0.9)
    return {name: sure if name == choice else (1 - sure) / 2 for name in OPTIONS}


def lucky(question):
    """Nothing helps it, but each prompt has its own mistakes, and its confidence is noise."""
    rng = Random(f"{question.instructions}{question.facts}")
    choice, sure = rng.choice(OPTIONS) if rng.random() < 0.5 else sees(question), rng.uniform(0.4, 1)
    return {name: sure if name == choice else (1 - sure) / 2 for name in OPTIONS}


def recording(player, seen):
    def recorded(question):
        seen.append(question)
        return player(question)

    return recorded
