"""Function games with several seats, and their opponents."""

import textwrap
from pathlib import Path

import pytest
from support.loopback import answer

import playproof

pytestmark = pytest.mark.usefixtures("one_process")

NIM = Path(__file__).parents[2] / "examples/nim.py"
# Each seat is dealt a card and bids. The highest bid wins, and a bid of one's own card earns a little more.
CARDS = """
def play(choose, rng):
    cards = {seat: rng.randrange(1000) for seat in SEATS}
    bids = {}
    for seat in SEATS:
        bids[seat] = choose({"card": cards[seat], "seat": seat}, [0, 1, 2], seat=seat)
    return {seat: bid / 2 for seat, bid in bids.items()}
"""
RACE = """
def play(choose):
    total, seat = 0, 0
    while True:
        total += choose({"total": total}, [1, 2], seat=seat)
        if total >= 7:
            return [seat == 0, seat == 1]
        seat = 1 - seat
"""


def write(body=CARDS, parts="rule=lambda q: 1", seats=("north", "south")):
    game = f"GAME = playproof.game(play, seats=SEATS, scores=(0, 1), {parts})"
    Path("mine.py").write_text(f"import playproof\nSEATS = {seats!r}\n{textwrap.dedent(body)}\n{game}\n")
    return "mine.py"


def record(result):
    return result.wins, result.draws, result.losses


