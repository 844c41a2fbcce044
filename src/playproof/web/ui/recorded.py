"""A stored episode as a reel."""

from itertools import groupby

from playproof.core.errors import BadInput
from playproof.core.game import Outcome
from playproof.execution.replay import chosen_episodes, rebuild
from playproof.storage.calls import stored_questions
from playproof.storage.records import EpisodeRow, Run
from playproof.storage.store import Store
from playproof.web.ui.alone import alone
from playproof.web.ui.reel import EpisodeView, Moment


def recorded(ref: str, episode: int) -> EpisodeView:
    with Store() as store:
        run = store.find(ref)
        (row,) = chosen_episodes(store, run, episode)
        rebuilt = _rebuilt(run, row)
        reel = rebuilt if isinstance(rebuilt, EpisodeView) else _from_the_record(store, run, row, rebuilt)
        reel.ref = run.ref
        site = f"{reel.level}/{reel.seed}/"
        query = "SELECT site, request, input_tokens, cost FROM calls WHERE run = ? AND instr(site, ?) = 1"
        for call in store.db.execute(query, (run.id, site)):
            reel.receipts.add(*call)
    return reel


def _rebuilt(run: Run, row: EpisodeRow) -> EpisodeView | str:
    """Or else why it cannot be."""
    try:
        configured = run.spec.load_game()
    except BadInput as error:
        return str(error)
    reel = EpisodeView(run.spec, row.number, configured)
    with alone(configured):
        if not (played := rebuild(configured, run, row, reel.note)):
            return "the game no longer plays this episode as it did"
        reel.end(played.outcome)
    return reel


def _from_the_record(store: Store, run: Run, row: EpisodeRow, why: str) -> EpisodeView:
    reel = EpisodeView(run.spec, row.number, None)
    reel.remark = f"Only the stored answers, and what a model was sent, can be shown: {why}."
    for _, decisions in groupby(row.decisions(), lambda decision: decision.turn):
        answers = {decision.role: decision.answer for decision in decisions}
        requests = {answer.request for answer in answers.values() if answer.request}
        sent = {question.role: question for each in requests for question in stored_questions(store, each)}
        reel.add(Moment(sent, answers))
    reel.end(None if row.score is None else Outcome(row.score, row.won, row.end))
    return reel
