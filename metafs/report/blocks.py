"""What a page is made of. Blocks are plain data, and every string in them is text, never markup."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from pydantic import Field

from metafs.files import csv_text


@dataclass
class Text:
    """A paragraph. A `finding` is a conclusion and a `caution` a limit on one; both stand out."""

    text: str
    tone: Literal["plain", "finding", "caution"] = "plain"
    kind: Literal["text"] = "text"


@dataclass
class Facts:
    """Headline figures, each as (label, value, remark)."""

    items: list[tuple[str, str, str]]
    kind: Literal["facts"] = "facts"


@dataclass
class Cell:
    """A number that reads as `text` on the page and in LaTeX. CSV keeps the number, and its spread or interval."""

    value: float | None
    text: str
    strong: bool = False
    spread: float | None = None
    interval: tuple[float, float] | None = None


@dataclass
class Link:
    """Text that leads to one of the page's `linked` pages."""

    text: str
    page: str


@dataclass
class Table:
    """`formats` maps a column to the format spec of its numbers; `limit` caps the rows shown; the CSV has them all."""

    name: str
    title: str
    columns: list[str]
    rows: list[list[Cell | Link | str | bool | int | float | None]]
    caption: str = ""
    formats: dict[str, str] = field(default_factory=dict)
    limit: int | None = None
    kind: Literal["table"] = "table"

    def __post_init__(self) -> None:
        self.rows = [[_plain(cell) for cell in row] for row in self.rows]

    def texts(self) -> list[list[str]]:
        """The rows that are shown."""
        specs = [self.formats.get(column) for column in self.columns]
        return [[_text(cell, spec) for cell, spec in zip(row, specs, strict=True)] for row in self.rows[: self.limit]]

    def csv(self) -> str:
        columns = []
        for i, title in enumerate(self.columns):
            cells = [row[i] for row in self.rows]
            columns.append([title, *map(_exported, cells)])
            spreads = [cell.spread if isinstance(cell, Cell) else None for cell in cells]
            if any(spread is not None for spread in spreads):
                columns.append([f"{title} SD", *spreads])
            intervals = [cell.interval if isinstance(cell, Cell) else None for cell in cells]
            if any(intervals):
                lows, highs = zip(*(interval or (None, None) for interval in intervals), strict=True)
                columns += [[f"{title} from", *lows], [f"{title} to", *highs]]
        header, *rows = zip(*columns, strict=True)
        return csv_text(header, rows)

    def numeric(self) -> list[bool]:
        """For each column, whether it holds no text."""
        return [not any(isinstance(row[i], str | Link | bool) for row in self.rows) for i in range(len(self.columns))]

    def key_column(self) -> int:
        """The column that names the rows: the first, or the second where the first holds ranks."""
        return 1 if self.numeric()[:2] == [True, False] else 0


@dataclass
class Figure:
    """Made by `metafs.report.style.figure`. `csv` holds the numbers that are drawn."""

    name: str
    title: str
    svg: str
    inches: float
    caption: str = ""
    csv: str = ""
    kind: Literal["figure"] = "figure"


@dataclass
class Picture:
    """An image that is already a file, at `path` from the page."""

    title: str
    path: str
    kind: Literal["picture"] = "picture"


@dataclass
class Section:
    """A heading with its blocks. Sections nest; a `folded` one starts closed."""

    title: str
    blocks: Sequence[Annotated["Block", Field(discriminator="kind")]]
    folded: bool = False
    kind: Literal["section"] = "section"


Block: TypeAlias = Text | Facts | Table | Figure | Picture | Section


@dataclass
class Page:
    title: str
    subtitle: str
    sections: Sequence[Section]
    linked: Mapping[str, "Page"] = field(default_factory=dict)  # by file name
    files: Mapping[str, str] = field(default_factory=dict)  # exports that are too large to be part of the page


def _exported(cell: Any) -> Any:
    if isinstance(cell, Link):
        return cell.text
    return cell.value if isinstance(cell, Cell) else cell


def _plain(cell: Any) -> Any:
    cell = cell.item() if isinstance(cell, np.generic) else cell
    return None if isinstance(cell, float) and math.isnan(cell) else cell


def _text(cell: Any, spec: str | None) -> str:
    if cell is None:
        return "\N{EN DASH}"
    if isinstance(cell, Cell | Link):
        return cell.text
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return format(cell, spec or ("" if isinstance(cell, int) else ".3g"))
