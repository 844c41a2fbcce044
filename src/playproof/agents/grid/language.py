"""The language of hypotheses.

A slot is a question that the simulator asks, such as "what happens when this colour meets that one?".
A rule answers it, perhaps under a condition. A theory is the answers found so far.
"""

from typing import NamedTuple

UP, RIGHT, DOWN, LEFT, USE, RESTART, CLICK, UNDO = range(8)
DIRECTIONS = (UP, RIGHT, DOWN, LEFT)

# Beyond the sixteen colours: the avatar however it looks, the outside, and a masked or uncovered cell.
ME, EDGE, BLANK = 16, 17, 18

Slot = tuple[str, int, int]

MEET = "meet"  # (mover, colour in its way)
LAND = "land"  # (mover, ground that it has entered)
LEAVE = "leave"  # (mover, ground that it leaves)
REST = "rest"  # (ME, ground on which the turn ends)
USE_ON = "use on"  # (ME, ground)
USE_BESIDE = "use beside"  # (ME, any neighbouring colour)
USE_FACING = "use facing"  # (ME, the colour next ahead)
USE_AFAR = "use afar"  # (ME, a colour in sight along the row or column)
SIGHT = "sight"  # (ME, colour): whether it hides what is behind it
BOUNCE = "bounce"  # (mover, 0): what it turns into when it cannot go on
STEER = "steer"  # (ME, key)
LOOK = "look"  # (ME, key): how the avatar is drawn after it
MOTION = "motion"  # (colour, 0): what it does by itself
THREAT = "threat"  # (colour, 0): how it kills without contact
RECOLOUR = "recolour"  # (from, to)
IDLE = "idle"  # (0, 0): whether the world waits when the avatar does nothing
# (colour, delay): the region that changes, so many turns after this has happened to a cell of the colour.
CAUSES = TOUCHED, USED, APPEARED, VANISHED = "touched", "used", "appeared", "vanished"
HIT = "hit"  # (the cause's colour, a colour in its region)
# These two are never asked. With the slots asked in a turn, they are the facts that a goal may require.
HIDDEN = "hidden"  # (colour, 0): none can be seen
CLEARED = "cleared"  # (colour, 0): nor is the avatar merely standing on one


class Condition(NamedTuple):
    """A test of the scene: see `Scene.holds`."""

    kind: str
    a: int = 0
    b: int = 0
    event: Slot | None = None


class Rule(NamedTuple):
    """What happens in one slot of a theory, perhaps under a condition and `otherwise` another rule."""

    kind: str
    arg: int = 0
    when: Condition | None = None
    otherwise: "Rule | None" = None


Theory = dict[Slot, Rule]

NOTHING = Rule("nothing")
ENTER = Rule("enter")
BLOCK = Rule("block")
DIE = Rule("die")

SHOVES = {"push", "kick", "swap", "pull", "push whole", "rotate", "sweep"}
USES = (USE_ON, USE_BESIDE, USE_FACING, USE_AFAR)

# How surprising each kind is, where that is more than usual. Induction takes the least surprising fit.
_RARITY = {
    "kick": 0.1,
    "swap": 0.2,
    "push whole": 0.15,
    "rotate": 0.3,
    "sweep": 0.3,
    "hop": 0.4,
    "pull": 0.4,
    "reach": 0.4,
    "burn": 0.05,
    "change": 0.1,
    "force": 0.05,
    "leap": 0.1,
    "turn": 0.3,
    "warp": 0.1,
    "warp through": 0.2,
    "exchange": 0.6,
    "look": 0.1,
    "stride": 0.8,
    "steer": 1.0,
    "threat": 1.5,
    "recolour": 0.3,
    "restore": 0.35,
    "patrol": 0.3,
    "chase": 0.35,
    "hunt": 0.4,
    "copy": 0.32,
    "trail": 0.6,
    "flee": 0.7,
    "spread": 0.7,
    "drift": 0.6,
    "fall": 0.7,
}
_CONDITION_RARITY = {
    "event": 0.05,
    "spare": 0.3,
    "hidden": 0.35,
    "cleared": 0.4,
    "taken": 0.45,
    "used": 0.6,
    "carried": 0.6,
    "facing": 0.5,
    "looks": 0.35,
    "heading": 0.7,
    "axis": 1.0,
    "clock": 0.6,
    "on": 1.5,
    "odd": 1.5,
}


def complexity(slot: Slot, rule: Rule | None) -> float:
    """The cost of a rule in units of prediction error, of which one misplaced thing makes 3."""
    if rule is None or rule == NOTHING:
        return 0
    if slot[0] == HIT:  # The colours that one effect changes are mostly one idea.
        return 0.15
    cost = 0.3 + _RARITY.get(rule.kind, 0)
    if slot[0] in CAUSES:  # Some cause fits almost any one change, so it needs more evidence.
        cost += 1.2 + slot[2] / 20 + min(rule.arg, 4) / 20
    if rule.when:
        cost += _CONDITION_RARITY[rule.when.kind] + complexity(slot, rule.otherwise) / 4
        if rule.when.kind == "clock":
            cost += rule.when.a / 10 + 2 * (slot[0] not in (RECOLOUR, MOTION))
        cost += 0.5 * bool(rule.when.event and rule.when.event[1] != ME)
        cost += 2 * bool(rule.otherwise and rule.otherwise.when)
    return cost


def branches(rule: Rule) -> list[Rule]:
    """The `rule` and each of its `otherwise` rules, in order."""
    return [rule, *branches(rule.otherwise)] if rule.otherwise else [rule]


def is_used_up(colour: int, theory: Theory) -> bool:
    """Whether the avatar leaves something else behind when it has stood on this colour."""
    return theory.get((LEAVE, ME, colour), NOTHING).kind == "change"


def movers(theory: Theory) -> set[int]:
    """The colours that stand on the ground, as opposed to being it."""
    found = {ME}
    for (question, a, b), rule in theory.items():
        if question == MOTION:
            found.add(ME if rule.kind in ("nothing", "spread") else a)
        elif (question == BOUNCE and rule != NOTHING) or rule.kind == "exchange":
            found.add(rule.arg)
        elif rule.kind in SHOVES or (rule.otherwise and any(each.kind in SHOVES for each in branches(rule))):
            found.add(b)
    return found
