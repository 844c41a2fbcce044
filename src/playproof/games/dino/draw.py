"""From a state to pictures. Pillow and numpy load late, since most runs draw nothing."""

from collections.abc import Iterator

from playproof.core.game import Picture
from playproof.games.dino import physics, rules, timing
from playproof.games.dino.physics import Stretch
from playproof.games.dino.scene import Scene

PICTURES_PER_SECOND = 20
_EVERY = physics.FRAMES_PER_SECOND // PICTURES_PER_SECOND
_SPEED = 10  # pixels a frame, when a turn is acted out
_MOST_ON_SCREEN = 5
_WAITING_X = 470  # where an obstacle stands while its question is open


def pictures(state: rules.State | Stretch | physics.World) -> Iterator[Picture]:
    from playproof.games.dino.art import paint

    if isinstance(state, physics.World):
        state = Stretch([state], state.cleared + _MOST_ON_SCREEN)
    return map(paint, _filmed(state) if isinstance(state, Stretch) else _acted_out(state))


def _filmed(stretch: Stretch) -> Iterator[Scene]:
    for world in stretch.worlds[(len(stretch.worlds) - 1) % _EVERY :: _EVERY]:
        hazards = (world.course[index] for index in range(max(0, world.cleared - 1), stretch.appeared))
        ages = ((hazard, world.frame - hazard.spawn) for hazard in hazards)
        on_screen = [(hazard.obstacle, hazard.xs[age]) for hazard, age in ages if 0 <= age < len(hazard.xs)]
        scroll = round(world.frame * (world.course.speed(0) + world.course.speed(world.frame)) / 2)
        yield Scene(world.runner, on_screen, scroll, world.cleared, world.crashed)


def _acted_out(state: rules.State) -> Iterator[Scene]:
    """The last obstacle passing, or ending the run, while the next one comes up."""
    stride = _WAITING_X + 130
    if state.last:
        obstacle, move = state.last.obstacle, state.last.move
        cleared = rules.clears(obstacle, move)
        jump = timing.arc(_SPEED, move.short)
        level_at = (_WAITING_X + obstacle.span // 2 - physics.RUNNER_X - physics.RUNNER_WIDTH // 2) // _SPEED
        for frame in range(_EVERY, stride // _SPEED, _EVERY):
            into_move = frame - level_at + len(jump) // 2
            runner = physics.RUNNING
            if 0 <= into_move < len(jump) and move.maneuver != "keep_running":
                runner = jump[into_move] if move.maneuver == "jump" else physics.DUCKING
            x = _WAITING_X - frame * _SPEED
            on_screen = [(obstacle, x)] + ([(state.ahead, x + stride)] if state.ahead else [])
            crashed = not cleared and x < physics.RUNNER_X + physics.RUNNER_WIDTH // 2
            count = state.cleared - (cleared and frame < level_at)
            yield Scene(runner, on_screen, frame * _SPEED, count, crashed)
            if crashed and not state.ahead:
                return
    yield Scene(physics.RUNNING, [(state.ahead, _WAITING_X)] if state.ahead else [], stride, state.cleared)
