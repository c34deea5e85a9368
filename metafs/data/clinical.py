"""Finds the clinical numbers among a table's numeric variables, by name, by value and by position."""

import re
from collections.abc import Callable, Collection

import numpy as np
from numpy.typing import NDArray

from metafs.api import Floats
from metafs.data import vocabulary

_EITHER = vocabulary.CODE_OR_GENE | vocabulary.MEASURE_OR_GENE
_WORDY = re.compile(r"[A-Za-z][a-z]{2}")
_GENES_IN_A_ROW = 6  # this many end the block of clinical columns at either side of a table


def find_clinical(
    names: list[str], values: Floats, is_field: NDArray[np.bool_], is_gene: Collection[int]
) -> tuple[NDArray[np.bool_], list[str]]:
    """`is_field` with the clinical numbers added, and the names that stay genes but deserve a look.

    `values` is (samples, variables). `is_gene` are the variables that the user or a panel says are genes.
    """
    is_field = is_field.copy()
    either = []
    among_phrases = sum(" " in name for name in names) > max(len(names) / 3, 30)
    for index in np.flatnonzero(~is_field).tolist():
        name = names[index]
        if index in is_gene:
            continue
        if name.lower() in _EITHER:
            either.append(index)
        elif vocabulary.is_field(name, among_phrases):
            is_field[index] = True
    candidates = np.flatnonzero(~is_field)
    if not len(candidates):
        return is_field, []
    some = candidates[:: len(candidates) // 300 + 1]
    bulk = values[:, some]
    whole = np.array([_is_whole(column) for column in bulk.T])
    inner = whole[_GENES_IN_A_ROW:-_GENES_IN_A_ROW]
    fractional = whole.mean() < 0.4 and inner.sum() <= 0.05 * len(inner) and bool(np.any(_present(bulk) % 1))
    symbolic = np.mean([bool(_WORDY.match(names[index])) for index in some]) < 0.4
    for index in either:
        neighbours = [i for i in (index - 1, index + 1) if 0 <= i < len(names) and not is_field[i] and i not in either]
        among_genes = len(neighbours) == 2
        word = names[index].lower()
        # EFS beside EFS_event is a time, not the gene.
        has_partner = len(word) > 2 and any(word in vocabulary.tokens(names[i]) for i in np.flatnonzero(is_field))
        if word in vocabulary.MEASURE_OR_GENE or has_partner:
            is_field[index] = not (among_genes and not names[index].islower())
        elif _is_coded(values[:, index]):
            is_field[index] = (fractional and _is_whole(values[:, index])) or not (
                among_genes and not names[index].islower()
            )
        else:
            is_field[index] = names[index].islower() and symbolic and not among_genes

    def is_wordy(index: int) -> bool:
        name = names[index]
        return bool(symbolic and _WORDY.match(name) and not re.search(r"\d|_at$", name)) and index not in is_gene

    def is_enclosed(index: int) -> bool:
        return 0 < index < len(names) - 1 and bool(is_field[index - 1] and is_field[index + 1])

    def is_odd(index: int) -> bool:
        column = values[:, index]
        if index in is_gene or len(column) < 6:
            return False
        if _counts_rows(column) or (fractional and _is_whole(column) and not _is_symbol(names[index])):
            return True
        unlike_counts = bool(whole.mean() > 0.7 and np.any(_present(column) % 1))
        return is_wordy(index) and (is_enclosed(index) or unlike_counts or _is_outlying(column, bulk[:, some != index]))

    passed = _walk(range(len(names)), is_field, is_odd) + _walk(range(len(names))[::-1], is_field, is_odd)
    doubtful = (i for i in sorted(set(passed)) if is_wordy(i) or (is_enclosed(i) and i not in is_gene))
    return is_field, [names[index] for index in doubtful if not is_field[index]]


def _walk(order: range, is_field: NDArray[np.bool_], is_odd: Callable[[int], bool]) -> list[int]:
    """Marks the odd variables from one end of the table up to where the genes begin. Returns the others it met."""
    passed, run = [], 0
    for index in order:
        if is_field[index] or is_odd(index):
            is_field[index], run = True, 0
            continue
        passed.append(index)
        run += 1
        if run == _GENES_IN_A_ROW:
            break
    return passed


def _is_symbol(name: str) -> bool:
    """Spelled like TP53 or a probe, as no clinical heading is."""
    return bool(re.fullmatch(r"[A-Z][A-Z-]*\d[\w.-]*|\d[\w.-]*", name))


def _present(column: Floats) -> Floats:
    return column[np.isfinite(column)]


def _is_whole(column: Floats) -> bool:
    """A constant is not: genes that are never detected sit at a floor."""
    column = _present(column)
    return len(column) > 1 and bool(np.ptp(column)) and not np.any(column % 1)


def _is_coded(column: Floats) -> bool:
    column = _present(column)
    return not np.any(column % 1) and bool(np.all(np.abs(column) < 10))


def _counts_rows(column: Floats) -> bool:
    return bool(np.isfinite(column).all() and np.all(np.diff(column) == 1))


def _is_outlying(column: Floats, bulk: Floats) -> bool:
    """Most of it lies beyond nearly every value of the genes."""
    column, bulk = _present(column), _present(bulk)
    if not len(column) or not len(bulk):
        return False
    low, high = np.quantile(bulk, [0.001, 0.999])
    return not low <= np.median(column) <= high
