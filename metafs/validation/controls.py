"""What the batch alone, or the samples' common level alone, would score. Neither is a panel's biology."""

from dataclasses import replace

import numpy as np

from metafs.api import Floats
from metafs.results.heldout import Figures
from metafs.search.levels import level_may_be_biology, sample_levels
from metafs.task.task import Task, codes_of
from metafs.validation.nested import pooled
from metafs.validation.resampling import OuterSplit, Resampling


def controls(task: Task, splits: list[OuterSplit]) -> dict[str, Figures]:
    """By their names in `results.heldout.CONTROLS`."""
    found = {}
    if task.data.batches is not None:
        # As a run that ignored the batches would split the samples and judge them.
        groups, batches = codes_of(task.data.groups), np.unique(task.data.batches, return_inverse=True)[1]
        unaware = replace(
            task,
            target=task.target.within(np.zeros(len(task), dtype=np.int64)),
            batches=None,
            groups=None if groups is None else groups[task.rows],
        )
        membership = np.eye(batches.max() + 1)[batches[task.rows]]
        found["batch"] = _alone(unaware, Resampling().splits(unaware, seed=0), membership)
    if level_may_be_biology(task.data.X, task.data.scale):
        levels = sample_levels(task.X, task.data.scale)
        if levels.any():
            found["level"] = _alone(task, splits, levels[:, None])
    return found


def _alone(task: Task, splits: list[OuterSplit], features: Floats) -> Figures:
    """Held-out figures of least squares on these (samples, features)."""
    answers = []
    for split in splits:
        target = task.target.take(split.train)
        centre = np.average(features[split.train], axis=0, weights=target.weights)
        mean = np.average(target.response, axis=0, weights=target.weights)
        root = np.sqrt(target.weights)[:, None]
        slopes = np.linalg.lstsq(root * (features[split.train] - centre), root * (target.response - mean))[0]
        # Rounded, so that the samples of one batch tie.
        answers.append(target.answers((mean + (features[split.test] - centre) @ slopes).round(9)))
    return Figures(measures=task.target.measured(pooled(task, splits, answers)))
