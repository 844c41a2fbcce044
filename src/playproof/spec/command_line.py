"""A plan as the options, and the command, that make it again."""

import shlex
from typing import Any

from playproof.core.errors import BadInput
from playproof.spec.run import RunSpec


def command(verb: str, spec: RunSpec, more: dict[str, Any]) -> str:
    """The command `verb` that plays `plan` with `more` options, or the Python if its player is a function."""
    options = options_of(spec) | {"instructions": spec.prompt_file} | more
    if spec.player.name.startswith("function:"):
        keywords = "".join(f", {name}={value!r}" for name, value in options.items() if value is not None)
        return f"playproof.{verb}({spec.address!r}, {spec.player.name.removeprefix('function:')}{keywords})"
    return f"playproof {verb} {shlex.quote(spec.address)}{as_flags({'player': spec.player.name} | options)}"


def options_of(spec: RunSpec) -> dict[str, Any]:
    """The options that made this plan, apart from its player and instructions. Defaults are left out."""
    settings, roles = spec.settings, {role: player.name for role, player in spec.others.items()}
    try:
        configured = spec.load_game()
    except BadInput:  # the game has changed or gone, and its defaults with it
        levels, timed = spec.levels, False
    else:
        conditions, game = configured.conditions, configured.game
        usual, in_audits = game.settings(), conditions.audit.settings
        settings = {k: v for k, v in settings.items() if v != getattr(usual, k) or v != in_audits.get(k, v)}
        roles = {role: name for role, name in roles.items() if name != game.roles[role].default}
        levels, timed = spec.levels * (tuple(spec.levels) != conditions.levels), conditions.limits.timed
    options = {
        "set": settings,
        "role": roles,
        "levels": levels,
        "drop": spec.drop,
        "seed": spec.seed,
        "on_invalid": spec.on_invalid,
        "sample": spec.sample,
        "cache": None if timed or spec.cache == "safe" else spec.cache,
    }
    gate = {"gate": spec.gate, "fallback": spec.fallback.name} if spec.fallback else {}
    return {name: value for name, value in options.items() if value} | gate


def as_flags(options: dict[str, Any]) -> str:
    """As they are typed, each after a space."""
    words: list[str] = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, dict):
            words += [word for pair in value.items() for word in (flag, setting(*pair))]
        elif isinstance(value, bool | None):
            words += [flag] * bool(value)
        else:
            words += [flag, ",".join(value) if isinstance(value, list) else str(value)]
    return "".join(f" {shlex.quote(word)}" for word in words)


def setting(key: str, value: object) -> str:
    """As it is typed after --set."""
    return f"{key}={str(value).lower() if isinstance(value, bool | None) else value}"
