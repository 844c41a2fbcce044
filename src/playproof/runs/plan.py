"""All that decides a run's result, checked once and stored with it."""

import dataclasses
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from playproof import games
from playproof.core import settings
from playproof.core.episode import Match
from playproof.core.errors import BadInput, ChecksFailed, require_known
from playproof.core.game import Game, Help, Origin
from playproof.core.prompt import instructions
from playproof.models.directory import refreshed
from playproof.players.cache import CacheMode, Need
from playproof.players.decision_list import AUTO, Line, as_rule
from playproof.players.names import HUMAN, Who, identify, identify_for
from playproof.runs.options import OnInvalid, Options

EPISODES = 10  # for each level, unless the user says otherwise


class Plan(Struct, frozen=True, kw_only=True):
    """Episodes are numbered in rounds: one seed on every level, then the next seed."""

    game: str
    game_version: int
    settings: dict[str, Any]
    levels: list[str]
    seed: int
    drop: list[str]
    prompt: str
    prompt_file: str | None  # where it was read from, if it is not the game's own
    player: Who
    others: dict[str, Who]  # by role; `player` fills the rest
    gate: float | None = None
    fallback: Who | None = None
    on_invalid: OnInvalid | Literal["random"] | None = None
    sample: bool = False
    cache: CacheMode = "safe"
    remarks: list[str] = []
    help: Help | None = "seen"  # None where the game does not say
    where: str = ""
    inputs: str = ""
    writing_roles: list[str] = []
    found_rule: list[Line] | None = None  # what rule:auto is
    errors_lose: bool = False  # an error in the player's own code is an unusable reply, and no reason to stop
    handover: float | None = None  # the share of decisions that go to the fallback at random
    scores: tuple[float, float] | None = (0.0, 1.0)
    origin: Origin | None = None
    withdrawn: str | None = None  # why its episodes are false, once a check has shown that

    @property
    def address(self) -> str:
        """The game, as a command in this folder names it."""
        address = (self.origin and self.origin.address) or self.game
        return address.removeprefix(f"{Path.cwd()}/")

    @property
    def loss(self) -> float | None:
        """The score of an episode that an unusable reply cuts short."""
        return self.scores[0] if self.scores and self.on_invalid == "lose" else None

    def place(self, number: int) -> tuple[str, int]:
        """The level and seed of an episode."""
        round_number, level = divmod(number, len(self.levels))
        return self.levels[level], self.seed + round_number

    def models(self) -> list[Who]:
        everyone = (self.player, self.fallback, *self.others.values())
        return list({who.name: who for who in everyone if who and who.route}.values())

    def refreshed(self) -> "Plan":
        def now(who: Who) -> Who:
            return Who(who.name, refreshed(who.name, who.route)) if who.route else who

        others = {role: now(who) for role, who in self.others.items()}
        fallback = now(self.fallback) if self.fallback else None
        return msgspec.structs.replace(self, player=now(self.player), fallback=fallback, others=others)

    def needs(self, who: Who) -> Need | None:
        if who != self.player:
            return None
        return "--sample" if self.sample else None if self.gate is None else "--gate"

    @property
    def repeatable(self) -> bool:
        """Whether later episodes are sure to be played by the same players."""
        return self.player != HUMAN and all(who.route and who.route.cacheable for who in self.models())

    @property
    def steady(self) -> bool:
        """Whether each model would be taken to repeat its answers."""
        routes = [who.route for who in self.models() if who.route]
        return all(route.deterministic and route.cacheable and self.cache != "off" for route in routes)

    def require_sound(self) -> None:
        if self.withdrawn:
            raise ChecksFailed(self.withdrawn)

    def match(self) -> Match:
        self.require_sound()
        game = games.find_again(self.game, self.origin)
        if game.version != self.game_version:
            raise BadInput(
                f"this was played on version {self.game_version} of {self.game}, "
                f"and version {game.version} is installed"
            )
        if self.found_rule is not None:
            found = as_rule(self.found_rule)
            game = dataclasses.replace(game, rules={"rule": found, **game.rules, AUTO: found})
        match = Match(game, settings.parse(game.settings, self.settings, "setting"), self.drop, self.prompt)
        if match.conditions.inputs != self.inputs:
            raise BadInput("the files that the game reads have changed since this was played")
        return match


