"""What has been worked out about a game, kept for as long as nothing about the game changes.

A game's state is a token that stands for all that its episodes depend on, apart from their players: the
installation, the game's code and settings and, for a user's game, the files and variables that it reads.
"""

import os
import re
import secrets
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from playproof import games
from playproof.core import game_reads
from playproof.core.errors import GameFault, Stalled
from playproof.core.game import Origin, Turn
from playproof.core.game_reads import Reads
from playproof.core.question import Answer
from playproof.execution.roles import StopEpisode, play_by_code
from playproof.spec.run import RunSpec
from playproof.storage import artifacts
from playproof.storage.store import Store

T = TypeVar("T")
_PROBED_TURNS = 150
_NOT_THE_USERS = (*game_reads.LIBRARIES, *game_reads.UNCHANGING)


def digest(*parts: object) -> str:
    """A digest of any values that JSON can hold."""
    return blake2b(msgspec.json.encode(parts, order="sorted"), digest_size=16).hexdigest()


class GameCache:
    """Keeps values, such as a search's rule, under the state of the game that they were worked out for.

    No score comes from these values, so they are also kept for a game that may change unseen.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._states: dict[str, str | None] = {}  # by game and settings
        self._unsure: set[str] = set()  # states of games that may change unseen
        self._user_games: dict[str, tuple[str, Origin]] = {}  # by state: its key, and where its reads are
        self._unsaved: dict[str, bytes] = {}

    def sure_state(self, spec: RunSpec) -> str | None:
        """The token for the game of `spec` as it is now. None if a change to it could go unseen."""
        state = self._state(spec)
        return None if state in self._unsure else state

    def _state(self, spec: RunSpec) -> str | None:
        if spec.program:  # nothing shows what it reads
            return None
        game = digest(installation(), spec.game, spec.game_version, spec.origin, spec.settings, spec.inputs)
        if game not in self._states:
            self._states[game] = self._state_of_user_game(game, spec, spec.origin) if spec.origin else game
        return self._states[game]

    def recall(self, spec: RunSpec, what: object, kind: type[T]) -> T | None:
        """The value of type `kind` that was remembered as `what` for the game of `spec`, if there is one."""
        if not (state := self._state(spec)):
            return None
        key = f"cache/{digest(state, what)}"
        packed = self._unsaved.get(key) or artifacts.load(self._store, key)
        return msgspec.json.decode(packed, type=kind) if packed else None

    def remember(self, spec: RunSpec, what: object, value: T) -> T:
        """Keep `value` as `what` for the game of `spec`, and return it. `what` must hold its inputs."""
        if state := self._state(spec):
            self._unsaved[f"cache/{digest(state, what)}"] = msgspec.json.encode(value)
        return value

    def save(self) -> None:
        """Store the new values, with all that each game has read so far. Call it in a transaction."""
        for state, (game, origin) in self._user_games.items():
            artifacts.add_dependencies(self._store, game, state, games.reads_of(origin))
        while self._unsaved:
            artifacts.save(self._store, *self._unsaved.popitem())

    def _state_of_user_game(self, game: str, spec: RunSpec, origin: Origin) -> str | None:
        if not (played := _probe(spec)):
            return None
        reads = games.reads_of(origin)
        reads |= _own_modules(origin)
        game = digest(game, played, os.fsencode(Path.cwd()))
        # A game that was passed in from Python may close over anything, and so may one from a notebook.
        interactive = not (origin.code or hasattr(sys.modules["__main__"], "__file__"))
        if not origin.address or interactive or not game_reads.unchanged(reads):
            state = digest(game, sorted((path, game_reads.signature(path)) for path, _ in reads))
            self._unsure.add(state)
            return state
        known = artifacts.dependencies(self._store, game)
        state = next((state for state in known if game_reads.unchanged(known[state])), secrets.token_hex(16))
        self._user_games[state] = (game, origin)
        return state


@cache
def installation() -> str:
    """A digest that changes with Python, with any file of playproof, and with the installed libraries."""
    found: list[object] = [sys.version]
    for folder, folders, names in os.walk(Path(__file__).parents[1]):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        found += [(name, game_reads.signature(f"{folder}/{name}")) for name in sorted(names)]
    for library in game_reads.LIBRARIES:
        found += sorted(path.name for path in Path(library).glob("*.dist-info"))
    return digest(found)


def _probe(spec: RunSpec) -> str | None:
    """A digest of the openings of a few episodes, for changes that no file shows. None if the game fails."""
    configured = replace(spec, drop=[], search=None, simple=None, found_rule=None).load_game()
    seen = blake2b()

    def watch(number: int, turn: Turn, answers: Mapping[str, Answer]) -> None:
        asked = [(question.facts, question.options) for question in turn.questions]
        seen.update(msgspec.json.encode([asked, [answer.choice for answer in answers.values()]]))
        if number == _PROBED_TURNS:
            raise StopEpisode

    for seed, player in enumerate(
        dict.fromkeys(["random", configured.game.best_player, *configured.game.baselines[:1]])
    ):
        try:
            with suppress(StopEpisode):
                outcome = play_by_code(
                    configured, player, configured.conditions.levels[0], seed, watch
                ).outcome
                seen.update(repr(outcome and outcome.score).encode())
        except Stalled:
            raise
        except GameFault:  # the checks, or play itself, say more about it
            return None
    return seen.hexdigest()


def _own_modules(origin: Origin) -> Reads:
    """The user's modules that the game may use, which no hook saw if they were imported before it was."""
    code = b"\n".join(games.files_of(origin).values())
    named = set(re.findall(rb"(?:import|from) +(\w+)", code))
    return {
        (os.fsencode(file), game_reads.signature(file))
        for name, file in _module_files()
        if not code or name.partition(".")[0].encode() in named
    }


def _module_files() -> Iterator[tuple[str, str]]:
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        is_script = name.startswith("playproof_")  # a player or a game, as `Script` ran it
        if isinstance(file, str) and not is_script and not file.startswith(_NOT_THE_USERS):
            yield name, file
