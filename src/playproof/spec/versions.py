"""Whether two runs played the same game, two versions of one game, or different games."""

from playproof.spec.run import RunSpec


def are_versions_of_one_game(a: RunSpec, b: RunSpec) -> bool:
    """Whether the scores of `a` and `b` can be compared. A copy of a user's file is a version of its game."""
    if a.game == b.game:
        return a.game_version == b.game_version
    return bool(a.own_name) and (a.own_name, a.scores) == (b.own_name, b.scores)


def how_the_game_differs(a: RunSpec, b: RunSpec) -> str | None:
    """In a few words, or None if `a` and `b` played the same version."""
    if a.game != b.game:
        return f"{a.game} against {b.game}"
    if a.origin and b.origin and a.origin.address and b.origin.address and a.origin.code != b.origin.code:
        return "its code was edited"
    return "its files were edited" if a.inputs != b.inputs or a.from_copy != b.from_copy else None
