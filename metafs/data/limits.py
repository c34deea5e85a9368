"""The largest input that is read. Each limit is checked before the memory is taken."""

from metafs.errors import MetafsError

MAX_VALUES = 500_000_000
MAX_SIDE = 2_000_000
MAX_BYTES = 8 * 2**30
MAX_PACKING = 300  # past MAX_BYTES_AT_ANY_PACKING
MAX_BYTES_AT_ANY_PACKING = 256 * 2**20
MAX_LINE_BYTES = 64 * 2**20
MAX_WORKBOOK_BYTES = 2**30  # a workbook is unpacked in memory, at several times its size
MAX_WORKBOOK_CELLS = 50_000_000


def check_limit(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise MetafsError(f"too large: the limit is {limit:,} {what}.")


def check_shape(rows: int, columns: int) -> None:
    check_limit(max(rows, columns), MAX_SIDE, "rows or columns")
    check_limit(int(rows) * int(columns), MAX_VALUES, "values")


def check_sparse(shape: tuple[int, int], stored: int) -> None:
    check_limit(max(shape), MAX_SIDE, "rows or columns")
    check_limit(stored, MAX_VALUES, "stored values")
