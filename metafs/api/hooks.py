"""The pluggy hooks. A package joins in through one entry point in the `metafs` group."""

from collections.abc import Iterable
from typing import Any

import pluggy

from metafs.api.arrays import Floats, Ints
from metafs.api.classifier import Classifier, Scorer
from metafs.api.fitness import Fitness
from metafs.api.folds import Folds
from metafs.api.optimizer import BaseOptimizer
from metafs.api.prefilter import Prefilter

hookspec = pluggy.HookspecMarker("metafs")
hookimpl = pluggy.HookimplMarker("metafs")


@hookspec
def metafs_optimizers() -> Iterable[type[BaseOptimizer]] | None:
    """Return the optimizer classes that this package adds."""


@hookspec
def metafs_fitnesses() -> Iterable[type[Fitness]] | None:
    """Return the fitness classes that this package adds."""


@hookspec
def metafs_prefilters() -> Iterable[type[Prefilter]] | None:
    """Return the prefilter classes that this package adds."""


@hookspec
def metafs_classifiers() -> Iterable[type[Classifier]] | None:
    """Return the classifier classes that this package adds."""


@hookspec(firstresult=True)
def metafs_scorer(estimator: Any, X: Floats, y: Ints, folds: Folds) -> Scorer | None:
    """Return a fast stand-in for cross-validating `estimator` on columns of `X`, or None to decline.

    `X` is finite, with samples in rows. `y` holds the class codes 0, 1, ...; a training fold may lack some of them.
    For other targets it holds floats, or the records of `survival_outcome`.
    """
