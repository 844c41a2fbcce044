"""A rule's printed source chooses as the rule does, whatever the questions hold."""

import inspect
from itertools import islice
from random import Random

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

import playproof
from playproof.core.episode import ConfiguredGame
from playproof.core.game import Turn
from playproof.core.question import Question
from playproof.experiments.rule_search.fitting import Fitter
from playproof.experiments.rule_search.linear import linear_scores
from playproof.experiments.rule_search.mutations import Mutator
from playproof.experiments.rule_search.regression import regressed
from playproof.experiments.rule_search.sample import Sample
from playproof.experiments.rule_search.simulator import GameProfile, Simulator
from playproof.experiments.rule_search.survey import Recorder
from playproof.experiments.rule_search.templates import Templates
from playproof.experiments.rule_search.terms import Terms
from playproof.experiments.rule_search.tuning import renumbered
from playproof.players.found.rules import Line, Rule, as_player, as_source, in_words

ODD = [None, True, "", "n/a", -0.0, 10**18, 1e308, [], {}, [[]], [None, 1, "x"], "'\"\\\n{0}) # ²", {"": {}}]
NAMES = [
    ["0", "1", "2"],
    ["A1", "B2", "C3"],
    ["KH", "2S", "TD", "9C", "AS"],
    ["'\n", "{o}", "up"],
    ["0,1", "2,2"],
]
SHAPES = [
    lambda rng, names: rng.randint(-3, 9),
    lambda rng, names: rng.gauss(0, 100),
    lambda rng, names: rng.random() < 0.5,
    lambda rng, names: rng.choice(names),
    lambda rng, names: (
        f"{rng.choice(['not good', 'good', 'it is bad'])} for {rng.randint(1, 2000):,} {rng.choice(names)}"
    ),
    lambda rng, names: [rng.randrange(4), rng.randrange(4)],
    lambda rng, names: [[rng.randrange(4), rng.randrange(4)] for _ in range(rng.randrange(4))],
    lambda rng, names: rng.choices(names, k=rng.randrange(5)),
    lambda rng, names: rng.choices("XO.", k=9),
    lambda rng, names: "\n".join("".join(rng.choices("#.$", k=3)) for _ in range(3)),
    lambda rng, names: {name: rng.randrange(9) for name in names},
    lambda rng, names: {"x": rng.randrange(5), "y": rng.randrange(5)},
    lambda rng, names: [{"id": rng.choice(names), "paid": rng.random()} for _ in range(rng.randrange(4))],
    lambda rng, names: rng.choice(ODD),
]


def examples_of(shapes, described, names, rng):
    def value(shape):
        return rng.choice(ODD) if rng.random() < odd else shape(rng, names)

    recorder, found, odd = Recorder(rng), [], rng.choice([0, 0.1])
    for _ in range(24):
        facts = {f"it's\n{at}": value(shape) for at, shape in enumerate(shapes) if rng.random() >= odd}
        question = Question("choice", "", facts, {name: value(described) for name in names})
        found.append(recorder.example(question, Turn(None, []), rng.choice(names)))
        found[-1].worth = {name: rng.gauss(0, 1) for name in names}
    return found


def rules_for(examples, rng):
    game = playproof.game(lambda choose: 0)
    sample = Sample(
        examples, Simulator(ConfiguredGame(game, game.settings()), GameProfile((), {}), 0, 1e9, 1e9)
    )
    terms = Terms(examples, examples)
    scores = [*rng.sample(terms.scores, min(10, len(terms.scores))), *regressed(sample, terms)]
    drafts = [[Line("choice", score)] for score in scores]
    drafts += list(islice(Templates(sample, terms, "choice"), 0, 200, 40))
    drafts += Fitter(sample, terms, "choice").drafts((), True, 1, 2, 1)
    rules = [Rule(tuple(lines), rng.random() < 0.5) for lines in drafts]
    linear = [Rule((Line("choice", score),)) for score in linear_scores(sample, terms)]
    rules += [renumbered(rule, "choice", lambda _: rng.gauss(0, 1)) for rule in linear]
    return rules + Mutator(sample, terms, "choice", rng).mutants(rng.choice(rules), 5)


@settings(max_examples=20)
@given(
    st.lists(st.sampled_from(SHAPES), min_size=2, max_size=4),
    st.sampled_from(SHAPES),
    st.sampled_from(NAMES),
    st.integers(),
)
def test_the_printed_source_chooses_as_the_rule_does(shapes, described, names, seed):
    rng = Random(seed)
    examples = examples_of(shapes, described, names, rng)
    questions = [example.question for example in examples]
    copies = msgspec.json.decode(msgspec.json.encode(questions), type=list[Question])
    for rule in rules_for(examples, rng):
        stored = msgspec.json.decode(msgspec.json.encode(rule), type=Rule)
        exec(as_source(stored), defined := {})
        printed = defined["rule"]() if inspect.isclass(defined["rule"]) else defined["rule"]
        player = as_player(rule).make()
        assert [printed(copy) for copy in copies] == [player(question, rng) for question in questions]
        assert all("\n" not in sentence for sentence in in_words(rule))
