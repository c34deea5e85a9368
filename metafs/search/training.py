"""One set of training samples: preprocessed, prefiltered and ready to search. It never holds a held-out sample."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from metafs.api import Floats, Folds, Ints, SearchSpace
from metafs.data.scale import detect_scale
from metafs.search.contracts import call, checked_gene_scores
from metafs.search.evaluator import Evaluator
from metafs.search.loop import Search, search
from metafs.search.recipe import Recipe
from metafs.search.scoring import SubsetScorer
from metafs.search.seeds import generator
from metafs.task.splits import make_folds


@dataclass(frozen=True)
class Selection:
    columns: Ints  # of the full matrix, in the prefilter's order
    search: Search
    compiled: bool
    adaptations: tuple[str, ...]


class Training:
    """`fold` names the random streams: 0 for all samples, then 1, 2, ... for the outer folds."""

    def __init__(self, recipe: Recipe, X: Floats, y: Ints, groups: Ints | None, fold: int = 0) -> None:
        self.recipe, self.groups, self.fold = recipe, groups, fold
        self.classes, self.y = np.unique(y, return_inverse=True)
        preprocess, values = recipe.preprocess.fit(X, detect_scale(X))
        prefilter = recipe.prefilter
        answer = call(prefilter, prefilter.score, values, self.y, self._generator("prefilter"))
        scores = checked_gene_scores(prefilter, answer, X.shape[1])
        order = np.argsort(-scores, kind="stable")
        self.columns = order[scores[order] > -np.inf][: prefilter.keep]
        self.rank = _mean_ranks(scores[self.columns])
        self.X = np.ascontiguousarray(values[:, self.columns])
        self.preprocess = preprocess.only(self.columns)

    def estimator(self, training_samples: int) -> tuple[Any, list[str]]:
        """The classifier's estimator, and what had to be adapted to so few samples."""
        asked = self.recipe.classifier
        used = call(asked, asked.adapt, training_samples)
        changes = [] if used is asked else [(key, v) for key, v in used.values().items() if v != asked.values()[key]]
        notes = [f"classifier.{key} was adapted to {v} for a training set of {training_samples}." for key, v in changes]
        seed = int(self._generator("classifier").integers(2**31))
        return call(used, used.build, len(self.classes), seed), notes

    def scorer(self, run: int, n_jobs: int | None = 1) -> tuple[SubsetScorer, list[str]]:
        cv = self.recipe.settings.cv
        folds = make_folds(cv, self.y, self.groups, self._generator("inner split", run))
        estimator, notes = self.estimator(int(folds.train.sum(axis=1).min()))
        return SubsetScorer(estimator, self.X, self.y, folds, n_jobs), notes + _fold_notes(cv, folds)

    def select(
        self, run: int = 0, n_jobs: int | None = 1, advance: Callable[[int], None] = lambda _: None
    ) -> Selection:
        recipe = self.recipe
        scorer, notes = self.scorer(run, n_jobs)
        cap = min(recipe.settings.max_genes or len(self.columns), len(self.columns))
        space = SearchSpace(self.rank, cap, budget_of(recipe), len(self.classes), self._generator("search", run))
        found = search(recipe.optimizer, space, Evaluator(scorer, recipe.fitness, self.rank, space.budget), advance)
        return Selection(self.columns[found.mask], found, scorer.compiled, tuple(notes))

    def _generator(self, purpose: str, run: int = 0) -> np.random.Generator:
        return generator(self.recipe.settings.seed, purpose, self.fold, run)


def budget_of(recipe: Recipe) -> int:
    return recipe.settings.budget if recipe.optimizer.searches else 1


def _mean_ranks(scores: Floats) -> Floats:
    _, level, counts = np.unique(scores, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[level]


def _fold_notes(cv: Any, folds: Folds) -> list[str]:
    if isinstance(cv, int) and len(folds) < cv:
        return [f"cv was adapted to {len(folds)} folds, as a training set has no more samples or groups."]
    return []
