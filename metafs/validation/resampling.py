"""Which samples are held out in turn."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from metafs.api import Field, Ints
from metafs.api.plugin import Parameters
from metafs.errors import MetafsError
from metafs.search.seeds import generator
from metafs.task.splits import make_folds

if TYPE_CHECKING:
    from metafs.task.task import Task


@dataclass(frozen=True)
class OuterSplit:
    number: int  # from 1, over all repeats
    repeat: int
    fold: int
    train: Ints
    test: Ints


class Resampling(Parameters):
    name: Literal["nested", "none"] = Field("nested", description="nested refits everything in each outer fold")
    folds: int = Field(5, ge=2, le=10_000, description="outer folds")
    repeats: int = Field(2, ge=1, le=1000, description="repeats of the outer split")

    def splits(self, task: "Task", seed: int) -> list[OuterSplit]:
        if self.name == "none":
            return []
        splits: list[OuterSplit] = []
        for repeat in range(self.repeats):
            folds = make_folds(self.folds, task.target.strata, task.groups, generator(seed, "outer split", repeat))
            for fold in range(len(folds)):
                splits.append(OuterSplit(len(splits) + 1, repeat + 1, fold + 1, *folds.split(fold)))
        for split in splits:
            _check_learnable(task.take(split.train))
        return splits

    def notes(self, splits: list[OuterSplit]) -> list[str]:
        """What had to be adapted to so few samples."""
        folds = folds_in_a_repeat(splits)
        if self.name == "nested" and folds < self.folds:
            return [f"validation.folds was adapted to {folds}, the number of samples or groups."]
        return []


def folds_in_a_repeat(splits: list[OuterSplit]) -> int:
    return max((split.fold for split in splits), default=0)


def _check_learnable(training: "Task") -> None:
    too_few = "Too few samples to validate: holding some out leaves too little to learn from."
    if len(np.unique(training.units)) < 2:
        raise MetafsError(f"{too_few} Only one sample or group is left.")
    try:
        training.target.check_learnable()
    except MetafsError as error:
        raise MetafsError(f"{too_few} {error}") from None
