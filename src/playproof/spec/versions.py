"""Whether two runs played the same game, two versions of one game, or different games."""

from msgspec.structs import replace

from playproof.spec.run import RunSpec, differences


def described(spec: RunSpec) -> str:
    """The game of `spec`, with what keeps it from being compared with another version."""
    scale = " with scores from {:g} to {:g}".format(*spec.scores) if spec.origin and spec.scores else ""
    return f"version {spec.game_version} of {spec.game}{scale}"


def are_versions_of_one_game(a: RunSpec, b: RunSpec) -> bool:
    """Whether the scores of `a` and `b` can be compared. A copy of a user's file is a version of its game."""
    if a.game == b.game:
        return a.game_version == b.game_version and (a.scores == b.scores or None in (a.scores, b.scores))
    return bool(a.own_name) and (a.own_name, a.scores) == (b.own_name, b.scores)


def how_the_game_differs(a: RunSpec, b: RunSpec) -> str | None:
    """In a few words, or None if `a` and `b` played the same version."""
    if a.game != b.game:
        return f"{a.game} against {b.game}"
    if a.origin and b.origin and a.origin.address and b.origin.address and a.origin.code != b.origin.code:
        return "its code was edited"
    if edited := sorted(name for name in a.data.keys() & b.data.keys() if a.data[name] != b.data[name]):
        return f"{edited[0]} was edited"
    return "its files were edited" if a.inputs != b.inputs or a.from_copy != b.from_copy else None


def differences_in_task(a: RunSpec, b: RunSpec) -> list[str]:
    """What keeps `a` and `b` from being like with like: the settings, facts or game that a player faced."""
    others = a.others
    if a.settings == b.settings:  # or else the settings explain the roles. A planner is part of the player
        others = b.others | {role: a.others[role] for role in a.writing_roles}
    task = {name: getattr(b, name) for name in ("settings", "drop", "inputs", "origin", "picks")}
    return differences(a, replace(a, others=others, **task))
