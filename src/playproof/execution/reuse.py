"""Copying stored episodes into an arm, in place of playing them again."""

from collections.abc import Collection, Iterator

import msgspec
from msgspec.structs import replace

from playproof.execution.experiment import Arm
from playproof.execution.game_cache import GameCache, digest
from playproof.execution.game_copies import save_copy
from playproof.execution.model_pool import ModelPool
from playproof.models import versions
from playproof.players.found import AUTO
from playproof.spec.player import PlayerSpec
from playproof.spec.run import RunSpec
from playproof.storage.calls import StoredCallLog
from playproof.storage.records import UNUSABLE, EpisodeRow, Run, with_cache_hits
from playproof.storage.store import Store


class EpisodeReuse:
    """Runs with the same key play the same episode on each level and seed, so they can lend them.

    A run on a user's game gets its key only when its command ends. Its episodes have then been checked,
    and all that the game reads is known.
    """

    def __init__(self, store: Store, game_cache: GameCache, models: ModelPool) -> None:
        self._store, self._game_cache, self._models = store, game_cache, models
        self._unpublished: list[tuple[Run, bytes | None]] = []

    def register(self, run: Run) -> None:
        """Let later experiments reuse the episodes of a new `run`."""
        if run.spec.origin:
            self._unpublished.append((run, self._key(run.spec)))
            save_copy(self._store, run)
        else:
            self._store.set_reuse_key(run, self._key(run.spec))

    def reopen(self, run: Run) -> None:
        """Before a stored `run` plays on. If the game has changed in some way, it lends nothing more."""
        earlier = self._store.reuse_key(run)
        self._store.set_reuse_key(run, None)
        if earlier and earlier == self._key(run.spec):
            self.register(run)

    def publish(self) -> None:
        """Give the runs on users' games their keys, and keep the data files that play has read since."""
        for run, key in self._unpublished:
            self._store.set_reuse_key(run, key)
            save_copy(self._store, run)

    def same_run(self, arm: Arm, taken: Collection[str]) -> Run | None:
        """A stored plain run that is just what the `arm` asks for, and whose id is not `taken`."""
        for run in self._lenders(arm.spec, arm.versions):
            same = (run.spec.levels, run.spec.seed, run.progress.rounds)
            is_plain = not (run.audit or self._store.parent(run))
            if (
                is_plain
                and run.ref not in taken
                and same == (arm.spec.levels, arm.spec.seed, arm.most_rounds)
            ):
                return run
        return None

    def left_to_play(self, arm: Arm, run: Run | None, reuses: bool, dry_run: bool) -> int:
        """How many of the `arm`'s episodes neither its `run` has finished, nor any other can lend.

        Without `reuses` only its source lends. A `dry_run` plays no episode, and loads no model, to find out.
        """
        if not arm.playable:
            return 0
        spec = arm.spec
        done = bytearray(arm.most_rounds * len(spec.levels))
        for number in self._store.finished(run, len(done)) if run else ():
            done[number] = 1
        if dry_run and (
            spec.origin or not all(player.config and player.config.url for player in spec.models())
        ):
            reuses = False
        for _, row in self._on_offer(arm, run, done, reuses, decisions=False):
            done[row.number] = row.score is not None
        return done.count(0)

    def fill(self, arm: Arm, run: Run, reuses: bool) -> None:
        """Copy into the `arm`'s `run` the episodes that it lacks, and that others can lend."""
        done, copies = self._store.played(run), []
        for lender, row in self._on_offer(arm, run, done, reuses, decisions=True):
            done[row.number] = 1
            if run.spec.models() and not arm.source:
                row = with_cache_hits(row, ())
                for player, version in lender.progress.versions.items():
                    StoredCallLog(self._store, run).pin_version(player, version)
            copies.append(row)
        if copies:
            run.progress.reused += len(copies)
            with self._store.db.transaction():
                self._store.add_episodes(run, copies)
                self._store.save(run)

    def _on_offer(
        self, arm: Arm, run: Run | None, done: bytearray, reuses: bool, decisions: bool
    ) -> Iterator[tuple[Run, EpisodeRow]]:
        """Other runs' episodes that are not `done`, numbered as the `arm` numbers them."""
        if 0 not in done:
            return
        spec, rounds = arm.spec, len(done) // len(arm.spec.levels)
        held_to = dict(arm.versions)
        for player in spec.models() if run else ():
            if run and (version := StoredCallLog(self._store, run).version(player.name)):
                held_to[player.name] = version
        lenders = (
            [self._store.find(arm.source)] if arm.source else self._lenders(spec, held_to) if reuses else []
        )
        columns = {level: column for column, level in enumerate(spec.levels)}
        for lender in lenders:
            offset = lender.spec.seed - spec.seed
            if not -lender.progress.rounds < offset < rounds or (run and lender.id == run.id):
                continue
            for row in self._store.episodes(lender, decisions=decisions):
                level, seed = lender.spec.place(row.number)
                if level in columns and 0 <= seed - spec.seed < rounds:
                    number = (seed - spec.seed) * len(columns) + columns[level]
                    if not done[number] and _can_be_copied(row, arm):
                        yield lender, replace(row, number=number)
            if 0 not in done:
                return

    def _lenders(self, spec: RunSpec, held_to: dict[str, str]) -> Iterator[Run]:
        """The runs, newest first, whose game and players are those of `spec` as they are today."""
        if spec.cache == "off" or not (key := self._key(spec)):
            return
        wanted: dict[str, str] | None = None
        for run in self._store.with_reuse_key(key):
            if wanted is None:
                today = {player.name: self._version(player) for player in spec.models()}
                if spec.cache != "shared" and not all(today.values()):  # `shared` takes a name on trust
                    return
                wanted = {name: version for name, version in today.items() if version} | held_to
            if all(
                wanted.setdefault(name, version) == version for name, version in run.progress.versions.items()
            ):
                yield run

    def _version(self, player: PlayerSpec) -> str | None:
        """The model's version, if that is known without a call."""
        config = player.config
        assert config
        if not config.url:
            return self._models.prepare(player).model.version
        is_pinned = versions.identifies(config, config.model) and not versions.is_alias(config.model)
        return config.model if is_pinned else None

    def _key(self, spec: RunSpec) -> bytes | None:
        """A digest of all that an episode depends on, but its level, its seed and the models' versions."""
        if not spec.repeatable or not (state := self._game_cache.sure_state(spec)):
            return None
        spec = msgspec.json.decode(msgspec.json.encode(spec), type=RunSpec)  # as a resumed run has it
        spec = replace(spec, levels=[], seed=0, prompt_file=None, remarks=[], data={})
        if not spec.models():
            spec = replace(spec, cache="safe", on_invalid=None)
        names = {player.name for player in spec.players()}
        uses_rule = "rule" in names or spec.on_invalid == "rule"
        if uses_rule and spec.search and not spec.load_game().game.has_own_rule:
            names.add(AUTO)
        found = {name: rule for name, rule in spec.found_rules().items() if name in names}
        return bytes.fromhex(digest(state, replace(spec, search=None), found))


def _can_be_copied(row: EpisodeRow, arm: Arm) -> bool:
    """An arm's source lends all as it is. Elsewhere, a question that got no usable reply is asked again."""
    if arm.source:
        return row.score is not None or not arm.spec.on_invalid
    rescued = (
        arm.spec.on_invalid and arm.spec.models() and any(by == "fallback" for _, by, _ in row.tally.decided)
    )
    return row.score is not None and row.end != UNUSABLE and not rescued
