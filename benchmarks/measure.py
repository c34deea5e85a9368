"""What the speed benchmarks share: a row of the table, timing, and the data."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import metafs
from metafs.api import Bools, Floats, Ints
from metafs.registry import registry
from metafs.search.recipe import Recipe
from metafs.search.training import Training
from metafs.task.splits import make_folds
from metafs.task.task import Task

Splits = list[tuple[Ints, Ints]]


@dataclass(frozen=True)
class Row:
    work: str
    value: float
    target: float | None
    detail: str
    unit: str = "x"  # A speed-up should reach its target; any other unit should stay below it.

    @property
    def met(self) -> bool:
        return self.target is None or (self.value >= self.target if self.unit == "x" else self.value < self.target)


@dataclass(frozen=True)
class Options:
    datasets: tuple[str, ...]
    relieff: tuple[str, ...]
    peers: str | None


def timed(work: Callable[..., Any], *arguments: Any, **keywords: Any) -> tuple[float, Any]:
    start = time.process_time()
    result = work(*arguments, **keywords)
    return time.process_time() - start, result


def duration(seconds: float) -> str:
    scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{seconds * scale:.{1 if seconds * scale < 10 else 0}f} {unit}"


def short_name(dataset: str) -> str:
    return Path(dataset).stem.lower()


@cache
def top_genes(dataset: str, keep: int) -> tuple[Floats, Ints]:
    """The matrix that a search sees: preprocessed as by default, and cut to the best genes by signal to noise."""
    data = metafs.load(dataset)
    recipe = Recipe.from_config({"classifier": "ridge", "prefilter": {"name": "snr", "keep": keep}})
    training = Training(recipe, Task.of(data))
    return training.wrapper.X, training.target.y


def simulated(samples: int, genes: int) -> tuple[Floats, Ints]:
    """Two overlapping classes of standardised genes."""
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=samples)
    X = rng.normal(size=(samples, genes)) + y[:, None] * rng.normal(scale=0.6, size=genes)
    return (X - X.mean(axis=0)) / X.std(axis=0), y


def estimator_of(classifier: str, y: Ints) -> Any:
    return registry().build("classifier", classifier).build(int(y.max()) + 1, 0)


def splits_of(cv: int | str, y: Ints) -> Splits:
    folds = make_folds(cv, y, None, np.random.default_rng(0))
    return [folds.split(fold) for fold in range(len(folds))]


def distinct_subsets(count: int, genes: int, size: int) -> Bools:
    rng = np.random.default_rng(size)
    masks = np.unique(rng.permuted(np.tile(np.arange(genes) < size, (count, 1)), axis=1), axis=0)
    return rng.permutation(masks)
