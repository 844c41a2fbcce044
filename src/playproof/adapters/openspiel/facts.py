"""What a seat of an OpenSpiel game is told. It all comes from that seat's own view of the state."""

from threading import Lock
from typing import Any

from open_spiel.python.observation import make_observation

from playproof.adapters.openspiel.loading import hides_information, sampled_states

_MOST_NUMBERS = 16  # in a part of the observation that is shown as a list
_MOST_KEPT, _SMALL_TENSOR = 5000, 64


class SeatView:
    """Gives a seat's facts and options in a state of one game."""

    def __init__(self, game: Any) -> None:
        kind, self._several = game.get_type(), game.num_players() > 1
        self._observes = kind.provides_observation_string
        # Where nothing is hidden, the information state is only the numbers of the actions so far.
        self._recalls = kind.provides_information_state_string and (
            not self._observes or (hides_information(game) and not _recalls_only_numbers(game))
        )
        has_tensor = hides_information(game) and kind.provides_observation_tensor
        observation = _observation(game) if has_tensor else None
        self._rows = _NamedRows(game, observation) if observation and len(observation.dict) > 1 else None

    def facts(self, state: Any, seat: int) -> dict[str, Any]:
        facts: dict[str, Any] = {"seat": seat} if self._several else {}
        seen = ""
        if self._observes:
            seen = facts["observation"] = state.observation_string(seat)
        if self._recalls and (recalled := state.information_state_string(seat)) != seen:
            facts["information_state"] = recalled
        return facts | self._rows.of(state, seat) if self._rows else facts


class _NamedRows:
    """The rows of a game's observation tensor that have names, such as private_card, as facts."""

    def __init__(self, game: Any, observation: Any) -> None:
        self._observation, self._lock = observation, Lock()  # the web app plays on several threads
        self._rows = {
            name: row for name, row in observation.dict.items() if row.ndim == 1 and name != "player"
        }
        self._known: dict[bytes, dict[str, Any]] = {}  # by tensor, since small games show few of them
        # A row that only ever marks one place is shown as that place's number.
        self._one_hot = set(self._rows)
        for state, seat in sampled_states(game):
            observation.set_from(state, seat)
            self._one_hot -= {name for name, row in self._rows.items() if row.sum() > 1 or set(row) - {0, 1}}

    def of(self, state: Any, seat: int) -> dict[str, Any]:
        with self._lock:
            self._observation.set_from(state, seat)
            if self._observation.tensor.size > _SMALL_TENSOR:
                return self._read()
            if (facts := self._known.get(key := self._observation.tensor.tobytes())) is None:
                facts = self._read()
                if len(self._known) < _MOST_KEPT:
                    self._known[key] = facts
            return facts

    def _read(self) -> dict[str, Any]:
        facts: dict[str, Any] = {}
        for name, row in self._rows.items():
            values = row.tolist()
            if name in self._one_hot:
                facts[name] = values.index(1) if 1 in values else None
            elif len(values) <= _MOST_NUMBERS:
                facts[name] = [int(value) if value == int(value) else value for value in values]
        return facts


def actions_by_name(state: Any, seat: int) -> dict[str, int]:
    """The legal actions of a `seat`. Where a game gives two the same name, each gets its number too."""
    legal, name_of = state.legal_actions(seat), state.action_to_string
    actions = {name_of(seat, action): action for action in legal}
    if len(actions) < len(legal) or "" in actions:
        return {f"{name_of(seat, action)} #{action}".strip(): action for action in legal}
    return actions


def _recalls_only_numbers(game: Any) -> bool:
    return all(
        state.information_state_string(seat) == state.history_str() for state, seat in sampled_states(game)
    )


def _observation(game: Any) -> Any:
    """The `game`'s observer of one seat's own view, or None."""
    try:
        return make_observation(game)
    except RuntimeError:  # a game may declare a tensor that it does not have
        return None
