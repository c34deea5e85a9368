"""Over-representation of gene lists in the sets of a GMT file, against the measured genes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.stats import hypergeom

from metafs.api import Floats, Ints
from metafs.data.messages import listing
from metafs.errors import MetafsError
from metafs.explain.differential import adjusted
from metafs.predict.arguments import read_text

_LEAST_MATCHED = 0.05


def read_gmt(path: str) -> dict[str, list[str]]:
    """Each line holds a name, a description and the genes, which some libraries follow with a comma and a weight."""
    sets: dict[str, list[str]] = {}
    for line in read_text(path).splitlines():
        name, _, rest = line.partition("\t")
        members = re.sub(r",[^\t]*|[ \"]", "", rest.partition("\t")[2]).upper().split("\t")
        if name.strip() and any(members):
            sets.setdefault(name.strip(), []).extend(filter(None, members))
    if not sets:
        raise MetafsError(f"{path} is not a GMT file: no line has a name, a description and genes, separated by tabs.")
    return sets


@dataclass(frozen=True)
class Enriched:
    """One list against every set."""

    listed: Ints  # places in the background
    overlap: Ints
    p: Floats
    q: Floats


class Library:
    """Gene sets cut down to the measured genes. A set with none of them cannot be tested and is dropped."""

    def __init__(self, path: str, measured: Iterable[str]) -> None:
        sets = read_gmt(path)
        self.name = Path(path).name.removesuffix(".gz").removesuffix(".gmt")
        self.background = list({symbol.upper(): symbol for symbol in measured if symbol}.values())
        self._place = {symbol.upper(): place for place, symbol in enumerate(self.background)}
        members = {name: {self._place[g] for g in genes if g in self._place} for name, genes in sets.items()}
        self.sets_in_file, self.names = len(sets), [name for name, places in members.items() if places]
        self.sizes = np.array([len(members[name]) for name in self.names], dtype=np.int64)
        places = np.array([place for name in self.names for place in members[name]], dtype=np.int64)
        self._members = sparse.csr_array(
            (np.ones(len(places), np.int64), places, np.append(0, np.cumsum(self.sizes))),
            shape=(len(self.names), len(self.background)),
        )
        self.matched = len(np.unique(places))
        self._refuse_if_unmatched(dict.fromkeys(gene for genes in sets.values() for gene in genes))

    def test(self, lists: Sequence[Iterable[str]]) -> list[Enriched]:
        results, total = [], len(self.background)
        for symbols in lists:
            listed = np.array(sorted({self._place[key] for s in symbols if (key := s.upper()) in self._place}), int)
            overlap = self._members @ np.bincount(listed, minlength=total)
            # Thousands of sets share a few hundred pairs of size and overlap.
            pairs, pair_of = np.unique(self.sizes * (total + 1) + overlap, return_inverse=True)
            sizes, hits = np.divmod(pairs, total + 1)
            p = np.clip(hypergeom.sf(hits - 1, total, sizes, len(listed)), 0, 1)[pair_of]
            results.append(Enriched(listed, overlap, p, adjusted(p)))
        return results

    def shared(self, result: Enriched, number: int) -> list[str]:
        start, end = self._members.indptr[number : number + 2]
        return sorted(self.background[g] for g in np.intersect1d(self._members.indices[start:end], result.listed))

    def _refuse_if_unmatched(self, in_sets: dict[str, None]) -> None:
        if self.matched >= max(1, _LEAST_MATCHED * min(len(self.background), len(in_sets))):
            return
        theirs = list(islice(in_sets, 3))
        remedy = (
            "These are Entrez numbers; use the symbols edition of the file."
            if all(gene.isdigit() for gene in theirs)
            else "If the data has probes or accessions, map them to symbols with platform=FILE."
        )
        raise MetafsError(
            f"Only {self.matched:,} of the {len(self.background):,} measured identifiers (such as "
            f"{listing(self.background[:3])}) are in {self.name}, whose genes look like {listing(theirs)}. {remedy}"
        )
