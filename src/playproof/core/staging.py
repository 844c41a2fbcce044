"""How a game is presented to people, who watch it or play it. All of it is optional."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

from msgspec import Struct

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Picture: TypeAlias = "NDArray[np.uint8]"  # rows, columns and RGB

BUTTONS = ("up", "down", "left", "right", "action", "restart")


class Way(Struct, frozen=True):
    """A way to watch or play a game: settings under a name, shown as a tab.

    Attributes:
        name: The tab's label.
        about: What is special about it, in a sentence or two.
        settings: The settings that differ from the defaults.
        gate: The confidence below which the rule decides, if any.
        player: The code player to watch first, if one shows this way best.
    """

    name: str
    about: str
    settings: dict[str, Any] = {}
    gate: float | None = None
    player: str | None = None


class Caption(Struct, frozen=True):
    """Where an episode of several attempts or levels stands. It is for people, and no player is given it.

    Attributes:
        heading: The present part, such as "Level 2 of 28".
        before: How the part before it ended, in a sentence.
        won: Whether that part was won.
    """

    heading: str
    before: str = ""
    won: bool = False


class Card(Struct, frozen=True):
    """Something about the true state that helps a reader, and that no player is given.

    Attributes:
        title: The card's heading.
        lines: Labels, each with its text.
        picture: A small picture, such as a map.
    """

    title: str
    lines: dict[str, str]
    picture: "Picture | None" = None


@dataclass(frozen=True, kw_only=True)
class Staging:
    """What only the web app and the terminal read. None of it changes a result.

    Attributes:
        keys: The option for each button: "left", "left+action" for both, and "" for none in real time.
        click: Gives the choices, in order, that a click on the picture makes. It takes how far across and
            down the click was, each from 0 to 1.
        to_watch: The ways to watch a player.
        to_play: The ways for a person to play.
        visitor: The role that a watching person answers, under settings that ask it.
        keep: Gives a copy of a state that stays valid, so that a replay can jump to it.
        cards: Gives notes on a state, which are shown beside the picture.
        score_table: The headings of a person's score table, each with the measure under it.
        rivals: The players that a person's score is compared with.
        suggestions: What to try after a result: each reason, with its command-line options.
        example: Whether the game is quick and easy to follow, and so suits a first look.
    """

    keys: Mapping[str, str] = field(default_factory=lambda: {button: button for button in BUTTONS})
    click: Callable[[float, float], Sequence[str]] | None = None
    to_watch: tuple[Way, ...] = ()
    to_play: tuple[Way, ...] = ()
    visitor: str | None = None
    keep: Callable[[Any], Any] | None = None
    cards: Callable[[Any], Sequence[Card]] | None = None
    score_table: Mapping[str, str] = field(default_factory=dict)
    rivals: tuple[str, ...] = ("rule", "random")
    suggestions: Mapping[str, str] = field(default_factory=dict)
    example: bool = False

    def keys_for(self, option: str) -> list[str]:
        """The buttons that choose `option` by themselves."""
        return [button for button in BUTTONS if self.keys.get(button) == option]

    def option_for(self, held: Collection[str], offered: Collection[str]) -> str | None:
        """The option among `offered` that uses the most of the `held` buttons, if any fits."""
        chords = {tuple(filter(None, keys.split("+"))): option for keys, option in self.keys.items()}
        fitting = [chord for chord in chords if chords[chord] in offered and set(chord) <= set(held)]
        return chords[max(fitting, key=len)] if fitting else None


def unchanging(state: Any) -> Any:
    """The `Staging.keep` of a game whose states are immutable."""
    return state
