"""Panels against the lasso, and against the clinic: python -m benchmarks.outcomes.accuracy COHORTS_FOLDER CACHE"""

import sys
from pathlib import Path

import numpy as np
from scipy import stats

from benchmarks.markdown import table
from benchmarks.outcomes import tasks
from benchmarks.outcomes.lasso import SIZES, lasso
from metafs.search.recipe import Recipe
from metafs.task.task import Task
from metafs.validation.nested import pooled, validate_fold
from metafs.validation.resampling import Resampling
from metafs.validation.run import run


def beside_the_lasso(task: Task, cache: Path) -> list[float]:
    splits = Resampling().splits(task, seed=0)
    figures = list(lasso(task, splits, cache).values())
    for size in SIZES:
        recipe = Recipe.from_config({"size": size})
        answers = [validate_fold(task, recipe, split, comparisons=False).answers for split in splits]
        figures.append(task.target.measured(pooled(task, splits, answers))[task.target.headline].value)
    return figures


def beside_the_clinic(task: Task) -> list[float]:
    heldout = run(task, Recipe.from_config({}), Resampling(), n_jobs=1).heldout
    return [heldout.rivals["clinical"].c_index.value, heldout.rivals["genes_only"].c_index.value, heldout.c_index.value]


def show(columns: list[str], figures: dict[str, list[float]], rival: int) -> None:
    """The table, and each later column's lead over the column `rival`."""
    values = np.array(list(figures.values()))
    rows = figures | {"mean": values.mean(axis=0)}
    print(table(["", *columns], ([name, *(f"{value:.3f}" for value in row)] for name, row in rows.items())), end="\n\n")
    for column in range(rival + 1, len(columns)):
        leads = values[:, column] - values[:, rival]
        low, high = stats.ttest_1samp(leads, 0).confidence_interval()
        print(f"{columns[column]} less {columns[rival]}: {leads.mean():+.3f} ({low:+.3f} to {high:+.3f})\n", flush=True)


if __name__ == "__main__":
    folder, cache = map(Path, sys.argv[1:3])
    columns = [f"{method}, {size}" for method in ("lasso", "metafs") for size in SIZES]
    for kind in (tasks.survival, tasks.drugs):
        show(columns, {name: beside_the_lasso(task, cache) for name, task in kind(folder).items()}, rival=1)
    cancers = {name: beside_the_clinic(task) for name, task in tasks.with_clinic(folder).items()}
    show(["age and stage", "genes", "both"], cancers, rival=0)
