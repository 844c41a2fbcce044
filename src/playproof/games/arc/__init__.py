"""`arc:FOLDER`: games that others wrote for the ARC-AGI-3 engine, played offline."""

from typing import Any

from playproof.agents.grid_harness.memory import WIPED
from playproof.core.game import AuditDefaults, Conditions, Game, PlayLimits
from playproof.core.staging import BUTTONS, Staging, Way, unchanging
from playproof.games.arc import baselines, draw, facts, harness
from playproof.games.arc.folder import Folder, require_engine
from playproof.games.arc.settings import Settings

__all__ = ["Folder", "arc_game"]

_AUDITED_EPISODES = 80


def arc_game(folder: Folder) -> Game[Any]:
    """The games in `folder` as one game, in which each of them is a level."""
    require_engine()

    def conditions(settings: Settings) -> Conditions:
        return Conditions(
            levels=tuple(folder.games),
            unseeded=not any(game.uses_chance for game in folder.games.values()),
            limits=PlayLimits(most_decisions={facts.ROLE: facts.QUESTIONS_A_CLICK * settings.moves}),
            audit=AuditDefaults(
                episodes=_AUDITED_EPISODES, learners=("rule:learner",), controls={"memory wiped": WIPED}
            ),
        )

    return Game(
        name=f"arc:{folder.path.name}",
        about="Games for the ARC-AGI-3 engine, which come with no instructions.",
        version=1,
        settings=Settings,
        conditions=conditions,
        roles=facts.ROLES,
        groups=facts.GROUPS,
        prompt=facts.PROMPT,
        play=lambda setup: harness.play(setup, folder.games[setup.level]),
        rules=baselines.RULES,
        baselines=("rule",),
        draw=draw.pictures,
        pictures_per_second=10,
        staging=Staging(
            keys={button: button for button in BUTTONS} | {"action": "use", "restart": "reset"},
            click=facts.choices_for_click,
            to_play=(Way("Play", "Work the game out with the keys, and by clicking on the picture."),),
            keep=unchanging,
        ),
    )
