import json
from pathlib import Path

import pytest
from support.asking import BODY, MOVE, ask
from support.loopback import answer

from playproof.core.question import Answer, Question
from playproof.experiments.ask.answering import AskTotals
from playproof.experiments.ask.lines import Item
from playproof.report.asked import sentences


def test_a_logged_body_is_one_request_and_keeps_its_state_but_not_its_right_answers(cli, server):
    server.behave = lambda seen: answer(seen, "left")
    lines = [
        {"id": "r1", "at": "noon", "request": BODY, "right": {"danger": 0, "last": False}},
        {"body": json.dumps({"state": "plain text", "questions": {"move": MOVE}})},
    ]
    answers, found, said = ask(cli, server.player, lines)
    assert [(each["id"], each["choice"]) for each in answers] == [
        ("r1/move", "left"),
        ("r1/danger", "0"),
        ("r1/last", "true"),
        ("2/move", "left"),
    ]
    first, second = (seen.body for seen in server.seen)
    assert (first["state"], first["questions"]["move"]) == (BODY["state"], MOVE)
    assert second == {"state": "plain text", "model": "m-1", "questions": {"move": MOVE}}
    assert "Score and noul questions (2) were asked as choices" in said
    assert "1 of 2 right" in said
    assert found["order"] is None


@pytest.mark.parametrize("by_position", [True, False])
def test_accuracy_calibration_and_order_sensitivity(cli, server, by_position):
    server.behave = lambda seen: answer(seen, "left", top=0.9)  # to any other id, the first option
    role = "move" if by_position else "maneuver"
    rights = ["left"] * 30 + [["right"]] * 10
    lines = [{"state": {}, "questions": {role: MOVE | {"right": right}}} for right in rights]
    answers, found, said = ask(cli, server.player, lines)
    assert (len(answers), len(server.seen)) == (40, 80)
    assert all("right" not in seen.body["questions"][role] for seen in server.seen)
    assert "80 calls" in said
    assert "30 of 40 right (75%). Guessing would get 50%, and always left 75%." in said
    calibration = found["calibration"]
    assert [calibration["overconfidence"]["mean"], calibration["error"]] == pytest.approx([0.15, 0.15])
    assert calibration["brier"] == pytest.approx(0.75 * 0.02 + 0.25 * 1.62)
    assert found["order"]["changed"]["mean"] == found["order"]["first_option"]["mean"] == by_position


def test_the_second_call_can_be_turned_off_and_a_budget_loses_no_first_answer(cli, server):
    lines = [BODY | {"right": {"move": "left"}}]
    _, found, said = ask(cli, server.player, lines * 3, "--no-reorder")
    assert (len(server.seen), found["order"], "3 calls" in said) == (3, None, True)
    answers, found, _ = ask(cli, server.player, lines, "--max-calls", 1, status=3)
    assert (len(answers), found["accuracy"]["right"], found["order"]) == (3, 1, None)


def test_questions_of_one_body_are_not_independent_evidence(cli):
    def width(bodies, questions):
        asked = [{str(n): MOVE | {"right": right} for n in range(questions)} for right in ("left", "right")]
        lines = [{"state": "", "questions": each} for each in asked] * (bodies // 2)
        share = ask(cli, "always:left", lines)[1]["accuracy"]["share"]
        return share["high"] - share["low"]

    assert width(10, 20) == pytest.approx(width(10, 1))


def test_a_bad_body_is_named_and_the_rest_are_answered(cli):
    faults = {
        "state": {"questions": {"move": MOVE}},
        "length >= 1": BODY | {"questions": {}},
        "did you mean move": BODY | {"right": {"moves": "left"}},
        "question 'move': unknown right option 'up'": BODY | {"right": {"move": "up"}},
        "right must name them": BODY | {"right": "left"},
        "did you mean right": BODY | {"Right": {}},
        "'rihgt': did you mean right": {"request": BODY, "rihgt": {"move": "left"}},
        "'Right ': did you mean right": {"input": {"body": json.dumps(BODY), "Right ": {}}},
        "not a JSON object": [BODY],
        "unknown field `yes`": BODY | {"questions": {"q": {"type": "noul", "criteria": {"yes": "it is"}}}},
        "assets": BODY | {"assets": {"image": "abc"}},
        "unknown right option 'z'": {"options": {"a": None, "b": None}, "right": ["z"]},
        "box questions": BODY | {"questions": {"where": {"type": "box"}}},
        "question 'much': Expected `array`": BODY | {"questions": {"much": MOVE | {"type": "score"}}},
    }
    answers, found, said = ask(cli, "overlap", [*faults.values(), BODY], status=2)
    assert (len(answers), found["bad_lines"]) == (3, len(faults))
    for number, (named, line) in enumerate(zip(faults, said.splitlines(), strict=False), 1):
        assert line.startswith(f"line {number}: ")
        assert named in line


@pytest.mark.parametrize("summary", ["q.jsonl", "nowhere/s.json", "."])
def test_the_summary_file_is_checked_before_any_call(cli, server, summary):
    Path("q.jsonl").write_text(json.dumps(BODY))
    cli("ask", "q.jsonl", "--player", server.player, "--summary", summary, status=2)
    assert (len(server.seen), json.loads(Path("q.jsonl").read_text())) == (0, BODY)


def test_constant_answers_add_up_by_question_id_and_one_option_earns_no_mark(cli):
    questions = BODY["questions"] | {"only": {"criteria": {"a": None}}}
    line = {"state": "", "questions": questions, "right": {"move": "left", "last": True, "only": "a"}}
    found = ask(cli, "random", [line] * 3)[1]["accuracy"]
    assert (found["questions"], found["habit"], found["by_habit"]) == (6, {"move": "left", "last": "true"}, 1)


def test_accuracy_is_also_given_by_question_id(cli):
    lines = [BODY | {"right": {"move": "left", "danger": level}} for level in (0, 2, 2, 2)]
    _, found, said = ask(cli, "always:left", lines)  # where that is not offered, the first option
    by_id = found["accuracy"]["by_id"]
    assert {name: (own["right"], own["questions"], own["by_habit"]) for name, own in by_id.items()} == {
        "move": (4, 4, 1),
        "danger": (1, 4, 0.75),
    }
    assert "5 of 8 right" in said
    assert "Question danger: 1 of 4 right, 25% (95% interval" in said
    assert "Guessing would get 33%, and always 2 75%." in said


def test_unusable_replies_and_several_right_options_are_mentioned():
    asked = AskTotals(unusable=2, bad_lines=1)
    question = Question("move", "", {}, MOVE["criteria"])
    asked.metrics.add(
        [(Item(1, question, ["left", "right"]), Answer("left", probabilities={"left": 0.5, "right": 0.5}))]
    )
    said = " ".join(sentences(asked))
    assert "1 of 1 right (100%), not counting 2 unusable replies and 1 bad line." in said
    assert "looks too low" in said


def test_an_empty_input_says_so(cli):
    assert "holds no questions" in ask(cli, "random", [])[2]


def test_only_id_and_right_come_from_outside_the_envelope(cli):
    log = {
        "id": "r",
        "right": {"danger": 1.0},
        "options": {},
        "questions": 3,
        "stats": {},
        "request": "{oops",
    }
    answers, found, _ = ask(cli, "random", [log | {"body": BODY | {"right": None}}])
    assert (answers[0]["id"], found["accuracy"]["habit"]) == ("r/move", {"danger": "1"})
