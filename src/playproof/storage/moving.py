"""A run's specification holds absolute paths, which follow the store when its project is moved."""

import filecmp
import os
from pathlib import Path

from msgspec.structs import replace

from playproof.spec.player import PlayerSpec
from playproof.spec.run import RunSpec


def followed(spec: RunSpec, old: str | None, new: Path) -> RunSpec:
    """`spec` with its paths moved, for a store whose folder was `old`, if that is known, and is `new`."""

    def moved(text: str) -> str:
        if not os.path.isabs(text) or "\0" in text:  # noqa: PTH117
            return text
        file, colon, name = text.rpartition(":") if ".py:" in text.lower() else (text, "", "")
        there = os.path.normpath(new / os.path.relpath(file, old)) if old else _guessed(Path(file), new)
        return f"{there}{colon}{name}" if os.path.exists(there) else text  # noqa: PTH110  (Path's may raise)

    def player(player_spec: PlayerSpec) -> PlayerSpec:
        if player_spec.config and player_spec.config.protocol in ("python", "embedding"):
            return replace(
                player_spec, config=replace(player_spec.config, model=moved(player_spec.config.model))
            )
        return player_spec

    origin = spec.origin and replace(spec.origin, address=moved(spec.origin.address))
    if origin and origin.program:
        origin = replace(origin, program=replace(origin.program, folder=moved(origin.program.folder)))
    return replace(
        spec,
        origin=origin,
        settings={key: moved(it) if isinstance(it, str) else it for key, it in spec.settings.items()},
        prompt_file=spec.prompt_file and moved(spec.prompt_file),
        player=player(spec.player),
        fallback=spec.fallback and player(spec.fallback),
        others={role: player(player_spec) for role, player_spec in spec.others.items()},
    )


def _guessed(file: Path, home: Path) -> str:
    """Older stores do not say where they were, so the file is looked for by the end of its path."""
    try:
        for project in reversed(file.parents):
            there = home.parent / file.relative_to(project)
            if there.exists() and (
                not file.exists()
                or (project / home.name / "store.sqlite").exists()  # this is a copy of that project
                or (not file.is_relative_to(home.parent) and filecmp.cmp(file, there, shallow=False))
            ):
                return str(there)
    except OSError:
        pass
    return str(file)
