import json
from pathlib import Path

import pytest
from support.tool_logs import inspect_log, lm_eval_log, monitor_log, saved

import playproof

GOOD, BAD = "C" * 18 + "PN", "CC" + "I" * 18


def means(found):
    return {row.player: pytest.approx(row.score.mean) for row in found.ranking}


def refused(named, *files, **options):
    with pytest.raises(playproof.BadInput, match=named):
        playproof.compare(*files, **options)


@pytest.mark.parametrize(("name", "summaries"), [("a.eval", True), ("a.eval", False), ("a.json", True)])
def test_inspect_logs_are_named_by_their_models(name, summaries):
    logs = inspect_log(name, GOOD, "lab/new", summaries=summaries), inspect_log("b.eval", BAD, "lab/old")
    found = playproof.compare(*logs)
    assert (means(found), found.verdict, found.paired) == ({"lab/new": 0.925, "lab/old": 0.1}, "better", True)
    assert "The score is 'match'. --column score=NAME chooses 'parts.a' or 'parts.b'." in found.notes
    for spelling in ("parts.a", "scores.parts.value.a"):
        assert playproof.compare(*logs, column={"score": spelling}).verdict == "worse"
    refused("did you mean match", *logs, column={"score": "matches"})


def test_epochs_are_no_new_evidence_and_give_pass_k(cli):
    new, old = ["CCCC", "CCCI", "CCII", "CCCC"], ["IIII", "CCCC", "CIII", "IIII"]
    logs = inspect_log("new.eval", new), inspect_log("old.eval", old)
    found = cli.json("compare", *logs)
    assert (found["a"], found["verdict"], found["episodes"]) == ("new", "unclear", 4)
    by_counting = {"1": 13 / 16, "2": (2 + 3 / 6 + 1 / 6) / 4, "3": (2 + 1 / 4) / 4, "4": 2 / 4}
    assert found["players"]["new"]["pass_k"] == found["ranking"][0]["pass_k"] == pytest.approx(by_counting)
    assert "pass^4 0.50" in playproof.compare(*logs)._repr_html_()
    assert "pass^4" in cli("compare", *logs, inspect_log("third.eval", old)).stdout


@pytest.mark.parametrize("missing", "!?")
def test_a_model_gains_nothing_by_failing_to_answer(missing):
    old = inspect_log("old.eval", "I" * 20 + "C" * 20)
    found = playproof.compare(inspect_log("new.eval", "C" * 20 + missing * 20), old)
    assert (found.verdict, found.players["new"].mean) == ("unclear", 1)
    assert found.difference.low < 0
    assert any("20 of new's" in note for note in found.notes)
    assert playproof.compare(inspect_log("new.eval", "C" * 39 + missing), old).verdict == "better"


def test_inspect_samples_are_joined_by_their_question_and_not_their_place():
    questions, grades = [f"why {n}?" for n in range(60)], "C" * 30 + "I" * 30
    whole = inspect_log("whole.eval", grades[::-1], questions=questions[::-1])
    found = playproof.compare(inspect_log("easy.eval", grades[:30], questions=questions[:30]), whole)
    assert (found.difference.mean, found.episodes) == (0, 30)
    alike = [
        inspect_log(name, own, questions=["Go."] * 20) for name, own in (("a.eval", GOOD), ("b.eval", BAD))
    ]
    assert playproof.compare(*alike).episodes == 20


def test_logs_of_other_tasks_or_questions_are_compared_only_on_request():
    new = inspect_log("new.eval", GOOD)
    reworded = inspect_log("reworded.eval", BAD, questions=[f"{n}, please" for n in range(20)])
    for other, named in (
        (inspect_log("sums.eval", BAD, task="sums"), "new has no log of sums"),
        (reworded, "common"),
    ):
        refused(named, new, other)
        assert playproof.compare(new, other, column={"item": "id"}).verdict == "better"


