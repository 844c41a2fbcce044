"""A program as a `Game`. Making one starts nothing."""

import dataclasses
from functools import lru_cache

from playproof.adapters.guard import guarded
from playproof.adapters.program.rule import users_rule
from playproof.adapters.program.settings import Settings
from playproof.core.game import (
    AuditDefaults,
    Conditions,
    Episode,
    Game,
    Group,
    Origin,
    PlayLimits,
    Role,
    Setup,
)
from playproof.core.program import ANY_ROLE
from playproof.core.prompt import AS_WRITTEN

_AUDIT_EPISODES = 100  # half the usual, since each is a process for each rung
_UNSEEDED = (
    "The seed does not fix this program's game: with the same seed and answers, its requests or its score "
    "differed. So players are compared unpaired, which takes more episodes, and resume starts a broken "
    "episode again from its beginning."
)
_ONE_GAME = (
    "The program played the same game on every seed that was tried, so this result speaks of that one game. "
    "If it takes a seed, pass it {seed}."
)


@lru_cache(maxsize=64)
def program_game(origin: Origin) -> Game[Settings]:
    """The game of the program of `origin`, with the roles and facts that it is known to have."""
    program = origin.program
    assert program

    def play(setup: Setup[Settings]) -> Episode:
        from playproof.adapters.program import harness  # its server is slow to import

        return harness.play(origin, setup)

    def conditions(settings: Settings) -> Conditions:
        return Conditions(
            program.levels,
            scores=settings.scores,
            limits=PlayLimits(timed=not settings.waits),
            audit=AuditDefaults(episodes=_AUDIT_EPISODES),
        )

    remarks = [_ONE_GAME] if program.same_on_every_seed else [] if program.seeded else [_UNSEEDED]
    roles = {name: Role(f"the question {name}") for name in program.roles}
    game = Game(
        name=origin.address,
        about="A program of your own, started once for each episode.",
        version=1,
        settings=Settings,
        conditions=conditions,
        roles=roles | {ANY_ROLE: Role("any other question")},
        groups={name: Group("seen", f"the fact {name}", (name,)) for name in program.facts},
        prompt=f"{AS_WRITTEN}\n",
        play=play,
        rules={"rule": users_rule(program)} if program.rule else {},
        baselines=("rule",) if program.rule else (),
        remarks=lambda settings: remarks,
        origin=origin,
    )
    return dataclasses.replace(game, rules=guarded(game, set()).rules)
