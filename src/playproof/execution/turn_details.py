"""Everything that is known about one turn of a stored episode."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields

from playproof.core.episode import Decision, at_once
from playproof.core.errors import BadInput
from playproof.core.game import Turn
from playproof.core.question import Answer
from playproof.core.seats import asked_role
from playproof.execution.replay import DecisionRecord, chosen_episodes, decisions, rebuild
from playproof.players.code import code_for_role
from playproof.storage.calls import stored_questions
from playproof.storage.records import EpisodeRow, Run
from playproof.storage.replies import UnusableReply, raw_reply, unusable_replies
from playproof.storage.store import Store


@dataclass(slots=True, kw_only=True)
class DecisionDetails(DecisionRecord):
    """A decision, with what the model wrote and what the game's rule would have done.

    Attributes:
        reply: The model's reply as it came, with any key removed.
        why_no_reply: The reason, where `reply` is None.
        unusable_replies: Earlier replies to this question that could not be used.
        rule_choice: What the player `rule` picks for the same question.
        why_no_rule_choice: The reason, where `rule_choice` is None.
        pictures: Those that the question holds, by label, as data URLs.
    """

    reply: str | None
    why_no_reply: str | None
    unusable_replies: list[UnusableReply]
    rule_choice: str | None
    why_no_rule_choice: str | None
    pictures: dict[str, str]


def turn_details(store: Store, run: Run, episode: int, turn: int) -> list[DecisionDetails]:
    """The decisions of one turn, one for each role that was asked."""
    (row,) = chosen_episodes(store, run, episode)
    stored = row.decisions()
    made = {decision.role: decision for decision in stored if decision.turn == turn}
    if not made:
        turns = f"its turns are {stored[0].turn} to {stored[-1].turn}" if stored else "it has none"
        raise BadInput(f"episode {episode} has no decision at turn {turn!r}: {turns}")
    try:
        by_rule, why_no_rule = _rule_choices(run, row, turn), "the rule gives no choice for this question"
    except BadInput as error:
        by_rule, why_no_rule = {}, str(error)
    details, pictures = [], _pictures(store, run, row, turn)
    for record in decisions(store, run, episode):
        if record.turn == turn:
            decision = made[record.role]
            site = f"{run.spec.site(episode, record.decided_by == 'opponent')}/{turn}"
            reply = raw_reply(store, run, site, decision, list(made.values()))
            details.append(
                DecisionDetails(
                    **{field.name: getattr(record, field.name) for field in fields(record)},
                    reply=reply,
                    why_no_reply=_why_no_reply(decision) if reply is None else None,
                    unusable_replies=unusable_replies(store, run, site, decision),
                    rule_choice=by_rule.get(record.role),
                    why_no_rule_choice=None if record.role in by_rule else why_no_rule,
                    pictures=pictures.get(record.role) or pictures.get(asked_role(record.role), {}),
                )
            )
    return details


def _pictures(store: Store, run: Run, row: EpisodeRow, wanted: int) -> dict[str, dict[str, str]]:
    """A turn's pictures by role: those stored with a model's question, or else as the game rebuilds them."""
    requests = {decision.answer.request for decision in row.decisions() if decision.turn == wanted}
    asked = [question for digest in requests if digest for question in stored_questions(store, digest)]

    def watch(number: int, turn: Turn, answers: Mapping[str, Answer]) -> None:
        if number == wanted:
            asked.extend(turn.questions)

    if not asked and "pictures" in run.spec.demands:
        with suppress(BadInput):
            if not rebuild(run.spec.load_game(), run, row, watch):
                asked.clear()
    return {
        q.role: {picture.label: picture.data_url() for picture in q.pictures if picture.file} for q in asked
    }


def _why_no_reply(decision: Decision) -> str:
    if decision.answer.request is None:
        return "no model's answer was used for this decision"
    return "none is stored: the answer is from playproof 0.2.0 or earlier, or its call was deleted"


def _rule_choices(run: Run, row: EpisodeRow, wanted: int) -> dict[str, str]:
    """The rule's choice for each role. It is shown the earlier turns too, since it may keep a memory."""
    configured = run.spec.load_game()
    game, setup = configured.game, configured.setup(*run.spec.place(row.number))
    if "rule" not in game.rules:
        raise BadInput("the game has no rule, and only an audit searches for one")
    rules = {role: code_for_role(role, "rule", game, setup) for role in game.roles}
    choices = {}

    def watch(number: int, turn: Turn, answers: Mapping[str, Answer]) -> None:
        for question in turn.questions:
            if number <= wanted and question.role in answers and len(question.options) > 1:
                with suppress(BadInput):  # a user's rule may fail in a state that it never reaches itself
                    answer = at_once(rules[game.role_for(question.role)].decide(question, turn, number))
                    if number == wanted:
                        choices[question.role] = answer.choice

    if not rebuild(configured, run, row, watch, quickly=True):
        raise BadInput("the episode no longer plays as it did")
    return choices
