"""The numbered lines of a text file, compressed or not."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from metafs.data import limits
from metafs.errors import MetafsError

Lines = Iterator[tuple[int, str]]

COMPRESSED = (".gz", ".bz2", ".xz")
_BLOCK = 2**20


def suffix_of(path: Path) -> str:
    """The format's suffix, under any compression's."""
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSED else path).suffix.lower()


@contextmanager
def open_lines(path: Path, errors: str = "strict") -> Iterator[tuple[Lines, int]]:
    """The lines, without their ends, and an upper bound on how many there are."""
    count = measure(path)
    try:
        with path.open("rb") as raw, io.TextIOWrapper(_unpacked(raw, path.suffix), "utf-8-sig", errors) as file:
            yield ((number, line.rstrip("\n")) for number, line in enumerate(file, 1)), count
    except UnicodeDecodeError as error:
        near = error.object[max(error.start - 12, 0) : error.end + 12].decode(errors="replace")
        raise MetafsError(f"not UTF-8 text, near {near!r}. Save it as UTF-8 ('CSV UTF-8' in Excel).") from None


def first_line(path: Path) -> str:
    with _unpacking(), path.open("rb") as raw, _unpacked(raw, path.suffix) as file:
        return file.read(4096).decode("utf-8-sig", errors="replace").lstrip().partition("\n")[0]


def measure(path: Path, suffix: str | None = None) -> int:
    """Counts lines in one pass that holds nothing, so that a damaged or oversized file costs no memory."""
    size = line_length = 0
    lines = 1
    suffix = suffix or path.suffix
    may_be_large = suffix.lower() in COMPRESSED or path.stat().st_size > limits.MAX_VALUES
    separators = np.zeros(3, dtype=np.int64)
    with _unpacking(), path.open("rb") as raw, _unpacked(raw, suffix) as file:
        while block := file.read(_BLOCK):
            data = np.frombuffer(block, dtype=np.uint8)
            feeds = data == ord("\n")
            lines += int(np.count_nonzero(feeds))
            if b"\r" in block:
                returns = data == ord("\r")
                lines += int(np.count_nonzero(returns[:-1] > feeds[1:]) + returns[-1])
            if may_be_large:
                separators += [np.count_nonzero(data == mark) for mark in b",;\t"]
            size += len(block)
            line_length = 0 if b"\n" in block or b"\r" in block else line_length + len(block)
            limits.check_limit(size, limits.MAX_BYTES, "bytes of text")
            if size > limits.MAX_BYTES_AT_ANY_PACKING:
                limits.check_limit(size // raw.tell(), limits.MAX_PACKING, "unpacked bytes for each packed one")
            limits.check_limit(line_length, limits.MAX_LINE_BYTES, "bytes in a line")
            limits.check_limit(lines, limits.MAX_SIDE, "lines")
            limits.check_limit(separators.max(), limits.MAX_VALUES, "values")
    return lines


def _unpacked(raw: BinaryIO, suffix: str) -> Any:
    openers: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
    return openers[suffix.lower()](raw) if suffix.lower() in openers else raw


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except EOFError:
        raise MetafsError("the archive is truncated. Download or copy it again.") from None
    except (gzip.BadGzipFile, zlib.error, lzma.LZMAError) as error:
        raise MetafsError(f"the archive is damaged ({error}).") from None
