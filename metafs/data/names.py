"""Matches the names of columns, classes, samples and genes across the ways that people and tools spell them."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from unicodedata import normalize

import numpy as np

from metafs.api import Floats, Ints
from metafs.errors import MetafsError, unknown

ABSENT = -1

_ENSEMBL_VERSION = re.compile(r"^(ens[a-z]+\d{6,})\.\d+")
_CHANGED_BY_R = re.compile(r"[^\w.]")
_PREFIX_FROM_R = re.compile(r"^x(?=\d)")
_REPEAT_NUMBER = re.compile(r"#\d+$")  # loading makes a repeated identifier distinct as TP53#2
_FILE_ENDING = re.compile(r"(?:\.(?:cel|gz|bam|sam|txt|fastq|fq|counts|sorted|idat))+$")


def folded(text: str) -> str:
    """Equal for spellings that differ only in case, spacing or the encoding of accents."""
    return " ".join((text if text.isascii() else normalize("NFKC", text)).casefold().split())


def sample_key(name: str) -> str:
    """Survives what tools do to names: R's X1.a for 1-a, and a folder and file ending around the name."""
    name = folded(name)
    if (stem := _FILE_ENDING.sub("", name)) != name:
        name = stem.rpartition("/")[2]
    return _PREFIX_FROM_R.sub("", re.sub(r"[-_. ]", ".", re.sub(r"^(\d+)\.0$", r"\1", name)))


def gene_key(name: str) -> str:
    """Survives another Ensembl version, and R's HLA.A for HLA-A and X1007_s_at for 1007_s_at."""
    name = _ENSEMBL_VERSION.sub(r"\1", folded(name))
    return _PREFIX_FROM_R.sub("", _CHANGED_BY_R.sub(".", name))


def find(name: str, known: Collection[str], what: str) -> str:
    """The one of `known` that the user means."""
    if name in known:
        return name
    matches = [choice for choice in known if folded(choice) == folded(name)]
    if len(matches) > 1:
        raise MetafsError(f"{what} '{name}' could be {' or '.join(matches)}; spell it exactly.")
    if not matches:
        raise unknown(what, name, known)
    return matches[0]


def positions(wanted: Sequence[str], among: Sequence[str], loosest: Callable[[str], str] = folded) -> Ints:
    """Where each name is, or ABSENT: by its exact spelling, then by case and spacing, then by `loosest`.

    A looser spelling counts only where it confuses no two names, on either side.
    """
    exact = {name: place for place, name in enumerate(among)}
    found = {name: exact.get(name, ABSENT) for name in wanted}
    for spell in dict.fromkeys([folded, loosest]):
        if ABSENT not in found.values():
            break
        offered = {name: spell(name) for name in exact}
        times_offered, times_wanted = Counter(offered.values()), Counter(map(spell, found))
        clear = {key: exact[name] for name, key in offered.items() if times_offered[key] == times_wanted[key] == 1}
        for name, place in found.items():
            if place == ABSENT:
                found[name] = clear.get(spell(name), ABSENT)
    return np.array([found[name] for name in wanted], dtype=np.int64)


def symbols_in(name: str) -> list[str]:
    """The genes that a name stands for: A and B for `A /// B`, and TP53 for `TP53|7157` or `TP53#2`."""
    parts = [part.strip() for part in _REPEAT_NUMBER.sub("", name).replace("///", "|").split("|")]
    return [part for part in parts if part.strip("?-") and not part.isdigit()]


def gene_names(genes: Sequence[str], symbols: Sequence[str] | None = None) -> list[str]:
    """The gene that each column measures: its first symbol, else its identifier. Probes of one gene share a name."""
    names = []
    for gene, symbol in zip(genes, [""] * len(genes) if symbols is None else symbols, strict=True):
        names.append(str((symbols_in(symbol) or symbols_in(gene) or [gene])[0]))
    return names


class GeneIndex:
    """Finds genes among the columns of a matrix, by identifier or by symbol."""

    def __init__(self, genes: Sequence[str], symbols: Sequence[str] | None = None) -> None:
        self._genes = [str(gene) for gene in genes]
        self._symbols = [""] * len(genes) if symbols is None else [str(symbol) for symbol in symbols]
        self._columns: dict[str, list[int]] = {}
        for column in range(len(genes)):
            for key in set(map(gene_key, self._names(column))):
                self._columns.setdefault(key, []).append(column)

    def columns(self, name: str) -> list[int]:
        """Every column that a user's name stands for: the one with that identifier, and each probe of that symbol."""
        if symbols_in(name) != [name]:
            place = int(positions([name], self._genes, gene_key)[0])
            if place != ABSENT:
                return [place]
        return self._probes(symbols_in(name))

    def locate(self, genes: Sequence[str], symbols: Sequence[str] | None, brightness: Floats) -> Ints:
        """One column for each gene of another matrix, or ABSENT.

        The same identifier comes first. Else, of the symbol's probes, those that measure no other gene come first, and
        of these the brightest, which involves no outcome. `brightness` has a value for each column: NaN if it is empty.
        """
        places = positions(genes, self._genes, gene_key)
        for index, gene in enumerate(genes):
            own_symbols = [] if symbols is None else symbols_in(symbols[index])
            if places[index] != ABSENT and not self._is_another_gene(places[index], own_symbols):
                continue
            probes = self._probes([*own_symbols, *symbols_in(gene)])
            measured = [column for column in probes if not np.isnan(brightness[column])]
            specific = [column for column in measured if len(symbols_in(self._symbols[column])) <= 1]
            places[index] = max(specific or measured, key=lambda column: brightness[column], default=ABSENT)
        return places

    def _probes(self, symbols: list[str]) -> list[int]:
        """The columns of the first symbol that has any. Where two genes have its loose spelling, the exact one's."""
        for symbol in symbols:
            if columns := self._columns.get(gene_key(symbol)):
                return [column for column in columns if symbol in self._names(column)] or list(columns)
        return []

    def _names(self, column: int) -> list[str]:
        return [self._genes[column], *symbols_in(self._genes[column]), *symbols_in(self._symbols[column])]

    def _is_another_gene(self, column: int, symbols: list[str]) -> bool:
        """Platforms that number their probes give one number to different genes."""
        own = symbols_in(self._symbols[column])
        if not (self._genes[column].isdigit() and own and symbols):
            return False
        return not set(map(gene_key, own)) & set(map(gene_key, symbols))
