"""Printing to the terminal, where text from users and models stays text."""

import re
from collections.abc import Iterable, Mapping, Sequence

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from playproof.core.text import plain

console = Console(markup=False, emoji=False, highlight=False)
if not console.is_terminal:
    console.width = 10_000  # lines into a pipe stay whole, to be searched


def say(text: object = "", style: str = "", wrap: bool = True) -> None:
    """Print a line. Without `wrap` it stays whole, so that it can be copied."""
    console.print(Text(plain(text), style), soft_wrap=not wrap)


def paragraph(text: object, style: str = "") -> None:
    say()
    say(text, style)


def section(title: str, rows: Iterable[Sequence[object]]) -> None:
    """Print rows under a title, or nothing if there are none."""
    if listed := list(rows):
        paragraph(title, "bold")
        grid(listed)


def table(rows: Iterable[Mapping[str, object]], bold: int | None = None) -> None:
    """Print rows of cells by heading, with only the columns that hold something."""
    listed = list(rows)
    headings = dict.fromkeys(name for row in listed for name in row)
    filled = [name for name in headings if any(row.get(name, "") != "" for row in listed)]
    grid(([row.get(name, "") for name in filled] for row in listed), filled, bold)


def grid(rows: Iterable[Sequence[object]], headings: Sequence[str] = (), bold: int | None = None) -> None:
    """Print rows in columns. A heading that ends in a space aligns its column to the right."""
    columns = [Column(h.strip(), justify="right" if h.endswith(" ") else "left") for h in headings]
    table = Table(*columns, box=None, show_header=bool(headings), header_style="dim", padding=(0, 0, 0, 2))
    for index, row in enumerate(rows):
        table.add_row(*(Text(plain(cell)) for cell in row), style="bold cyan" if index == bold else None)
    for column in table.columns:
        column.overflow = "fold"
    with console.capture() as captured:
        console.print(table)
    console.file.write(re.sub(r" +\n", "\n", captured.get()))
