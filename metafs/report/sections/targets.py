"""What the report shows for one kind of target only."""

from collections.abc import Callable
from dataclasses import dataclass

from metafs.report.blocks import Block
from metafs.report.plots.axes import Shown
from metafs.report.plots.continuous import scatter
from metafs.report.sections import classes, survival
from metafs.results.ranking import Entry


@dataclass(frozen=True)
class View:
    of_run: Callable[[Entry], list[Block]]  # for the held-out results of one run
    of_methods: Callable[[str, Shown], list[Block]]  # for the methods on one dataset


VIEWS = {
    "classes": View(classes.of_run, classes.of_methods),
    "survival": View(survival.of_run, survival.of_methods),
    "continuous": View(lambda entry: [scatter("run", [entry])], lambda name, shown: [scatter(name, list(shown))]),
}
