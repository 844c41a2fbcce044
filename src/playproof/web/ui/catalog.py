"""The games and players that the web app offers: those that were named when the server started."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, inspect
from msgspec.structs import replace

from playproof import games
from playproof.core import settings
from playproof.core.episode import ConfiguredGame
from playproof.core.errors import BadInput, require_known
from playproof.core.game import Conditions, Game
from playproof.core.seats import OPPONENT
from playproof.core.staging import Way
from playproof.players.code import MCTS
from playproof.spec.options import Options, parse_options
from playproof.spec.player import PlayerSpec, identify
from playproof.spec.run import RunSpec, make_spec, opponent_name

_USUAL = Way("", "")


class Choice(Struct, frozen=True):
    """What a page's form says. Its values are still text, and none is trusted."""

    game: str
    level: str = ""
    seed: str = "0"
    set: dict[str, Any] = {}
    drop: list[str] = []
    player: str = "random"
    planner: str = ""
    opponent: str = ""
    gate: str = ""
    max_calls: str = ""
    facts_only: bool = False


class Field(Struct, frozen=True):
    name: str
    about: str
    value: str
    choices: list[str]  # none when a number may be typed


class Catalog:
    def __init__(self, names: Sequence[str], players: Sequence[str], fixed: Mapping[str, str]) -> None:
        """Find the games `names` and the `players`. `fixed` settings go to whichever games have them."""
        found = [games.find(name) for name in dict.fromkeys(names or games.names())]
        if any(game.program for game in found):
            raise BadInput("the web app starts no program: audit it first, and then browse its results here")
        self.games = {game.name: game for game in found}
        if len(self.games) < len(found):
            raise BadInput("two of these games have the same name: start a server for each")
        require_known("setting", fixed, {name for game in found for name in game.settings.__struct_fields__})
        self._fixed = fixed
        self._named = {name: _identified(name, found) for name in players}
        for game in found:
            self.conditions(game, {})

    @property
    def models(self) -> list[PlayerSpec]:
        return [player for player in self._named.values() if player.config]

    def game(self, name: str) -> Game[Any]:
        require_known("game", [name], self.games)
        return self.games[name]

    def has(self, spec: RunSpec) -> bool:
        return spec.game in self.games and self.games[spec.game].origin == spec.origin

    def edited(self, game: Game[Any]) -> bool:
        """Whether the game's files have changed. The app keeps the old code, so that no play is cut off."""
        loaded = games.files_of(game.origin)
        return any(not Path(path).is_file() or Path(path).read_bytes() != loaded[path] for path in loaded)

    def players(self, game: Game[Any]) -> list[str]:
        code = ["rule", *game.rules, *game.baselines, "random", "overlap"]
        if game.solver:
            code.append("perfect")
        if game.tree_search:
            code.append(MCTS)
        return list(dict.fromkeys([*(name for name in self._named if self._can_play(name, game)), *code]))

    def opponents(self, game: Game[Any], for_a_person: bool) -> list[str]:
        """Who can take the other seats, with the default first. A person meets only plain code."""
        models = [model.name for model in self.models] if for_a_person else []
        names = (opponent_name(game, name) for name in ("rule", *self.players(game)))
        return [name for name in dict.fromkeys(names) if name not in models]

    def writers(self, game: Game[Any]) -> list[str]:
        return [*game.writers, *(each.name for each in self.models if each.config and each.config.writes)]

    def player(self, name: str, game: Game[Any], writes: bool = False) -> PlayerSpec:
        """An offered player. A model is as it was at the start, whatever playproof.toml says by now."""
        require_known("player", [name], self.writers(game) if writes else self.players(game))
        return self._named.get(name) or PlayerSpec(name)

    def ways(self, game: Game[Any], to_play: bool) -> Sequence[Way]:
        return (game.staging.to_play if to_play else game.staging.to_watch) or (_USUAL,)

    def settings(self, game: Game[Any], chosen: Mapping[str, Any]) -> dict[str, Any]:
        """The fixed settings with the `chosen` ones. Text can name a file, so none may be free text."""
        require_known("setting", chosen, _safe_settings(game.settings))
        given = {key: value for key, value in self._fixed.items() if key in game.settings.__struct_fields__}
        given |= {name: value for name, value in chosen.items() if value != ""}
        unused = game.conditions(settings.parse(game.settings, given, "setting")).unused
        return {name: value for name, value in given.items() if name not in unused}

    def conditions(self, game: Game[Any], chosen: Mapping[str, Any]) -> Conditions:
        return game.conditions(self._parsed(game, chosen))

    def configured(self, game: Game[Any]) -> ConfiguredGame:
        return ConfiguredGame(game, self._parsed(game, {}))

    def fields(self, game: Game[Any], chosen: Mapping[str, Any]) -> list[Field]:
        values = self._parsed(game, chosen)
        safe, unused = _safe_settings(game.settings), game.conditions(values).unused
        return [
            Field(each.name, each.about, _as_text(getattr(values, each.name)), safe[each.name])
            for each in settings.describe(game.settings)
            if each.name in safe and each.name not in unused
        ]

    def spec(self, choice: Choice) -> RunSpec:
        game = self.game(choice.game)
        conditions = self.conditions(game, choice.set)
        given = {
            "levels": [choice.level or conditions.levels[0]] if conditions.levels else None,
            "seed": choice.seed,
            "set": self.settings(game, choice.set),
            "drop": choice.drop,
            "gate": choice.gate or None,
        }
        spec = make_spec(game, self.player(choice.player, game), parse_options(Options, given))
        others = dict(spec.others)
        if choice.planner and spec.writing_roles:
            others[spec.writing_roles[0]] = self.player(choice.planner, game, writes=True)
        if choice.opponent and game.seats:
            require_known("opponent", [choice.opponent], self.opponents(game, for_a_person=False))
            others[OPPONENT] = self._named.get(choice.opponent) or PlayerSpec(choice.opponent)
        visitor = game.staging.visitor
        remarks = [f"Whoever watched could choose the {visitor}."] if visitor in others else []
        return replace(spec, others=others, remarks=spec.remarks + remarks)

    def choice(self, spec: RunSpec) -> Choice:
        """What a form would have to say for the first episode of `spec`, as far as a form can."""
        safe = _safe_settings(self.game(spec.game).settings)
        values = {name: _as_text(value) for name, value in spec.settings.items() if name in safe}
        opponent = spec.opponent.name if spec.opponent else ""
        return Choice(spec.game, spec.levels[0], str(spec.seed), values, spec.drop, opponent=opponent)

    def _parsed(self, game: Game[Any], chosen: Mapping[str, Any]) -> Any:
        return settings.parse(game.settings, self.settings(game, chosen), "setting")

    def _can_play(self, name: str, game: Game[Any]) -> bool:
        try:
            return bool(self._named[name].config or identify(name, game))
        except BadInput:
            return False


