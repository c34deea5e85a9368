"""The report's sections on expression by class, and on its confirmation in a second cohort."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from metafs.api import Bools, Floats, Ints
from metafs.data.messages import listing
from metafs.errors import MetafsError, unknown
from metafs.explain import plots
from metafs.explain.cohort import Cohort
from metafs.explain.differential import Differences, adjusted, differences
from metafs.report.blocks import Block, Section, Table, Text
from metafs.results.predict.matching import ABSENT, positions
from metafs.results.predict.performance import healthy_class, usual_positive

_EXPRESSION, _CONFIRMATION = "Expression by class", "Confirmation in a second cohort"
_CHANGE = "log2 fold change"


@dataclass(frozen=True)
class Contrasts:
    """What the first cohort showed: for each gene, a class and its change from the others."""

    classes: list[str]
    by_gene: dict[str, tuple[int, float]]

    def name(self, code: int) -> str:
        return f"{self.classes[code]} vs {self.classes[1 - code] if len(self.classes) == 2 else 'the rest'}"


def expression(cohort: Cohort, caveat: str | None, positive: str | None) -> tuple[Section, Contrasts | None]:
    labelled = cohort.data.y != ""
    names, y = np.unique(cohort.data.y[labelled], return_inverse=True)
    classes = names.tolist()
    if len(classes) < 2:
        line = f"Skipped: supply two or more classes for {cohort.data.name} with label=COLUMN or samples=SHEET."
        return Section(_EXPRESSION, [Text(line), *reading_remarks(cohort)]), None
    found = _test(cohort, labelled, y)
    changes, p, q = found.changes[:, cohort.columns], found.p[cohort.columns], adjusted(found.p)[cohort.columns]
    if positive is not None:
        codes = np.repeat(positions([positive], classes), len(p))
        if codes[0] == ABSENT:
            raise unknown("class", positive, classes)
    elif len(classes) == 2:
        codes = np.full(len(p), usual_positive(classes))
    else:
        codes = np.nan_to_num(np.abs(changes)).argmax(axis=0)
    change = changes[codes, np.arange(len(p))]
    contrasts = Contrasts(classes, {gene.identifier: (codes[i], change[i]) for i, gene in enumerate(cohort.genes)})
    tested, titles = np.sum(~np.isnan(found.p)), [gene.title for gene in cohort.genes]
    table = Table(
        "expression",
        "Differences between classes",
        ["gene", "symbol", "contrast", _CHANGE, "p", "adjusted p", "rank by p"],
        [
            [gene.identifier, gene.symbol, contrasts.name(codes[i]), change[i], p[i], q[i], _rank(p[i], found.p)]
            for i, gene in enumerate(cohort.genes)
        ],
        f"Test: {found.test}. Benjamini-Hochberg values and ranks are over all {tested:,} testable genes. "
        f"Values are {cohort.units}.",
        {_CHANGE: "+.2f", "p": ".2g", "adjusted p": ".2g"},
        plots.MOST_DRAWN,
    )
    finding = (
        f"{np.sum(q < 0.05)} of {len(q)} genes differ between the classes of {cohort.data.name} at an adjusted "
        f"p below 0.05 ({found.test})."
    )
    if cohort.data.label:
        finding += f" The classes come from '{cohort.data.label}'."
    values = cohort.panel_values[labelled]
    blocks: list[Block] = [
        Text(finding, "finding"),
        *([Text(caveat, "caution")] if caveat else []),
        *reading_remarks(cohort),
        table,
        plots.box_plots("expression box plots", titles, values, y, classes),
        plots.heat_map(titles, values, y, classes),
    ]
    return Section(_EXPRESSION, blocks), contrasts


def confirmation(cohort: Cohort | None, reused: Bools | None, contrasts: Contrasts | None) -> Section:
    if cohort is None or reused is None or contrasts is None:
        need = "a second cohort of the same classes with confirm=FILE" if cohort is None else "the first one's classes"
        return Section(_CONFIRMATION, [Text(f"Skipped: supply {need}.")])
    name = cohort.data.name
    if reused.all():
        raise MetafsError(f"confirm={name} holds only samples that the genes were chosen on, so it confirms nothing.")
    codes, remarks = _class_codes(cohort, contrasts.classes)
    rows = (codes != ABSENT) & ~reused
    present, y = np.unique(codes[rows], return_inverse=True)
    if len(present) < 2:
        raise MetafsError(
            f"{name} needs new samples of two or more of the classes {listing(contrasts.classes)}; its labels are "
            f"{listing(sorted(set(cohort.data.y.tolist()) - {''}), 8) or 'absent'}. confirm.label= names their column."
        )
    if reused.any():
        remarks.append(f"{reused.sum():,} sample(s) that took part in choosing the genes are left out.")
    found = _test(cohort, rows, y)
    changes = np.full((len(contrasts.classes), len(cohort.genes)), np.nan)
    changes[present] = found.changes[:, cohort.columns]
    p, over_all = found.p[cohort.columns], adjusted(found.p)[cohort.columns]
    lines: list[list[Any]] = []
    for gene, here, *tests in zip(cohort.genes, changes.T, p, adjusted(p), over_all, strict=True):
        code, before = contrasts.by_gene.get(gene.identifier, (0, np.nan))
        confirmed = bool(before * here[code] > 0 and tests[1] < 0.05)
        lines.append([gene.identifier, gene.symbol, contrasts.name(code), before, here[code], *tests, confirmed])
    figures = dict.fromkeys(("first cohort", _CHANGE), "+.2f")
    figures |= dict.fromkeys(("p", "adjusted p", "adjusted over all genes"), ".2g")
    caption = (
        f"Test: {found.test}. A gene is confirmed if it changes in the same direction, with p below 0.05 after "
        f"Benjamini-Hochberg adjustment over these genes. Values are {cohort.units}."
    )
    columns = ["gene", "symbol", "contrast", *figures, "confirmed"]
    finding = (
        f"{sum(line[-1] for line in lines)} of {len(lines)} genes are confirmed in {rows.sum():,} samples of {name}."
    )
    titles, classes = [gene.title for gene in cohort.genes], [contrasts.classes[code] for code in present]
    blocks: list[Block] = [
        Text(finding, "finding"),
        *(Text(remark, "caution") for remark in remarks),
        *reading_remarks(cohort),
        Table("confirmation", f"The same contrasts in {name}", columns, lines, caption, figures, plots.MOST_DRAWN),
        plots.box_plots("confirmation box plots", titles, cohort.panel_values[rows], y, classes),
    ]
    return Section(_CONFIRMATION, blocks)


def reading_remarks(cohort: Cohort) -> list[Text]:
    names = [gene.title for gene in cohort.absent]
    lines = [Text(f"Not measured in {cohort.data.name}: {listing(names, 50)}.", "caution")] if names else []
    pairs = zip(cohort.genes, cohort.data.genes[cohort.columns].tolist(), strict=True)
    probes = [f"{gene.title} by {name}" for gene, name in pairs if name not in (gene.identifier, gene.symbol)]
    if probes:
        lines.append(Text(f"Matched by name, taking the brightest of several probes: {listing(probes, 50)}."))
    if cohort.data.notes:
        lines.append(Text(f"Reading {cohort.data.name}: {' '.join(cohort.data.notes)}"))
    return lines


def _test(cohort: Cohort, rows: Bools, y: Ints) -> Differences:
    groups = cohort.data.groups
    return differences(
        cohort.values if rows.all() else cohort.values[rows], y, None if groups is None else groups[rows]
    )


def _rank(p: float, every: Floats) -> int | None:
    return None if np.isnan(p) else int(np.sum(every < p)) + 1


def _class_codes(cohort: Cohort, classes: list[str]) -> tuple[Ints, list[str]]:
    """Names are matched, except that two cohorts of one healthy and one other class may call them differently."""
    labels = sorted(set(cohort.data.y.tolist()) - {""})
    codes, remarks = positions(labels, classes), []
    ours, theirs = healthy_class(classes), healthy_class(labels)
    if ABSENT in codes and ours is not None and theirs is not None:
        codes = np.array([0, 1] if ours == theirs else [1, 0])
        pairs = (f"'{label}' is taken as '{classes[code]}'" for label, code in zip(labels, codes, strict=True))
        remarks = [f"In {cohort.data.name}, {' and '.join(pairs)}."]
    elif ABSENT in codes:
        remarks = [f"Other classes are left out: {listing([n for n, c in zip(labels, codes, strict=True) if c < 0])}."]
    code_of = dict(zip(labels, codes, strict=True))
    return np.array([code_of.get(label, ABSENT) for label in cohort.data.y.tolist()]), remarks
