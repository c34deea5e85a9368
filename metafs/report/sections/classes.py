"""The held-out results of runs on classes."""

from metafs.report.blocks import Block, Table
from metafs.report.class_calls import ClassCalls
from metafs.report.plots import classes as plots
from metafs.report.plots.axes import Shown
from metafs.results.ranking import Entry


def of_run(entry: Entry) -> list[Block]:
    calls = ClassCalls(entry)
    blocks: list[Block] = [plots.confusion("run", [entry]), plots.roc("run", {entry: 0}), _by_class(calls)]
    if calibration := entry.heldouts[0].calibration:
        blocks.append(plots.calibration(calibration, None if calls.positive is None else calls.names[calls.positive]))
    return blocks


def of_methods(name: str, shown: Shown) -> list[Block]:
    return [plots.roc(name, shown), plots.confusion(name, list(shown))]


def _by_class(calls: ClassCalls) -> Table:
    rows: list = [
        [calls.names[code], 100 * recall, calls.area([code]), *counts]
        for code, counts in enumerate(calls.confusion())
        if (recall := calls.recall(code)) is not None
    ]
    header = ["True class", "Sensitivity (%)", "AUC", *(f"Called {name}" for name in calls.names)]
    caption = (
        "" if calls.batches is None else "Sensitivity and AUC are within batches or cohorts; the counts are plain."
    )
    return Table("classes", "By class", header, rows, caption, {"Sensitivity (%)": ".1f", "AUC": ".2f"})
