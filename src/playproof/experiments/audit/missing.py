"""What a user's game does not bring, and what that would add to an audit."""

from playproof.adapters.library import is_library_game
from playproof.core.episode import ConfiguredGame
from playproof.players.found import AUTO
from playproof.spec.run import RunSpec

_ADDS = {
    "scores": "with no range, the audit plays a fixed number of episodes, and says same only with --margin. "
    "With one, it stops as soon as it is sure.",
    "rule": f"{AUTO} stands in for it. Your own few lines may be harder to beat.",
    "solver": "it shows how much is left to win, and in --deep what each mistake costs.",
    "groups": "they say how much the facts give away, and --deep drops each in turn.",
    "levels": "with several, the audit says where the player gains, and whether that holds on others.",
    "draw": "replays and reports then show the play.",
}
_WITH_TEXT = {"rule": "no search finds one that writes, so the player is compared with no code that does."}
_SETTINGS = {"scores": "--set worst=N --set best=N", "rule": "--set rule=FILE.py:FUNCTION"}  # of a program


def missing_parts(spec: RunSpec, configured: ConfiguredGame) -> list[str]:
    """A line for each optional part that the `configured` game of `spec` lacks. Our own games lack none."""
    if not spec.origin or is_library_game(spec.game):  # nor can a user add any to a library's
        return []
    game = configured.game
    has = {
        "scores": spec.scores,
        "rule": game.has_own_rule,
        "solver": game.solver,
        "groups": game.groups.keys() - configured.conditions.absent,
        "levels": len(configured.conditions.levels) > 1,
        "draw": game.draw or "pictures" in spec.demands,
    }
    if spec.program:
        return [f"{given}: {_ADDS[part]}" for part, given in _SETTINGS.items() if not has[part]]
    adds = _ADDS | _WITH_TEXT if "text" in spec.demands else _ADDS
    return [f"{part}: {adds[part]}" for part in adds if not has[part]]
