"""Pokemon Red: the user's own ROM in PyBoy, as a world for the three-level agent."""

from playproof.agents.adventure import adventure, recorded, with_footage
from playproof.agents.adventure.world import RestorableWorld
from playproof.core.game import Setup
from playproof.games.pokemon.settings import Settings, conditions


def _start(setup: Setup[Settings]) -> RestorableWorld:
    from playproof.games.pokemon.world import power_on  # PyBoy is an extra, and slow to load

    assert setup.settings.rom is not None
    return power_on(setup.settings.rom, setup.rng(), setup.settings.until)


GAME = adventure(
    name="pokemon",
    about="Pokemon Red, from your own ROM: quests, waypoints and routing, from power-on to the Hall of Fame.",
    version=1,
    settings=Settings,
    conditions=conditions,
    start=recorded(_start),
    keep=with_footage,
)
