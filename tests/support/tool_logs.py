"""Small logs in the shapes that Inspect AI, lm-evaluation-harness and Stable-Baselines3 write."""

import json
import sys
from pathlib import Path

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile


def saved(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return name


def inspect_log(name, grades, model="lab/m", task="quiz", status="success", questions=None, summaries=True):
    """`grades` has a text for each sample, with a letter for each epoch. `!` is an error, and `?` is NaN."""

    def scores(grade):
        if grade == "!":
            return {}
        parts = {"a": grade == "I", "b": 0.5}
        return {"match": {"value": float("nan") if grade == "?" else grade}, "parts": {"value": parts}}

    samples = [
        {"id": at + 1, "epoch": epoch, "input": question, "target": "yes", "scores": scores(grade)}
        for at, (letters, question) in enumerate(
            zip(grades, questions or [f"{task} {n}?" for n in range(len(grades))], strict=True)
        )
        for epoch, grade in enumerate(letters, 1)
    ]
    header = {"version": 2, "status": status, "eval": {"task": task, "model": model}}
    if name.endswith(".json"):
        return saved(name, json.dumps(header | {"samples": samples}, indent=2))
    with zipfile.ZipFile(saved(name, ""), "w", zipfile.ZIP_ZSTANDARD) as archive:
        for sample in samples:
            archive.writestr(f"samples/{sample['id']}_epoch_{sample['epoch']}.json", json.dumps(sample))
        if summaries:
            archive.writestr("summaries.json", json.dumps(samples))
        archive.writestr("header.json", json.dumps(header))
    return name


def lm_eval_log(folder, task, filters, metric="exact_match"):
    """`filters` has each document's score under each filter."""
    lines = [
        {
            "doc_id": at,
            "doc": {"question": f"{task} {at}", "id": at % 2},
            "filtered_resps": ["4"],
            "filter": name,
            "metrics": ["bleu", metric],
            "doc_hash": f"{task}{at:x}",
            "bleu": ["4", "four"],
            metric: score,
        }
        for name, scores in filters.items()
        for at, score in enumerate(scores)
    ]
    return saved(
        f"{folder}/samples_{task}_2026-03-01T10-20-30.123456.jsonl", "\n".join(map(json.dumps, lines))
    )


def monitor_log(name, returns, env="CartPole-v1"):
    rows = "".join(f"{each},{round(each)},{at / 7:.6f}\r\n" for at, each in enumerate(returns))
    return saved(name, f"#{json.dumps({'t_start': 1.7e9, 'env_id': env})}\nr,l,t\r\n{rows}")
