"""Gene symbols for probes, from a GEO platform file or a two-column table."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from metafs.data import vocabulary
from metafs.data.cells import is_absent
from metafs.data.messages import listing
from metafs.data.names import ABSENT, gene_key, positions
from metafs.errors import MetafsError

# GenBank, RefSeq, Ensembl and Entrez
_ACCESSION = re.compile(r"(?:[A-Z]{1,2}\d{5,8}|[NX][MRP]_\d+|ENS[A-Z]+\d+|\d+)(?:\.\d+)?(?:$|[ ,;])")
# Firehose's TP53|7157, DepMap's TP53 (7157), and ENSG00000141510|TP53
_SYMBOL_IN_NAME = re.compile(r"([^|\s]+)\|\d+|(\S+) \(\d+\)|ENS[A-Z]+[\d.]+[|_: ]([A-Za-z][^|\s]*)")


def symbols_in_names(genes: Sequence[str]) -> list[str] | None:
    """None unless most names join a symbol to an identifier."""
    some = genes[:: len(genes) // 100 + 1]
    if 2 * sum(bool(_SYMBOL_IN_NAME.fullmatch(gene)) for gene in some) <= len(some):
        return None
    symbols = ("".join(found.groups("")) if (found := _SYMBOL_IN_NAME.fullmatch(gene)) else "" for gene in genes)
    return ["" if symbol == "?" else symbol for symbol in symbols]


def probe_symbols(header: list[str], rows: Iterator[list[str]], probes: Sequence[str]) -> list[str]:
    """For each probe, its symbols joined by ' /// '. All are "" if the table has only accessions."""
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for name, cell in _two_columns(header, rows, probes) if len(header) == 2 else _platform_columns(header, rows):
        found[name] |= {part.strip(): None for part in cell.split("///") if not is_absent(part)}
    places = positions(probes, list(found), gene_key)
    if (places == ABSENT).all():
        raise MetafsError(f"it lists none of the matrix's probes ({listing(probes, 3)}); it has {listing(found, 3)}.")
    joined = [" /// ".join(symbols) for symbols in found.values()]
    symbols = ["" if place == ABSENT else joined[place] for place in places.tolist()]
    given = list(filter(None, symbols))
    are_accessions = sum(bool(_ACCESSION.match(symbol)) for symbol in given) > 0.8 * len(given)
    return [""] * len(probes) if are_accessions else symbols


def _two_columns(header: list[str], rows: Iterator[list[str]], probes: Sequence[str]) -> list[tuple[str, str]]:
    """Probes and symbols, in either order."""
    pairs = [(left, right) for left, right in chain([header], rows)]  # the header may be missing
    known = {probe.lower() for probe in probes}
    if sum(right.lower() in known for _, right in pairs) > sum(left.lower() in known for left, _ in pairs):
        return [(right, left) for left, right in pairs]
    return pairs


def _platform_columns(header: list[str], rows: Iterator[list[str]]) -> Iterator[tuple[str, str]]:
    symbol = _symbol_column(header)
    probe = next((i for i, name in enumerate(header) if i != symbol and vocabulary.describes_genes(name)), 0)
    for row in rows:
        if symbol is None:
            yield row[probe], ""
        elif header[symbol].lower() == "gene_assignment":  # accession // symbol // title /// accession // ...
            yield row[probe], "///".join(part.split("//")[1] for part in row[symbol].split("///") if "//" in part)
        else:
            yield row[probe], row[symbol]


def _symbol_column(header: list[str]) -> int | None:
    for fits in (
        lambda name: "symbol" in name.lower() and "unigene" not in name.lower(),
        lambda name: name.lower() in ("gene_assignment", "gene", "ilmn_gene"),
        vocabulary.is_symbol,
        lambda name: name.lower() in ("orf", "orf_list", "mirna_id"),
    ):
        for index, name in enumerate(header):
            if fits(name):
                return index
    return None
