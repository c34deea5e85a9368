"""Finds the column of a sample sheet that names a matrix's samples, however the tools have rewritten the names."""

import re
from collections.abc import Callable, Collection, Iterator
from os.path import commonprefix
from typing import NamedTuple

from metafs.data import vocabulary
from metafs.data.barcodes import PATIENT_LENGTH, is_normal_tissue, tcga_barcode
from metafs.data.names import folded, sample_key
from metafs.data.study import Study, numbered

Columns = dict[str, list[str]]

_MOST_WORDS = 30  # in a file's path


class Match(NamedTuple):
    """A sample and a row of the sheet belong together where their keys are equal and not empty."""

    column: str
    sample_keys: list[str]
    row_keys: list[str]
    remark: str = ""

    @property
    def found(self) -> list[str]:
        known = set(self.row_keys) - {""}
        return [key for key in self.sample_keys if key in known]

    @property
    def finds_most(self) -> bool:
        return 2 * len(self.found) > len(self.sample_keys)


class _Merit(NamedTuple):
    """Compared in this order."""

    names_most_samples: bool  # by their own names, and not by numbers, which may agree by chance
    samples_found: int
    by_own_names: bool
    is_headed_as_samples: bool


def best_match(study: Study, columns: Columns) -> Match | None:
    _, whole = max(_whole_matches(study, columns), key=lambda pair: pair[0], default=(None, None))
    if (whole and whole.finds_most) or not study.samples:
        return whole
    # The longest shared part is the most exact: a sample's barcode before its patient's.
    partial = _partial_matches(study.samples, _identifying(columns))
    best = max(partial, key=lambda match: len("".join(match.found)), default=None)
    return best if best and len(best.found) > 2 * len(whole.found if whole else []) else whole


def share_listed(names: list[str], identifiers: Collection[str]) -> float:
    """How many of `names`, from 0 to 1, are among a sheet's identifiers or hold one."""
    some = names[:: len(names) // 500 + 1]
    keys = set(map(sample_key, identifiers))
    parts = _parts_among(some, [name for name in identifiers if not name.isdigit()])
    return sum(sample_key(name) in keys or bool(part) for name, part in zip(some, parts, strict=True)) / max(
        len(some), 1
    )


def is_sample_heading(name: str) -> bool:
    return vocabulary.is_sample_id(name) and not vocabulary.is_row_number(name)


def _identifying(columns: Columns) -> Columns:
    def identifies(name: str, cells: list[str]) -> bool:
        if _is_identifier_heading(name) or any(map(tcga_barcode, cells[:5])):
            return True
        variety = len(set(cells)) / len(cells)
        return variety == 1 or (variety > 0.5 and not vocabulary.is_label(name))

    return {name: cells for name, cells in columns.items() if identifies(name, cells)}


def _is_identifier_heading(name: str) -> bool:
    return vocabulary.is_sample_id(name) or vocabulary.is_patient(name)


def _are_numbers(cells: list[str]) -> bool:
    return all(cell.isdigit() or not cell for cell in cells)


def _whole_matches(study: Study, columns: Columns) -> Iterator[tuple[_Merit, Match]]:
    """Of the samples' names, or of a column of the matrix's own such as the patient, with each column of the sheet."""
    own = [(None, study.samples or numbered("sample", len(study.X))), *_identifying(study.fields).items()]
    spellings: tuple[Callable[[str], str], ...] = (str, sample_key)
    for spell in spellings:
        spelled = {name: list(map(spell, cells)) for name, cells in _identifying(columns).items()}
        for own_name, own_cells in own:
            sample_keys = list(map(spell, own_cells))
            if len(set(sample_keys)) < len(set(own_cells)):
                continue  # the loose spelling would confuse two samples
            by_own_names = own_name is None
            for name, row_keys in spelled.items():
                numbers = _are_numbers(row_keys)
                if own_name is None:
                    is_meant = _is_identifier_heading(name) or name == next(iter(columns))
                else:
                    is_meant = folded(own_name) == folded(name)
                match = Match(name, sample_keys, row_keys)
                if match.found and (is_meant or not numbers):
                    names_most = by_own_names and not numbers and match.finds_most
                    yield _Merit(names_most, len(match.found), by_own_names, is_sample_heading(name)), match


def _partial_matches(samples: list[str], columns: Columns) -> Iterator[Match]:
    barcodes = list(map(tcga_barcode, samples))
    for name, cells in columns.items():
        if any(barcodes) and any(map(tcga_barcode, cells)):
            yield _barcode_match(name, barcodes, list(map(tcga_barcode, cells)))
            continue
        remark = ", by the part of the names that both files have"
        inside_samples = _parts_among(samples, cells)
        # A number inside a name is as likely a lane or a replicate, unless it tells all the samples apart.
        if not _are_numbers(cells) or (is_sample_heading(name) and len(set(inside_samples)) == len(samples)):
            yield Match(name, inside_samples, list(map(_as_words, cells)), remark)
        if not _are_numbers(samples):
            yield Match(name, list(map(_as_words, samples)), _parts_among(cells, samples), remark)


def _barcode_match(column: str, samples: list[str], rows: list[str]) -> Match:
    length = min(len(barcode) for barcode in (*samples, *rows) if barcode)
    remark = f", by the first {length} characters of the barcodes"
    normal = list(map(is_normal_tissue, samples))
    if length == PATIENT_LENGTH and any(normal) and not all(normal):
        # A patient's subtype, stage and survival are those of the tumour.
        samples = ["" if is_normal else barcode for barcode, is_normal in zip(samples, normal, strict=True)]
        remark += " and leaving out normal tissue"
    return Match(column, [barcode[:length] for barcode in samples], [barcode[:length] for barcode in rows], remark)


def _as_words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", folded(name)))


def _parts_among(long_names: list[str], short_names: list[str]) -> list[str]:
    """The one short name that each long name holds as whole words, as star/K01_Aligned.bam holds K01; else ""."""
    known = set(map(_as_words, short_names))
    if not _are_numbers(short_names):
        known = {words for words in known if not words.isdigit()}
    # STAR adds its ending with no separator, as in K01Aligned.out.bam.
    shared_end = commonprefix([name[::-1] for name in long_names])[::-1]  # noqa: RUF071 (these are not paths)
    glued = re.search(r"[A-Z][a-z]{3}.*", shared_end)
    parts = []
    for name in long_names:
        words = _as_words(name.removesuffix(glued[0]) if glued else name).split()[-_MOST_WORDS:]
        runs = {" ".join(words[start:end]) for end in range(len(words) + 1) for start in range(end)}
        longest = max(runs & known, key=len, default="")
        is_clear = all(f" {other} " in f" {longest} " for other in runs & known)
        parts.append(longest if is_clear else "")
    return parts
