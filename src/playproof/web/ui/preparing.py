"""Getting a game ready to be played in the app, as a command would before its first episode."""

from msgspec.structs import replace

from playproof.core.errors import BadInput
from playproof.core.seats import SIMPLE
from playproof.execution.runner import Runner
from playproof.execution.survey import surveyed
from playproof.experiments.conformance import checked
from playproof.experiments.found_rules import needs_search, with_found_rules, with_simple_player
from playproof.players.code import BLANK
from playproof.spec.options import Limits
from playproof.spec.player import PlayerSpec
from playproof.spec.run import RunSpec
from playproof.web.ui.exclusive import exclusively


def prepared(spec: RunSpec, wants_rule: bool = False) -> RunSpec:
    """The `spec` once a user's game has been checked, and a rule found for it if one is needed."""
    if spec.program:
        raise BadInput("this would start the program, which the web app never does: use `playproof run`")
    with exclusively(spec.load_game()), Runner(Limits(workers=1)) as runner:
        if spec.search or spec.found_rule is not None:
            return with_simple_player(runner, spec)
        if spec.opponent == PlayerSpec(SIMPLE):  # which refuses a game that asks for free text
            surveyed(replace(spec, player=PlayerSpec(BLANK)), runner.models, runner.game_cache)
        spec = with_simple_player(runner, checked(spec, runner.game_cache))
        lacks_rule = wants_rule and "rule" not in spec.load_game().game.rules
        return with_found_rules(runner, spec) if lacks_rule or needs_search(spec) else spec
