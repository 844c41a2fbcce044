"""Running a program a few times at random, to learn its questions and whether its seed fixes the game."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from dataclasses import replace as changed
from pathlib import Path
from random import Random
from statistics import median
from time import monotonic, sleep

from msgspec.structs import replace

from playproof.adapters.program.endpoint import Endpoint
from playproof.adapters.program.game import program_game
from playproof.adapters.program.harness import launch_for, outcome_of
from playproof.adapters.program.rule import rule_digest
from playproof.adapters.program.settings import Settings
from playproof.adapters.program.sources import code_digest, source_files, words_of
from playproof.core.episode import ConfiguredGame, at_once
from playproof.core.errors import BadInput, ProgramFault
from playproof.core.game import Origin, Turn
from playproof.core.keys import without_keys
from playproof.core.program import ANY_ROLE, NO_REQUEST, PREFIX, Program, Unscored, running_programs
from playproof.core.question import Answer, BareState, Question

log = logging.getLogger(__name__)

_LEAST_SEEDS, _MOST_SEEDS, _SECONDS = 2, 3, 1.5  # each is played twice, and more are while that is quick
_MOST_ROLES, _MOST_FACTS = 200, 100
_HELD = 0.05  # seconds for which one answer is held back, to see whether another request comes meanwhile
_REFUSALS = 6


@dataclass
class _Trial:
    """A random player whose choice depends on the question alone, and not on the order of requests."""

    hold: float
    asked: Counter[str] = field(default_factory=Counter)
    roles: Counter[str] = field(default_factory=Counter)
    facts: Counter[str] = field(default_factory=Counter)
    turns: Counter[int] = field(default_factory=Counter)
    score = seconds = 0.0
    memory, overlapped = 0, False

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        sleep(self.hold)
        self.hold = 0
        self.asked[key := f"{hash(turn.text)}/{question.role}"] += 1
        stream = Random(b"%d%s%s" % (self.asked[key], question.role.encode(), turn.text or b""))
        return Answer(stream.choice(question.actions))

    def watch(self, number: int, turn: Turn, answers: Mapping[str, Answer]) -> None:
        self.turns[hash(turn.text)] += 1
        self.roles.update(list(answers))
        if not isinstance(facts := turn.questions[0].facts, BareState):
            self.facts.update(list(facts))

    def repeats(self, other: "_Trial") -> bool:
        return (self.turns, self.score) == (other.turns, other.score)


def survey(address: str, settings: Settings, levels: Sequence[str] | None) -> Origin:
    """Run the program at `address`, in the working folder, with these `settings` and on these `levels`.

    Raises ProgramFault if it fails, or if its first episode makes no request.
    """
    origin = _before_running(address, settings, levels)
    assert origin.program
    program, configured = origin.program, ConfiguredGame(program_game(origin), settings)
    log.info("Running the program a few times, with no model.")
    with running_programs():
        pairs = _pairs(configured, program)
        trials = [trial for pair in pairs for trial in pair]
        refusal = _refusal(origin, configured, trials[0])
    roles = sum((trial.roles for trial in trials), Counter[str]())
    facts = sum((trial.facts for trial in trials), Counter[str]())
    seeded = all(first.repeats(second) for first, second in pairs)
    program = replace(
        program,
        roles=tuple(name for name, _ in roles.most_common(_MOST_ROLES)),
        facts=tuple(name for name, _ in facts.most_common(_MOST_FACTS)),
        seeded=seeded,
        same_on_every_seed=len(pairs) > 1 and all(trials[0].repeats(other) for other in trials[1:]),
        concurrent=any(trial.overlapped for trial in trials),
        refusal=refusal,
        seconds=round(median(trial.seconds for trial in trials), 3),
        memory=max(trial.memory for trial in trials),
    )
    return replace(origin, program=program)


def _before_running(address: str, settings: Settings, levels: Sequence[str] | None) -> Origin:
    typed = f"{address} {settings.env}"
    if without_keys(typed) != typed:
        raise BadInput("a program's command and env are stored, so they cannot hold a key: export it instead")
    if bool(levels) != ("{level}" in typed):
        raise BadInput(
            "a program's levels are named with --levels, and reach it as {level}: use both or neither"
        )
    folder = Path.cwd()
    files = source_files(words_of(address.removeprefix(PREFIX)), folder)
    program = Program(folder=str(folder), files=files, rule=settings.rule or "")
    program = replace(program, levels=tuple(dict.fromkeys(levels or program.levels)))
    if settings.rule:
        program = replace(program, rule_code=rule_digest(program))
    return Origin(address, code_digest(program.folder, files), program)


def _pairs(configured: ConfiguredGame, program: Program) -> list[tuple[_Trial, _Trial]]:
    """Two plays of each of a few seeds. They start from 1, since programs often take 0 for no seed."""
    pairs: list[tuple[_Trial, _Trial]] = []
    began = monotonic()
    for seed in range(1, _MOST_SEEDS + 1):
        if len(pairs) >= _LEAST_SEEDS and monotonic() - began > _SECONDS:
            break
        level, played = program.levels[(seed - 1) % len(program.levels)], list[_Trial]()
        try:
            played.append(_trial(configured, level, seed, _HELD if seed == 2 else 0))
            played.append(_trial(configured, level, seed, 0))
        except Unscored as failure:
            if played and failure.end == NO_REQUEST and not pairs:
                raise ProgramFault(
                    f"the program made no request when given seed {seed} again. If it skips what is in "
                    "a file of results, pass {out} as that file, which is a fresh path for each episode"
                ) from None
            if not pairs:
                raise ProgramFault(str(failure)) from None
        else:
            pairs.append((played[0], played[1]))
    return pairs


def _trial(configured: ConfiguredGame, level: str, seed: int, hold: float) -> _Trial:
    trial, began = _Trial(hold), monotonic()
    outcome = at_once(configured.play(configured.setup(level, seed), {ANY_ROLE: trial}, trial.watch)).outcome
    assert outcome
    trial.score, trial.seconds = outcome.score, monotonic() - began - hold
    trial.memory, trial.overlapped = outcome.state.memory, outcome.state.overlapped
    return trial


def _refusal(origin: Origin, configured: ConfiguredGame, answered: _Trial) -> int:
    """The status for `no-model`. Clients do not retry after 400, but some fall back only after 503."""
    assert origin.program
    setup = changed(configured.setup(origin.program.levels[0], 1), refused=True)
    endpoint = Endpoint(replace(launch_for(origin, setup), enough_refusals=_REFUSALS))
    endpoint.start()
    try:
        endpoint.finished.result()
    finally:
        endpoint.stop()
    if endpoint.requests >= _REFUSALS:
        return 400
    try:
        outcome_of(endpoint, origin.program, setup)
    except Unscored:
        return 503
    gave_up = endpoint.requests == 1 < answered.turns.total()
    return 503 if gave_up else 400
