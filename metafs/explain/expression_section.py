"""The report's section on expression by class."""

from dataclasses import dataclass

import numpy as np

from metafs.api import Bools, Floats, Ints
from metafs.data.messages import listing
from metafs.data.names import find
from metafs.explain import plots
from metafs.explain.cohort import Cohort
from metafs.explain.differential import SIGNIFICANT, Differences, adjusted, differences
from metafs.explain.remarks import cautions, reading_remarks, skipped
from metafs.report.blocks import Block, Section, Table, Text
from metafs.task.classes import positive_class

_TITLE = "Expression by class"


@dataclass(frozen=True)
class Contrast:
    code: int  # of a class
    change: float  # from the other classes


@dataclass(frozen=True)
class Contrasts:
    """What the first cohort showed."""

    classes: list[str]
    by_gene: dict[str, Contrast]
    change_name: str

    def name(self, code: int) -> str:
        return f"{self.classes[code]} vs {self.classes[1 - code] if len(self.classes) == 2 else 'the rest'}"


def expression(cohort: Cohort, caveats: list[str], positive: str | None) -> tuple[Section, Contrasts | None]:
    data = cohort.data
    rows, remarks = testable_samples(cohort, data.y != "")
    names, y = np.unique(data.y[rows], return_inverse=True)
    classes = names.tolist()
    if len(classes) < 2:
        why = f": supply two or more classes for {data.name} with label=COLUMN or samples=SHEET."
        return skipped(_TITLE, why, *cautions(remarks), *reading_remarks(cohort)), None
    found = differences_in(cohort, rows, y)
    changes = found.changes[:, cohort.columns]
    codes = _classes_shown(changes, classes, positive)
    by_gene = {gene.identifier: Contrast(codes[i], changes[codes[i], i]) for i, gene in enumerate(cohort.genes)}
    contrasts = Contrasts(classes, by_gene, cohort.change_name)
    q = adjusted(found.p)
    finding = (
        f"{np.sum(q[cohort.columns] < SIGNIFICANT)} of {len(cohort.genes)} genes differ between the classes of "
        f"{data.name} at an adjusted p below {SIGNIFICANT} ({found.test})."
    )
    if data.label:
        finding += f" The classes come from '{data.label}'."
    values = cohort.panel_values[rows]
    blocks: list[Block] = [
        Text(finding, "finding"),
        *cautions(caveats + remarks),
        *reading_remarks(cohort),
        _table(cohort, contrasts, found, q),
        plots.box_plots("expression box plots", cohort.titles, values, y, classes, cohort.value_name),
        plots.heat_map(cohort.titles, values, y, classes),
    ]
    return Section(_TITLE, blocks), contrasts


def testable_samples(cohort: Cohort, rows: Bools) -> tuple[Bools, list[str]]:
    """The rows without the classes of one sample or one group, which have no spread, and a remark on those."""
    data = cohort.data
    units = data.samples if data.groups is None else data.groups
    lone = [name for name in np.unique(data.y[rows]).tolist() if len(set(units[rows & (data.y == name)])) == 1]
    if not lone:
        return rows, []
    unit = "sample" if data.groups is None else "sample or one group"
    return rows & ~np.isin(data.y, lone), [f"A class of one {unit} cannot be tested, and is left out: {listing(lone)}."]


def differences_in(cohort: Cohort, rows: Bools, y: Ints) -> Differences:
    groups = None if cohort.data.groups is None else cohort.data.groups[rows]
    batches = None if cohort.batches is None else cohort.batches[rows]
    return differences(cohort.values if rows.all() else cohort.values[rows], y, groups, batches)


def _classes_shown(changes: Floats, classes: list[str], positive: str | None) -> Ints:
    """For each gene, the positive class or, where there is none, the class that is farthest from the rest."""
    code = positive_class(classes) if positive is None else classes.index(find(positive, classes, "class"))
    if code is None:
        return np.nan_to_num(np.abs(changes)).argmax(axis=0)
    return np.full(changes.shape[1], code)


def _table(cohort: Cohort, contrasts: Contrasts, found: Differences, q: Floats) -> Table:
    rows: list[list] = []
    for gene, column in zip(cohort.genes, cohort.columns, strict=True):
        contrast, p = contrasts.by_gene[gene.identifier], found.p[column]
        rank = None if np.isnan(p) else int(np.sum(found.p < p)) + 1
        rows.append([gene.identifier, gene.symbol, contrasts.name(contrast.code), contrast.change, p, q[column], rank])
    return Table(
        "expression",
        "Differences between classes",
        ["gene", "symbol", "contrast", cohort.change_name, "p", "adjusted p", "rank by p"],
        rows,
        f"Test: {found.test}. Benjamini-Hochberg values and ranks are over all {np.sum(~np.isnan(found.p)):,} "
        f"testable genes, of which {np.sum(q < SIGNIFICANT):,} have an adjusted p below {SIGNIFICANT}. "
        f"Scale: {cohort.units}.",
        {cohort.change_name: "+.2f", "p": ".2g", "adjusted p": ".2g"},
        plots.MOST_DRAWN,
    )
