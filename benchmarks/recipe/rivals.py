"""The rivals, on the folds that a run uses. Each gives its mean figure over the folds, for each size."""

import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
from sklearn.linear_model import RidgeClassifier

from metafs.api import Floats, Ints, roc_area
from metafs.data.scale import SCALES
from metafs.registry import registry
from metafs.search.curves import Curves
from metafs.search.preprocess import Preprocess
from metafs.search.values import USUAL_SPREAD
from metafs.task.task import Task
from metafs.validation.resampling import OuterSplit, Resampling

SIZES = (3, 4, 6, 8, 12, 24)
RESAMPLING = Resampling(folds=5, repeats=2, by_size=False)
LASSO, LASSO_ON_NORMAL_SCORES = "lasso, standardised", "lasso, normal scores"
RANKINGS = {"mRMR": "mrmr", "forward selection": "forward", "top k": "contrast"}
ON_OUR_VALUES = ("lasso", "abess", *RANKINGS)
_GENES_FOR_ABESS = 200  # the best by the filter, which are also our candidates
_HERE = Path(__file__).parent

BySize = dict[int, float]


@dataclass(frozen=True)
class Fold:
    train: Floats
    test: Floats
    y: Ints
    truth: Ints

    @classmethod
    def of(cls, task: Task, split: OuterSplit) -> "Fold":
        """Logged, at a common level and scaled, as for a formula."""
        y, everything = task.target.y, np.arange(len(task.genes))
        prepared = Preprocess().prepare(task.data.X, task.data.scale, split.train, y[split.train], references=None)
        train, test = prepared.values(everything), prepared.steps.apply(task.data.X[split.test], everything)
        return cls(train, test, y[split.train], y[split.test]).only(np.flatnonzero(train.std(axis=0) > 1e-9))

    def only(self, genes: Ints) -> "Fold":
        return replace(self, train=self.train[:, genes], test=self.test[:, genes])

    def standardised(self) -> "Fold":
        spread = self.train.std(axis=0)
        return replace(self, train=self.train / spread, test=self.test / spread)

    def normal_scores(self, scale: str) -> "Fold":
        curves = Curves.fit(self.train, USUAL_SPREAD if scale == "zscores" else None)
        return replace(self, train=curves.apply(self.train), test=curves.apply(self.test))

    def best(self, prefilter: str, keep: int) -> Ints:
        ranking = registry().build("prefilter", {"name": prefilter, "keep": keep})
        return np.argsort(-ranking.score(self.train, self.y, np.random.default_rng(0)), kind="stable")[:keep]

    def figure(self, scores: Floats) -> float:
        """AUC from one score a sample, and balanced accuracy from one a class."""
        if scores.ndim == 1:
            return float(roc_area(scores, self.truth == 1))
        return float(
            np.mean([np.mean(scores[self.truth == code].argmax(axis=1) == code) for code in np.unique(self.truth)])
        )


def rivals(task: Task, abess_python: Path) -> dict[str, BySize]:
    logged = [Fold.of(task, split) for split in RESAMPLING.splits(task, seed=0)]
    classes, lasso = task.target.outputs, ["Rscript", _HERE / "lasso.R"]
    sizes = SIZES if classes == 2 else (3 * classes, 6 * classes)
    bent = [fold.normal_scores(task.data.scale) for fold in logged]
    found = {
        LASSO: _by_program(lasso, [fold.standardised() for fold in logged], sizes, classes),
        LASSO_ON_NORMAL_SCORES: _by_program(lasso, bent, sizes, classes),
    }
    if classes > 2:
        return found
    is_portable = SCALES[task.data.scale].portable
    ours = logged if is_portable else bent
    found["lasso"] = _by_program(lasso, ours, sizes, classes) if is_portable else found[LASSO_ON_NORMAL_SCORES]
    screened = [fold.only(fold.best("contrast", _GENES_FOR_ABESS)) for fold in ours]
    found["abess"] = _by_program([abess_python, _HERE / "abess_peer.py"], screened, sizes, classes)
    return found | {name: _by_ranking(prefilter, ours) for name, prefilter in RANKINGS.items()}


def _by_program(command: list, folds: list[Fold], sizes: tuple[int, ...], classes: int) -> BySize:
    with tempfile.TemporaryDirectory() as folder:
        problems, answers = Path(folder, "problems"), Path(folder, "scores")
        with problems.open("wb") as file:
            for fold in folds:
                shape = [len(fold.train), len(fold.test), fold.train.shape[1], classes]
                for part in (shape, fold.train.T, fold.test.T, fold.y):
                    np.ascontiguousarray(part, dtype=float).tofile(file)
        subprocess.run([*command, problems, answers, *map(str, (len(folds), *sizes))], check=True)
        with answers.open("rb") as file:
            figures = [[fold.figure(_read_scores(file, len(fold.test), classes)) for _ in sizes] for fold in folds]
    return dict(zip(sizes, np.mean(figures, axis=0).tolist(), strict=True))


def _read_scores(file: BinaryIO, samples: int, classes: int) -> Floats:
    if classes == 2:
        return np.fromfile(file, count=samples)
    return np.fromfile(file, count=samples * classes).reshape(classes, samples).T


def _by_ranking(prefilter: str, folds: list[Fold]) -> BySize:
    """The best genes under `classifier=ridge`."""
    figures = []
    for fold in folds:
        order, ridge = fold.best(prefilter, max(SIZES)), RidgeClassifier(alpha=60, class_weight="balanced")
        panels = (fold.only(order[:size]) for size in SIZES)
        figures.append([own.figure(ridge.fit(own.train, own.y).decision_function(own.test)) for own in panels])
    return dict(zip(SIZES, np.mean(figures, axis=0).tolist(), strict=True))
