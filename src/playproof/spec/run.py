"""All that decides a run's result, checked once and stored with it."""

import dataclasses
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from playproof import games
from playproof.core import settings
from playproof.core.episode import ConfiguredGame
from playproof.core.errors import BadInput, ChecksFailed, require_known
from playproof.core.game import Game, Help, Origin, Remembering, Rule
from playproof.core.program import NO_MODEL, Program
from playproof.core.prompt import instructions
from playproof.core.seats import EACH, OPPONENT, OPPONENTS_SITE, SIMPLE, is_opponents
from playproof.models.client.cache import Need
from playproof.models.client.call_log import CacheMode
from playproof.models.lookup import refreshed
from playproof.players.code import BLANK, with_slips
from playproof.players.decision_list import Line, as_rule
from playproof.players.found import AUTO, FITTED
from playproof.players.found.result import SearchResult
from playproof.players.found.rules import Rule as FoundRule
from playproof.players.found.rules import as_player
from playproof.spec.options import OnInvalid, Options, declared
from playproof.spec.player import HUMAN, PlayerSpec, identify, identify_for

EPISODES = 10  # for each level, unless the user says otherwise
# With "usable text" an empty one fails. With "optional text" there are options too, for what cannot write.
Demand = Literal["text", "usable text", "pictures", "probabilities", "optional text"]


class Pick(Struct, frozen=True):
    """A choice that whoever watched made for a role. It is played at the role's first turn from `turn` on."""

    seed: int
    turn: int
    role: str
    choice: str


