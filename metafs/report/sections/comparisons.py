"""One run's held-out figures: all of them, in each cohort, and beside its rivals and controls."""

from collections.abc import Mapping

from metafs.report.blocks import Block, Cell, Table
from metafs.report.plots import heldout as plots
from metafs.report.wording import Unit
from metafs.results.heldout import CONTROLS, RIVALS, Figures, HeldOut
from metafs.results.result import DataSummary
from metafs.task.measure import Measure

_ALL_COHORTS = "all cohorts"


def every_measure(heldout: HeldOut, data: DataSummary) -> Table:
    rows: list = []
    for measure in heldout.measures.values():
        unit = Unit(measure.name)
        rows.append([unit.heading(), *map(unit.cell, (measure.value, measure.low, measure.high))])
    notes = []
    if "sensitivity" in heldout.measures:
        notes.append(f"The positive class is {data.positive}.")
        if heldout.prevalence is None:
            notes.append("For predictive values, give the run a prevalence, as in prevalence=0.05.")
        else:
            notes.append(f"The predictive values assume a prevalence of {100 * heldout.prevalence:g}%.")
    header = ["Measure", "Value", "95% interval from", "to"]
    return Table("measures", "Every held-out measure", header, rows, " ".join(notes))


def cohorts(heldout: HeldOut, measures: list[str]) -> list[Block]:
    if not heldout.cohorts:
        return []
    rows: dict[str, Figures] = {f"{name} ({cohort.samples:,})": cohort for name, cohort in heldout.cohorts.items()}
    rows[_ALL_COHORTS] = heldout
    caption = "Each cohort's held-out samples, with their number."
    return _compared("cohorts", "In each cohort", rows, _ALL_COHORTS, measures, caption)


def rivals(heldout: HeldOut, measures: list[str]) -> list[Block]:
    own = "genes and covariates" if "clinical" in heldout.rivals else "this method"
    rows: dict[str, Figures] = {own: heldout}
    rows |= {RIVALS[name]: rival for name, rival in heldout.rivals.items()}
    rows |= {CONTROLS[name]: control for name, control in heldout.controls.items()}
    if len(rows) == 1:
        return []
    caption = "The summary has paired tests on the same folds, which are sharper than overlapping intervals."
    return _compared("rivals", "Beside other models", rows, own, measures, caption)


def _compared(
    name: str, title: str, rows: Mapping[str, Figures], overall: str, measures: list[str], caption: str
) -> list[Block]:
    """A forest plot of each measure that methods are tested by, and a table of all."""
    blocks: list[Block] = []
    for measure in measures:
        if rows[overall][measure].by_fold:
            drawn = {label: figures[measure] for label, figures in rows.items() if measure in figures.measures}
            stem = f"run-{name}-{measure}" if blocks else f"run-{name}"
            blocks.append(plots.forest(stem, f"{title}: {Unit(measure).title}", drawn, overall, caption))
    cells: list = [[label, *(_cell(figures.measures.get(m)) for m in measures)] for label, figures in rows.items()]
    header = ["Held out", *(Unit(measure).heading() for measure in measures)]
    return [*blocks, Table(name, title, header, cells, "With 95% intervals.")]


def _cell(measure: Measure | None) -> Cell | None:
    if measure is None:
        return None
    unit = Unit(measure.name)
    alone = unit.cell(measure.value)
    interval = unit.factor * measure.low, unit.factor * measure.high
    return Cell(alone.value, f"{alone.text} ({unit.span(measure.low, measure.high)})", interval=interval)
