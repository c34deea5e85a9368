"""Finds the clinical numbers among a table's numeric variables, by name, by value and by place.

A known clinical word counts anywhere. Any other variable is an annotation only if it stands at an end of the table,
before or after the genes, and is of another kind than they are, in its name or in its values.
"""

import re
from collections.abc import Collection
from itertools import groupby

import numpy as np

from metafs.api import Bools, Floats
from metafs.data import vocabulary
from metafs.data.batches import names_batch

_AMBIGUOUS = vocabulary.CODE_OR_GENE | vocabulary.MEASURE_OR_GENE
_STARTS_AS_A_WORD = re.compile(r"[A-Za-z][a-z]{2}")
_SYMBOL_WITH_A_NUMBER = re.compile(r"[A-Z][A-Z-]*\d[\w.-]*|\d[\w.-]*")
_UNIT_WORD = "(?:counts?|reads|ct|cq|npx|tpm|fpkm|expr|expression|level|intensity)"
_UNIT = re.compile(rf"^{_UNIT_WORD}[-_. ]|[-_. ]{_UNIT_WORD}$", re.IGNORECASE)
_GENES_IN_A_ROW = 6  # this many end the block of clinical columns at either side of a table


def find_clinical(
    names: list[str], values: Floats, is_field: Bools, is_gene: Collection[int], headed_as_genes: bool = False
) -> tuple[Bools, list[str]]:
    """`is_field` with the clinical numbers added, and the names that stay genes but deserve a look.

    `values` is (samples, variables). `is_gene` are the variables that the user or a panel says are genes.
    Where the names are `headed_as_genes`, an odd name alone makes no annotation.
    """
    given_names, names, is_field = names, _without_unit(names), is_field.copy()
    ambiguous = []
    among_phrases = sum(" " in name for name in names) > max(len(names) / 3, 30)
    for index in np.flatnonzero(~is_field).tolist():
        if index in is_gene:
            continue
        if names[index].lower() in _AMBIGUOUS:
            ambiguous.append(index)
        elif vocabulary.is_field(names[index], among_phrases):
            is_field[index] = True
    if is_field.all():
        return is_field, []
    known_fields = is_field.copy()
    table = _Variables(names, values, is_field, is_gene, headed_as_genes)
    for index in ambiguous:
        is_field[index] = table.is_clinical_namesake(index, ambiguous)
    forwards = range(len(names))
    passed = {*table.mark_end(forwards, known_fields), *table.mark_end(forwards[::-1], known_fields)}
    return is_field, [given_names[index] for index in sorted(passed) if table.is_doubtful(index)]


