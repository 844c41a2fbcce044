"""A new kind of experiment needs only its arms, its comparisons and its result."""

from playproof import games
from playproof.analysis.compare import Side, compare_runs
from playproof.analysis.versus import Versus
from playproof.execution.experiment import Arm, Experiment, StoppingRule
from playproof.execution.runner import Runner
from playproof.spec.options import Limits, Options
from playproof.spec.player import PlayerSpec
from playproof.spec.run import make_spec
from playproof.storage.records import Headline


class Duel(Experiment):
    def __init__(self, new, old):
        options = Options(set={"obstacles": 3})
        specs = {name: make_spec(games.find("dino"), PlayerSpec(name), options) for name in (new, old)}
        arms = {name: Arm(spec, 100) for name, spec in specs.items()}
        super().__init__(arms, [Versus(new, [old])], StoppingRule([20, 50, 100], margin=0.0))

    def result(self, store):
        return compare_runs(store, *(Side(run, name) for name, run in self.runs.items()), margin=0.0)

    def headlines(self, result):
        return {result.a: Headline("finished", result.episodes, verdict=result.verdict)}


def played(*players):
    with Runner(Limits()) as runner:
        duel = Duel(*players)
        return runner.start(duel), duel.first_run


def test_it_stops_at_the_first_look_that_settles_it_and_else_at_the_last():
    clear, _ = played("rule", "always:duck")
    assert (clear.verdict, clear.episodes) == ("better", 20)
    level, run = played("rule", "perfect")
    assert (level.verdict, level.episodes) == ("unclear", 100)
    assert run.progress.reused == 20
