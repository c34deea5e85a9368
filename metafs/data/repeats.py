"""Finds the column, or the part of the samples' names, that tells which samples come from one individual."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import bdtrc, ndtr

from metafs.api import Floats, Ints
from metafs.data import vocabulary
from metafs.data.barcodes import tcga_barcode
from metafs.data.batches import names_batch
from metafs.data.cells import to_number
from metafs.data.labels import class_names
from metafs.data.likeness import MOST_REPEATS, USUAL_REPEATS, Profiles

_CHANCE = 0.005
_FEWEST_GROUPS, _FEWEST_GROUPS_IN_CLASS, _MANY_GROUPS = 4, 3, 8
_LEAST_LIKENESS = 0.7  # how often a pair within a group is more alike than a pair of strangers
_LEAST_AGREEMENT = 0.8  # of the labels within groups, from 0 by chance to 1
_MOST_PAIRS, _MOST_PARTS = 500, 6

_NAMES_INDIVIDUAL = re.compile(
    r"\b(?:id|[psc]id|(?:pat|pt|subj|patient|subject|donor|case|sample|model)id|ident\w*|patient|subject|donor|individual|participant|person|animal|mouse|rat|line|family|litter|twin"
    r"|pair|specimen|biopsy|xenograft|pdx|organoid|clone)\b"
)
_NAMES_PROPERTY = re.compile(
    r"\b(?:age|date|times?|timepoint|days?|weeks?|months?|years?|follow\w*|survival|stage|grade|tnm|gleason|score|dose"
    r"|\w*type|class|label|cluster|histolog\w+|diagnosis|disease|icd\w*|tissue|location|region|country|ethnicity|race"
    r"|treatment|drug|regimen|therapy|mutation|status)\b"
)
_NAMES_SAMPLE = re.compile(r"title|name|sample|specimen|library|file|description|id$")
_MAY_BE_INDIVIDUAL = re.compile(r"\b(?:geno|eco)type\b")
_DATE = re.compile(
    r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\d{4}-\d\d$|(?:19|20)\d\d[01]\d[0-3]\d$|\d\d?:\d\d"
    r"|(?:\d\d?[- ]?)?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-. ]*\d\d?\b",
    re.IGNORECASE,
)
_RANGE_OR_AMOUNT = re.compile(r"[<>]=? ?\d|\d+(?:\.\d+)? ?(?:%|mg|kg|[cm]m|[unm]M|h|y|yrs?|years|months|days)$")
_REPLICATE = re.compile(r"(?:(?<=[-_. \d])|^)(?:tech(?:nical)?[-_. ]?)?(?:rep(?:l|licate)?|dup)[-_. ]?(?:\d+|[a-z])\b")
_BETWEEN_PARTS = re.compile(r"[-_.,:/ ()]+|(?<=\d)(?=[A-Za-z])")


@dataclass(frozen=True)
class Candidate:
    source: str  # as a note names it
    cells: list[str]  # one for each sample; "" where there is none
    names_individual: bool = False  # by the column's name, so that its groups may be large
    is_stated: bool = False  # by a suffix such as _rep2, so that it needs no other evidence
    may_be_measurement: bool = False
    may_be_running_number: bool = False  # which shares a label wherever two series list their classes in one order


def candidates(fields: dict[str, list[str]], samples: list[str]) -> list[Candidate]:
    """Each way to group the samples once: first the columns whose names speak of an individual, then the finest."""
    found = [*_from_columns(fields), *_from_parts(samples, "their names")]
    for name, cells in fields.items():
        if _NAMES_SAMPLE.search(name.lower()) and cells != samples and len(set(cells)) > 0.9 * len(cells):
            found += _from_parts(cells, f"'{name}'")
    by_grouping: dict[bytes, Candidate] = {}
    for candidate in sorted(found, key=lambda each: (not each.names_individual, each.may_be_running_number)):
        by_grouping.setdefault(codes_of(candidate.cells).tobytes(), candidate)
    return sorted(by_grouping.values(), key=lambda each: (not each.names_individual, -len(set(each.cells))))


def _from_columns(fields: dict[str, list[str]]) -> Iterator[Candidate]:
    """The columns that could be identifiers: no batch, date, follow-up, measurement or clinical category."""
    for name, written in fields.items():
        words = " ".join(vocabulary.tokens(name))
        if names_batch(name) or _NAMES_PROPERTY.search(_MAY_BE_INDIVIDUAL.sub("", words)):
            continue
        cells = class_names(written)
        values = set(cells) - {""}
        if 2 * sum(bool(_DATE.match(value) or _RANGE_OR_AMOUNT.match(value)) for value in values) >= len(values):
            continue
        names_individual = bool(_NAMES_INDIVIDUAL.search(words))
        are_numbers = all(to_number(value.replace(",", ".")) is not None for value in values)
        if names_individual or not are_numbers:
            yield Candidate(f"'{name}'", cells, names_individual)
        elif all(map(str.isdecimal, values)) and not vocabulary.is_field(name):
            yield Candidate(f"'{name}'", cells, may_be_measurement=True)


def _from_parts(samples: list[str], source: str) -> Iterator[Candidate]:
    """The names without a replicate suffix, without one of their parts, and cut down to some parts or a number."""
    names = ["" if tcga_barcode(name) else name for name in samples]  # a barcode's first parts are the hospital
    stems = [_without_replicate(name) for name in names]
    if stems != names:
        yield Candidate(_with_example(source, names, stems), stems, is_stated=True)
    parts = [[part for part in _BETWEEN_PARTS.split(name) if part] for name in names]
    most = min(max(map(len, parts), default=0), _MOST_PARTS)
    for place in range(1, most):
        stems = ["_".join(each[:-place] or each) for each in parts]
        yield Candidate(_with_example(source, names, stems), stems)
    others = [[re.sub(r"^[A-Za-z]+(?=\d+$)", "", name) for name in names]]  # N12 and T12
    for place in range(1, most):
        others.append(["_".join(each[place:] or each) for each in parts])
        others.append(["_".join(each[:place] + each[place + 1 :]) for each in parts])
        others.append(["_".join(each[place : place + 1]) for each in parts])
    for stems in others:
        yield Candidate(_with_example(source, names, stems), stems, may_be_running_number=True)


def _without_replicate(name: str) -> str:
    found = _REPLICATE.search(name.lower().replace("_", " "))
    return name if found is None else (name[: found.start()].rstrip("-_. ") + name[found.end() :])


def _with_example(source: str, names: list[str], stems: list[str]) -> str:
    commonest = next((stem for stem, _ in Counter(stems).most_common(2) if stem), "")
    example = [name for name, stem in zip(names, stems, strict=True) if stem == commonest][:2]
    return f"{source}, such as {' and '.join(example)}"


def evidence_of_repeats(candidate: Candidate, tied: Ints, classes: Ints, profile: Profiles | None) -> str | None:
    """Why the candidate's groups are individuals, or None. Pairs that are `tied` already are no evidence."""
    if candidate.is_stated:
        return "they are marked as replicates"
    groups = codes_of(candidate.cells)
    order = np.lexsort([tied, groups])
    is_pair = (groups[order[1:]] == groups[order[:-1]]) & (tied[order[1:]] != tied[order[:-1]])
    first, second = order[:-1][is_pair], order[1:][is_pair]
    # Equal measurements may share a label too, but they do not come in twos or threes throughout.
    could_be_measured = candidate.may_be_measurement and not _are_of_one_size(groups)
    if not (could_be_measured or candidate.may_be_running_number) and _share_a_label(classes, first, second):
        return "they share a label"
    if profile is None:
        return None
    step = len(first) // _MOST_PAIRS + 1
    first, second = first[::step], second[::step]
    own = _correlations(profile, first, second)
    if candidate.may_be_measurement and not _exceed(own, _of_next_values(profile, candidate.cells)):
        return None
    return "they resemble each other" if _exceed(own, _of_strangers(profile, groups, classes, first, second)) else None


