"""The code players of Dino. They read only the question that a model gets."""

from random import Random

from playproof.core.question import Question


def rule(question: Question, rng: Random) -> str:
    facts = question.facts
    if question.role == "jump_profile":
        return "full"
    if question.role == "next_obstacle":
        return rng.choice(list(question.options))
    if facts.get("frames_away", 0) > 8:  # mode=keys leaves the timing to the player
        return "keep_running"
    if pixels := facts.get("pixels"):
        if pixels["obstacle_bottom"] >= pixels["dinosaur_standing"]:
            return "keep_running"
        return "duck" if pixels["obstacle_bottom"] >= pixels["dinosaur_ducking"] else "jump"
    if "flight_path" in facts:
        return {"head height": "duck", "overhead": "keep_running"}.get(facts["flight_path"], "jump")
    # With no height to go on, ducking is the best guess for whatever flies.
    return "duck" if facts.get("obstacle", {}).get("kind") == "bird" else "jump"
