"""The measures that tables give for a method on a dataset."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from metafs.report import measures
from metafs.report.blocks import Cell
from metafs.report.ranking import Entry
from metafs.report.wording import mean_and_spread

STABILITY = "Nogueira's index: 1 for the same genes every time, 0 for random ones."


@dataclass(frozen=True)
class Column:
    name: str
    title: str
    meaning: str
    cell: Callable[[Entry], Cell | None]
    heldout: bool = False


def _stability(entry: Entry) -> Cell | None:
    index = measures.stability(entry)
    return None if math.isnan(index) else Cell(index, f"{index:.2f}")


def _seconds(entry: Entry) -> Cell | None:
    seconds = entry.mean("seconds")
    return None if seconds is None else Cell(seconds, f"{seconds:,.{2 if seconds < 10 else 0}f}")


_COLUMNS = (
    Column(
        "balanced-accuracy",
        "Held-out balanced accuracy (%)",
        "The mean of the classes' accuracies on samples that nothing was fitted to.",
        lambda entry: mean_and_spread(measures.per_seed(entry, "balanced_accuracy"), 100),
        heldout=True,
    ),
    Column(
        "heldout-accuracy",
        "Held-out accuracy (%)",
        "The share of held-out samples classified correctly.",
        lambda entry: mean_and_spread(measures.per_seed(entry, "accuracy"), 100),
        heldout=True,
    ),
    Column(
        "search-accuracy",
        "Search accuracy (%)",
        "What the searches on all samples scored themselves, so optimistic.",
        lambda entry: mean_and_spread(measures.per_search(entry, "accuracy"), 100),
    ),
    Column(
        "size",
        "Genes",
        "The size of the panels found on all samples.",
        lambda entry: mean_and_spread(measures.per_search(entry, "size")),
    ),
    Column(
        "fold-size",
        "Genes in outer folds",
        "The mean size of the panels that the held-out figures are about.",
        lambda entry: mean_and_spread(measures.per_seed(entry, "size")),
        heldout=True,
    ),
    Column("stability", "Stability", STABILITY, _stability),
    Column("time", "Time (s)", "Wall time of a run, with all its searches and folds.", _seconds),
)


def columns(validated: bool) -> list[Column]:
    """The first is the score that ranks."""
    return [column for column in _COLUMNS if validated or not column.heldout]
