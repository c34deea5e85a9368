"""`load` and `load_cohort`: from a source to a checked `Dataset`."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metafs.data import labels
from metafs.data.batches import find_batches
from metafs.data.cells import is_absent, to_number
from metafs.data.cohort_files import cohort_sources
from metafs.data.cohorts import join_cohorts
from metafs.data.covariates import check_covariates
from metafs.data.dataset import Dataset
from metafs.data.groups import find_groups
from metafs.data.keys import DataKeys
from metafs.data.matrix import find_gaps
from metafs.data.messages import about, listing
from metafs.data.names import find, folded
from metafs.data.non_genes import move_to_fields, remove_controls, remove_excluded, remove_named, remove_recodings
from metafs.data.options import Options
from metafs.data.outcome import Endpoint, choose_endpoint, coarse_classes, copies_of
from metafs.data.platform import symbols_in_names
from metafs.data.scale import Scale
from metafs.data.sheet import join
from metafs.data.sources import Source, digest_of_files, read_platform, read_sheet, resolve
from metafs.data.sparse import SparseValues
from metafs.data.study import Study, distinct, numbered
from metafs.data.usable import select_samples, settle_scale
from metafs.errors import MetafsError
from metafs.wording import count


def load(source: Any = None, *, cohorts: Any = None, **keys: Any) -> Dataset:
    """Labelled samples from a catalogue name, a GEO accession, a path, a DataFrame or an AnnData.

    The keywords are the command's data keys, such as `label` and `samples`; `metafs.data.keys.DataKeys` lists them.
    `cohorts` takes the place of `source`: a folder, a list of sources, or a mapping of names to sources.
    """
    if cohorts is not None:
        if source is not None:
            raise MetafsError("The data is given twice: as a source, and as cohorts=.")
        return _load_cohorts(cohorts, keys)
    return _load(source, _options(keys), labelled=True)


def load_cohort(source: Any, *, genes: Iterable[str] | None = None, **keys: Any) -> Dataset:
    """As `load`, for samples that need no labels: none is dropped, and `y` is "" where there is no label.

    `genes` are identifiers that the caller expects. They settle the orientation, and are genes whatever their names.
    """
    expected = [] if genes is None else [str(gene) for gene in genes]
    unnumbered = (re.sub(r"#\d+$", "", gene) for gene in expected)
    options = _options(keys)
    options.expected_genes = frozenset([*expected, *unnumbered])
    return _load(source, options, labelled=False)


def _load_cohorts(given: Any, keys: dict[str, Any]) -> Dataset:
    name, sources = cohort_sources(given, [keys.get("samples"), keys.get("platform")])
    cohorts = {}
    for title, each in sources.items():
        if isinstance(each.source, Dataset):
            cohorts[title] = each.source
        else:
            cohorts[title] = _load(each.source, _options(keys | each.keys), labelled=True, title=title)
    return join_cohorts(name, cohorts)


def _options(keys: dict[str, Any]) -> Options:
    return Options(**vars(DataKeys.from_values(keys)))


def _load(given: Any, options: Options, labelled: bool, title: str | None = None) -> Dataset:
    source = resolve(given)
    if title and not isinstance(source.content, Path):
        source = replace(source, title=title)
    samples = source.classes_beside if options.samples is None else options.samples
    sheet = None if samples is None else read_sheet(samples)
    if sheet:
        options.expected_samples = frozenset(sheet.identifiers)
    with about(source.title):
        study = source.read(options)
        listed = join(study, sheet) if sheet else [True] * len(study.X)
        _name_everything(study)
        _check_values(study)
        remove_excluded(study, options)
        remove_controls(study, options)
        remove_named(study, options)
        endpoint = choose_endpoint(study, options, infer=labelled)
        label, y = _labels(study, options, labelled) if endpoint is None else _outcome(study, options, endpoint)
        _refuse_disputed(study, [*(endpoint.columns if endpoint else [label or ""]), *options.named_columns])
        remove_recodings(study, y, options)
        y = select_samples(study, y, listed, None if endpoint else options.classes, labelled)
        scale, y = settle_scale(study, y, options, labelled)
    _add_symbols(study, options.platform)
    if source.entry and source.entry.codes:
        study.notes.append(f"Going by their sizes and customary order, the classes are {source.entry.codes}.")
    with about(source.title):
        data = _dataset(source, study, label, y, scale, options)
        data = replace(data, file_digest=digest_of_files(source.content, samples, options.platform))
        data = _with_roles(data, study, options, endpoint)
        try:
            if labelled:
                check_covariates(data, endpoint.columns if endpoint else [str(label)])
                data.searchable_samples()
        except MetafsError as error:
            causes = (note for note in data.notes if note.startswith(("Set aside", "Samples ", "Exact duplicates")))
            raise MetafsError(" ".join([str(error), *causes])) from None
    return data


def _name_everything(study: Study) -> None:
    """Where the source gives no name, the place in the file is the name."""
    if not study.X.size:
        raise MetafsError("the matrix is empty.")
    study.samples = [name or f"sample_{i}" for i, name in enumerate(study.samples or [""] * len(study.X), 1)]
    if "" in study.genes:
        study.notes.append(f"Numbered {count(study.genes.count(''), 'gene')} with no name, as gene_N.")
        study.genes = [
            name or number for name, number in zip(study.genes, numbered("gene", len(study.genes)), strict=True)
        ]
    if dates := re.findall(r"^(?:\d{4}-\d\d-\d\d|\d\d?-(?:Mar|Sep|Oct|Dec))$", "\n".join(study.genes), re.MULTILINE):
        study.notes.append(f"A spreadsheet seems to have turned these gene names into dates: {listing(dates)}.")


def _check_values(study: Study) -> None:
    if not isinstance(study.X, SparseValues):
        study.X = np.ascontiguousarray(study.X, dtype=np.float64)
    if infinite := find_gaps(study.X).infinite:
        row, column = infinite
        raise MetafsError(f"gene '{study.genes[column]}' is infinite in sample '{(study.samples or [])[row]}'.")


def _refuse_disputed(study: Study, used: list[str]) -> None:
    for column, message in study.disputed.items():
        if folded(column) in map(folded, used):
            raise MetafsError(message)


def _add_symbols(study: Study, platform: Any) -> None:
    if platform is None:
        study.symbols = study.symbols or symbols_in_names(study.genes)
    elif any(symbols := read_platform(platform, study.genes)):
        study.symbols = symbols
        study.notes.append(f"The platform gives symbols for {sum(map(bool, symbols)):,} of the probes.")
    else:
        study.notes.append("The platform has no column of gene symbols, so none was taken from it.")


def _outcome(study: Study, options: Options, endpoint: Endpoint) -> tuple[str | None, list[str]]:
    """The counterpart of `_labels` for follow-up and continuous values."""
    if options.classes:
        y = _labels(study, options, required=True)[1]
        is_wanted = np.isin(y, list(labels.wanted_classes(options.classes, y)))
        endpoint.outcome["time"][~is_wanted] = np.nan
        study.notes.append(f"The follow-up of {np.sum(~is_wanted):,} samples of other classes is not used.")
    study.outcome = endpoint.outcome
    copies = [
        index for index in copies_of(endpoint.outcome, study.X) if study.genes[index] not in options.expected_genes
    ]
    move_to_fields(study, copies, "Not genes, as they only repeat the outcome")
    return None if endpoint.target == "survival" else endpoint.name, coarse_classes(endpoint.outcome)


def _covariates(study: Study, options: Options) -> tuple[str, ...]:
    return tuple(dict.fromkeys(find(name, study.fields, "covariate") for name in options.covariates or ()))


def _with_roles(data: Dataset, study: Study, options: Options, endpoint: Endpoint | None) -> Dataset:
    data = replace(data, covariates=_covariates(study, options))
    keys: dict[str, Any] = {"label": data.label}
    if endpoint is None:
        return replace(data, outcome_keys=keys)
    if data.label is None:
        keys = {"time": endpoint.columns[:-1], "event": endpoint.columns[-1], "event_value": options.event_value}
    return replace(data, target=endpoint.target, outcome=study.outcome, outcome_name=endpoint.name, outcome_keys=keys)


def _labels(study: Study, options: Options, required: bool) -> tuple[str | None, list[str]]:
    if options.label is not None:
        column = find(options.label, study.fields, "label column")
        labels.refuse_continuous(column, labels.class_names(study.fields[column]))
    else:
        try:
            column = labels.choose_label(study, _covariates(study, options))
            labels.refuse_continuous(column, labels.class_names(study.fields[column]))
        except MetafsError as error:
            if required or options.classes:
                raise
            study.notes.append(f"The samples are taken as unlabelled: {error}")
            return None, [""] * len(study.X)
    y = labels.class_names(study.fields[column])
    study.notes += labels.merged_spellings(study.fields[column], y)
    return column, y


def _dataset(source: Source, study: Study, label: str | None, y: list[str], scale: Scale, options: Options) -> Dataset:
    genes, samples = distinct(study.genes), distinct(study.samples or [])
    if genes is not study.genes:
        repeated = [gene for gene, times in Counter(study.genes).items() if times > 1]
        study.notes.append(
            f"Numbered the repeats of {count(len(repeated), 'gene name')} in file order, as in {repeated[0]}#2."
        )
    if missing := int(find_gaps(study.X).missing.sum()):
        study.notes.append(f"Found {count(missing, 'missing value')} ({missing / study.X.size:.1%}).")
    groups = find_groups(study, samples, y, options.group)
    batches = find_batches(study, y, options.batch, taken=[label, options.group, *_covariates(study, options)])
    return Dataset(
        name=source.name,
        X=study.X,
        y=np.array(y, dtype=str),
        genes=np.array(genes),
        samples=np.array(samples),
        groups=None if groups is None else np.array(groups),
        symbols=None if study.symbols is None else np.array(study.symbols),
        annotations=pd.DataFrame({field: _typed(cells) for field, cells in study.fields.items()}, index=samples),
        notes=tuple(study.notes),
        cohort=source.entry.cohort if source.entry else None,
        label=label,
        markers=source.markers,
        scale=scale,
        batches=None if batches is None else np.array(batches.names),
    )


def _typed(cells: list[str]) -> np.ndarray:
    """Numbers where every cell is one, unless leading zeros show them to be identifiers."""
    for decimal in (None, "comma"):
        numbers = {cell: None if re.match(r"0\d|\d{16}|-$", cell) else to_number(cell, decimal) for cell in set(cells)}
        if None not in numbers.values():
            return np.array([numbers[cell] for cell in cells], dtype=float)
    return np.array([None if is_absent(cell) else cell for cell in cells], dtype=object)
