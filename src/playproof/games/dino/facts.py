"""From an obstacle to the questions about it."""

from playproof.core.game import Group, Role, Setup
from playproof.core.question import Question
from playproof.games.dino.rules import BY_NAME, DUCKING_HEIGHT, STANDING_HEIGHT, Obstacle, right_maneuver
from playproof.games.dino.settings import Settings

_MANEUVERS = {
    "jump": "Leap over an obstacle that is on the ground or at leg height, too low to duck under.",
    "duck": "Crouch under an obstacle at head height, too low to pass while standing.",
    "keep_running": "Stay upright and pass beneath an obstacle that is overhead.",
}
_PROFILES = {
    "full": "A high, long jump. It is always enough.",
    "short": "A quick, low hop. It is enough only for a small cactus.",
}

ROLES = {
    "maneuver": Role("jump, duck or keep running", tuple(_MANEUVERS)),
    "jump_profile": Role(
        "a full or a short jump; used only on a jump", tuple(_PROFILES), only_after=("maneuver", "jump")
    ),
    "next_obstacle": Role("mode=chosen: which obstacle comes next", tuple(BY_NAME), default="random"),
}
NEXT_OBSTACLE = Question("next_obstacle", "Choose the next obstacle.", {}, dict.fromkeys(BY_NAME))

GROUPS = {
    "obstacle": Group("seen", "what it is, and how many", keys=("obstacle",)),
    "pixels": Group("seen", "its heights and the dinosaur's (state=raw)", keys=("pixels",)),
    "flight_path": Group("derived", "its height as a named lane (state=category)", keys=("flight_path",)),
}

PROMPT = """\
[maneuver]
A dinosaur is running towards an obstacle. Choose the maneuver that gets it past without touching.
The timing is handled for you. A wrong maneuver ends the run.
@obstacle: `obstacle` says what is coming, and how many of them travel together.
@flight_path: `flight_path` says at what height the obstacle will meet the dinosaur.
@pixels: `pixels` gives the obstacle's bottom and top edges as heights above the ground.
@pixels: The dinosaur fits beneath when the bottom edge is at least as high as the dinosaur is tall.

[jump_profile]
Suppose that the dinosaur jumps over this obstacle. Choose the kind of jump.
@obstacle: `obstacle` says what is coming, and how many of them travel together.
"""

_LANES = {"jump": "leg height", "duck": "head height", "keep_running": "overhead"}
_GROUP_SIZES = {1: "single", 2: "double", 3: "triple"}


def questions(setup: Setup[Settings], obstacle: Obstacle) -> tuple[Question, Question]:
    """The two questions about `obstacle`: which maneuver, and how high a jump."""
    facts = {
        "obstacle": {"kind": obstacle.kind, "group": _GROUP_SIZES[obstacle.count]},
        "flight_path": _LANES[right_maneuver(obstacle)] if obstacle.bottom else "on the ground",
        "pixels": {
            "obstacle_bottom": obstacle.bottom,
            "obstacle_top": obstacle.bottom + obstacle.height,
            "obstacle_width": obstacle.span,
            "dinosaur_standing": STANDING_HEIGHT,
            "dinosaur_ducking": DUCKING_HEIGHT,
        },
    }
    return setup.question("maneuver", facts, _MANEUVERS), setup.question("jump_profile", facts, _PROFILES)
