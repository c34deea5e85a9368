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
    name: Literal["nested", "cohorts", "none"] = Field(
        "nested", description="nested refits everything in each outer fold; cohorts leaves one cohort out in each"
    )
    folds: int = Field(5, ge=2, le=10_000, description="outer folds")
    repeats: int = Field(2, ge=1, le=1000, description="repeats of the outer split")
    by_size: bool = Field(True, description="also test each panel at other sizes; false speeds up short searches")

    def splits(self, task: "Task", seed: int) -> list[OuterSplit]:
        if self.name == "none":
            return []
        splits = _cohort_splits(task) if self.name == "cohorts" else self._repeated_folds(task, seed)
        for split in splits:
            _check_learnable(task.take(split.train))
            if reason := task.target.take(split.test).why_untestable():
                raise MetafsError(self._untestable(task, split, reason))
        return splits

    def _untestable(self, task: "Task", split: OuterSplit, reason: str) -> str:
        if task.data.cohorts is not None and self.name == "cohorts":
            return f"The cohort {task.data.cohorts[task.rows[split.test[0]]]} has {reason}. Leave its file out."
        return f"Held-out fold {split.fold} has {reason}. Give fewer validation.folds than {self.folds}."

    def _repeated_folds(self, task: "Task", seed: int) -> list[OuterSplit]:
        splits: list[OuterSplit] = []
        for repeat in range(self.repeats):
            folds = make_folds(self.folds, task.strata, task.groups, generator(seed, "outer split", repeat))
            for fold in range(len(folds)):
                splits.append(OuterSplit(len(splits) + 1, repeat + 1, fold + 1, *folds.split(fold)))
        return splits

    def notes(self, splits: list[OuterSplit]) -> list[str]:
        """What had to be adapted to so few samples."""
        folds = folds_in_a_repeat(splits)
        if self.name == "nested" and folds < self.folds:
            return [f"validation.folds was adapted to {folds}, the number of samples or groups."]
        return []


def folds_in_a_repeat(splits: list[OuterSplit]) -> int:
    return max((split.fold for split in splits), default=0)


def _cohort_splits(task: "Task") -> list[OuterSplit]:
    if task.cohorts is None or len(np.unique(task.cohorts)) < 2:
        raise MetafsError("validation=cohorts needs two or more cohorts. Name their folder with cohorts=.")
    splits = []
    for number, cohort in enumerate(np.unique(task.cohorts), 1):
        left_out = task.cohorts == cohort
        # A patient who is also in the left-out cohort must not be learnt from.
        unrelated = ~np.isin(task.units, task.units[left_out])
        splits.append(OuterSplit(number, 1, number, np.flatnonzero(unrelated), np.flatnonzero(left_out)))
    return splits


def _check_learnable(training: "Task") -> None:
    too_few = "Too few samples to validate: holding some out leaves too little to learn from."
    if len(np.unique(training.units)) < 2:
        raise MetafsError(f"{too_few} Only one sample or group is left.")
    try:
        training.target.check_learnable()
    except MetafsError as error:
        raise MetafsError(f"{too_few} {error}") from None
