"""Files whose classes differ only in a factor on whole samples, or also in one marker."""

from collections.abc import Callable

import numpy as np

from metafs.api import Floats
from metafs.search.recipe import Recipe
from metafs.search.training import Training
from metafs.task.task import Task

CLASSIFIERS = ("formula", "ridge", "knn", "svm", "nb", "lda", "dt", "rf")
TRAINED, TESTED = 48, 100

Measure = Callable[[Floats, np.random.Generator], Floats]


def _sometimes_missing(amounts: Floats, rng: np.random.Generator) -> Floats:
    return np.where(np.log2(amounts) + rng.normal(size=amounts.shape) > 5.5, 1e4 * amounts, np.nan)


def _per_million(amounts: Floats, rng: np.random.Generator, lengths: Floats | float = 1.0) -> Floats:
    reads = rng.poisson(amounts / 10) / lengths
    return 1e6 * reads / reads.sum(axis=1, keepdims=True) * amounts.shape[1] / 20_000


def _tpm(amounts: Floats, rng: np.random.Generator) -> Floats:
    return _per_million(amounts, rng, rng.lognormal(0, 0.7, amounts.shape[1]))


# How amounts of about 2**7 become a file, and the spread of their log2 between patients.
ARTEFACTS: dict[str, tuple[Measure, float]] = {
    "counts": (lambda amounts, rng: rng.poisson(amounts), 0.4),
    "counts with Poisson noise alone": (lambda amounts, rng: rng.poisson(amounts), 0.0),
    "low counts": (lambda amounts, rng: rng.poisson(amounts / 80), 0.4),
    "fractional counts": (lambda amounts, rng: rng.poisson(amounts / 20) * rng.uniform(0.9, 1.1, amounts.shape), 0.4),
    "log2 of counts plus 1": (lambda amounts, rng: np.log2(rng.poisson(amounts / 20) + 1).round(3), 0.4),
    "counts per million": (_per_million, 0.4),
    "log2 of TPM plus 1": (lambda amounts, rng: np.log2(_tpm(amounts, rng) + 1).round(3), 0.4),
    "TPM": (_tpm, 0.4),
    "array loading": (lambda amounts, rng: amounts, 0.4),
    "loading over background noise": (lambda amounts, rng: amounts + rng.normal(0, 50, amounts.shape), 0.4),
    "logs of loading over a background": (lambda amounts, rng: np.log2(amounts + rng.gamma(25, 2, amounts.shape)), 0.4),
    "loading, floored and saturated": (lambda amounts, rng: amounts.clip(50, 4000), 0.4),
    "missing below a limit": (lambda amounts, rng: np.where(amounts > 50, 1e4 * amounts, np.nan), 0.4),
    "missing more often when faint": (_sometimes_missing, 0.4),
    "shifted logs": (lambda amounts, rng: np.log2(amounts), 0.4),
    "shifted logs with a floor": (lambda amounts, rng: np.log2(amounts).clip(6), 0.4),
}


def simulated(
    artefact: str, genes: int, factor: float, marker: bool, seed: int, samples: int = TRAINED + TESTED
) -> Task:
    """The marker, if there is one, is the first gene: a bright one that is eight times as high in the deep class."""
    rng, (measure, spread) = np.random.default_rng([seed, genes]), ARTEFACTS[artefact]
    y = np.arange(samples) % 2
    logs = rng.normal(7, 2, genes) + rng.normal(0, spread, (samples, genes))
    if marker:
        logs[:, 0] = 8 + 3 * y + rng.normal(0, 0.4, samples)
    levels = (y - 0.5) * np.log2(factor) + rng.normal(0, 0.2, samples)
    return Task.from_arrays(measure(2 ** (logs + levels[:, None]), rng).astype(float), y)


def held_out(task: Task, classifier: str) -> tuple[float, bool]:
    """The accuracy on the samples after the first TRAINED, and whether the panel has the first gene."""
    small_forest = {"name": "rf", "n_estimators": 10} if classifier == "rf" else classifier
    training = Training(Recipe.from_config({"classifier": small_forest, "budget": 300}), task.take(np.arange(TRAINED)))
    model, new = training.model(training.select().places), task.take(np.arange(TRAINED, len(task)))
    return float(np.mean(model.predict(new.values(model.needs)).calls == new.target.y)), 0 in model.columns
