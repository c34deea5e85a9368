"""Separated text as people save it: finds the separator and the header, and checks every row against it.

Arrow converts the numbers, but the cells are found here. On 200 samples x 50,000 genes in columns that takes 0.31 s
in all, against 0.46 s with Arrow's `split_pattern` and 2.0 s with its CSV reader, which works column by column.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise
from statistics import median_high

import numpy as np

from metafs.data.cells import to_number
from metafs.data.grid import Cells, Grid
from metafs.data.limits import check_shape
from metafs.data.readers.decimals import decimal_mark
from metafs.data.readers.text import Lines
from metafs.data.study import numbered
from metafs.errors import MetafsError
from metafs.wording import count

_HIDDEN = "\x1f"  # stands for a separator inside quotes while a line is split
_FILLED = re.compile(r'[^\s,;"]')
_BLOCK_CHARACTERS = 2**18
_LONGEST_FOOTER = 30


class Table:
    """A header, and the rows below it, which can be read once."""

    def __init__(
        self, lines: Lines, separator: str | None = None, header: Sequence[str] | None = None, quote: str = '"'
    ) -> None:
        lines = (item for item in lines if _FILLED.search(item[1]))
        head = _head(lines)
        if not head:
            raise MetafsError("the table is empty.")
        self.separator = separator or _separator([line for _, line in head if line[0] != "#"] or [head[0][1]])
        self.notes: list[str] = []
        self._quote = quote
        self._rows = self._unquoted(chain(head, lines))
        if header is None:
            header = self._find_header(len(head))
            self._rows = self._without_footer(self._rows, len(header))
        self.header = list(header)

    def text_rows(self, pad: bool = False) -> Iterator[list[str]]:
        for number, line in self._rows:
            if (fitted := self._fitted(number, line, pad)) is not None:
                yield [cell.strip() for cell in self._split(fitted)]

    def grid(self, most_rows: int, decimal: str | None = None, row_word: str = "line") -> Grid:
        first = list(islice(self._rows, min(max(4, 20_000 // len(self.header)), 2000)))
        if not first:
            raise MetafsError("there is a header, but no rows below it.")
        decimal = decimal or decimal_mark((self._split(line)[1:5000] for _, line in first), self.separator)
        grid = Grid(self.header, most_rows, decimal, row_word)
        numbers: list[int] = []
        for block in _blocks(chain(first, self._rows)):
            if (cells := self._cells(block)) is None:
                block = [(n, fitted) for n, line in block if (fitted := self._fitted(n, line)) is not None]
                cells = self._cells(block)
            if cells:
                grid.fill(slice(len(numbers), len(numbers) + len(block)), slice(None), cells)
                numbers += [number for number, _ in block]
        grid.row_numbers = numbers
        grid.keep_rows(slice(len(numbers)))  # room was reserved for blank lines too
        return grid

    def _split(self, line: str) -> list[str]:
        cells = line.split(self.separator)
        return [cell.replace(_HIDDEN, self.separator) for cell in cells] if _HIDDEN in line else cells

    def _cells(self, block: list[tuple[int, str]]) -> Cells | None:
        """None unless every line has the header's number of cells."""
        separator, width = self.separator, len(self.header)
        text = "\n".join(["", *(line for _, line in block), "", ""])
        if " " in text and separator != " ":
            text = re.sub("  +", " ", text) if f"{separator}  " in text or f"  {separator}" in text else text
            for mark in (separator, "\n"):
                text = text.replace(f"{mark} ", mark).replace(f" {mark}", mark)
        data = text.encode()
        characters = np.frombuffer(data, dtype=np.uint8)[:-1]
        offsets = np.flatnonzero((characters == ord(separator)) | (characters == ord("\n")))
        if not block or len(offsets) != len(block) * width + 1 or np.any(characters[offsets[::width]] != ord("\n")):
            return None
        return Cells(data.replace(_HIDDEN.encode(), separator.encode()), offsets)

    def _fitted(self, number: int, line: str, pad: bool = False) -> str | None:
        """The line with the header's number of cells; None for a comment."""
        width, found = len(self.header), line.count(self.separator) + 1
        if found == width:
            return line
        if line.startswith("#"):
            return None
        if found < width and pad:
            return line + self.separator * (width - found)
        cells = line.split(self.separator)
        if found < width or any(cell.strip() for cell in cells[width:]):
            raise MetafsError(f"line {number} has {count(found, 'cell')}, but the header has {width:,}.")
        return self.separator.join(cells[:width])

    def _unquoted(self, lines: Lines) -> Lines:
        separator, quote = self.separator, self._quote
        for number, line in lines:
            if separator == " ":
                line = " ".join(line.split())
            if quote in line:
                # Only the part with quotes, usually one name, takes the slow reader.
                end = line.find(separator, line.rfind(quote)) if line.count(quote) % 2 == 0 else -1
                quoted, rest = (line, "") if end < 0 else (line[:end], line[end:])
                more = (f" {text}" for _, text in lines)  # a quoted cell may run over several lines
                reader = csv.reader(chain([quoted], more), delimiter=separator, quotechar=quote, skipinitialspace=True)
                try:
                    cells = next(reader)
                except csv.Error:
                    raise MetafsError(f"line {number} opens a quote that is never closed.") from None
                line = separator.join(cell.replace(separator, _HIDDEN) for cell in cells) + rest
            yield number, line

    def _without_footer(self, rows: Lines, width: int) -> Lines:
        """A footer is a few short lines that end the file, below a blank one."""
        held: list[tuple[int, str]] = []
        previous = None
        for number, line in rows:
            may_be_footer = held or (previous is not None and number > previous + 1)
            previous = number
            if may_be_footer and len(held) < _LONGEST_FOOTER and 2 * (line.count(self.separator) + 1) < width:
                held.append((number, line))
                continue
            yield from held
            held = []
            yield number, line
        if held:
            self.notes.append(f"Skipped {count(len(held), 'line')} below the table.")

    def _find_header(self, looked_at: int) -> list[str]:
        head = list(islice(self._rows, looked_at))
        check_shape(1, max(line.count(self.separator) for _, line in head))
        lines = [_Line(number, self._split(line)) for number, line in head]
        body = [line for line in lines if not line.is_comment] or lines
        width = median_high([line.length for line in body[len(body) // 2 :]])
        index = next((i for i in range(len(lines) - 1) if not _is_title(lines, i, width)), len(lines) - 1)
        top = lines[index]
        header, below = top.cells[: top.length], head[index + 1 :]
        cells_below = median_high([len(line.cells) for line in lines[index + 1 :]] or [0])
        if _is_data(header):
            self.notes.append("There is no header, so the columns are named column_1, column_2 and so on.")
            header, below = numbered("column", max(width, len(header))), head[index:]
        elif cells_below == len(top.cells) + 1 and width > len(header):
            header.insert(0, "")  # R leaves the row names without a heading
        elif len(header) < width <= len(top.cells):
            header = top.cells[:width]
        if index:
            self.notes.append(f"Skipped {count(index, 'line')} above the header.")
        self._rows = chain(below, self._rows)
        return header


class _Line:
    """One of a table's first lines."""

    def __init__(self, number: int, cells: list[str]) -> None:
        self.number = number
        self.cells = cells
        self.is_comment = cells[0].startswith("#")
        self.filled = len(cells) - cells.count("")
        self.length = len(cells)  # without the empty cells at its end
        while self.length > 1 and not cells[self.length - 1].strip():
            self.length -= 1


def _is_title(lines: list[_Line], index: int, width: int) -> bool:
    """Whether a line stands above the header of a table that is `width` cells wide."""
    line, following = lines[index : index + 2]
    if line.length < width:
        stands_apart = following.number > line.number + 1 and line.length < 5
        return 2 * line.filled <= width or line.is_comment or stands_apart
    if line.is_comment:
        # A header may start with #, but cBioPortal describes its columns in four such lines above the header.
        described = sum(other.is_comment and other.length >= width for other in lines[: index + 1])
        return following.is_comment or described > 2
    is_olink_panel = (line.cells[0], following.cells[0]) == ("Panel", "Assay")
    half_empty = width > 3 and 2 * line.filled <= width + 1
    heads_groups_of_columns = half_empty and all(to_number(cell) is None for cell in following.cells[:width])
    return is_olink_panel or heads_groups_of_columns or (width > 3 and 2 * line.filled < width - 1)


def _head(lines: Lines) -> list[tuple[int, str]]:
    """Enough lines to see past a title and comments."""
    head: list[tuple[int, str]] = []
    size = comments = 0
    for number, line in lines:
        if not head and re.fullmatch(r'"?sep=.?"?', line):  # Excel's hint
            continue
        head.append((number, line))
        size += len(line)
        comments += line.startswith(("#", "!"))
        if len(head) >= 100 + 2 * comments or (size > 2**20 and len(head) >= 8):
            break
    return head


def _separator(lines: list[str]) -> str:
    """The one that splits most lines, the header among them, into about the same number of cells."""
    lines = [re.sub(r'"[^"]*"', "q", line) for line in lines]
    for candidates in ("\t;,", "| "):
        agreeing = {}
        for candidate in candidates:
            counts = [line.strip(" ").count(candidate) for line in lines]
            if usual := median_high(counts[len(counts) // 2 :]):
                agreeing[candidate] = sum(2 * count >= usual for count in counts)
                if candidate == " " and usual < 3 and len(set(counts)) > 1:
                    del agreeing[candidate]  # one column of phrases
        if agreeing:
            return max(agreeing, key=agreeing.__getitem__)
    return ","


def _is_data(row: list[str]) -> bool:
    """Names can be numbers (Entrez identifiers, a rising series of masses), but not numbers like these."""
    numbers = [number for cell in row[:200] if (number := to_number(cell)) is not None and number == number]
    if 2 * len(numbers) <= len(row[:200]) or all(a < b for a, b in pairwise(numbers)):
        return False
    return min(numbers) < 0 or any(number % 1 for number in numbers) or numbers.count(0) > 1


def _blocks(rows: Lines) -> Iterator[list[tuple[int, str]]]:
    block, size = [], 0
    for row in rows:
        block.append(row)
        size += len(row[1])
        if size >= _BLOCK_CHARACTERS:
            yield block
            block, size = [], 0
    if block:
        yield block
