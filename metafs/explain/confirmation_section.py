"""The report's section that repeats the first cohort's contrasts in a second one."""

import numpy as np

from metafs.api import Bools, Floats, Ints
from metafs.data.messages import listing
from metafs.data.names import ABSENT, positions
from metafs.errors import MetafsError
from metafs.explain import plots
from metafs.explain.cohort import Cohort
from metafs.explain.differential import SIGNIFICANT, Differences, adjusted
from metafs.explain.expression_section import Contrast, Contrasts, differences_in, testable_samples
from metafs.explain.remarks import cautions, reading_remarks, skipped
from metafs.report.blocks import Block, Section, Table, Text
from metafs.task.classes import reference_class
from metafs.wording import count

TITLE = "Confirmation in a second cohort"
_NOT_IN_FIRST = Contrast(0, np.nan)


def skipped_confirmation(lacking: str) -> Section:
    return skipped(TITLE, f": supply {lacking}.")


def on_reused(reused: Bools) -> list[str]:
    if not reused.any():
        return []
    return [f"Left out {count(int(reused.sum()), 'sample')} that took part in choosing the genes."]


def confirmation(cohort: Cohort, reused: Bools, contrasts: Contrasts) -> Section:
    """`reused` marks the samples that are in the first cohort too."""
    name = cohort.data.name
    codes, remarks = _class_codes(cohort, contrasts.classes)
    rows, on_lone_classes = testable_samples(cohort, (codes != ABSENT) & ~reused)
    present, y = np.unique(codes[rows], return_inverse=True)
    if len(present) < 2:
        raise MetafsError(
            f"{name} needs new samples of two or more of the classes {listing(contrasts.classes)}; its labels are "
            f"{listing(sorted(set(cohort.data.y.tolist()) - {''}), 8) or 'absent'}. confirm.label= names their column."
        )
    remarks += on_reused(reused)
    found = differences_in(cohort, rows, y)
    changes = np.full((len(contrasts.classes), len(cohort.genes)), np.nan)
    changes[present] = found.changes[:, cohort.columns]
    table = _table(cohort, contrasts, found, changes)
    confirmed = sum(row[table.columns.index("confirmed")] is True for row in table.rows)
    classes = [contrasts.classes[code] for code in present]
    values = cohort.panel_values[rows]
    blocks: list[Block] = [
        Text(f"{confirmed} of {len(cohort.genes)} genes are confirmed in {rows.sum():,} samples of {name}.", "finding"),
        *cautions(remarks + on_lone_classes),
        *reading_remarks(cohort),
        table,
        plots.box_plots("confirmation box plots", cohort.titles, values, y, classes, cohort.value_name),
    ]
    return Section(TITLE, blocks)


def _table(cohort: Cohort, contrasts: Contrasts, found: Differences, changes: Floats) -> Table:
    p = found.p[cohort.columns]
    over_these, over_all = adjusted(p), adjusted(found.p)[cohort.columns]
    rows: list[list] = []
    for place, gene in enumerate(cohort.genes):
        before = contrasts.by_gene.get(gene.identifier, _NOT_IN_FIRST)
        change = changes[before.code, place]
        is_confirmed = bool(before.change * change > 0 and over_these[place] < SIGNIFICANT)
        figures = [before.change, change, p[place], over_these[place], over_all[place]]
        rows.append([gene.identifier, gene.symbol, contrasts.name(before.code), *figures, is_confirmed])
    formats = dict.fromkeys(("first cohort", cohort.change_name), "+.2f")
    formats |= dict.fromkeys(("p", "adjusted p", "adjusted over all genes"), ".2g")
    caption = (
        f"Test: {found.test}. A gene is confirmed if it changes in the same direction, with p below {SIGNIFICANT} "
        f"after Benjamini-Hochberg adjustment over these genes. Scale: {cohort.units}."
    )
    if contrasts.change_name != cohort.change_name:
        caption += f" The first cohort's figure is its {contrasts.change_name}."
    columns = ["gene", "symbol", "contrast", *formats, "confirmed"]
    title = f"The same contrasts in {cohort.data.name}"
    return Table("confirmation", title, columns, rows, caption, formats, plots.MOST_DRAWN)


def _class_codes(cohort: Cohort, classes: list[str]) -> tuple[Ints, list[str]]:
    """Names are matched, except that two cohorts of one healthy and one other class may call them differently."""
    labels = sorted(set(cohort.data.y.tolist()) - {""})
    codes, remarks = positions(labels, classes), []
    ours, theirs = reference_class(classes), reference_class(labels)
    if ABSENT in codes and ours is not None and theirs is not None:
        codes = np.array([0, 1] if ours == theirs else [1, 0])
        pairs = (f"'{label}' is taken as '{classes[code]}'" for label, code in zip(labels, codes, strict=True))
        remarks.append(f"In {cohort.data.name}, {' and '.join(pairs)}.")
    elif ABSENT in codes:
        remarks.append(f"Other classes are left out: {listing(np.array(labels)[codes == ABSENT].tolist())}.")
    code_of = dict(zip(labels, codes, strict=True))
    return np.array([code_of.get(label, ABSENT) for label in cohort.data.y.tolist()]), remarks
