import json
from io import BytesIO
from pathlib import Path

import pytest
from support.asking import BODY, MOVE

from playproof import BadInput
from playproof.experiments.ask.entries import entries
from playproof.experiments.ask.lines import read_line

TRICKY = BODY | {"state": {"said": 'a } and a " and a {', "list": [{"deep": {}}]}}


def read(text):
    return list(entries(BytesIO(text.encode())))


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([TRICKY, BODY]),
        "\ufeff\n" + json.dumps([TRICKY, BODY], indent=2).replace("\n", "\r\n"),
        "\ufeff" + json.dumps(TRICKY, indent="\t") + "\n\n" + json.dumps(BODY, indent=1),
        json.dumps(TRICKY).replace(' "questions"', '\n "questions"') + "\n" + json.dumps(BODY),
    ],
)
def test_indented_objects_and_arrays_give_the_same_requests(text):
    assert [json.loads(entry.text) for entry in read(text)] == [TRICKY, BODY]


def test_a_line_that_was_cut_off_spoils_no_other():
    whole = json.dumps(BODY)
    found = read(f'[INFO] begun\n{{"state": {{"a": 1,\n{whole}\n{whole}')
    assert [entry.number for entry in found] == [1, 2, 3, 4]
    with pytest.raises(BadInput, match="starts as a JSON array"):
        read(f"[{whole},")


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        (BODY | {"label": {"move": "left"}}, "label"),
        ({"request": BODY, "Label": "LEFT"}, "Label"),
        ({"state": "", "questions": {"move": MOVE | {"gold": 0}}}, "gold"),
        ({"options": {"a": None, "b": None}, "label": "a"}, "label"),
        ({"options": {"a": None, "b": None}, "label": "a", "right": "b"}, None),
        (BODY | {"label": "batch 7"}, None),
    ],
)
def test_a_field_that_was_probably_meant_as_right_is_noticed(line, meant):
    assert read_line(json.dumps(line).encode(), 1).like_right == meant


def test_nan_is_refused_only_where_it_would_be_sent():
    logged = {"request": BODY, "latency": float("nan")}
    assert read_line(json.dumps(logged).encode(), 1) == read_line(json.dumps(BODY).encode(), 1)
    with pytest.raises(BadInput, match="holds NaN"):
        read_line(json.dumps(BODY | {"state": {"speed": float("inf")}}).encode(), 1)


def test_an_array_is_answered_and_a_label_is_mentioned_once(cli):
    line = {"state": "", "questions": {"move": MOVE}, "label": "left"}
    Path("q.json").write_text(json.dumps([line, line, 7], indent=2))
    done = cli("ask", "q.json", "--player", "overlap", status=2)
    assert [json.loads(each)["id"] for each in done.stdout.splitlines()] == ["1/move", "2/move"]
    warning, fault = done.stderr.splitlines()
    assert warning.startswith("item 1: 'label' is not read") and "rename it to 'right'" in warning
    assert fault == "item 3: it is not a JSON object"
