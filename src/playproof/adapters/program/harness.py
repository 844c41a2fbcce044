"""The harness of a program: each request is a turn, and the score comes from its output."""

import re
from functools import partial
from pathlib import Path

from playproof.adapters.program.endpoint import ENDLESS, FAULT, Endpoint, Launch
from playproof.adapters.program.environment import environment
from playproof.adapters.program.requests import edited_request
from playproof.adapters.program.settings import Settings
from playproof.adapters.program.sources import code_digest, how_to_redirect, words_of
from playproof.core.errors import BadInput, ChecksFailed, ProgramFault
from playproof.core.game import Episode, Origin, Outcome, Setup, Turn
from playproof.core.program import (
    BAD_REQUEST,
    NO_FALLBACK,
    NO_REQUEST,
    PREFIX,
    REFUSED,
    Program,
    Unscored,
    require_may_run,
)

_PLACEHOLDER = re.compile(r"\{(seed|level|url|out)\}")
_OWN_CALLS = (
    "\nIf that request is meant for its provider, let it through, at your own cost: "
    """--set env='{"OPENAI_BASE_URL": null, "OPENAI_API_KEY": null}', or the like for another key."""
)


def play(origin: Origin, setup: Setup[Settings]) -> Episode:
    """One episode of the program of `origin`. Its outcome's state is the endpoint that served it."""
    endpoint = Endpoint(launch_for(origin, setup))
    following = endpoint.start()
    try:
        while True:
            yield Turn(None, (), following=following)
            turn = following.result()
            if turn is None or endpoint.problem:
                break
            assert turn.following
            following = turn.following
            endpoint.answer((yield turn))
    finally:
        endpoint.stop()
    assert origin.program
    return outcome_of(endpoint, origin.program, setup)


def launch_for(origin: Origin, setup: Setup[Settings]) -> Launch:
    """How to run the episode with this `setup`. Raises BadInput if it may not run, or has changed."""
    require_may_run()
    program = origin.program
    assert program
    if code_digest(program.folder, program.files) != origin.code:
        raise BadInput(
            "the program has changed since this was begun, and old and new episodes are never mixed: "
            "play it afresh, which reuses the paid answers to the same questions"
        )

    def command(url: str, out: Path) -> tuple[list[str], dict[str, str]]:
        values = {"seed": str(setup.seed), "level": setup.level, "url": url, "out": str(out)}
        filled = partial(_PLACEHOLDER.sub, lambda found: values[found[1]])
        given = {name: value and filled(value) for name, value in setup.settings.variables().items()}
        words = words_of(origin.address.removeprefix(PREFIX))
        return [filled(word) for word in words], environment(url, given) | {"PWD": program.folder}

    return Launch(
        program=program,
        command=command,
        edit=lambda questions: [edited_request(setup, question) for question in questions],
        waits=setup.settings.waits,
        refuses=setup.refused,
    )


def outcome_of(endpoint: Endpoint, program: Program, setup: Setup[Settings]) -> Outcome:
    """How the episode at a finished `endpoint` ended. Raises ProgramFault if it has no score."""
    kind, what = endpoint.problem or (FAULT, "")
    level = f"level {setup.level}, " if len(program.levels) > 1 else ""
    subject, status = f"the program ({level}seed {setup.seed})", endpoint.process.status
    if not what and status:
        what = f"exited with status {status}" if status > 0 else f"was killed by signal {-status}"
        what += "" if endpoint.requests else ", and made no request"
    elif not (what or endpoint.requests or setup.refused):
        kind, what = NO_REQUEST, "made no request, so no player had a part in its score"
    elif not what:
        try:
            score = endpoint.process.output.score(setup.settings.score)
        except BadInput as error:
            what = str(error)
        else:
            worst, best = setup.settings.scores or (score, score)
            if not worst <= score <= best:
                raise ChecksFailed(
                    f"{subject} scored {score:g}, which is not from worst={worst:g} to best={best:g}"
                )
            counts = {REFUSED: endpoint.requests} if setup.refused else {}
            return Outcome(score, score == setup.settings.best, state=endpoint, counts=counts)

    message = f"{subject} {what}"
    if setup.refused and kind == ENDLESS and len(endpoint.different) != 1:
        raise ChecksFailed(f"with no model, {message}")  # it may be the best player, and cannot be left out
    if kind == BAD_REQUEST and "lists no choices" in what:
        message += _OWN_CALLS
    elif not (endpoint.requests or program.roles) and kind != BAD_REQUEST:
        message += how_to_redirect(program.folder, program.files)
    message += endpoint.process.output.last_lines()
    if setup.refused:
        raise Unscored(NO_FALLBACK, message)
    raise ProgramFault(message) if kind in (FAULT, ENDLESS) else Unscored(kind, message)