class RunSpec(Struct, frozen=True, kw_only=True):
    """What a run plays, and who plays it.

    Episodes are numbered in rounds: one seed on every level, then the next seed.
    """

    game: str
    game_version: int
    settings: dict[str, Any]
    levels: list[str]
    seed: int
    drop: list[str]
    prompt: str
    prompt_file: str | None  # where it was read from, if it is not the game's own
    player: PlayerSpec
    others: dict[str, PlayerSpec]  # by role; `player` fills the rest
    gate: float | None = None
    fallback: PlayerSpec | None = None
    on_invalid: OnInvalid | Literal["random"] | None = None
    sample: bool = False
    cache: CacheMode = "safe"
    remarks: list[str] = []
    help: Help | None = "seen"  # None where the game does not say
    where: str = ""
    inputs: str = ""
    writing_roles: list[str] = []
    search: SearchResult | None = None  # which gives rule:auto and rule:fitted
    found_rule: list[Line] | None = None  # rule:auto, in a run from a store of format 2
    errors_lose: bool = False  # an error in the player's own code is an unusable reply, and no reason to stop
    handover: float | None = None  # the share of decisions that go to the fallback at random
    scores: tuple[float, float] | None = (0.0, 1.0)
    origin: Origin | None = None
    own_name: str = ""  # of a user's game inside its file
    data: dict[str, str] = {}  # digests of the files that such a game read from its folder, by name
    from_copy: bool = False  # `origin` is the store's copy of a game that has been edited since
    picks: list[Pick] = []  # in order
    withdrawn: str | None = None  # why its episodes are false, once a check has shown that
    demands: list[Demand] = []  # what a user's loop was seen to ask for, besides plain choices
    pictures: bool = False  # runs of 0.2.0 took an array of pixels as numbers
    seats: list[str] = []  # their names, in a game that has several. `others` then holds the opponent
    simple: FoundRule | None = None  # the player of that name, once a search has found it
    simple_slips: float = 0.0  # the share of its moves that are random, where nothing else would vary
    symmetric: bool = False  # the opponent gets the player's prompt, and loses the same facts

    @property
    def address(self) -> str:
        """The game, as a command in this folder names it."""
        address = (self.origin and self.origin.address) or self.game
        return address.removeprefix(f"{Path.cwd()}/")

    @property
    def program(self) -> Program | None:
        """What is known of the program, if the game is one."""
        return self.origin.program if self.origin else None

    @property
    def opponent(self) -> PlayerSpec | None:
        """Who takes the other seats, in a game that has several."""
        return self.others[OPPONENT] if self.seats else None

    def against(self, opponent: PlayerSpec) -> "RunSpec":
        """This specification with another `opponent`."""
        return msgspec.structs.replace(self, others=self.others | {OPPONENT: opponent})

    def is_opponents(self, role: str) -> bool:
        """Whether a question with this `role` is put to the opponent."""
        return bool(self.seats) and is_opponents(role)

    def is_own(self, role: str) -> bool:
        """Whether a question with this `role` is put to the player under test."""
        return role not in self.others and not self.is_opponents(role)

    def player_of(self, role: str) -> PlayerSpec:
        """Who is asked a question with this `role`."""
        return self.others.get(OPPONENT if self.is_opponents(role) else role, self.player)

    def site(self, number: int, opponents: bool = False) -> str:
        """The name under which an episode's calls are logged: the player's, or the `opponents`."""
        level, seed = self.place(number)
        return f"{OPPONENTS_SITE if opponents else ''}{level}/{seed}"

    @property
    def loss(self) -> float | None:
        """The score of an episode that an unusable reply cuts short."""
        return self.scores[0] if self.scores and self.on_invalid == "lose" else None

    def place(self, number: int) -> tuple[str, int]:
        """The level and seed of an episode."""
        round_number, level = divmod(number, len(self.levels))
        return self.levels[level], self.seed + round_number

    def players(self) -> list[PlayerSpec]:
        """Everyone who may decide something, each once."""
        everyone = (self.player, self.fallback, *self.others.values())
        return list({player.name: player for player in everyone if player}.values())

    def models(self) -> list[PlayerSpec]:
        """The players that are models, and not plain code."""
        return [player for player in self.players() if player.config]

    def own_models(self) -> list[PlayerSpec]:
        """The models that play on the player's side, which leaves out an opponent."""
        own = [self.player, self.fallback, *(self.others[r] for r in self.others if not self.is_opponents(r))]
        return [player for player in self.models() if player in own]

    def refreshed(self) -> "RunSpec":
        """This specification with each model's address, key and price as they are defined today."""

        def now(player: PlayerSpec) -> PlayerSpec:
            return PlayerSpec(player.name, refreshed(player.name, player.config)) if player.config else player

        others = {role: now(player) for role, player in self.others.items()}
        fallback = now(self.fallback) if self.fallback else None
        return msgspec.structs.replace(self, player=now(self.player), fallback=fallback, others=others)

    def needs(self, player: PlayerSpec) -> Need | None:
        """The option, if any, for which this `player` must give probabilities."""
        if player != self.player:
            return None
        return "--sample" if self.sample else None if self.gate is None else "--gate"

    @property
    def repeatable(self) -> bool:
        """Whether later episodes are sure to be played by the same players."""
        return self.player != HUMAN and all(
            player.config and player.config.cacheable for player in self.models()
        )

    @property
    def steady(self) -> bool:
        """Whether each model would be taken to repeat its answers."""
        configs = [player.config for player in self.models() if player.config]
        return all(config.deterministic and config.cacheable and self.cache != "off" for config in configs)

    def found_rules(self) -> dict[str, FoundRule]:
        """The rules that the search found, by the name of their player."""
        if not self.search:
            return {}
        scored = {AUTO: self.search.auto, FITTED: self.search.fitted}
        return {name: each.rule for name, each in scored.items() if each}

    def require_sound(self) -> None:
        if self.withdrawn:
            raise ChecksFailed(self.withdrawn)

    def load_game(self) -> ConfiguredGame:
        """Find the game again and set it up, or raise BadInput if it has changed since."""
        self.require_sound()
        game = games.find_again(self.game, self.origin)
        if game.version != self.game_version:
            raise BadInput(
                f"this was played on version {self.game_version} of {self.game}, "
                f"and version {game.version} is installed"
            )
        found: dict[str, Rule | Remembering] = {
            name: as_player(rule) for name, rule in self.found_rules().items()
        }
        if self.found_rule is not None:
            found[AUTO] = as_rule(self.found_rule)
        if found:
            game = dataclasses.replace(game, rules={"rule": found[AUTO], **game.rules, **found})
        if self.simple is not None:
            simple = with_slips(as_player(self.simple), self.simple_slips)
            game = dataclasses.replace(game, rules={**game.rules, SIMPLE: simple})
        configured = ConfiguredGame(
            game,
            settings.parse(game.settings, self.settings, "setting"),
            self.drop,
            self.prompt,
            self.pictures,
            self.symmetric,
        )
        if configured.conditions.inputs != self.inputs:
            raise BadInput("the files that the game reads have changed since this was played")
        return configured


