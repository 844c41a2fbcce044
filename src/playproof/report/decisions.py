"""An episode's decisions, and one turn in full, in the terminal."""

from collections.abc import Sequence

import msgspec

from playproof.analysis.stats.scale import figure
from playproof.execution.replay import DecisionRecord
from playproof.execution.turn_details import DecisionDetails
from playproof.report.console import say
from playproof.report.outline import outline


def print_writings(records: Sequence[DecisionRecord]) -> None:
    """Print what the planner wrote in one episode: each version of the rules, or each quest."""
    written = [record for record in records if record.options == {}]
    for number, record in enumerate((each for each in written if each.role == written[0].role), 1):
        fallback = " (fallback)" if record.decided_by == "fallback" else ""
        say()
        _print_written(record, f"Episode {record.episode}, {record.role} {number}{fallback}")


def print_decisions(records: Sequence[DecisionRecord]) -> None:
    """Print each decision of an episode in a few lines."""
    if not records:
        say("There is no decision to show.")
        return
    _print_heading(records[0])
    for record in records:
        say()
        if record.options == {}:
            _print_written(record, f"{record.turn} {record.role} ({_decider(record)})")
            continue
        wrong = record.right is not None and record.choice not in record.right
        title = f"{record.turn} {record.role}: {record.choice} ({_decider(record)})"
        say(title, "bold red" if wrong else "bold")
        if record.note:
            say(f"  {record.note}", "yellow")
        if record.facts is not None:
            say(f"  facts: {_as_json(record.facts)}", wrap=False)
        _print_probabilities(record)
        if wrong:
            say(f"  right: {' or '.join(record.right or ())}")
    say()
    say("Add --turn T for a turn's whole question, the raw reply and the rule's choice.", "dim")


def print_turn(decisions: Sequence[DecisionDetails]) -> None:
    """Print all that is known about the decisions of one turn."""
    _print_heading(decisions[0])
    for each in decisions:
        say()
        say(f"Turn {each.turn}, {each.role}" + (f": {each.note}" if each.note else ""), "bold")
        if each.options is None:
            say("The question was not stored, and the game can no longer rebuild it.")
        _print_section("Instructions", each.instructions)
        _print_section("Facts", _listed(each.facts or {}))
        for label, data_url in each.pictures.items():
            _print_section(f"{label}, in outline (--json has its file)", outline(data_url))
        _print_section("Options", _listed(each.options or {}))
        _print_section(f"Answer ({_decider(each)})", each.choice or "(nothing)")
        _print_probabilities(each)
        _print_section("Right", " or ".join(each.right or ()))
        _print_section("The rule's choice", each.rule_choice or f"({each.why_no_rule_choice})")
        for unusable in each.unusable_replies:
            _print_section(f"Unusable reply: {unusable.problem}", unusable.reply or "(no text is stored)")
        _print_section("Raw reply", each.reply if each.reply is not None else f"({each.why_no_reply})")


def _print_heading(first: DecisionRecord) -> None:
    score = "unfinished" if first.score is None else f"score {figure(first.score)}"
    place = f"level {first.level}, seed {first.seed}"
    say(f"Episode {first.episode} of {first.run}: {place}, {score} ({first.end})", "bold")


def _print_written(record: DecisionRecord, title: str) -> None:
    _print_section(title + (f", {record.note}" if record.note else ""), record.choice or "(nothing)")


def _print_section(title: str, text: str | None) -> None:
    if text:
        say(title, "bold")
        for line in text.splitlines():
            say(f"  {line}", wrap=False)


def _print_probabilities(record: DecisionRecord) -> None:
    if record.probabilities:
        shares = ", ".join(f"{name} {share:.2f}" for name, share in record.probabilities.items())
        say(f"  probabilities: {shares}; confidence {record.confidence:.2f}")


def _decider(record: DecisionRecord) -> str:
    cached = ", cached" if record.cached else ""
    return record.decided_by + cached + (f", instead of {record.overruled}" if record.overruled else "")


def _listed(values: dict[str, object]) -> str:
    """Facts or options, one a line. A text of several lines, such as a board, keeps its shape."""
    lines = []
    for name, value in values.items():
        if isinstance(value, str) and "\n" in value:
            lines += [f"{name}:", *(f"  {line}" for line in value.splitlines())]
        elif value is None:
            lines.append(name)
        else:
            lines.append(f"{name}: {value if isinstance(value, str) else _as_json(value)}")
    return "\n".join(lines)


def _as_json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