def make_plan(game: Game[Any], player: Who, options: Options) -> Plan:
    prompt = (
        game.prompt
        if options.instructions is None
        else settings.read_text(options.instructions, "instructions")
    )
    match = Match(game, settings.parse(game.settings, options.set, "setting"), options.drop, prompt)
    used = {k: v for k, v in msgspec.to_builtins(match.settings).items() if k not in match.conditions.unused}
    for name in sorted(match.conditions.unused):
        if getattr(match.settings, name) != getattr(game.settings(), name):
            raise BadInput(
                f"setting {name} has no effect with these settings: see `playproof games {game.name}`"
            )
    levels = options.levels or match.conditions.levels
    require_known("level", levels, match.conditions.levels)
    others = _other_players(match, options)
    fallback = identify(options.fallback or "rule", game)
    _require_sent(match, prompt, others)
    if options.fallback and options.gate is None:
        raise BadInput("--fallback decides only below a gate: add --gate")
    if options.gate is not None or options.on_invalid == "rule":
        require_assistable(match)
    if options.on_invalid == "lose":
        require_worst_score(match)
    return Plan(
        game=game.name,
        game_version=game.version,
        settings=used,
        levels=[level for level in match.conditions.levels if level in levels],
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
        cache="off" if match.conditions.timed else options.cache,
        help=match.help("route" if Who("perfect") in others.values() else "seen")
        if game.groups.keys() - match.conditions.absent
        else None,
        where=match.conditions.where,
        inputs=match.conditions.inputs,
        writing_roles=[role for role in others if game.roles[role].writes],
        remarks=list(game.remarks(match.settings)),
        scores=match.conditions.scores,
        origin=game.origin,
    )


def _other_players(match: Match, options: Options) -> dict[str, Who]:
    game, named, idle = match.game, dict(options.role), match.conditions.idle_roles
    require_known("role", named, game.roles)
    if options.planner:
        planner = next((name for name, role in game.roles.items() if role.writes), None)
        if planner is None:
            raise BadInput(f"{game.name} has no use for --planner")
        if named.setdefault(planner, options.planner) != options.planner:
            raise BadInput(f"--planner and --role {planner} name two players for one role")
    if unused := idle.intersection(named):
        role = min(unused)
        raise BadInput(f"these settings leave nothing for the role {role} to do ({game.roles[role].about})")
    named = {
        name: role.default for name, role in game.roles.items() if role.default and name not in idle
    } | named
    if idle.union(named).issuperset(game.roles):
        raise BadInput("--role has taken every role, which leaves none for --player")
    return {role: identify_for(role, name, game) for role, name in named.items()}


def _require_sent(match: Match, prompt: str, others: dict[str, Who]) -> None:
    edited, own = (instructions(match.game, text, ()) for text in (prompt, match.game.prompt))
    by_code = (
        name for name, role in match.game.roles.items() if role.writes and not others.get(name, Who("")).route
    )
    for role in sorted(match.conditions.unprompted.union(by_code)):
        if edited[role] != own[role]:
            raise BadInput(
                f"with these settings and players [{role}] is not sent, so editing it has no effect"
            )


def require_assistable(match: Match) -> None:
    if match.conditions.unassisted:
        raise BadInput("these settings score the player unassisted: leave out --gate and --on-invalid rule")


def require_worst_score(match: Match) -> None:
    if not match.conditions.scores:
        raise BadInput("--on-invalid lose gives the worst score, and this game states no range of scores")


def differences(a: Plan, b: Plan) -> list[str]:
    """What was not the same for a as for b, in the user's terms."""

    def terms(plan: Plan) -> dict[str, Any]:
        return {
            "player": plan.player.name,
            **plan.settings,
            "drop": ",".join(plan.drop) or None,
            **{f"role {role}": who.name for role, who in plan.others.items()},
            "gate": plan.gate,
            "fallback": plan.fallback and plan.fallback.name,
            "on-invalid": plan.on_invalid,
            "sample": plan.sample,
        }

    ours, theirs = terms(a), terms(b)
    changed = [name for name in ours | theirs if ours.get(name) != theirs.get(name)]
    found = [
        f"{name} ({ours.get(name)} against {theirs.get(name)})".replace("None", "none") for name in changed
    ]
    codes = [plan.origin and plan.origin.code for plan in (a, b)]
    whole = {
        "the instructions": a.prompt != b.prompt,
        "the levels' files": a.inputs != b.inputs,
        "the game's code": all(codes) and codes[0] != codes[1],
    }
    return found + [name for name, differs in whole.items() if differs]