def make_spec(game: Game[Any], player: PlayerSpec, options: Options) -> RunSpec:
    """Check the `options` against the `game`, and fix all that a run of `player` depends on."""
    game = games.surveyed(game, options.set, options.levels)
    if options.fallback == NO_MODEL or (player.name == NO_MODEL and (options.role or options.gate)):
        raise BadInput(f"{NO_MODEL} refuses every request, so it goes with no --role, --gate or --fallback")
    prompt = (
        game.prompt
        if options.instructions is None
        else settings.read_text(options.instructions, "instructions")
    )
    configured = ConfiguredGame(
        game, settings.parse(game.settings, options.set, "setting"), options.drop, prompt
    )
    used = {
        k: v
        for k, v in msgspec.to_builtins(configured.settings).items()
        if k not in configured.conditions.unused
    }
    for name in sorted(configured.conditions.unused):
        if getattr(configured.settings, name) != getattr(game.settings(), name):
            raise BadInput(
                f"setting {name} has no effect with these settings: see `playproof games {game.name}`"
            )
    levels = options.levels or configured.conditions.levels
    require_known("level", levels, configured.conditions.levels)
    others = _other_players(configured, options)
    helpers = [other for role, other in others.items() if not (game.seats and role == OPPONENT)]
    fallback = identify(options.fallback or "rule", game)
    _require_sent(configured, prompt, others)
    if options.fallback and options.gate is None:
        raise BadInput("--fallback decides only below a gate: add --gate")
    if options.gate is not None or options.on_invalid == "rule":
        require_assistable(configured)
    if options.on_invalid == "lose":
        require_worst_score(configured)
    return RunSpec(
        game=game.name,
        game_version=game.version,
        settings=used,
        levels=[level for level in configured.conditions.levels if level in levels],
        seed=options.seed,
        drop=sorted(options.drop),
        prompt=prompt,
        prompt_file=options.instructions,
        player=player,
        others=others,
        gate=options.gate,
        fallback=None if options.gate is None else fallback,
        on_invalid=options.on_invalid,
        sample=options.sample,
        cache="off" if configured.conditions.limits.timed else options.cache,
        help=configured.help("route" if PlayerSpec("perfect") in helpers else "seen")
        if game.groups.keys() - configured.conditions.absent and not game.program
        else None,
        where=configured.conditions.where,
        inputs=configured.conditions.inputs,
        writing_roles=[role for role in others if game.roles[role].writes],
        remarks=list(game.remarks(configured.settings)),
        scores=configured.conditions.scores,
        origin=game.origin,
        own_name=games.own_name(game.origin),
        pictures=True,
        seats=list(game.seats),
    )


def _other_players(configured: ConfiguredGame, options: Options) -> dict[str, PlayerSpec]:
    game, named, idle = configured.game, dict(options.role), configured.conditions.idle_roles
    require_known("role", named, game.roles)
    if options.planner:
        planner = next((name for name, role in game.roles.items() if role.writes), None)
        if planner is None:
            raise BadInput(f"{game.name} has no use for --planner")
        if named.setdefault(planner, options.planner) != options.planner:
            raise BadInput(f"--planner and --role {planner} name two players for one role")
    if options.opponent == EACH:
        raise BadInput(f"--opponent {EACH} is for audit, which plays a round robin")
    if options.opponent and not game.seats:
        raise BadInput(f"{game.name} has one seat, so it has no use for --opponent")
    if options.opponent and named.setdefault(OPPONENT, options.opponent) != options.opponent:
        raise BadInput(f"--opponent and --role {OPPONENT} name two players for one role")
    if game.seats:
        named[OPPONENT] = opponent_name(game, named.get(OPPONENT, "rule"))
    if unused := idle.intersection(named):
        role = min(unused)
        raise BadInput(f"these settings leave nothing for the role {role} to do ({game.roles[role].about})")
    named = {
        name: role.default for name, role in game.roles.items() if role.default and name not in idle
    } | named
    if idle.union(named).issuperset(game.roles):
        raise BadInput("--role has taken every role, which leaves none for --player")
    return {role: identify_for(role, name, game) for role, name in named.items()}


