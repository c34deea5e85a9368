"""Joins cohorts of different platforms, scales and gene lists into one dataset.

Each sample is put on the log2 scale alone, so that a cohort that is left out lends its samples nothing.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import combinations

import numpy as np
import pandas as pd

from metafs.api import Bools, Floats
from metafs.data.barcodes import tcga_barcode, tcga_patient
from metafs.data.dataset import Dataset
from metafs.data.likeness import shared_samples
from metafs.data.messages import listing
from metafs.data.names import GeneIndex, folded, gene_key, gene_names, strongest
from metafs.data.outcome import joined_outcome
from metafs.data.scale import SCALES, UNLOGGED, to_log2
from metafs.errors import MetafsError
from metafs.wording import count

_NUMBERED_GENE = re.compile(r"(gene|column|feature|v|x)?[_. ]?\d+", re.IGNORECASE)
_ACCESSION = re.compile(r"(GSM|[SED]RR|SAMN)\d{4,}", re.IGNORECASE)
# An undetected gene takes this share of its sample's upper quartile, which moves with depth as a count of 1 does not.
_FLOOR = 2.0**-10


def join_cohorts(name: str, cohorts: Mapping[str, Dataset]) -> Dataset:
    """The genes that all of them measure, by symbol. A sample that is in two of them stays in the first."""
    for title, data in cohorts.items():
        if not SCALES[data.scale].portable:
            raise MetafsError(
                f"{title} holds {SCALES[data.scale].description}, which cannot be put on the log2 scale of other "
                "cohorts. Use its counts, intensities or logged values, or leave it out."
            )
    genes = _shared_genes(cohorts)
    parts = [_Part(title, data, _log2(data, genes), np.ones(len(data.y), bool)) for title, data in cohorts.items()]
    notes = [_what_was_kept(part, len(genes)) for part in parts]
    notes += _own_notes(parts)
    notes += _set_aside_copies(parts)
    labels = _labels(parts)
    if len({data.target for data in cohorts.values()}) > 1:
        found = listing(f"{title}: {data.target}" for title, data in cohorts.items())
        raise MetafsError(f"The cohorts have different kinds of outcome ({found}). Choose one with label= or time=.")
    if parts[0].data.outcome is None:
        notes += _set_aside_rare_classes(parts, labels)
        return _joined(name, parts, genes, labels, notes)
    outcome, converted = joined_outcome(cohorts)
    kept = np.concatenate([part.kept for part in parts])
    return replace(_joined(name, parts, genes, labels, [*notes, *converted]), outcome=outcome[kept])


@dataclass(frozen=True)
class _Part:
    name: str
    data: Dataset
    values: Floats  # log2, in the shared genes
    kept: Bools


def _shared_genes(cohorts: Mapping[str, Dataset]) -> list[str]:
    """In the order and spelling of the first cohort."""
    shared: dict[str, str] = {}
    for place, (title, data) in enumerate(cohorts.items()):
        own = {gene_key(name): name for name in _gene_names(data)}
        if not own:
            raise MetafsError(
                f"{title} only numbers its genes ({listing(data.genes, 3)}), and cohorts are joined on symbols. "
                f"Put a table of probes and symbols beside it, as {title}.platform.csv."
            )
        earlier, shared = shared, {key: name for key, name in shared.items() if key in own} if place else own
        if len(shared) < 2:
            raise MetafsError(
                f"{title} shares too few genes with {listing(list(cohorts)[:place])}: it has "
                f"{listing(own.values(), 3)}, against {listing(earlier.values(), 3)}. Cohorts are joined on symbols, "
                f"so put a table of probes and symbols beside a file that lacks them, as {title}.platform.csv."
            )
    return list(shared.values())


def _gene_names(data: Dataset) -> list[str]:
    """Numbers are left out, as each file gives them to other genes."""
    names = gene_names(data.genes.tolist(), None if data.symbols is None else data.symbols.tolist())
    return [name for name in names if not _NUMBERED_GENE.fullmatch(name)]


def _log2(data: Dataset, genes: list[str]) -> Floats:
    index = GeneIndex(data.genes.tolist(), None if data.symbols is None else data.symbols.tolist())
    values = to_log2(strongest(data.X, [index.probes_of(gene) for gene in genes], data.scale), data.scale)
    if data.scale in UNLOGGED or np.isneginf(values).any():
        for sample in values:
            detected = sample[np.isfinite(sample)]
            floor = np.quantile(detected, 0.75) + np.log2(_FLOOR) if len(detected) else np.nan
            np.maximum(sample, floor, out=sample)
    return values


def _what_was_kept(part: _Part, shared: int) -> str:
    data = part.data
    names = gene_names(data.genes.tolist(), None if data.symbols is None else data.symbols.tolist())
    genes = len(set(map(gene_key, names)))
    probes = f" on {len(names):,} probes" if len(names) > genes else ""
    lost = f"; it lost the {genes - shared:,} that another cohort lacks" if genes > shared else ""
    kind = SCALES[data.scale].description
    return f"{part.name} has {count(len(data.y), 'sample')} and {count(genes, 'gene')}{probes}, as {kind}{lost}."


def _own_notes(parts: list[_Part]) -> list[str]:
    """What loading said of each cohort. What it said of several is said once."""
    cohorts_of: dict[str, list[str]] = {}
    for part in parts:
        for note in part.data.notes:
            cohorts_of.setdefault(note, []).append(part.name)
    return [f"{listing(names)}: {note}" for note, names in cohorts_of.items()]


def _set_aside_copies(parts: list[_Part]) -> list[str]:
    notes = []
    for first, second in combinations(parts, 2):
        pairs = {row: twin for twin, row in [*shared_samples(first.values, second.values), *_same_names(first, second)]}
        pairs = {row: twin for row, twin in pairs.items() if second.kept[row]}
        if not pairs:
            continue
        second.kept[list(pairs)] = False
        if not second.kept.any():
            raise MetafsError(f"{second.name} has no sample of its own: {first.name} holds them too. Leave one out.")
        copies = (f"{second.data.samples[row]} ({first.data.samples[twin]})" for row, twin in pairs.items())
        notes.append(
            f"Set aside {count(len(pairs), 'sample')} of {second.name} that {first.name} has too: {listing(copies)}."
        )
    return notes


def _same_names(first: _Part, second: _Part) -> list[tuple[int, int]]:
    """Only an accession or a barcode is one sample's own: many files have a sample called S1."""

    def public(name: str) -> str:
        accession = _ACCESSION.match(name)
        return accession[0].upper() if accession else tcga_barcode(name)[: len("TCGA-A1-A0SB-01")]

    row_of = {key: row for row, name in enumerate(first.data.samples.tolist()) if (key := public(name))}
    return [
        (row_of[key], row) for row, name in enumerate(second.data.samples.tolist()) if (key := public(name)) in row_of
    ]


