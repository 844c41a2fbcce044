"""The goals that the setting `until` can name."""

from typing import Literal, get_args

from playproof.agents.adventure.quests import Criteria
from playproof.games.pokemon import guide, later_guide

Goal = Literal["badge1", "badge2", "badge3", "badge4", "badge5", "badge6", "badge7", "badge8", "champion"]

_MILESTONES = guide.MILESTONES | later_guide.MILESTONES
_ENDS = [name for name in _MILESTONES if name.endswith("badge") or name == "champion"]
_LAST_MILESTONE = dict(zip(get_args(Goal), _ENDS, strict=True))
_STEPS_AT_LEAST, _STEPS_OVER_PAR = 15_000, 4


def milestones(goal: str) -> dict[str, Criteria]:
    """The milestones up to `goal`, in order."""
    names = list(_MILESTONES)
    return {name: _MILESTONES[name] for name in names[: names.index(_LAST_MILESTONE[goal]) + 1]}


def needs_field_play(goal: str) -> bool:
    """Whether `goal` lies beyond the second badge."""
    return _LAST_MILESTONE[goal] in later_guide.MILESTONES


def usual_steps(goal: str) -> int:
    """The most steps that an episode may take to `goal`, unless the user says otherwise."""
    return max(_STEPS_AT_LEAST, _STEPS_OVER_PAR * later_guide.PAR.get(_LAST_MILESTONE[goal], 0))