def _without_unit(names: list[str]) -> list[str]:
    """TP53 for TP53_count or Ct TP53, where most names carry that word."""
    some = names[:: len(names) // 100 + 1]
    if 2 * sum(bool(_UNIT.search(name)) for name in some) <= len(some):
        return names
    return [_UNIT.sub("", name) for name in names]


class _Variables:
    """A table's variables, with what its genes are like as a whole. Marks annotations in `is_field`."""

    def __init__(
        self, names: list[str], values: Floats, is_field: Bools, is_gene: Collection[int], headed_as_genes: bool
    ) -> None:
        self._headed_as_genes = headed_as_genes
        self._names, self._values, self._is_field, self._is_gene = names, values, is_field, is_gene
        candidates = np.flatnonzero(~is_field)
        self._some = candidates[:: len(candidates) // 300 + 1]
        self._bulk = values[:, self._some]
        whole = np.array([_is_whole(column) for column in self._bulk.T])
        inner = slice(_GENES_IN_A_ROW, -_GENES_IN_A_ROW)
        self._are_counts = whole.mean() > 0.7
        rarely_whole = whole.mean() < 0.4 and whole[inner].sum() <= 0.05 * len(whole[inner])
        self._are_fractional = rarely_whole and _has_fractions(self._bulk)
        some_names = [names[index] for index in self._some]
        self._are_symbols = np.mean([bool(_STARTS_AS_A_WORD.match(name)) for name in some_names]) < 0.4
        self._are_capitals = not any(map(_STARTS_AS_A_WORD.match, some_names[inner]))
        self._are_accessions = len(some_names[inner]) > 5 and all(map(vocabulary.is_gene_id, some_names[inner]))
        runs = [len(list(run)) for worded, run in groupby(some_names, vocabulary.reads_as_heading) if not worded]
        self._are_not_headings = max(runs, default=0) >= max(_GENES_IN_A_ROW, len(some_names) / 4)

    def is_clinical_namesake(self, index: int, ambiguous: list[int]) -> bool:
        """For a name such as T, EFS or PSA, which is also a gene's."""
        name, column = self._names[index], self._values[:, index]
        word = name.lower()
        among_genes = all(
            0 <= beside < len(self._names) and not self._is_field[beside] and beside not in ambiguous
            for beside in (index - 1, index + 1)
        )
        looks_like_gene = among_genes and not name.islower()
        # EFS beside EFS_event is a time, not the gene.
        fields = (self._names[field] for field in np.flatnonzero(self._is_field))
        has_partner = len(word) > 2 and any(word in vocabulary.tokens(field) for field in fields)
        if word in vocabulary.MEASURE_OR_GENE or has_partner:
            return not looks_like_gene
        if _is_coded(column):
            return (self._are_fractional and _is_whole(column)) or not looks_like_gene
        return bool(name.islower() and self._are_symbols and not among_genes)

    def mark_end(self, order: range, known_fields: Bools) -> list[int]:
        """Marks the annotations from one end of the table up to where the genes begin. Returns the others it met."""
        passed: list[int] = []
        fenced_off: list[int] = []  # those that an evident annotation separates from the genes
        run = 0
        for index in order:
            is_evident = known_fields[index] or self._is_named_otherwise(index)
            if is_evident:
                fenced_off = passed.copy()
            if is_evident or self._is_field[index] or self._has_other_values(index):
                self._is_field[index], run = True, 0
                continue
            passed.append(index)
            run += 1
            if run == _GENES_IN_A_ROW:
                break
        if run < _GENES_IN_A_ROW or len(self._some) <= 5 * len(fenced_off) or self._headed_as_genes:
            return passed
        words = [index for index in passed if self._is_word_among_symbols(index)]
        if len(words) > 1 and self._are_capitals:  # one may be an oddly spelled gene, but not several
            fenced_off = max(fenced_off, passed[: passed.index(words[-1]) + 1], key=len)
        for index in fenced_off:
            self._is_field[index] = index not in self._is_gene and not re.search(r"\d", self._names[index])
        return passed

    def is_doubtful(self, index: int) -> bool:
        if self._is_field[index] or index in self._is_gene:
            return False
        return self._is_word_among_symbols(index) or self._is_between_fields(index)

    def _is_named_otherwise(self, index: int) -> bool:
        name = self._names[index]
        if self._headed_as_genes or index in self._is_gene:
            return False
        if self._are_accessions and vocabulary.is_plain_word(name):
            return True
        return names_batch(name) or (self._are_not_headings and vocabulary.reads_as_heading(name))

    def _has_other_values(self, index: int) -> bool:
        column = self._values[:, index]
        if len(column) < 6 or index in self._is_gene:
            return False
        if _counts_rows(column):
            return True
        if self._are_fractional and _is_whole(column) and not _SYMBOL_WITH_A_NUMBER.fullmatch(self._names[index]):
            return True
        if not self._is_word_among_symbols(index):
            return False
        if self._is_between_fields(index) or (self._are_counts and _has_fractions(column)):
            return True
        return _is_outlying(column, self._bulk[:, self._some != index])

    def _is_word_among_symbols(self, index: int) -> bool:
        name = self._names[index]
        return bool(self._are_symbols and _STARTS_AS_A_WORD.match(name) and not re.search(r"\d|_at$", name))

    def _is_between_fields(self, index: int) -> bool:
        return 0 < index < len(self._names) - 1 and bool(self._is_field[index - 1] and self._is_field[index + 1])


def _present(column: Floats) -> Floats:
    return column[np.isfinite(column)]


def _has_fractions(column: Floats) -> bool:
    return bool(np.any(_present(column) % 1))


def _is_whole(column: Floats) -> bool:
    """A constant is not: genes that are never detected sit at a floor."""
    column = _present(column)
    return len(column) > 1 and bool(np.ptp(column)) and not _has_fractions(column)


def _is_coded(column: Floats) -> bool:
    return not _has_fractions(column) and bool(np.all(np.abs(_present(column)) < 10))


def _counts_rows(column: Floats) -> bool:
    return bool(np.isfinite(column).all() and np.all(np.diff(column) == 1))


def _is_outlying(column: Floats, bulk: Floats) -> bool:
    """Most of it lies beyond nearly every value of the genes."""
    column, bulk = _present(column), _present(bulk)
    if not len(column) or not len(bulk):
        return False
    low, high = np.quantile(bulk, [0.001, 0.999])
    return not low <= np.median(column) <= high
