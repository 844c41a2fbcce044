"""Asking a stored decision again, or letting its episode go another way. Nothing here is stored."""

from collections.abc import Sequence
from random import Random
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from playproof.core import prompt as prompts
from playproof.core.episode import ConfiguredGame, Player, Unusable, at_once
from playproof.core.errors import BadInput, Stop, require_known
from playproof.core.game import Game, Turn
from playproof.core.pictures import shown_in
from playproof.core.question import Answer, Question
from playproof.core.seats import as_asked
from playproof.players.code import code_player
from playproof.players.model import ModelPlayer
from playproof.spec.player import HUMAN, PlayerSpec
from playproof.spec.run import RunSpec
from playproof.web.ui.catalog import Catalog
from playproof.web.ui.episodes.branch import Branch, Fork
from playproof.web.ui.episodes.view import EpisodeView
from playproof.web.ui.model_pool import Receipt, Receipts, SharedModelPool, UsageRecorder
from playproof.web.ui.preparing import prepared


class Change(Struct, frozen=True, forbid_unknown_fields=True):
    turn: int = 0
    role: str = ""
    player: str = "rule"
    instructions: str | None = None
    facts: str | None = None  # as JSON, like the options
    options: str | None = None
    choice: str | None = None  # to force


def question_at(view: EpisodeView, turn: int, role: str) -> tuple[ConfiguredGame, Question]:
    if not view.configured:
        raise BadInput("the game can no longer rebuild this episode, so nothing in it can be changed")
    if not 0 <= turn < len(view.turns):
        raise BadInput(f"there is no decision at turn {turn}")
    require_known("role", [role], view.turns[turn].answers)
    return view.configured, view.decided_in(turn, role).turns[turn].questions[role]


def offered_players(view: EpisodeView, game: Game[Any], catalog: Catalog) -> list[str]:
    """Who can be asked, or play on: the app's players, and the episode's own if that is plain code."""
    own, names = view.spec.player, catalog.players(game)
    if view.spec.program:  # whose rules are its user's files, or need it to be started
        return [name for name in names if not name.startswith("rule")]
    return names if own.config or own == HUMAN or own.name in names else [*names, own.name]


def _player(view: EpisodeView, game: Game[Any], name: str, catalog: Catalog) -> PlayerSpec:
    require_known("player", [name], offered_players(view, game, catalog))
    return catalog.player(name, game) if name in catalog.players(game) else view.spec.player


def ask_again(
    view: EpisodeView, change: Change, catalog: Catalog, pool: SharedModelPool
) -> tuple[Question, Answer, Receipt]:
    configured, asked = question_at(view, change.turn, change.role)
    question = replace(
        asked,
        instructions=asked.instructions if change.instructions is None else change.instructions,
        facts=_edited(change.facts, asked.facts, "facts"),
        options=_edited(change.options, asked.options, "options"),
    )
    question = replace(question, pictures=shown_in([question.facts, question.options], asked.pictures))
    if asked.options and len(question.options) < 2:
        raise BadInput("a choice needs at least two options")
    if asked.options:
        player_spec = _player(view, configured.game, change.player, catalog)
    else:
        player_spec = catalog.player(change.player, configured.game, writes=True)
    receipts = Receipts()
    player: Player
    if player_spec.config:
        model = pool.answers(player_spec, UsageRecorder(receipts, view.call_limit), "off")
        player = ModelPlayer(model, None, "what if", 0)
    else:
        unfound = player_spec.name == "rule" and "rule" not in configured.game.rules
        game = prepared(view.spec, wants_rule=True).load_game().game if unfound else configured.game
        player = code_player(player_spec.name, game, Random())
    try:
        put = as_asked(question) if view.spec.seats else question
        answer = at_once(player.decide(put, Turn(view.state(change.turn), [put]), change.turn))
    except Unusable as failure:
        raise BadInput(f"{player_spec.name} gave no usable reply: {failure}") from None
    except (BadInput, Stop):
        raise
    except Exception as error:
        raise BadInput(f"{player_spec.name} cannot read the question as it now stands ({error!r})") from None
    return question, answer, next(iter(receipts.values()), Receipt())


