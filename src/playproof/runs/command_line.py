"""A plan as the options, and the command, that make it again."""

import shlex
from typing import Any

from playproof.core.errors import BadInput
from playproof.runs.plan import Plan


def command(verb: str, plan: Plan, more: dict[str, Any]) -> str:
    """The command `verb` that plays `plan` with `more` options, or the Python if its player is a function."""
    options = options_of(plan) | {"instructions": plan.prompt_file} | more
    if plan.player.name.startswith("function:"):
        keywords = "".join(f", {name}={value!r}" for name, value in options.items() if value is not None)
        return f"playproof.{verb}({plan.address!r}, {plan.player.name.removeprefix('function:')}{keywords})"
    return f"playproof {verb} {shlex.quote(plan.address)}{as_flags({'player': plan.player.name} | options)}"


def options_of(plan: Plan) -> dict[str, Any]:
    """The options that made this plan, apart from its player and instructions. Defaults are left out."""
    settings, roles = plan.settings, {role: who.name for role, who in plan.others.items()}
    try:
        match = plan.match()
    except BadInput:  # the game has changed or gone, and its defaults with it
        levels, timed = plan.levels, False
    else:
        conditions, game = match.conditions, match.game
        usual, in_audits = game.settings(), conditions.audit_settings
        settings = {k: v for k, v in settings.items() if v != getattr(usual, k) or v != in_audits.get(k, v)}
        roles = {role: name for role, name in roles.items() if name != game.roles[role].default}
        levels, timed = plan.levels * (tuple(plan.levels) != conditions.levels), conditions.timed
    options = {
        "set": settings,
        "role": roles,
        "levels": levels,
        "drop": plan.drop,
        "seed": plan.seed,
        "on_invalid": plan.on_invalid,
        "sample": plan.sample,
        "cache": None if timed or plan.cache == "safe" else plan.cache,
    }
    gate = {"gate": plan.gate, "fallback": plan.fallback.name} if plan.fallback else {}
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
