"""The default recipe, through the function that every run goes through."""

from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.recipe.rivals import RESAMPLING, SIZES, BySize
from metafs.data.scale import SCALES
from metafs.results.result import Result
from metafs.search.preprocess import Preprocess
from metafs.search.recipe import Recipe
from metafs.task.task import Task
from metafs.validation.run import run

OURS, NOT_PORTABLE, LARGE = "metafs", "metafs, not portable", "large model"
CHOSEN_SIZE, RIDGE = "size chosen", "classifier=ridge"
SIZES_NOT_PORTABLE = (4, 12)


def ours(task: Task) -> dict[str, Any]:
    """By size: AUC for two classes, and balanced accuracy for more. Then two recipes that choose their size."""
    classes = task.target.outputs
    measure = "auc" if classes == 2 else "balanced_accuracy"
    found: dict[str, Any] = {OURS: _by_size(task, SIZES if classes == 2 else (3 * classes,), measure)}
    if classes == 2 and SCALES[task.data.scale].portable:
        found[NOT_PORTABLE] = _by_size(_without_portability(task), SIZES_NOT_PORTABLE, measure)
    for name, config in (CHOSEN_SIZE, {}), (RIDGE, {"classifier": "ridge"}):
        result = _run(task, config)
        found[name] = _figures(result.heldout) | {"genes": float(np.mean([fold.size for fold in result.folds]))}
        if name == CHOSEN_SIZE:
            found[LARGE] = _figures(result.heldout.rivals["large_model"])
    return found


def _run(task: Task, config: dict[str, Any]) -> Result:
    return run(task, Recipe.from_config(config), RESAMPLING, n_jobs=1)


def _figures(heldout: Any) -> dict[str, float]:
    return {name: float(np.mean(heldout.measures[name].by_fold)) for name in ("auc", "balanced_accuracy")}


def _by_size(task: Task, sizes: tuple[int, ...], measure: str) -> BySize:
    return {size: _figures(_run(task, {"size": size}).heldout)[measure] for size in sizes}


def _without_portability(task: Task) -> Task:
    """The log values at a common level over all genes, on a scale that gets free weights and a curve for each gene."""
    prepared = Preprocess().prepare(task.data.X, task.data.scale, references=None)
    levels = prepared.values(np.arange(len(task.genes))) * prepared.steps.spread + prepared.steps.center
    return Task.of(replace(task.data, X=levels, scale="fractions"))
