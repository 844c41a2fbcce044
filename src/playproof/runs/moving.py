"""A plan holds absolute paths. When the store is moved or copied with its project, they follow it."""

import filecmp
import os
from pathlib import Path

from msgspec.structs import replace

from playproof.players.names import Who
from playproof.runs.plan import Plan


def followed(plan: Plan, old: str | None, new: Path) -> Plan:
    """The `plan` of a store whose folder was `old`, if that is known, and is now `new`."""

    def moved(text: str) -> str:
        if not os.path.isabs(text) or "\0" in text:  # noqa: PTH117
            return text
        file, colon, name = text.rpartition(":") if ".py:" in text.lower() else (text, "", "")
        there = os.path.normpath(new / os.path.relpath(file, old)) if old else _guessed(Path(file), new)
        return f"{there}{colon}{name}" if os.path.exists(there) else text  # noqa: PTH110  (Path's may raise)

    def player(who: Who) -> Who:
        if who.route and who.route.protocol in ("python", "embedding"):
            return replace(who, route=replace(who.route, model=moved(who.route.model)))
        return who

    return replace(
        plan,
        origin=plan.origin and replace(plan.origin, address=moved(plan.origin.address)),
        settings={key: moved(it) if isinstance(it, str) else it for key, it in plan.settings.items()},
        prompt_file=plan.prompt_file and moved(plan.prompt_file),
        player=player(plan.player),
        fallback=plan.fallback and player(plan.fallback),
        others={role: player(who) for role, who in plan.others.items()},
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
