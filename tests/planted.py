"""Small simulated cohorts in which the informative genes are known."""

import numpy as np

from metafs.search.recipe import Recipe, Validation
from metafs.search.training import Training
from metafs.validation.run import analyse


def planted(samples=60, genes=40, classes=2, informative=(3, 17, 29), shift=2.0, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(samples) % classes
    X = rng.normal(size=(samples, genes))
    for place, gene in enumerate(informative):
        X[:, gene] += shift * (y == place % classes)
    return X, y


def select(X, y, groups=None, **config):
    return Training(Recipe.from_config(config), X, y, groups).select()


def run(X, y, groups=None, n_jobs=1, progress=None, folds=5, repeats=2, **config):
    validation = Validation(folds=folds, repeats=repeats)
    return analyse(Recipe.from_config(config), validation, X, y, groups, n_jobs, progress)


def balanced_accuracy(analysis, y):
    truth = np.concatenate([y[fold.split.test] for fold in analysis.folds])
    correct = np.concatenate([fold.predicted for fold in analysis.folds]) == truth
    return np.mean([correct[truth == label].mean() for label in np.unique(truth)])
