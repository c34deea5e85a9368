"""One run's held-out figures: all of them, in each cohort, and beside its rivals and controls."""

from collections.abc import Mapping

from metafs.report.blocks import Block, Cell, Table
from metafs.report.plots import heldout as plots
from metafs.report.wording import Unit
from metafs.results.heldout import CONTROLS, RIVALS, Figures, HeldOut
from metafs.results.result import DataSummary
from metafs.task.measure import Measure

_OWN, _ALL_COHORTS = "this method", "all cohorts"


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
    rows: dict[str, Figures] = {_OWN: heldout}
    rows |= {RIVALS[name]: rival for name, rival in heldout.rivals.items()}
    rows |= {CONTROLS[name]: control for name, control in heldout.controls.items()}
    if len(rows) == 1:
        return []
    caption = "All on the same folds. The summary has the paired tests, which are sharper than these intervals."
    return _compared("rivals", "Beside other models", rows, _OWN, measures, caption)


def _compared(
    name: str, title: str, rows: Mapping[str, Figures], overall: str, measures: list[str], caption: str
) -> list[Block]:
    """A forest plot of the first of the measures, and a table of all."""
    drawn = {label: figures[measures[0]] for label, figures in rows.items() if measures[0] in figures.measures}
    cells: list = [[label, *(_cell(figures.measures.get(m)) for m in measures)] for label, figures in rows.items()]
    header = ["Held out", *(Unit(measure).heading() for measure in measures)]
    table = Table(name, title, header, cells, "With 95% intervals.")
    return [plots.forest(f"run-{name}", title, drawn, overall, caption), table]


def _cell(measure: Measure | None) -> Cell | None:
    if measure is None:
        return None
    unit = Unit(measure.name)
    alone = unit.cell(measure.value)
    return Cell(alone.value, f"{alone.text} ({unit.span(measure.low, measure.high)})")
