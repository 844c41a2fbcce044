"""The options, and the command, that make a run again."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from playproof.core.errors import BadInput
from playproof.spec.options import declared, flag
from playproof.spec.run import RunSpec, opponent_name, stored_options


def command(
    verb: str, spec: RunSpec, more: Mapping[str, Any], program: str = "playproof", players: Sequence[str] = ()
) -> str:
    """The command that plays a run again, or the Python call if its player is a function.

    Args:
        verb: `run` or `audit`.
        spec: The run to repeat.
        more: Options to add or to replace. None leaves one out.
        program: How the user's shell calls playproof.
        players: The names of its players, if it is not only that of `spec`.
    """
    options = {**options_of(spec), **more}
    players = [options.pop("player")] if "player" in options else players or [spec.player.name]
    if any(name.startswith("function:") for name in (*players, *(each.name for each in spec.players()))):
        given = ((name, value) for name, value in options.items() if value is not None)
        keywords = "".join(f", {name}={_in_python(value)}" for name, value in given)
        listed = ", ".join(map(_in_python, players))
        return (
            f"playproof.{verb}({spec.address!r}, {listed if len(players) == 1 else f'[{listed}]'}{keywords})"
        )
    flags = "".join(as_flags({"player": name}) for name in players) + as_flags(options)
    return f"{program} {verb} {shlex.quote(spec.address)}{flags}"


def _in_python(value: object) -> str:
    """A value as it is written in a call. A player that is a function goes by its name."""
    if isinstance(value, str) and value.startswith("function:"):
        return value.removeprefix("function:")
    return repr(value)


def options_of(spec: RunSpec) -> dict[str, Any]:
    """The options that made a run, apart from its player and those that were left at their defaults."""
    options = stored_options(spec)
    if spec.program:  # its search is never reused, so the effort has to be given again
        effort = spec.search.effort if spec.search and spec.search.effort != 1 else None
        options |= {"search_effort": effort, "workers": spec.program.workers}
    try:
        configured = spec.load_game()
    except BadInput:  # the game has changed or gone, and its defaults with it
        pass
    else:
        conditions, game = configured.conditions, configured.game
        usual, in_audits = game.settings(), conditions.audit.settings
        options["set"] = {
            key: value
            for key, value in spec.settings.items()
            if value != getattr(usual, key) or value != in_audits.get(key, value)
        }
        options["role"] = {
            role: name for role, name in options["role"].items() if name != game.roles[role].default
        }
        if game.seats and options["opponent"] == opponent_name(game, "rule"):
            del options["opponent"]
        if tuple(spec.levels) == conditions.levels and "{level}" not in f"{spec.game}{spec.settings}":
            del options["levels"]
        if conditions.limits.timed:  # the game itself turned the cache off
            del options["cache"]
    return {name: value for name, value in options.items() if value != declared()[name].default}


def as_flags(options: Mapping[str, Any]) -> str:
    """Options as they are typed in a shell, each after a space. None and False are left out."""
    words: list[str] = []
    for name, value in options.items():
        if value is True:
            words.append(flag(name))
        elif isinstance(value, dict):
            words += [word for pair in value.items() for word in (flag(name), setting(*pair))]
        elif isinstance(value, list):
            items = [",".join(value)] if declared()[name].option.commas else value
            words += [word for item in items for word in (flag(name), item)]
        elif value is not None and value is not False:
            words += [flag(name), str(value)]
    return "".join(f" {shlex.quote(word)}" for word in words)


def setting(key: str, value: object) -> str:
    """A game's setting as it is typed after --set."""
    return f"{key}={str(value).lower() if isinstance(value, bool | None) else value}"