def _identified(name: str, offered: Sequence[Game[Any]]) -> PlayerSpec:
    """The player of this name. It has to suit at least one of the offered games."""
    errors = []
    for game in offered:
        try:
            return identify(name, game)
        except BadInput as error:
            errors.append(error)
    raise errors[0]


def _safe_settings(record: type[Struct]) -> dict[str, list[str]]:
    """The settings that cannot hold free text, each with its choices if it is not a number."""
    info = inspect.type_info(record)
    assert isinstance(info, inspect.StructType)
    safe: dict[str, list[str]] = {}
    for field in info.fields:
        kinds = _alternatives(field.type)
        numbers = [kind for kind in kinds if isinstance(kind, inspect.IntType | inspect.FloatType)]
        listed = [values for kind in kinds if (values := _values(kind))]
        if len(numbers) + len(listed) == len(kinds):
            safe[field.name] = [] if numbers else [_as_text(value) for values in listed for value in values]
    return safe


def _alternatives(kind: inspect.Type) -> list[inspect.Type]:
    if isinstance(kind, inspect.Metadata):
        return _alternatives(kind.type)
    if isinstance(kind, inspect.UnionType):
        return [each for part in kind.types for each in _alternatives(part)]
    return [kind]


def _values(kind: inspect.Type) -> Sequence[object]:
    if isinstance(kind, inspect.LiteralType):
        return kind.values
    return {inspect.BoolType: (True, False), inspect.NoneType: (None,)}.get(type(kind), ())


def _as_text(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else msgspec.json.encode(value).decode()
