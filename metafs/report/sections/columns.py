"""The measures that tables give for a method on a dataset."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from metafs.report import measures
from metafs.report.blocks import Cell
from metafs.report.wording import mean_and_spread
from metafs.results.ranking import Entry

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


def _averaged(name: str, title: str, meaning: str, key: str, heldout: bool) -> Column:
    """A held-out field over the seeds, or a search's field over the searches on all samples."""
    values, scale = measures.per_seed if heldout else measures.per_search, 100 if title.endswith("(%)") else 1
    return Column(name, title, meaning, lambda entry: mean_and_spread(values(entry, key), scale), heldout)


_BALANCED = "The mean of the classes' accuracies on samples that nothing was fitted to."
_SEARCHED = "What the searches on all samples scored themselves, so optimistic."
_COLUMNS = (
    _averaged("balanced-accuracy", "Held-out balanced accuracy (%)", _BALANCED, "balanced_accuracy", heldout=True),
    _averaged("heldout-accuracy", "Held-out accuracy (%)", "Held-out samples called right.", "accuracy", heldout=True),
    _averaged("search-accuracy", "Search accuracy (%)", _SEARCHED, "accuracy", heldout=False),
    _averaged("size", "Genes", "The size of the panels found on all samples.", "size", heldout=False),
    _averaged("fold-size", "Genes in outer folds", "The size of the panels that were tested.", "size", heldout=True),
    Column("stability", "Stability", STABILITY, _stability),
    Column("time", "Time (s)", "Wall time of a run, with all its searches and folds.", _seconds),
)


def columns(validated: bool) -> list[Column]:
    """The first is the score that ranks."""
    return [column for column in _COLUMNS if validated or not column.heldout]
