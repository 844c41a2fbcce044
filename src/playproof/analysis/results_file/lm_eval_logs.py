"""The samples files that lm-evaluation-harness writes with `--log_samples`."""

import re
from collections import defaultdict
from collections.abc import Iterable

from playproof.analysis.results_file.json_files import Record
from playproof.analysis.results_file.tool_log import ToolLog, add_questions, chosen_score
from playproof.core.errors import BadInput

_FILE_NAME = re.compile(r"samples_(.+)_\d{4}-\d\d-\d\dT[\d.-]+\.jsonl")
# The files do not say which way a metric points, so only these are taken unasked.
_HIGHER_IS_BETTER = re.compile(r"(.+_)?acc(_.+|uracy)?|exact_match|em|f1|pass(@|_at_)\d+|math_verify")


def is_lm_eval_sample(record: Record) -> bool:
    return "doc_id" in record and ("filtered_resps" in record or ("filter" in record and "metrics" in record))


def read_lm_eval(
    name: str, samples: Iterable[tuple[int, Record]], score: str | None
) -> tuple[ToolLog, list[tuple[int, Record]]]:
    """The log, and a numbered record for each document.

    Args:
        name: The file's name, which holds the task's.
        samples: Its numbered lines. A document has one for each filter.
        score: METRIC or METRIC,FILTER, as in the harness's own results. None means the first.
    """
    by_score: defaultdict[tuple[str, str], list[tuple[int, Record]]] = defaultdict(list)
    for number, sample in samples:
        listed = sample.get("metrics")
        metrics = listed if isinstance(listed, list) else [key for key in sample if key != "doc_id"]
        kept = {key: sample.get(key) for key in ("doc_id", "doc", "doc_hash")}
        for metric in map(str, metrics):
            if isinstance(sample.get(metric), int | float | None):  # others are scored over the whole task
                record = kept | {"score": sample.get(metric)}
                by_score[metric, str(sample.get("filter", "none"))].append((number, record))
    if not by_score:
        raise BadInput("none of its metrics gives each document a number")
    several_filters = len({each for _, each in by_score}) > 1
    names = {key: ",".join(key) if several_filters else key[0] for key in by_score}
    if score is None:
        fitting = [key for key in by_score if _HIGHER_IS_BETTER.fullmatch(key[0])]
        if not fitting:
            raise BadInput(
                f"it does not say whether higher is better for {', '.join(names.values()):.200}: "
                "if so, choose one with --column score=NAME"
            )
    else:
        fitting = [key for key in by_score if score in (key[0], ",".join(key))]
    chosen, notes = chosen_score(names[fitting[0]] if fitting else score or "", list(names.values()))
    numbered = next(by_score[key] for key in by_score if names[key] == chosen)
    records = [record for _, record in numbered]
    for record in records:
        record[chosen] = record.pop("score")
    texts = [str(record.pop("doc_hash") or record["doc"]) for record in records]
    add_questions(records, [record["doc_id"] for record in records], texts)
    found = _FILE_NAME.fullmatch(name)
    return ToolLog("lm-eval", chosen, found[1] if found else "", by_folder=bool(found), notes=notes), numbered
