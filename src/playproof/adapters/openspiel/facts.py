"""What a seat of an OpenSpiel game is told. It all comes from that seat's own view of the state."""

from typing import Any

from open_spiel.python.observation import make_observation

from playproof.adapters.openspiel.loading import hides_information, sampled_states

_MOST_NUMBERS = 16  # in a part of the observation that is shown as a list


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
        self._observation = _named_observation(game) if has_tensor else None
        self._one_hot = self._one_hot_parts(game) if self._observation else set()

    def facts(self, state: Any, seat: int) -> dict[str, Any]:
        facts: dict[str, Any] = {"seat": seat} if self._several else {}
        if self._observes:
            facts["observation"] = state.observation_string(seat)
        if self._recalls and (recalled := state.information_state_string(seat)) != facts.get("observation"):
            facts["information_state"] = recalled
        if self._observation:
            self._observation.set_from(state, seat)
            for name, part in self._observation.dict.items():
                values = part.tolist()
                if name in self._one_hot:
                    facts[name] = values.index(1) if 1 in values else None
                elif len(values) <= _MOST_NUMBERS:
                    facts[name] = [int(value) if value.is_integer() else value for value in values]
        return facts

    def _one_hot_parts(self, game: Any) -> set[str]:
        """The parts of the observation that only ever mark one place, which is then shown as its number."""
        assert self._observation
        found = set(self._observation.dict)
        for state, seat in sampled_states(game):
            self._observation.set_from(state, seat)
            parts = self._observation.dict
            found = {name for name in found if parts[name].sum() <= 1 and set(parts[name]) <= {0, 1}}
        return found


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


def _named_observation(game: Any) -> Any:
    """An observer of those rows of the observation tensor that have names, such as private_card, or None."""
    try:
        observation = make_observation(game)
    except RuntimeError:  # a game may declare a tensor that it does not have
        return None
    if observation is None or len(observation.dict) < 2:
        return None
    rows = {name: part for name, part in observation.dict.items() if part.ndim == 1 and name != "player"}
    return _Rows(observation, rows)


class _Rows:
    """Some parts of an observation, which `set_from` fills in."""

    def __init__(self, observation: Any, rows: dict[str, Any]) -> None:
        self.set_from, self.dict = observation.set_from, rows