@pytest.mark.parametrize(("bid", "expected"), [(2, (12, 0, 0)), (1, (0, 12, 0)), (0, (0, 0, 12))])
def test_each_seed_is_played_from_each_seat_and_counts_once(bid, expected):
    result = playproof.run(write(seats=("a", "b", "c")), f"always:{bid}", episodes=4)
    assert (result.opponent, record(result), result.scored) == ("rule", expected, 4)
    assert (result.score.mean, result.opponent_result.score) == (bid / 2, 0.5)
    assert [sum(record(seat)) for seat in result.seats.values()] == [4, 4, 4]
    assert (result.decisions, result.opponent_result.decisions) == (12, 24)
    assert {(record(row), row.decisions) for row in playproof.episodes(result)} == {
        (tuple(count // 4 for count in expected), 3)
    }
    assert playproof.replay(result).verified == 4


def test_a_seat_sees_and_remembers_only_its_own_questions():
    minds = []

    class Mind:
        def __init__(self):
            self.seen = []
            minds.append(self.seen)

        def __call__(self, question):
            self.seen.append((question.role, question.facts["seat"], question.facts["card"]))
            return "1"

    playproof.run(write(seats=("a", "b", "c")), Mind, opponent=Mind, episodes=1)
    assert [len(seen) for seen in minds] == [1] * 9
    assert len({seen[0] for seen in minds}) == 3  # the same deal each time, and no sign of which side asks


def test_changes_to_the_player_leave_the_opponent_alone():
    seen = {}

    def note(side):
        return lambda question: seen.setdefault(side, question) and "1"

    Path("prompt.txt").write_text("Bid high.")
    game = write(parts="rule=lambda q: 1, groups={'card': 'seen'}, instructions='Bid.'")
    result = playproof.run(
        game, note("own"), opponent=note("other"), drop="card", instructions="prompt.txt", episodes=1
    )
    assert (seen["own"].instructions, list(seen["own"].facts)) == ("Bid high.", ["seat"])
    assert (seen["other"].instructions, list(seen["other"].facts)) == ("Bid.", ["card", "seat"])
    assert result.opponent != result.player


def test_the_two_sides_draw_different_random_numbers_and_every_rung_meets_the_same():
    def bids(player, side):
        run = playproof.run(write(), player, opponent="random", episodes=30)
        return [each.choice for each in playproof.decisions(run) if each.decided_by == side]

    assert bids("random", "player") != bids("random", "opponent") == bids("rule", "opponent")


def test_a_paid_opponent_is_estimated_capped_and_never_counted_as_the_player(server, priced):
    game = write()
    assert playproof.run(game, "rule", opponent=priced, episodes=5, dry_run=True).calls == 10
    stopped = playproof.run(game, "rule", opponent=priced, episodes=5, max_calls=4)
    assert (stopped.status, len(server.seen)) == ("stopped", 4)
    result = playproof.resume(stopped)
    assert (result.opponent_result.calls, len(server.seen), record(result)) == (10, 10, (10, 0, 0))
    assert result.opponent_result.cost_usd == pytest.approx(10 * 100e-6, rel=0.1)
    assert (result.calls, result.cost_usd, result.cost_per_episode_usd, result.latency_ms) == (0, 0, 0, None)
    assert (result.provenance, result.layers, result.cache_hits) == ([], {}, 0)
    assert list(server.seen[0].body["questions"]) == ["choice"]
    (turn,) = playproof.show(result, episode=0, turn=1)
    assert (turn.decided_by, turn.model, "criteria" in turn.reply) == ("opponent", "m-1", False)


def test_a_model_that_meets_itself_has_its_two_sides_counted_apart(server, priced):
    game = write(seats=("a", "b", "c"))
    assert playproof.run(game, priced, opponent=priced, episodes=2, dry_run=True).calls == 18
    result = playproof.run(game, priced, opponent=priced, episodes=2, cache="off")
    assert (result.calls, result.opponent_result.calls) == (6, 12)
    assert result.deploy_cost_usd == pytest.approx(result.opponent_result.cost_usd / 2)


def test_an_audit_with_a_paid_opponent_keeps_to_its_estimate(server, priced):
    server.behave = lambda seen: answer(seen, top=0.6)
    options = {"opponent": priced, "episodes": 4, "cache": "off"}
    estimate = playproof.audit(write(), "overlap", dry_run=True, **options)
    audit = playproof.audit(write(), "overlap", **options)
    assert 0 < audit.calls == len(server.seen) <= estimate.calls
    assert {(rung.opponent, rung.calls) for rung in audit.ladder.values()} == {(priced, 0)}
    with pytest.raises(playproof.BadInput, match="opponent of plain code"):
        playproof.audit(write(), "overlap", deep=True, **options)


def test_an_opponents_unusable_reply_is_no_loss_and_no_win():
    def nonsense(question):
        return "eleven"

    assert playproof.run(write(), "rule", opponent=nonsense, episodes=2).finished == 0
    result = playproof.resume("last", opponent=nonsense, on_invalid="lose")
    assert (record(result), result.decided_by["fallback"]) == ((0, 4, 0), 0)
    assert result.opponent_result.unusable_replies
    assert record(playproof.run(write(), nonsense, episodes=2, on_invalid="lose")) == (0, 0, 4)


def test_with_no_rule_every_rung_meets_the_best_simple_player():
    audit = playproof.audit(write(parts=""), "always:2", episodes=30)
    assert {(rung.opponent, rung.opponent_result.score) for rung in audit.ladder.values()} == {("simple", 1)}
    assert audit.verdict != "better"
    assert "with simple as the opponent" in audit.summary


def test_a_loss_to_a_rule_that_was_fitted_to_the_opponent_is_said_to_be_that():
    game = write()
    found, weak = (playproof.run(game, player, episodes=30) for player in ("rule:auto", "always:0"))
    assert "rule:auto was fitted to this opponent" in playproof.compare(weak, found).summary


def test_a_verdict_says_when_the_games_repeat_or_the_opponent_parts_nobody():
    game = write(RACE, "rule=lambda q: 1", seats=2)
    assert playproof.check(game) == []
    a, b = (playproof.run(game, player, episodes=20) for player in ("always:2", "always:1"))
    assert "Every seed gave the same games" in playproof.compare(a, b).summary
    varied = playproof.run(game, "always:2", episodes=20, set={"random_opening": 2})
    assert (varied.distinct_trajectories > 1, varied.notes) == (True, [])

    game = write()
    a, b = (playproof.run(game, player, opponent="always:0") for player in ("always:1", "rule"))
    assert "Both nearly always beat always:0" in playproof.compare(a, b).summary
    assert "The opponents differ" in playproof.compare(a, playproof.run(game, "rule")).summary
    with pytest.raises(playproof.BadInput, match="had another opponent"):
        playproof.audit(game, "rule", against=a)


def test_a_deep_audit_finds_no_mistake_in_perfect_play_against_a_random_opponent():
    audit = playproof.audit(NIM, "perfect", opponent="random", deep=True, episodes=20)
    assert audit.deep.regret.costly_share.mean == 0


def test_several_questions_and_generators_name_their_seat():
    several = """
    def play(choose):
        said = [choose.ask({}, {"a": [0, 1], "b": [0, 1]}, seat=seat) for seat in SEATS]
        return [(each["a"].choice + each["b"].choice) / 2 for each in said]
    """
    result = playproof.run(write(several), "always:0", episodes=1)
    assert (record(result), list(result.roles)) == ((0, 0, 2), ["a", "b"])
    generator = """
    def play():
        first = yield {}, [0, 1], None, "north"
        return playproof.Outcome((first, (yield {}, [0, 1], None, "south")), end="showdown")
    """
    result = playproof.run(write(generator), "always:0", episodes=1)
    assert (record(result), result.counts) == ((0, 0, 2), {"showdown": 2})


def test_a_study_gives_its_opponent_to_the_arms_that_name_none():
    arms = "[arms.usual]\n[arms.mirror]\nopponent = '--player'\n"
    Path("duel.toml").write_text(f"[defaults]\ngame = '{write()}'\nepisodes = 2\n{arms}")
    study = playproof.study("duel.toml", "always:2", opponent="always:0")
    assert [record(arm.result) for arm in study.arms.values()] == [(4, 0, 0), (0, 4, 0)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("choose({}, [0, 1]); return [0, 1]", "say which is asked"),
        ("choose({}, [0, 1], seat='east'); return [0, 1]", "there is no seat 'east'"),
        ("return 1", "a score for each seat"),
        ("return {'north': 1, 'west': 0}", "a score for each seat"),
        ("return [2, -1]", "out of the range"),
    ],
)
def test_a_mistake_in_the_game_is_named(line, message):
    with pytest.raises(playproof.BadInput, match=message):
        playproof.run(write(f"def play(choose): {line}"), "random")


def test_a_game_of_one_seat_takes_no_opponent_or_seat():
    with pytest.raises(playproof.BadInput, match="no use for --opponent"):
        playproof.run("dino", "random", opponent="rule")
    with pytest.raises(playproof.BadInput, match="give the game its `seats`"):
        playproof.run(write(RACE, seats=1), "random")


def test_the_terminal_and_the_report_count_games_and_repeat_the_opponent(cli):
    printed = cli("run", write(), "--player", "always:2", "--opponent", "random", "--workers", "1").stdout
    result = playproof.show("last")
    assert f"{result.wins}-{result.draws}-0" in printed
    playproof.write_report(result, "report.html")
    page = Path("report.html").read_text()
    assert f"won {result.wins} games, drew {result.draws} and lost 0" in page
    assert "<span>--opponent</span> <span>random</span>" in page
