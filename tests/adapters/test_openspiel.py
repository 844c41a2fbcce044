"""OpenSpiel's games, against the library's own loop and the known values of Kuhn poker."""

from collections import defaultdict
from itertools import groupby
from statistics import fmean

import pyspiel
import pytest

import playproof
from playproof import games
from playproof.adapters.openspiel.game import openspiel_game
from playproof.core.episode import ConfiguredGame, at_once
from playproof.core.question import Answer
from playproof.execution.roles import play_by_code
from playproof.spec.player import PlayerSpec

pytestmark = pytest.mark.usefixtures("one_process")


def configured(name):
    game = games.find(f"openspiel:{name}")
    return ConfiguredGame(game, game.settings())


@pytest.mark.parametrize("name", ["tic_tac_toe", "connect_four"])
def test_stored_moves_give_the_same_scores_in_openspiels_own_loop(name):
    result = playproof.run(f"openspiel:{name}", "random", opponent="random", episodes=20)
    returns = []
    for _, decisions in groupby(playproof.decisions(result), lambda decision: decision.episode):
        for seat in (0, 1):
            state = pyspiel.load_game(name).new_initial_state()
            while not state.is_terminal():
                decision = next(decisions)  # noqa: B031
                assert (decision.decided_by != "opponent") == (state.current_player() == seat)
                assert decision.facts["observation"] == state.observation_string()
                state.apply_action(state.string_to_action(decision.choice))
            returns.append(state.returns()[seat])
    assert result.score.mean == pytest.approx(fmean(returns))
    assert (result.wins, result.draws, result.losses) == tuple(map(returns.count, (1, 0, -1)))


class Equilibrium:
    """Kuhn's equilibrium in which the first seat never opens. `die` settles its thirds, and is 0, 1 or 2."""

    def __init__(self, die):
        self.die = die

    async def decide(self, question, turn, number):
        thirds = {"1pb": 1, "2pb": 3, "0p": 1, "2p": 3, "1b": 1, "2b": 3}
        return Answer("Bet" if self.die < thirds.get(question.facts["information_state"], 0) else "Pass")


def seeds_by_deal():
    kuhn, deals = configured("kuhn_poker"), defaultdict(list)
    for seed in range(600):
        played = play_by_code(kuhn, "random", "default", seed)
        deals[tuple(played.outcome.state.history()[:2])].append(seed)
    return deals


def test_kuhn_poker_has_its_known_values():
    kuhn, deals = configured("kuhn_poker"), seeds_by_deal()
    assert len(deals) == 6
    assert all(70 < len(seeds) < 130 for seeds in deals.values())
    outcomes = [
        at_once(kuhn.play(kuhn.setup("default", seeds[0]), players)).outcome
        for seeds in deals.values()
        for own in range(3)
        for other in range(3)
        for players in [{"choice": Equilibrium(own), "opponent": Equilibrium(other)}]
    ]
    assert fmean(each.seats[0][0] for each in outcomes) == pytest.approx(-1 / 18)
    assert fmean(each.seats[1][1] for each in outcomes) == pytest.approx(1 / 18)
    # A seat that always bets wins the ante from one that always passes, whatever the cards.
    result = playproof.run("openspiel:kuhn_poker", "always:Bet", opponent="always:Pass")
    assert (result.score.mean, result.wins) == (1, 20)


def test_a_question_in_kuhn_poker_does_not_depend_on_the_other_card():
    kuhn, asked = configured("kuhn_poker"), defaultdict(set)

    def watch(number, turn, answers):
        seat, (history, question) = turn.state.current_player(), (turn.state.history(), turn.questions[0])
        assert question.facts["private_card"] == history[seat]
        shown = repr((question.instructions, question.facts, question.options))
        asked[seat, history[seat], tuple(history[2:])].add((history[1 - seat], shown))

    for seed in range(150):
        play_by_code(kuhn, "random", "default", seed, watch)
    assert len(asked) == 12
    for seen in asked.values():
        assert (len({other for other, _ in seen}), len({shown for _, shown in seen})) == (2, 1)
    assert kuhn.game.draw is kuhn.game.tree_search is None


def test_the_tree_search_is_a_rung_that_reads_the_state_and_is_no_baseline():
    audit = playproof.audit("openspiel:tic_tac_toe", "random", episodes=6)
    search = audit.ladder["mcts"]
    assert (search.opponent, search.losses, search.reads_state) == ("simple", 0, True)
    assert audit.baseline != "mcts"
    assert not audit.ladder["rule:auto"].reads_state
    assert search.distinct_trajectories > 1
    with pytest.raises(playproof.BadInput, match="hide nothing"):
        playproof.run("openspiel:kuhn_poker", "mcts")


@pytest.mark.parametrize(
    ("name", "seats"),
    [("catch", 0), ("kuhn_poker(players=3)", 3), ("goofspiel(num_cards=4)", 2), ("negotiation", 2)],
    ids=["one seat", "three seats", "at the same time", "its own luck"],
)
def test_each_kind_of_game_follows_from_its_seed(name, seats):
    game = configured(name)
    plays = [play_by_code(game, "option:first", "default", seed).fingerprint for seed in (0, 1, 2, 3, 0)]
    assert (len(game.game.seats), plays[0] == plays[-1], len(set(plays)) > 1) == (seats, True, True)


def test_a_seat_does_not_see_a_move_that_is_made_at_the_same_time():
    def second_seats_facts(first_move):
        facts, others = [], {"opponent": PlayerSpec("option:first")}
        watch = lambda number, turn, answers: facts.append(turn.questions[0].facts)  # noqa: E731
        play_by_code(configured("goofspiel(num_cards=4)"), first_move, "default", 0, watch, others)
        return facts[1]

    assert second_seats_facts("option:first") == second_seats_facts("option:last")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("tictactoe", "did you mean tic_tac_toe"),
        ("kuhn_poker(seats=3)", "Unknown parameter 'seats'"),
        ("mfg_garnet", "mean-field"),
        ("chat_game", "calls a model of its own"),
        ("crossword", "lists no legal actions"),
    ],
)
def test_a_game_that_cannot_be_played_is_refused_with_the_reason(name, message):
    with pytest.raises(playproof.BadInput, match=message):
        playproof.run(f"openspiel:{name}", "random")


def test_a_seats_facts_do_not_depend_on_the_episodes_that_were_played_before():
    def facts_after(seeds):  # in this game, one information state comes with different tensors
        game, seen = openspiel_game("kriegspiel"), []
        for seed in seeds:
            seen = []
            watch = lambda number, turn, answers, seen=seen: seen.append(turn.questions[0].facts)  # noqa: E731
            play_by_code(ConfiguredGame(game, game.settings()), "random", "default", seed, watch)
        return seen

    assert facts_after([3]) == facts_after([0, 1, 2, 3])


@pytest.mark.parametrize("name", ["pathfinding", "python_iterated_prisoners_dilemma"])
def test_luck_that_never_comes_and_numpys_returns_are_no_faults(name):
    assert playproof.check(f"openspiel:{name}") == []


def test_a_player_that_reads_the_state_is_never_the_pick(no_search):
    game = "openspiel:tic_tac_toe"
    result = playproof.audit(game, ["mcts:50", "overlap"], opponent="random", episodes=12)
    assert {row.player: row.kind for row in result.ranking}["mcts:50"] == "reference"
    assert playproof.compare("last/mcts:50", "last/overlap", "last/random").pick != "last/mcts:50"
    assert result.pick != "mcts:50"
