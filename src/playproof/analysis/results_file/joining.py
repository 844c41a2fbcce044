"""The sheets of all the files as one table, in which every row has a player."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np

from playproof.analysis.results_file.numbers import read_scores
from playproof.analysis.results_file.options import NO_ITEMS, refuse
from playproof.analysis.results_file.paths import short_names
from playproof.analysis.results_file.repeats import Numbers, is_heading
from playproof.analysis.results_file.rows import TOTALS, Rows
from playproof.analysis.results_file.sheet import BLANK, Sheet, folded
from playproof.analysis.sentence import listed
from playproof.analysis.stats.intervals import Table
from playproof.core.errors import BadInput, within
from playproof.spec.options import FileOptions

_TASK = "(task|dataset|benchmark|game|question|problem)( name)?|(env|environment)( id| name)?"
_SAME_ITEMS = "If equal ids mean the same item, name their column, as in --column item=id"
_LAST_ROWS = 5  # where a sheet's totals are


class Joined:
    """All the rows of some sheets.

    Attributes:
        cells: Each row's player, level and seed.
        others: The columns with no role, by heading, as numbers that are equal for equal cells.
        headings: Those of the level and the seed.
        item: The heading of the items' column, NO_ITEMS, or "" if it must be searched for.
        mixed: Whether any file names several players.
        notes: What the user should know of how the files were read.
    """

    def __init__(self, sheets: Sequence[Sheet], options: FileOptions) -> None:
        self._sheets, self._options = sheets, options
        self.notes = list(dict.fromkeys(note for sheet in sheets if sheet.log for note in sheet.log.notes))
        self.rows = Rows(
            np.concatenate([sheet.rows for sheet in sheets]),
            np.repeat(np.arange(len(sheets)), [len(sheet.rows) for sheet in sheets]),
            [str(sheet.path) for sheet in sheets],
        )
        headings = {name: heading for sheet in sheets for name, heading in sheet.headings.items()}
        self.headings = {role: headings.get(sheets[0].names[role], role) for role in ("level", "seed")}
        self.others: dict[str, Numbers] = {
            headings[name]: np.concatenate(
                [sheet.hashes.get(name, [BLANK] * len(sheet.rows)) for sheet in sheets]
            )
            for name in dict.fromkeys(name for sheet in sheets for name in sheet.hashes)
        }
        item = sheets[0].item
        for sheet in sheets:
            if sheet.item != item:
                raise BadInput(
                    f"{sheets[0].path} and {sheet.path} are different kinds of file. {_SAME_ITEMS}"
                )
        self.item = item if item in ("", NO_ITEMS) else headings[item]
        self.mixed = any(map(_has_several_players, sheets))
        self.cells = {
            role: list(chain.from_iterable(sheet.cells[role] for sheet in sheets))
            for role in ("level", "seed")
        }
        names = _player_names(sheets)
        self.cells["player"] = []
        for sheet, name in zip(sheets, names, strict=True):
            self.cells["player"] += [name] * len(sheet.rows) if name else sheet.cells["player"]
        if len(sheets) > 1:
            self._refuse_totals()
            self._require_one_score()
            self._refuse_other_tasks()
            self._use_tasks(names)

    def scores(self, kept: Numbers) -> Table:
        """The scores of the `kept` rows. They are NaN only for an Inspect sample that got none."""
        found, start, in_percent, bare = [], 0, [], []
        for sheet in self._sheets:
            places = kept[(kept >= start) & (kept < start + len(sheet.rows))] - start
            start += len(sheet.rows)
            cells, scores = sheet.cells["score"], np.full(len(places), np.nan)
            scored = np.ones(len(places), bool)
            if sheet.log and sheet.log.tool == "inspect":
                scored[:] = [bool(cells[at]) for at in places]
            if scored.any():
                cells, rows = [cells[at] for at in places[scored].tolist()], np.array(sheet.rows)
                with within(str(sheet.path) if len(self._sheets) > 1 else None):
                    scores[scored] = read_scores(cells, rows[places[scored]], sheet.delimiter, self._options)
                if "%" in "".join(cells):
                    in_percent.append(sheet.path)
                elif np.nanmax(scores) > 1:
                    bare.append(sheet.path)
            found.append(scores)
        if in_percent and bare:
            raise BadInput(
                f"{in_percent[0]} has percent signs, and {bare[0]} has none: give them to all or none"
            )
        return np.concatenate(found)

    def _refuse_totals(self) -> None:
        """In a file for one player, a row of totals shows only by its label in some other column."""
        totals = [hash(name) for name in TOTALS]
        for sheet in self._sheets:
            for name, hashes in sheet.hashes.items():
                found = np.flatnonzero(np.isin(hashes, totals))
                first_column = name == next(iter(sheet.headings))
                if first_column and len(found) and found[0] >= max(1, len(sheet.rows) - _LAST_ROWS):
                    raise BadInput(
                        f"row {sheet.rows[found[0]]} of {sheet.path} looks like a row of totals, "
                        "which is no episode: remove it"
                    )

    def _require_one_score(self) -> None:
        first: dict[str, Sheet] = {}  # by task
        known = all(sheet.log and sheet.log.task for sheet in self._sheets)
        for sheet in self._sheets:
            if sheet.log:
                other = first.setdefault(sheet.log.task if known else "", sheet)
                if other.log and other.log.score != sheet.log.score:
                    raise BadInput(
                        f"{other.path} is scored by {other.log.score!r}, and {sheet.path} by "
                        f"{sheet.log.score!r}: choose one that both have with --column score=NAME"
                    )

    def _refuse_other_tasks(self) -> None:
        """Files that have no task or question in common must not be joined by their row numbers."""
        if self.item or self.mixed or self._options.unpaired or any(self.cells["level"]):
            return
        first, *rest = self._sheets
        faults = (
            f"{first.path} and {sheet.path} have no {first.headings[name]!r} in common"
            for name, hashes in first.hashes.items()
            for sheet in rest
            if is_heading(_TASK, name) and name in sheet.hashes and set(hashes).isdisjoint(sheet.hashes[name])
        )
        refuse(faults, f"{_SAME_ITEMS}, or else add --unpaired")

    def _use_tasks(self, names: Sequence[str]) -> None:
        """Check that the tools' logs give every player the same tasks, and make those the levels."""
        tasks = [sheet.log.task if sheet.log else "" for sheet in self._sheets]
        played: defaultdict[str, set[str]] = defaultdict(set)
        for name, task in zip(names, tasks, strict=True):
            if task:
                played[name].add(task)
        every = set().union(*played.values())
        if len(every) < 2:
            return
        one_each = all(len(own) == 1 for own in played.values())
        if one_each and "item" in self._options.column:
            self.notes.append(f"The tasks {listed(sorted(every))} were taken for one.")
            return
        advice = "Compare players on the same tasks"
        if one_each and self.item != NO_ITEMS:
            advice += f". {_SAME_ITEMS}"
        refuse(
            (f"{name} has no log of {task}" for name in played for task in sorted(every - played[name])),
            advice,
        )
        if "level" in self._options.column or not all(tasks):
            return
        self.headings["level"] = "level"
        self.cells["level"] = [tasks[file] for file in self.rows.files]
        if self.item in self.others:  # a question that two tasks ask is still one item
            first: dict[int, str] = {}
            self.cells["level"] = list(
                map(first.setdefault, self.others[self.item].tolist(), self.cells["level"])
            )