def opponent_name(game: Game[Any], name: str) -> str:
    """The opponent that `name` stands for. A rung's found rule is fitted to its opponent, so is none."""
    if name not in (AUTO, FITTED) and (name != "rule" or name in game.baselines):
        return name
    return BLANK if game.roles[OPPONENT].default == BLANK else SIMPLE  # no search finds a rule that writes


def _require_sent(configured: ConfiguredGame, prompt: str, others: dict[str, PlayerSpec]) -> None:
    edited, own = (instructions(configured.game, text, ()) for text in (prompt, configured.game.prompt))
    if configured.game.seats and OPPONENT in edited:
        raise BadInput(f"the opponent keeps the game's own instructions, so [{OPPONENT}] has no effect")
    by_code = (
        name
        for name, role in configured.game.roles.items()
        if role.writes and not others.get(name, PlayerSpec("")).config
    )
    for role in sorted(configured.conditions.help.unprompted.union(by_code)):
        if edited[role] != own[role]:
            raise BadInput(
                f"with these settings and players [{role}] is not sent, so editing it has no effect"
            )


def require_assistable(configured: ConfiguredGame) -> None:
    if not configured.allows_fallback:
        raise BadInput("these settings score the player unassisted: leave out --gate and --on-invalid rule")


def with_on_invalid(spec: RunSpec, on_invalid: OnInvalid | None, strict: bool) -> RunSpec:
    """A stored `spec`, as if it had begun with `on_invalid`: no finished episode met an unusable reply.

    Where the rule may not answer for the player, that is an error if `strict`, and else changes nothing.
    """
    if not on_invalid or not spec.models() or spec.on_invalid == on_invalid or spec.errors_lose:
        return spec
    if on_invalid == "rule" and not strict and not spec.load_game().allows_fallback:
        return spec
    if spec.on_invalid:
        raise BadInput(f"this began with --on-invalid {spec.on_invalid}, which cannot be changed")
    (require_assistable if on_invalid == "rule" else require_worst_score)(spec.load_game())
    return msgspec.structs.replace(spec, on_invalid=on_invalid)


def require_worst_score(configured: ConfiguredGame) -> None:
    if not configured.conditions.scores:
        raise BadInput("--on-invalid lose gives the worst score, and this game states no range of scores")


def stored_options(spec: RunSpec) -> dict[str, Any]:
    """The value of every option that a run keeps, with each player as its name."""

    def as_given(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: as_given(each) for key, each in value.items()}
        return value.name if isinstance(value, PlayerSpec) else value

    fields = {name: each.option.stored_as for name, each in declared().items()}
    options = {name: as_given(getattr(spec, field)) for name, field in fields.items() if field}
    if spec.seats:
        del options["role"][OPPONENT]
    return options


def differences(a: RunSpec, b: RunSpec) -> list[str]:
    """What was not the same for run a as for run b, in the user's terms."""

    def terms(spec: RunSpec) -> dict[str, Any]:
        found: dict[str, Any] = {"player": spec.player.name}
        for name, value in stored_options(spec).items():
            if not declared()[name].option.compared:
                continue
            if isinstance(value, dict):
                prefix = "" if name == "set" else f"{name} "
                found |= {prefix + key: each for key, each in value.items()}
            else:
                found[name.replace("_", "-")] = ",".join(value) or None if isinstance(value, list) else value
        return found

    ours, theirs = terms(a), terms(b)
    changed = [name for name in ours | theirs if ours.get(name) != theirs.get(name)]
    found = [
        f"{name} ({ours.get(name)} against {theirs.get(name)})".replace("None", "none") for name in changed
    ]
    codes = [spec.origin and spec.origin.code for spec in (a, b)]
    whole = {
        "the instructions": a.prompt != b.prompt,
        "the opponent's rule": a.opponent == b.opponent == PlayerSpec(SIMPLE) and a.simple != b.simple,
        "what whoever watched chose": a.picks != b.picks,
        "the levels' files": a.inputs != b.inputs,
        "the game's code": all(codes) and codes[0] != codes[1],
    }
    return found + [name for name, differs in whole.items() if differs]
