"""Opening a stored episode for viewing."""

from itertools import groupby

from playproof.core.errors import BadInput
from playproof.core.game import Outcome
from playproof.core.program import NO_MODEL
from playproof.execution.replay import chosen_episodes, rebuild
from playproof.execution.snapshots import HeldSnapshots, StoredSnapshots, folder_of
from playproof.experiments.audit.record import audit_of
from playproof.experiments.deep.parts import Costly
from playproof.experiments.stored import name_of
from playproof.storage.calls import stored_questions
from playproof.storage.records import UNUSABLE, EpisodeRow, Run
from playproof.storage.store import Store
from playproof.web.ui.episodes.view import EpisodeView, PlayedTurn
from playproof.web.ui.exclusive import exclusively


def stored_episode(ref: str, episode: int) -> EpisodeView:
    with Store() as store:
        run = store.find(ref)
        (row,) = chosen_episodes(store, run, episode)
        rebuilt = _rebuilt(run, row)
        view = rebuilt if isinstance(rebuilt, EpisodeView) else _from_the_record(store, run, row, rebuilt)
        view.ref, view.run_name = run.ref, name_of(store, run)
        if not view.outcome and row.end != UNUSABLE:
            view.remark = f"It was not scored: {row.end}. {view.remark}".strip()
        if run.spec.player.name == NO_MODEL:
            view.remark = (
                "Every request was refused, so the program made its own choices, which are not seen."
            )
        view.costly = {(each.turn, each.role): each for each in _costliest(run) if each.episode == row.number}
        site = f"{view.level}/{view.seed}/"
        query = "SELECT site, request, input_tokens, cost FROM calls WHERE run = ? AND instr(site, ?) = 1"
        for call in store.db.execute(query, (run.id, site)):
            view.receipts.add(*call)
    return view


def _costliest(run: Run) -> list[Costly]:
    deep = audit_of(run).deep if run.audit else None
    return deep.probed.regret.costliest if deep and deep.probed.regret else []


def _rebuilt(run: Run, row: EpisodeRow) -> EpisodeView | str:
    """The episode played again from its stored answers, or else the reason why it cannot be."""
    try:
        configured = run.spec.load_game()
    except BadInput as error:
        return str(error)
    view = EpisodeView(run.spec, row.number, configured)
    view.game_snapshots = HeldSnapshots(StoredSnapshots(folder_of(run), row.number))
    with exclusively(configured):
        if not (played := rebuild(configured, run, row, view.note, quickly=True)):
            return "the game no longer plays this episode as it did"
        view.end(played.outcome)
    return view


def _from_the_record(store: Store, run: Run, row: EpisodeRow, why: str) -> EpisodeView:
    view = EpisodeView(run.spec, row.number, None)
    view.remark = f"Only the stored answers, and what a model was sent, can be shown: {why}."
    for _, decisions in groupby(row.decisions(), lambda decision: decision.turn):
        answers = {decision.role: decision.answer for decision in decisions}
        requests = {answer.request for answer in answers.values() if answer.request}
        sent = {question.role: question for each in requests for question in stored_questions(store, each)}
        view.add(PlayedTurn(sent, answers))
    view.end(None if row.score is None else Outcome(row.score, row.won, row.end))
    return view