def branch(view: EpisodeView, change: Change, catalog: Catalog) -> Branch:
    """A new episode that is `view` up to a decision, and another player's from there (or throughout)."""
    if not view.configured:
        raise BadInput("the game can no longer play this episode")
    game = view.configured.game
    player = _player(view, game, change.player, catalog)
    if not change.role:
        if player.config:  # since a mere link asks for it
            raise BadInput("only plain code plays a whole episode on the spot")
        return _branch(with_player(view.spec, player, (), game), view, [])
    view = _before_later_forks(view, change)
    configured, question = question_at(view, change.turn, change.role)
    if change.choice is not None:
        require_known("option", [change.choice], question.options or [change.choice])
    place, prompt, choice = (change.turn, change.role), view.spec.prompt, change.choice
    differs = change.instructions not in (None, question.instructions)
    if edited := differs and sends_prompt(configured, change.role):
        prompt = edited_prompt(view, change)
    forks = list(view.forks) if isinstance(view, Branch) else []
    if isinstance(view, Branch) and forks and forks[-1].place == place:  # the two changes are one
        earlier, view = forks.pop(), view.source
        edited, choice = edited or earlier.edited, earlier.choice if choice is None else choice
    spec = replace(with_player(view.spec, player, catalog.models, game), prompt=prompt)
    return _branch(spec, view, [*forks, Fork(place, player.name, choice, not question.options, edited)])


def _branch(spec: RunSpec, source: EpisodeView, forks: Sequence[Fork]) -> Branch:
    """The branch, with a remark on whatever else than its label could set it apart."""
    made = Branch(prepared(spec), source, forks)
    remarks = [
        f"Its {role} is {other.name}, in place of {source.spec.others[role].name}."
        for role, other in spec.others.items()
        if other.name != source.spec.others[role].name
    ]
    if not all(model.config and model.config.deterministic for model in spec.models()):
        remarks.append("A model's answers can vary, so after a change this is only one way that it could go.")
    made.remark = " ".join(remarks)
    return made


def _before_later_forks(view: EpisodeView, change: Change) -> EpisodeView:
    """The episode in which to make a `change`: `view`, without what was changed after that decision."""
    question_at(view, change.turn, change.role)
    roles = list(view.turns[change.turn].answers)
    while isinstance(view, Branch) and view.forks:
        turn, role = view.forks[-1].place
        if turn < change.turn or (turn == change.turn and roles.index(role) <= roles.index(change.role)):
            break
        view = view.source
    return view


def sends_prompt(configured: ConfiguredGame, role: str) -> bool:
    return role not in configured.conditions.help.unprompted and role in configured.setup("", 0).instructions


def edited_prompt(view: EpisodeView, change: Change) -> str:
    """A prompt for --instructions with the edit. Lines keep their groups, and unsent ones stay."""
    view = _before_later_forks(view, change)
    configured, question = question_at(view, change.turn, change.role)
    if not sends_prompt(configured, change.role):
        raise BadInput(f"with these settings, the instructions for {change.role} are not from the prompt")
    game, prompt, sections = configured.game, view.spec.prompt, []
    without = {group: prompts.instructions(game, prompt, [group]) for group in game.groups}
    for role, text in prompts.instructions(game, prompt, ()).items():
        lines = text.splitlines()
        marks = {
            line: f"@{group}: "
            for group, rest in without.items()
            for line in set(lines) - {"", *rest[role].splitlines()}
        }
        if role == change.role and change.instructions is not None:
            unsent = [line for line in lines if line not in question.instructions.splitlines()]
            lines = [*change.instructions.strip().splitlines(), *unsent]
        sections.append("\n".join([f"[{role}]", *(marks.get(line, "") + line for line in lines)]))
    edited = "\n\n".join(sections) + "\n"
    prompts.instructions(game, edited, ())  # which refuses what --instructions would
    return edited


def with_player(spec: RunSpec, player: PlayerSpec, models: Sequence[PlayerSpec], game: Game[Any]) -> RunSpec:
    """The `spec` with another `player`. It may name any command or URL, so only these `models` stay."""

    def allowed(stored: PlayerSpec, otherwise: str | None) -> PlayerSpec:
        offered = next((model for model in models if model.name == stored.name), None)
        return offered or (PlayerSpec(otherwise or "rule") if stored.config else stored)

    same = player.name == spec.player.name
    return replace(
        spec,
        player=player,
        others={role: allowed(other, game.roles[role].default) for role, other in spec.others.items()},
        fallback=allowed(spec.fallback, None) if same and spec.fallback else None,
        gate=spec.gate if same else None,
        sample=spec.sample and same,
    )


def _edited(text: str | None, unedited: dict[str, Any], what: str) -> dict[str, Any]:
    try:
        return unedited if text is None else msgspec.json.decode(text, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadInput(f"the {what} must be one JSON object: {error}") from None
