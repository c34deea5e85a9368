"""A table of numbers with some text among them, stored without a Python object for each cell."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from metafs.api import Bools, Floats
from metafs.data.cells import PLAIN_NUMBER, is_undetected, to_number, to_text
from metafs.data.limits import check_shape
from metafs.data.messages import shorten
from metafs.errors import MetafsError

Indices = NDArray[np.intp]

_SWAP_MARKS = bytes.maketrans(b",.", b".,")
_EXACT_DIGITS = 15
_NO_NUMBER = "is not a number. Correct or empty the cell, or if this is no gene, use exclude="
_INFINITE = "is infinite. Correct or empty the cell; the log of zero is a common cause"


class Cells(NamedTuple):
    """Cells as UTF-8, end to end. Each follows one spare byte, such as its separator, and two more end the lot."""

    data: bytes
    offsets: NDArray[np.int64]  # of each cell's spare byte, then of the end

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Cells":
        encoded = [f"\n{text}".encode() for text in texts]
        return cls(b"".join(encoded) + b"\n\n", np.cumsum([0, *map(len, encoded)], dtype=np.int64))

    def distinct(self, indices: Indices) -> tuple[list[str], NDArray[np.int32]]:
        """The different texts among some of the cells, and which of them each has."""
        buffers = [None, pa.py_buffer(self.offsets), pa.py_buffer(self.data)]
        cells = pa.Array.from_buffers(pa.large_string(), len(self.offsets) - 1, buffers)
        encoded = cells.take(indices).dictionary_encode()
        return [text[1:].strip() for text in encoded.dictionary.to_pylist()], encoded.indices.to_numpy()


class Grid:
    def __init__(self, header: Sequence[str], rows: int, decimal: str | None = None, row_word: str = "line") -> None:
        check_shape(rows, len(header))
        self.header = [name.strip() for name in header]
        # Laid out with the longer side, most likely the genes, contiguous, so that `surrender` need not copy.
        self._memory = np.empty(rows * len(header))
        self._tall = rows > len(header)
        self.values = self._memory.reshape((rows, len(header)), order="F" if self._tall else "C")  # NaN: no number
        # 0: `values` says it all. n > 0: the word _texts[n]. n < 0: a number or missing value spelled _texts[-n].
        # Column by column, so that the system need not provide memory for columns of plain numbers.
        self.codes = np.zeros((rows, len(header)), dtype=np.int32, order="F")
        self.row_numbers: Sequence[int] = range(1, rows + 1)
        self.row_word = row_word
        self._decimal = decimal
        self._texts = [""]
        self._has_words = np.zeros(len(header), dtype=bool)

    def fill(self, rows: slice, columns: slice | list[int], cells: Cells) -> None:
        """Stores a block from its cells' text, given row by row."""
        has_words = self._has_words[columns]
        width = len(has_words)
        values, plain = _plain_numbers(cells, has_words, self._decimal == "comma")
        plain[::width] = False  # the first column is often names, and "1.10" is not the name "1.1"
        # The other cells are read in Python, once for each different text.
        rest = np.flatnonzero(~plain)
        texts, which = cells.distinct(rest)
        numbers = [to_number(text, self._decimal) for text in texts]
        is_word = np.array([number is None for number in numbers], dtype=bool)[which]
        codes = which + len(self._texts)
        row, column = np.divmod(rest, width)
        self.codes[rows][row, np.arange(len(self.header))[columns][column]] = np.where(is_word, codes, -codes)
        self._texts += texts
        values[rest] = np.array(numbers, dtype=float)[which]
        self.values[rows, columns] = values.reshape(-1, width)
        self._has_words[columns] = 2 * np.bincount(column[is_word], minlength=width) > len(values) // width

    def keep_rows(self, rows: slice) -> None:
        self.values, self.codes, self.row_numbers = self.values[rows], self.codes[rows], self.row_numbers[rows]

    def undetected(self) -> tuple[Indices, Indices]:
        """The rows and columns of the cells that say Undetermined or the like."""
        codes = [-code for code, text in enumerate(self._texts) if is_undetected(text)]
        rows, columns = np.nonzero(np.isin(self.codes, codes) if codes else [[]])
        return rows, columns

    def texts(self, rows: int | slice | Indices, columns: int | slice | Indices) -> list[str]:
        """Cells of one row or one column, as text."""
        values, codes = self.values[rows, columns].tolist(), self.codes[rows, columns].tolist()
        return [self._texts[abs(code)] if code else to_text(value) for value, code in zip(values, codes, strict=True)]

    def column(self, index: int) -> list[str]:
        return self.texts(slice(None), index)

    def word_columns(self) -> Bools:
        """For each column, whether it has more words than numbers."""
        mostly = self.codes.max(axis=0, initial=0) > 0
        for column in np.flatnonzero(mostly):
            mostly[column] = _mostly_words(self.codes[:, column], self.values[:, column])
        return mostly

    def word_rows(self, columns: Indices) -> Bools:
        """For each row, whether it has more words than numbers in these columns."""
        worded = columns[self.codes.max(axis=0, initial=0)[columns] > 0]
        mostly = np.zeros(len(self.values), dtype=bool)
        for column in worded:
            mostly |= self.codes[:, column] > 0
        for row in np.flatnonzero(mostly):
            mostly[row] = _mostly_words(self.codes[row, worded], self.values[row, columns])
        return mostly

    def check_numbers(self, rows: Indices, columns: Indices, genes_in_rows: bool = False) -> None:
        """Refuses a word or an infinite value in these cells."""
        largest, smallest = np.fmax.reduce(self.values, axis=0), np.fmin.reduce(self.values, axis=0)
        suspect = (self.codes.max(axis=0) > 0) | np.isinf(largest) | np.isinf(smallest)
        for column in columns[suspect[columns]].tolist():
            is_word = self.codes[rows, column] > 0
            bad = np.flatnonzero(is_word | np.isinf(self.values[rows, column]))
            if not len(bad):
                continue
            row = rows[bad[0]]
            gene = f" ({shorten(self.column(0)[row])})" if genes_in_rows else ""
            cause = _NO_NUMBER if is_word[bad[0]] else _INFINITE
            raise MetafsError(f"{self.place(row, column)}{gene}: '{shorten(self.column(column)[row])}' {cause}.")

    def surrender(self, rows: Indices, columns: Indices, transpose: bool) -> Floats:
        """Some of the values as a contiguous matrix, moved within the grid's own memory, which ends the grid's use."""
        source, outer, inner = (self.values.T, columns, rows) if transpose else (self.values, rows, columns)
        memory = self._memory if transpose == self._tall else np.empty(len(rows) * len(columns))
        matrix = memory[: len(rows) * len(columns)].reshape(len(outer), len(inner))
        for target, index in enumerate(outer.tolist()):
            matrix[target] = source[index, as_slice(inner)]  # only ever overwrites what has been moved already
        del self.values
        return matrix

    def place(self, row: int, column: int) -> str:
        name = self.header[column]
        return f"{self.row_word} {self.row_numbers[row]}, column " + (f"'{name}'" if name else str(column + 1))


