"""What is common to the logs that other tools write."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from playproof.analysis.results_file.json_files import Record
from playproof.analysis.sentence import listed
from playproof.core.errors import unknown

QUESTION = "question"  # the column that joins such logs. Their ids may only count a shuffled set's rows


class ToolLog(Struct, frozen=True):
    """What a tool's log says of itself."""

    tool: Literal["inspect", "lm-eval", "monitor"]
    score: str  # the column that is compared
    task: str = ""  # empty if it is not known
    model: str = ""
    by_folder: bool = False  # the tool writes several such files in a folder for each player
    notes: list[str] = []


def monitor_log(name: str, titles: str, score: str) -> ToolLog:
    """A Stable-Baselines3 monitor, from its `name`, the lines above its header and its `score` column."""
    found = re.search(r'env_id"+: *"+([^"]+)', titles)
    note = (
        "Every episode of a monitor file counts. If it was written in training, early episodes count too, "
        "and the verdict is on these training runs, not on their algorithms."
    )
    task = found[1] if found and found[1] != "None" else ""
    return ToolLog("monitor", score, task, by_folder=name.partition(".")[0].isdigit(), notes=[note])


def add_questions(records: Sequence[Record], ids: Sequence[object], texts: Sequence[str]) -> None:
    """Give each record the column QUESTION: its text, and also its id where several ids have that text."""
    sharing = defaultdict(set)
    for own, text in zip(ids, texts, strict=True):
        sharing[text].add(str(own))
    for record, own, text in zip(records, ids, texts, strict=True):
        key = f"{own}/{text}" if len(sharing[text]) > 1 else text
        record[QUESTION] = hash(key)  # cells are matched without their letter case


def chosen_score(wanted: str, scores: Sequence[str]) -> tuple[str, list[str]]:
    """The one of a log's `scores` that is called `wanted`, and a note that names the others."""
    chosen = next((name for name in scores if name.casefold() == wanted.casefold()), None)
    if chosen is None:
        raise unknown("score", wanted, scores)
    others = [repr(name) for name in scores if name != chosen]
    if not others:
        return chosen, []
    return chosen, [f"The score is {chosen!r}. --column score=NAME chooses {listed(others[:10], 'or')}."]