def _has_several_players(sheet: Sheet) -> bool:
    return len(set(map(folded, set(sheet.cells["player"])))) > 1


def _player_names(sheets: Sequence[Sheet]) -> list[str]:
    """The player of each sheet, or "" where its rows name their own."""
    labels = short_names([sheet.path for sheet in sheets])
    folders = list(dict.fromkeys(sheet.path.parent for sheet in sheets if sheet.log and sheet.log.by_folder))
    by_folder = dict(zip(folders, short_names(folders), strict=True))
    names = []
    for sheet, label in zip(sheets, labels, strict=True):
        if _has_several_players(sheet) or (len(sheets) == 1 and not sheet.log):
            names.append("")
        elif sheet.log and sheet.log.by_folder:
            names.append(by_folder[sheet.path.parent])
        else:
            names.append(sheet.cells["player"][0].strip() or (sheet.log and sheet.log.model) or label)
    if len(sheets) > 1 and names[0] and len(set(map(folded, names))) == 1:
        return labels
    # Files with one name are parts of one player only if they hold different episodes.
    seen: defaultdict[str, set[object]] = defaultdict(set)
    ambiguous = set()
    for sheet, name in zip(sheets, names, strict=True):
        if name and len(sheets) > 1:
            episodes = _episodes(sheet)
            if episodes & seen[folded(name)]:
                ambiguous.add(folded(name))
            seen[folded(name)] |= episodes
    return [
        f"{name} ({label})" if folded(name) in ambiguous else name
        for name, label in zip(names, labels, strict=True)
    ]


def _episodes(sheet: Sheet) -> set[object]:
    if sheet.log and sheet.log.tool == "monitor" and sheet.log.by_folder:  # a file for each environment copy
        return {sheet.path}
    if sheet.log:
        return {sheet.log.task}
    return set(zip(sheet.cells["level"], sheet.cells["seed"], strict=True))
