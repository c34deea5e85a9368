"""Picks one quantity where a table gives several for each sample, as in "Peptides K01" and "LFQ intensity K01"."""

import re
from collections import defaultdict
from dataclasses import dataclass

from metafs.data.messages import listing
from metafs.data.names import find
from metafs.errors import MetafsError

_GAP = r"[\W_]+"
_NOUN = (
    "(?:lfq|maxlfq|ibaq|intensity|abundances?|counts?|numreads|tpm|[fr]pkm|cpm|rpm|signal|peptides|coverage"
    "|(?:effective)?length|estimate|unstranded|stranded_(?:first|second)|reads_per_million_mirna_mapped|beta_value)"
)
_ADJECTIVE = "(?:raw|read|expected|est|norm|normali[sz]ed|scaled|unique|razor|total|sequence|ms|spectral|reporter|uq)"
_QUANTITY = rf"(?:(?:{_ADJECTIVE}|{_NOUN}){_GAP}){{0,4}}{_NOUN}(?:{_GAP}(?:corrected|normali[sz]ed)\)?)?"
_LEADING = re.compile(rf"(?P<quantity>{_QUANTITY})(?:{_GAP}(?P<sample>.+))?", re.IGNORECASE)
_TRAILING = re.compile(rf"(?P<sample>.+?){_GAP}(?P<quantity>{_QUANTITY})", re.IGNORECASE)
_OF_PROTEINS = re.compile("lfq|ibaq|intensity|abundance", re.IGNORECASE)
# Best first: what the tool has corrected, then counts, from which depth can be removed, then the rest.
_PREFERENCE = (
    "lfq",
    "corrected|abundances?.*normali[sz]ed",
    r"^(?:(?:raw|read|expected|est).)?counts?$|numreads|^unstranded$|beta_value",
    "tpm",
    r"pkm|[cr]pm|per_million|norm.*count",
    r"^(?:reporter.)?intensity$|abundance|signal|ibaq",
)


@dataclass(frozen=True)
class Quantity:
    name: str
    samples: dict[int, str]  # for each of its columns
    note: str


def is_quantity(text: str) -> bool:
    found = _LEADING.fullmatch(text)
    return bool(found and not found["sample"])


def from_headings(headings: dict[int, str]) -> dict[str, dict[int, str]]:
    """For each quantity, the sample in each of its columns. Empty where the headings are simply samples."""
    found: dict[str, dict[int, str]] = defaultdict(dict)
    for column, heading in headings.items():
        if parts := _LEADING.fullmatch(heading) or _TRAILING.fullmatch(heading):
            found[parts["quantity"]][column] = parts["sample"] or ""
    if any(any(samples.values()) for samples in found.values()):
        # MaxQuant's bare "Intensity" is the sum over samples.
        named = {name: {column: text for column, text in samples.items() if text} for name, samples in found.items()}
        found = {name: samples for name, samples in named.items() if samples}
    sample_sets = [frozenset(samples.values()) for samples in found.values()]
    repeat_samples = len(set(sample_sets)) < len(sample_sets)
    # A table of proteins has many other numbers about them, such as scores and masses.
    among_other_numbers = any(
        _OF_PROTEINS.search(name) and 2 < len(samples) < len(headings) for name, samples in found.items()
    )
    return dict(found) if repeat_samples or among_other_numbers else {}


def from_second_header(headings: dict[int, str], second: dict[int, str]) -> dict[str, dict[int, str]]:
    """As `from_headings`, where a line below the samples' names gives each column's quantity (Firehose)."""
    found: dict[str, dict[int, str]] = defaultdict(dict)
    for column, heading in headings.items():
        found[second[column]][column] = heading
    return dict(found) if any(map(is_quantity, found)) and len(found) < 10 else {}


def choose(quantities: dict[str, dict[int, str]], layer: str | None) -> Quantity:
    if layer is not None:
        name = find(layer, quantities, "layer")
    else:
        usable = (name for pattern in _PREFERENCE for name in quantities if re.search(pattern, name, re.IGNORECASE))
        name = next(usable, "")
    if not name:
        raise MetafsError(f"it gives several quantities for a sample: {listing(quantities)}. Choose one with layer=.")
    others = [other for other in quantities if other != name]
    hint = f" (layer= for another of {listing(others)})" if others else ""
    return Quantity(name, quantities[name], f"Read the '{name}' columns{hint}.")