def as_slice(indices: Indices) -> slice | Indices:
    """Rising indices as a slice if they are one unbroken run, as they usually are, so that indexing gives a view."""
    unbroken = len(indices) and indices[-1] - indices[0] == len(indices) - 1
    return slice(indices[0], indices[-1] + 1) if unbroken else indices


def _mostly_words(codes: NDArray[np.int32], values: Floats) -> bool:
    return bool(np.count_nonzero(codes > 0) > np.count_nonzero(~np.isnan(values)))


def _plain_numbers(cells: Cells, skip: Bools, comma: bool) -> tuple[Floats, Bools]:
    """The values of the cells that are nothing but a number, and which cells those are.

    Arrow converts all of an array or none of it, so cells that do not start and end like a number are masked first.
    """
    data = np.frombuffer(bytearray(cells.data.translate(_SWAP_MARKS) if comma else cells.data), dtype=np.uint8)
    spare = cells.offsets[:-1]
    first, last = data[1:].take(spare), data.take(cells.offsets[1:] - 1)
    signed = (first == ord("-")) | (first == ord("+"))
    plain = (_is_digit(first) | signed | (first == ord("."))) & _is_digit(last)
    plain.reshape(-1, len(skip))[:, skip] = False
    zeros = np.flatnonzero(first == ord("0"))
    plain[zeros[_is_digit(data.take(spare[zeros] + 2))]] = False  # patient 001 is not patient 1
    # The spare byte becomes a leading zero, ",-1.5" to "-01.5", which is far quicker than cutting it out.
    data[spare] = ord("0")
    signs = spare[signed]
    data[signs], data[signs + 1] = first[signed], ord("0")
    buffers = [pa.py_buffer(cells.offsets), pa.py_buffer(data)]

    def masked() -> pa.Array:
        validity = pa.py_buffer(np.packbits(plain, bitorder="little"))
        return pa.Array.from_buffers(pa.large_string(), len(plain), [validity, *buffers])

    try:
        numbers = masked().cast(pa.float64())
    except pa.ArrowInvalid:  # such as a date
        matches = pc.match_substring_regex(masked(), f"^{PLAIN_NUMBER}$")
        plain &= matches.fill_null(False).to_numpy(zero_copy_only=False)
        numbers = masked().cast(pa.float64())
    values = np.frombuffer(numbers.buffers()[1], dtype=np.float64)[: len(plain)].copy()
    plain &= values < 10.0**_EXACT_DIGITS  # a longer run of digits is an identifier, and a float would round it
    return values, plain


def _is_digit(characters: NDArray[np.uint8]) -> Bools:
    return characters - np.uint8(ord("0")) < 10
