"""Which of the names in a column of players are compared."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher, get_close_matches

import numpy as np

from playproof.analysis.results_file.options import refuse
from playproof.analysis.results_file.rows import TOTALS, Labels, Rows
from playproof.analysis.results_file.sheet import folded
from playproof.core.errors import BadInput, unknown
from playproof.core.text import counted

MOST_PLAYERS = 200  # every pair is compared
_SUMMARY = re.compile(
    rf"({'|'.join(TOTALS)}|sub-?total|avg|overall|all|median|summary|std)( of all| \(.*\))?\W*"
)
_FEW_ROWS = 10
_ALIKE = 0.8  # the share of their letters that two names have in common


def chosen_players(players: Labels, rows: Rows, wanted: Sequence[str] | None, from_column: bool) -> list[int]:
    """The numbers of the players to compare.

    Args:
        players: Each row's player.
        rows: For messages.
        wanted: The names that the user chose, or None for all.
        from_column: Whether a file held several names, so that some may be strays.
    """
    if wanted is not None:
        for name in wanted:
            if folded(name) not in players.numbers:
                raise unknown("player", name, players.names)
        chosen = [players.numbers[folded(name)] for name in wanted]
        if len(chosen) < 2 or len(set(chosen)) < len(chosen):
            raise BadInput("--players takes at least two different players, as A,B")
        return chosen
    count = len(players.names)
    if count == 1:
        raise BadInput(
            f"every row is {players.names[0]}'s, and a comparison needs two players: give a file for each"
        )
    if count > MOST_PLAYERS:
        raise BadInput(
            f"it has {count:,} players, such as {', '.join(players.names[:3]):.100}, and at most "
            f"{MOST_PLAYERS} can be ranked: check the column, or choose some with --players A,B,C"
        )
    if from_column:
        refuse(
            _strays(players, rows), "Mend or remove such rows, or name the real players with --players A,B"
        )
    return list(range(count))


def _strays(players: Labels, rows: Rows) -> Iterator[str]:
    """The names that look like a slip or a row of totals, each with the reason."""
    sizes = np.bincount(players.of_row)
    counts = dict(zip(players.numbers, sizes.tolist(), strict=True))
    usual = int(np.median(sizes[players.of_row]))  # for the player that a row belongs to
    several = len(counts) > 2  # of just two names, neither is a slip for the other
    for number, (name, count) in enumerate(counts.items()):
        if _SUMMARY.fullmatch(name) and (several or count == 1 < usual):
            reason = "looks like a row of totals, and not a player"
        elif several and (meant := _meant(name, counts, usual)):
            reason = (
                f"has {counted(count, 'row')}, and may be a slip for {players.names[players.numbers[meant]]}"
            )
        elif several and (count == 1 < usual or (count < _FEW_ROWS and 3 * count <= usual)):
            reason = f"has {counted(count, 'row')}, where others have {usual:,}"
        else:
            continue
        yield f"{players.names[number]:.60} from {rows.name(np.argmax(players.of_row == number))} {reason}"


def _meant(name: str, counts: Mapping[str, int], usual: int) -> str | None:
    """The name that this one may be a slip for, given each name's number of rows."""
    count = counts[name]
    if count == max(counts.values()):
        return None
    digits = re.findall(r"\d+", name)  # other digits mean another version
    others = [other for other in counts if other != name and re.findall(r"\d+", other) == digits]
    for other in get_close_matches(name, others, 5, 0.65):
        likeness = SequenceMatcher(None, name, other).ratio()
        only_punctuation = re.sub(r"[\W_]", "", name) == re.sub(r"[\W_]", "", other)
        rare = 3 * count <= usual and (count < _FEW_ROWS or likeness >= _ALIKE)
        make_one_player = likeness >= _ALIKE and count + counts[other] in counts.values()
        if counts[other] >= count and (only_punctuation or rare or make_one_player):
            return other
    return None