def codes_of(cells: list[str]) -> Ints:
    """A number for each value, and one of its own for each sample that has none."""
    return pd.factorize(np.array([cell or index for index, cell in enumerate(cells)], dtype=object))[0]


def are_individuals(groups: Ints, classes: Ints, any_size: bool = False) -> bool:
    """Whether some groups hold repeats, and they are too small and too many to be conditions or subtypes."""
    sizes = np.bincount(groups)
    if len(sizes) < _FEWEST_GROUPS or not 1 < sizes.max() <= len(groups) / 3:
        return False
    if any_size:
        return True
    is_repeat = sizes[groups] > 1
    usual_size = np.median(sizes[groups[is_repeat]])
    are_many = np.count_nonzero(sizes > 1) >= _MANY_GROUPS
    groups_in_class = np.bincount(np.unique(np.column_stack([classes, groups]), axis=0)[:, 0])
    divide_classes = np.mean(groups_in_class[classes[is_repeat]] >= _FEWEST_GROUPS_IN_CLASS) > 0.5
    return bool(divide_classes and usual_size <= (MOST_REPEATS if are_many else USUAL_REPEATS))


def _are_of_one_size(groups: Ints) -> bool:
    sizes = np.bincount(groups)[groups]
    return bool(np.bincount(sizes)[2:].max() >= 0.75 * len(sizes))


def _share_a_label(classes: Ints, first: Ints, second: Ints) -> bool:
    agreeing = int(np.sum(classes[first] == classes[second]))
    by_chance = float(np.mean((np.bincount(classes)[classes[first]] - 1) / (len(classes) - 1)))
    is_high = agreeing / len(first) >= by_chance + _LEAST_AGREEMENT * (1 - by_chance)
    return bool(is_high and bdtrc(agreeing - 1, len(first), by_chance) < _CHANCE)


def _correlations(profile: Profiles, first: Ints, second: Ints) -> Floats:
    return np.einsum("ij,ij->i", profile[first], profile[second])


def _of_strangers(profile: Profiles, groups: Ints, classes: Ints, first: Ints, second: Ints) -> Floats:
    """The pairs again, with the second sample replaced by others of its class from other groups."""
    by_class, sizes = np.argsort(classes, kind="stable"), np.bincount(classes)
    starts, size = (np.cumsum(sizes) - sizes)[classes[second]], sizes[classes[second]]
    generator, found = np.random.default_rng(0), []
    for _ in range(20):
        others = by_class[starts + generator.integers(size)]
        found.append(_correlations(profile, first, others)[groups[first] != groups[others]])
    return np.concatenate(found)


def _of_next_values(profile: Profiles, cells: list[str]) -> Floats:
    """Pairs of samples with neighbouring numbers. If these are measurements, such pairs are alike too."""
    numbers, rows = np.unique([float(cell or "nan") for cell in cells], return_index=True)
    rows = rows[~np.isnan(numbers)][: _MOST_PAIRS + 1]
    return _correlations(profile, rows[:-1], rows[1:])


def _exceed(own: Floats, others: Floats) -> bool:
    """Whether the pairs' correlations lie clearly above the others, by their mean rank among them."""
    if not len(others):
        return False
    mean_rank = np.mean(np.searchsorted(np.sort(others), own)) / len(others)
    return bool(mean_rank >= _LEAST_LIKENESS and ndtr((0.5 - mean_rank) * np.sqrt(12 * len(own))) < _CHANCE)
