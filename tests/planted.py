"""Small simulated cohorts in which the informative genes are known."""

import numpy as np

from metafs.search.recipe import Recipe
from metafs.search.training import Training
from metafs.task.task import Task
from metafs.validation.resampling import Resampling
from metafs.validation.run import run as run_task


def planted(samples=60, genes=40, classes=2, informative=(3, 17, 29), shift=2.0, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(samples) % classes
    X = rng.normal(size=(samples, genes))
    for place, gene in enumerate(informative):
        X[:, gene] += shift * (y == place % classes)
    return X, y


def select(X, y, groups=None, **config):
    return Training(Recipe.from_config(config), Task.from_arrays(X, y, groups)).select()


def run(X, y, groups=None, n_jobs=1, progress=None, folds=5, repeats=2, **config):
    """The result names each gene by its column."""
    task = Task.from_arrays(X, y, groups)
    return run_task(task, Recipe.from_config(config), Resampling(folds=folds, repeats=repeats), n_jobs, progress)


def balanced_accuracy(result):
    """Counted afresh from the stored predictions."""
    truth = np.concatenate([fold.truth for fold in result.folds])
    correct = np.concatenate([fold.predicted for fold in result.folds]) == truth
    return np.mean([correct[truth == label].mean() for label in np.unique(truth)])


def findings(result):
    return {key: value for key, value in result.stored().items() if key not in ("id", "created", "seconds")}