def test_a_folder_of_models_and_tasks_has_the_tasks_as_levels():
    for model, grades in (("new", GOOD), ("old", BAD)):
        for task in ("quiz", "sums"):
            inspect_log(f"logs/{model}-{task}.eval", grades, model, task)
    found = playproof.compare("logs")
    assert (found.a, found.levels, found.episodes) == ("new", 2, 40)
    for model, grades in (("new", GOOD), ("old", BAD)):  # the same questions again add nothing
        inspect_log(
            f"logs/{model}-again.eval", grades, model, "again", questions=[f"quiz {n}?" for n in range(20)]
        )
    assert playproof.compare("logs").episodes == 40
    Path("logs/old-sums.eval").unlink()
    refused("old has no log of sums", "logs")


def test_an_inspect_log_that_cannot_be_judged_is_named():
    good = inspect_log("good.eval", GOOD)
    refused("cut.eval: its eval did not finish", good, inspect_log("cut.eval", BAD, status="cancelled"))
    refused("holds no samples", good, inspect_log("none.json", ""))
    refused("none of its samples has a score", good, inspect_log("errors.eval", "!!!"))
    refused("'maybe', which is not a number", good, inspect_log("odd.eval", [["maybe"], *BAD]))
    refused("needs two players", good)
    refused("given twice", good, "./good.eval")
    refused("different kinds of file", good, saved("t.csv", "id,score\n1,1\n2,0"))
    whole = Path(good).read_bytes()
    for cut in range(0, len(whole), 97):
        Path("damaged.eval").write_bytes(whole[:cut] + bytes(60) + whole[cut + 60 :])
        try:
            assert playproof.compare(good, "damaged.eval").difference.mean == 0
        except playproof.BadInput as error:
            assert "damaged.eval" in str(error)


def test_lm_eval_samples_are_named_by_their_folders_and_scored_under_one_filter():
    files = [
        lm_eval_log(
            f"out/{model}", "sums", {"strict": [1.0] * right + [0.0] * (30 - right), "loose": [1.0] * 30}
        )
        for model, right in (("lab__new", 27), ("lab__old", 6))
    ]
    found = playproof.compare(*files)
    assert (means(found), found.episodes, found.paired) == ({"lab__new": 0.9, "lab__old": 0.2}, 30, True)
    assert "'exact_match,loose'" in found.notes[0]
    assert found.players["lab__new"].pass_k is None
    assert playproof.compare(*files, column={"score": "exact_match,loose"}).difference.mean == 0
    other = lm_eval_log("out/lab__old", "quiz", {"none": [0] * 30}, "acc")
    refused("lab__new has no log of quiz", files[0], other)
    refused(
        "no question is common",
        *(
            Path(each).rename(f"{n}.jsonl")
            for n, each in enumerate([files[0], lm_eval_log("x", "quiz", {"strict": [0], "loose": [0]})])
        ),
    )


def test_a_metric_that_may_point_down_is_not_taken_unasked():
    files = [
        lm_eval_log(model, "bias", {"none": [share] * 30}, "toxicity")
        for model, share in (("a", 1), ("b", 0))
    ]
    refused("whether higher is better for toxicity", *files)
    refused(
        "--log_samples",
        *(saved(f"{n}.json", json.dumps({"results": {}, "n-shot": {}}, indent=2)) for n in "ab"),
    )


def test_monitor_files_are_named_by_what_differs_in_their_paths():
    high, low = range(400, 430), range(200, 250)
    found = playproof.compare(
        monitor_log("ppo/x/monitor.csv", high), monitor_log("dqn/x/monitor.csv", low, "None")
    )
    assert (means(found), found.verdict, found.paired) == ({"ppo": 414.5, "dqn": 224.5}, "better", False)
    for copy in range(2):
        monitor_log(f"a/{copy}.monitor.csv", high[copy::2])
        monitor_log(f"b/{copy}.monitor.csv", low[copy::2])
    assert playproof.compare("a", "b").p == pytest.approx(found.p)
    refused("no log of Acrobot-v1", "a", monitor_log("c.monitor.csv", low, "Acrobot-v1"))