def _labels(parts: list[_Part]) -> list[np.ndarray]:
    """Each cohort's classes, in one spelling."""
    spelling: dict[str, str] = {}
    return [np.array([spelling.setdefault(folded(label), label) for label in part.data.y.tolist()]) for part in parts]


def _set_aside_rare_classes(parts: list[_Part], labels: list[np.ndarray]) -> list[str]:
    """A class of one cohort cannot be both learnt, and tested in another."""
    cohorts_of = Counter(name for part, y in zip(parts, labels, strict=True) for name in set(y[part.kept].tolist()))
    notes = []
    for part, y in zip(parts, labels, strict=True):
        own = sorted(set(y[part.kept].tolist()))
        rare = [name for name in own if cohorts_of[name] == 1]
        if len(own) - len(rare) < 2:
            others = sorted(name for name, times in cohorts_of.items() if times > (name in own))
            raise MetafsError(
                f"{part.name} needs two classes that another cohort has too. Its '{part.data.label}' has "
                f"{listing(own)}, and the others have {listing(others)}. Spell the classes alike, or leave it out."
            )
        if rare:
            leaving = part.kept & np.isin(y, rare)
            part.kept[leaving] = False
            samples = count(int(leaving.sum()), "sample")
            notes.append(f"Set aside {samples} of {part.name} in classes that no other cohort has: {listing(rare)}.")
    return notes


def _joined(name: str, parts: list[_Part], genes: list[str], labels: list[np.ndarray], notes: list[str]) -> Dataset:
    kept = np.concatenate([part.kept for part in parts])
    cohorts = np.concatenate([np.full(len(part.kept), part.name) for part in parts])
    samples = np.concatenate([part.data.samples for part in parts])
    if len(set(samples[kept].tolist())) < kept.sum():
        samples = _qualified(cohorts, samples)
    annotations = pd.concat([_annotations(part.data, parts[0].data) for part in parts], ignore_index=True)
    digests = [part.data.file_digest for part in parts]
    return replace(
        parts[0].data,
        name=name,
        X=np.concatenate([part.values[part.kept] for part in parts]),
        y=np.concatenate(labels)[kept],
        genes=np.array(genes),
        samples=samples[kept],
        groups=_groups(parts, cohorts, kept),
        symbols=None,
        annotations=annotations.reindex(np.flatnonzero(kept)).set_axis(samples[kept]),
        notes=(f"Joined {len(parts)} cohorts on the {count(len(genes), 'gene')} that all of them measure.", *notes),
        cohort=None,
        scale="log2",
        file_digest=None if None in digests else sha256(repr(digests).encode()).hexdigest(),
        batches=_batches(parts, cohorts, kept),
        cohorts=cohorts[kept],
    )


def _annotations(data: Dataset, first: Dataset) -> pd.DataFrame:
    """With the covariates spelled as in the first cohort."""
    return data.annotations.rename(columns=dict(zip(data.covariates, first.covariates, strict=True)))


def _groups(parts: list[_Part], cohorts: np.ndarray, kept: Bools) -> np.ndarray | None:
    """Each file numbers its own patients, but a TCGA patient is the same in all."""
    own = np.concatenate([part.data.samples if part.data.groups is None else part.data.groups for part in parts])
    samples = np.concatenate([part.data.samples for part in parts])
    patients = np.array([tcga_patient(name) for name in samples.tolist()])
    groups = np.where(patients != "", patients, _qualified(cohorts, own))[kept]
    return groups if len(set(groups.tolist())) < len(groups) else None


def _batches(parts: list[_Part], cohorts: np.ndarray, kept: Bools) -> np.ndarray | None:
    if all(part.data.batches is None for part in parts):
        return None
    own = [np.full(len(part.kept), "all") if part.data.batches is None else part.data.batches for part in parts]
    return _qualified(cohorts, np.concatenate(own))[kept]


def _qualified(cohorts: np.ndarray, names: np.ndarray) -> np.ndarray:
    return np.array([f"{cohort}: {name}" for cohort, name in zip(cohorts.tolist(), names.tolist(), strict=True)])
