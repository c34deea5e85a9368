"""Gene symbols for probes, from a GEO platform file or a two-column table."""

from collections.abc import Collection, Iterator
from itertools import chain

from metafs.data import vocabulary
from metafs.data.cells import is_absent
from metafs.data.messages import listing
from metafs.errors import MetafsError


def probe_symbols(header: list[str], rows: Iterator[list[str]], probes: Collection[str]) -> dict[str, str]:
    """The symbols of those `probes` that the table lists. Several symbols of one probe are joined by ' /// '."""
    if len(header) == 2:
        pairs = [(left, right) for left, right in chain([header], rows)]  # the header may be missing
        if sum(right in probes for _, right in pairs) > sum(left in probes for left, _ in pairs):
            pairs = [(right, left) for left, right in pairs]
    else:
        column = _symbol_column(header)
        probe = next(
            (i for i, name in enumerate(header) if i != column and name and vocabulary.describes_genes(name)), 0
        )
        pairs = [(row[probe], row[column]) for row in rows]
        if header[column].lower() == "gene_assignment":  # accession // symbol // title /// accession // ...
            pairs = [
                (name, "///".join(part.split("//")[1] for part in cell.split("///") if "//" in part))
                for name, cell in pairs
            ]
    found: dict[str, dict[str, None]] = {}
    for name, cell in pairs:
        if name in probes:
            found.setdefault(name, {}).update({part.strip(): None for part in cell.split("///") if not is_absent(part)})
    if not found:
        raise MetafsError(
            f"it lists none of the matrix's probes ({listing(probes, 3)}); it has {listing([p for p, _ in pairs], 3)}."
        )
    return {name: " /// ".join(symbols) for name, symbols in found.items()}


def _symbol_column(header: list[str]) -> int:
    for fits in (
        lambda name: "symbol" in name.lower() and "unigene" not in name.lower(),
        lambda name: name.lower() in ("gene_assignment", "gene", "ilmn_gene"),
        vocabulary.is_symbol,
    ):
        for index, name in enumerate(header):
            if fits(name):
                return index
    raise MetafsError(f"no column holds gene symbols; the columns are {listing(header)}.")
