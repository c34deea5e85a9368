"""A table of numbers with some text among them, stored without a Python object for each cell.

Readers that work column by column are slow on 50,000 columns, so cells are converted in flat blocks of rows.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from metafs.api import Floats
from metafs.data.cells import PLAIN_NUMBER, to_number, to_text
from metafs.data.limits import check_shape

_DIGIT = np.zeros(256, dtype=bool)
_DIGIT[ord("0") : ord("9") + 1] = True
_OPENS_NUMBER = _DIGIT.copy()
_OPENS_NUMBER[list(b"+-.")] = True
_SWAP_MARKS = bytes.maketrans(b",.", b".,")
_EXACT_DIGITS = 15


class Grid:
    def __init__(self, header: Sequence[str], rows: int, decimal: str | None = None, row_word: str = "line") -> None:
        check_shape(rows, len(header))
        self.header = [name.strip() for name in header]
        self.values = np.empty((rows, len(header)))  # NaN where a cell is not a number
        # 0: `values` says it all. n > 0: the word _texts[n]. n < 0: a number or missing value spelled _texts[-n].
        self.codes = np.zeros((rows, len(header)), dtype=np.int32)
        self.row_numbers: Sequence[int] = range(1, rows + 1)
        self.row_word = row_word
        self._decimal = decimal
        self._texts = [""]
        self._has_words = np.zeros(len(header), dtype=bool)

    def fill(self, rows: slice, columns: slice | list[int], cells: pa.Array) -> None:
        """Stores a block from its cells' text, given row by row."""
        has_words = self._has_words[columns]
        values, plain = _plain_numbers(cells, has_words, self._decimal == "comma")
        plain[:: len(has_words)] = False  # the first column is often names, and "1.10" is not the name "1.1"
        rest = np.flatnonzero(~plain)
        encoded = cells.take(pa.array(rest)).dictionary_encode()
        texts = [text.strip() for text in encoded.dictionary.to_pylist()]
        numbers = [to_number(text, self._decimal) for text in texts]
        which = encoded.indices.to_numpy()
        signs = np.array([1 if number is None else -1 for number in numbers], dtype=np.int32)
        codes = np.zeros(len(cells), dtype=np.int32)
        codes[rest] = (which + len(self._texts)) * signs[which]
        values[rest] = np.array(numbers, dtype=float)[which]
        self._texts += texts
        self.values[rows, columns] = values.reshape(-1, len(has_words))
        self.codes[rows, columns] = codes = codes.reshape(-1, len(has_words))
        self._has_words[columns] = 2 * np.count_nonzero(codes > 0, axis=0) > len(codes)

    def keep_rows(self, row_numbers: Sequence[int]) -> None:
        """Gives back the room that was reserved for blank lines."""
        self.row_numbers = row_numbers
        self.values, self.codes = self.values[: len(row_numbers)], self.codes[: len(row_numbers)]

    def texts(self, rows: int | slice | NDArray[np.intp], columns: int | slice | NDArray[np.intp]) -> list[str]:
        """Cells of one row or one column, as text."""
        values, codes = self.values[rows, columns].tolist(), self.codes[rows, columns].tolist()
        return [self._texts[abs(code)] if code else to_text(value) for value, code in zip(values, codes, strict=True)]

    def column(self, index: int) -> list[str]:
        return self.texts(slice(None), index)

    def mostly_words(self, axis: int, among: slice | NDArray[np.intp] = slice(None)) -> NDArray[np.bool_]:
        """For each column (axis 0) or row (axis 1, looking at the columns `among`)."""
        words = self.codes > 0
        if axis:
            words = words[:, among]
        counts = np.count_nonzero(words, axis=axis)
        for index in np.flatnonzero(counts):
            values = self.values[index, among] if axis else self.values[:, index]
            counts[index] = counts[index] > np.count_nonzero(~np.isnan(values))
        return counts > 0

    def place(self, row: int, column: int) -> str:
        name = self.header[column]
        return f"{self.row_word} {self.row_numbers[row]}, column " + (f"'{name}'" if name else str(column + 1))


def _plain_numbers(cells: pa.Array, skip: NDArray[np.bool_], comma: bool) -> tuple[Floats, NDArray[np.bool_]]:
    """The values of the cells that are nothing but a number, and which cells those are."""
    _, offsets_buffer, data_buffer = cells.buffers()
    if not data_buffer:
        return np.full(len(cells), np.nan), np.zeros(len(cells), dtype=bool)
    if comma:
        data_buffer = pa.py_buffer(data_buffer.to_pybytes().translate(_SWAP_MARKS))
    offsets = np.frombuffer(offsets_buffer, dtype=np.int32)[: len(cells) + 1].astype(np.intp)
    data = np.frombuffer(data_buffer, dtype=np.uint8)
    starts, lengths = offsets[:-1], np.diff(offsets)
    first = data.take(starts, mode="clip")
    plain = _OPENS_NUMBER.take(first) & _DIGIT.take(data.take(offsets[1:] - 1, mode="clip")) & (lengths > 0)
    plain.reshape(-1, len(skip))[:, skip] = False
    zeros = np.flatnonzero((first == ord("0")) & (lengths > 1))
    plain[zeros[_DIGIT.take(data.take(starts[zeros] + 1))]] = False  # patient 001 is not patient 1

    def masked() -> pa.Array:
        validity = pa.py_buffer(np.packbits(plain, bitorder="little"))
        return pa.Array.from_buffers(pa.string(), len(cells), [validity, offsets_buffer, data_buffer])

    try:
        numbers = masked().cast(pa.float64())
    except pa.ArrowInvalid:  # such as a date
        matches = pc.match_substring_regex(masked(), f"^{PLAIN_NUMBER}$")
        plain &= matches.fill_null(False).to_numpy(zero_copy_only=False)
        numbers = masked().cast(pa.float64())
    values = np.frombuffer(numbers.buffers()[1], dtype=np.float64)[: len(cells)].copy()
    plain &= values < 10.0**_EXACT_DIGITS  # a longer run of digits is an identifier, and a float would round it
    return values, plain
