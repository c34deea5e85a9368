"""Over-representation of gene lists in the sets of a GMT file, against the measured genes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise, repeat
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.stats import hypergeom

from metafs.api import Floats, Ints
from metafs.data.messages import listing
from metafs.errors import MetafsError
from metafs.explain.differential import adjusted
from metafs.text import read_text

_LEAST_MATCHED = 0.05


def read_gmt(path: str) -> dict[str, str]:
    """Each set's genes, in capitals and joined by tabs. A line holds a name, a description and the genes."""
    sets: dict[str, str] = {}
    for line in read_text(path).splitlines():
        name, _, rest = line.partition("\t")
        name, genes = name.strip(), rest.partition("\t")[2].replace(" ", "").replace('"', "").strip().upper()
        if "," in genes:
            genes = re.sub(r",[^\t]*", "", genes)  # some libraries add a weight
        if name and genes:
            sets[name] = f"{sets[name]}\t{genes}" if name in sets else genes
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
        spelling = {symbol.upper(): symbol for symbol in measured if symbol}
        self.background = list(spelling.values())
        self._place = {key: place for place, key in enumerate(spelling)}
        genes = "\t".join(sets.values()).split("\t")
        places = np.fromiter(map(self._place.get, genes, repeat(-1)), np.int64, len(genes))
        owners = np.repeat(np.arange(len(sets)), [members.count("\t") + 1 for members in sets.values()])
        owners, places = owners[places >= 0], places[places >= 0]
        self.matched = int(np.count_nonzero(np.bincount(places)))
        self._refuse_if_unmatched(genes)
        shape = len(sets), len(self.background)
        members = sparse.csr_array((np.ones(len(places), dtype=bool), (owners, places)), shape)
        sizes = np.diff(members.indptr).astype(np.int64)
        self.sets_in_file, self.names, self.sizes = len(sets), list(compress(sets, sizes)), sizes[sizes > 0]
        self._members = members[sizes > 0].tocsc()

    def test(self, lists: Sequence[Iterable[str]]) -> list[Enriched]:
        results, total = [], len(self.background)
        for symbols in lists:
            listed = np.array(sorted({self._place[key] for s in symbols if (key := s.upper()) in self._place}), int)
            overlap = np.bincount(self._members[:, listed].indices, minlength=len(self.names))
            # Thousands of sets share a few hundred pairs of size and overlap.
            pairs, pair_of = np.unique(self.sizes * (total + 1) + overlap, return_inverse=True)
            sizes, hits = np.divmod(pairs, total + 1)
            p = np.clip(hypergeom.sf(hits - 1, total, sizes, len(listed)), 0, 1)[pair_of]
            results.append(Enriched(listed, overlap, p, adjusted(p)))
        return results

    def shared(self, result: Enriched) -> list[list[str]]:
        """For each set, its genes that are in the list."""
        listed = sorted(result.listed.tolist(), key=self.background.__getitem__)
        hits = self._members[:, listed].tocsr()
        names = [self.background[listed[column]] for column in hits.indices.tolist()]
        return [names[start:end] for start, end in pairwise(hits.indptr.tolist())]

    def _refuse_if_unmatched(self, in_sets: list[str]) -> None:
        enough_of_ours = self.matched >= _LEAST_MATCHED * len(self.background)
        if self.matched and (enough_of_ours or self.matched >= _LEAST_MATCHED * len(set(in_sets))):
            return
        theirs = in_sets[:3]
        remedy = (
            "These are Entrez numbers; use the symbols edition of the file."
            if all(gene.isdigit() for gene in theirs)
            else "If the data has probes or accessions, map them to symbols with platform=FILE."
        )
        raise MetafsError(
            f"Too few genes match: {self.matched:,} of the {len(self.background):,} measured identifiers (such as "
            f"{listing(self.background[:3])}) are in {self.name}, whose genes look like {listing(theirs)}. {remedy}"
        )
