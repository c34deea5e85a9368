"""Matches the names of columns, classes, samples and genes across the ways that people and tools spell them."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from unicodedata import normalize

import numpy as np

from metafs.api import Floats, Ints
from metafs.errors import MetafsError, unknown

ABSENT = -1

_ENSEMBL_VERSION = re.compile(r"^(ens[a-z]+\d{6,})\.\d+")
_CHANGED_BY_R = re.compile(r"[^\w.]")
_PREFIX_FROM_R = re.compile(r"^x(?=\d)")
_REPEAT_NUMBER = re.compile(r"#\d+$")  # loading makes a repeated identifier distinct as TP53#2
_PLACEHOLDER = re.compile(r"(?:LOC|FLJ|KIAA|MGC|MIR)\d.*|DKFZ.*|C\d+orf\d+", re.IGNORECASE)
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
    if name.isascii() and name.isalnum() and name[0] not in "xX":  # most names, and far quicker
        return name.lower()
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
    if name.isalnum() or not name:
        return [] if name.isdigit() or not name else [name]
    parts = [part.strip() for part in _REPEAT_NUMBER.sub("", name).replace("///", "|").split("|")]
    return [part for part in parts if part.strip("?-") and not part.isdigit()]


def gene_names(genes: Sequence[str], symbols: Sequence[str] | None = None) -> list[str]:
    """The gene that each column measures: its symbol, else its identifier. Probes of one gene share a name."""
    pairs = zip(genes, [""] * len(genes) if symbols is None else symbols, strict=True)
    return [_gene_name(gene, symbol) for gene, symbol in pairs]


@lru_cache(maxsize=20_000)  # every fold asks for much the same genes
def _gene_name(gene: str, symbol: str) -> str:
    return str(min(symbols_in(symbol) or symbols_in(gene) or [gene], key=_is_placeholder))


def _is_placeholder(symbol: str) -> bool:
    """Such a symbol yields to a proper one on the same probe: `FLJ35700 /// TCF21` is TCF21."""
    return _PLACEHOLDER.fullmatch(symbol) is not None


def strongest(X: Floats, probes: Sequence[Sequence[int]], scale: str) -> Floats:
    """A column for each list of probes: in each sample their strongest signal, or NaN if the list is empty.

    Unlike the choice of the probe that is brightest on average, this needs no other sample.
    """
    values = np.array(X[:, [columns[0] if columns else 0 for columns in probes]], dtype=np.float64)
    stronger = np.fmin if scale == "ct" else np.fmax
    for place, columns in enumerate(probes):
        if len(columns) != 1:
            values[:, place] = stronger.reduce(X[:, list(columns)], axis=1) if columns else np.nan
    return values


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

    def matches(self, genes: Sequence[str], symbols: Sequence[str] | None = None) -> list[list[int]]:
        """For each gene of another matrix, the column with its identifier, or else the probes of its symbol."""
        found = []
        for index, place in enumerate(positions(genes, self._genes, gene_key).tolist()):
            own_symbols = [] if symbols is None else symbols_in(symbols[index])
            if place != ABSENT and not self._is_another_gene(place, own_symbols):
                found.append([place])
            else:
                names = sorted([*own_symbols, *symbols_in(genes[index])], key=_is_placeholder)
                found.append(self._specific(self._probes(names)))
        return found

    def locate(self, genes: Sequence[str], symbols: Sequence[str] | None, brightness: Floats) -> Ints:
        """Of each gene's `matches` the brightest, which involves no outcome, or ABSENT. An empty column's is NaN."""
        ranks = np.nan_to_num(brightness, nan=-np.inf)
        places = [max(columns, key=ranks.__getitem__, default=ABSENT) for columns in self.matches(genes, symbols)]
        return np.array(places, dtype=np.int64)

    def probes_of(self, symbol: str) -> list[int]:
        """The columns that stand for a gene when cohorts are joined."""
        return self._specific(self.columns(symbol))

    def _specific(self, probes: list[int]) -> list[int]:
        """Those of a gene's probes that measure no other gene, or all of them if none is such."""
        return [column for column in probes if len(symbols_in(self._symbols[column])) <= 1] or probes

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
