"""One set of training samples: preprocessed, prefiltered and ready to search. It never holds a held-out sample."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from metafs.api import Classifier, Floats, Folds, Ints, SearchSpace
from metafs.search.contracts import call, checked_gene_scores
from metafs.search.evaluator import Evaluator, is_ranking
from metafs.search.loop import Search, search
from metafs.search.model import Model, Refitted
from metafs.search.recipe import Recipe
from metafs.search.scoring import SubsetScorer
from metafs.search.seeds import generator
from metafs.task.splits import make_folds
from metafs.task.task import Task

_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30, 50)


@dataclass(frozen=True)
class Selection:
    columns: Ints  # of the full matrix, in the prefilter's order
    search: Search
    compiled: bool
    adaptations: tuple[str, ...]

    @property
    def places(self) -> Ints:
        """Among the prefiltered genes."""
        return np.flatnonzero(self.search.mask)


class Training:
    """`fold` names the random streams: 0 for all samples, then 1, 2, ... for the outer folds."""

    def __init__(self, recipe: Recipe, task: Task, fold: int = 0) -> None:
        self.recipe, self.task, self.fold = recipe, task, fold
        self.target = task.target.for_search()
        self.prepared = recipe.preprocess.prepare(task.data.X, task.data.scale, task.rows, self.target.y)
        values = self.prepared.values(np.arange(len(task.genes)))
        prefilter = recipe.prefilter
        answer = call(prefilter, prefilter.score, values, self.target.y, self._generator("prefilter"))
        scores = checked_gene_scores(prefilter, answer, len(task.genes))
        order = np.argsort(-scores, kind="stable")
        self.columns = order[scores[order] > -np.inf][: prefilter.keep]
        self.rank = _mean_ranks(scores[self.columns])
        self.X = np.ascontiguousarray(values[:, self.columns])
        self.preprocess = self.prepared.steps.only(self.columns)

    def preprocessed(self, columns: Ints) -> Floats:
        """The training values of any genes, prefiltered or not."""
        return self.prepared.values(columns)

    def scorer(self, run: int, n_jobs: int | None = 1) -> tuple[SubsetScorer, list[str]]:
        """The scorer of a search, and what had to be adapted to so few samples."""
        cv, asked = self.recipe.settings.cv, self.recipe.classifier
        folds = make_folds(cv, self.target.strata, self.task.groups, self._generator("inner split", run))
        fewest = int(folds.train.sum(axis=1).min())
        used = call(asked, asked.adapt, fewest)
        estimator = call(used, used.build, self.target.outputs, self._classifier_seed())
        notes = _classifier_notes(asked, used, fewest) + _fold_notes(cv, folds)
        return SubsetScorer(estimator, self.X, self.target.y, folds, n_jobs), notes

    def select(
        self, run: int = 0, n_jobs: int | None = 1, advance: Callable[[int], None] = lambda _: None
    ) -> Selection:
        recipe = self.recipe
        scorer, notes = self.scorer(run, n_jobs)
        cap = min(recipe.settings.max_genes or len(self.columns), len(self.columns))
        space = SearchSpace(self.rank, cap, budget_of(recipe), self.target.outputs, self._generator("search", run))
        found = search(recipe.optimizer, space, Evaluator(scorer, recipe.fitness, self.rank, space.budget), advance)
        return Selection(self.columns[found.mask], found, scorer.compiled, tuple(notes))

    def model(self, places: Ints) -> Model:
        """The model on these of the prefiltered genes."""
        columns, asked = self.columns[places], self.recipe.classifier
        return Refitted(
            columns=columns,
            needs=self.preprocess.needs(columns, len(self.task.genes)),
            preprocess=self.preprocess.only(places),
            classifier=call(asked, asked.adapt, len(self.task)),
            seed=self._classifier_seed(),
            X=self.X[:, places],
            y=self.task.target.y,
            outputs=self.task.target.outputs,
        )

    def rivals(self, selection: Selection) -> dict[str, Model]:
        """The models that the panel is compared with, by their names in `results.heldout.RIVALS`."""
        if self.recipe.optimizer.searches and is_ranking(self.rank):
            return {"top_k": self.model(np.arange(len(selection.columns)))}
        return {}

    def other_sizes(self, selection: Selection) -> dict[int, Model]:
        """The panel cut down, or filled up, in the prefilter's order."""
        panel_first = np.argsort(~selection.search.mask, kind="stable")
        return {size: self.model(np.sort(panel_first[:size])) for size in _SIZES if size <= len(panel_first)}

    def _classifier_seed(self) -> int:
        return int(self._generator("classifier").integers(2**31))

    def _generator(self, purpose: str, run: int = 0) -> np.random.Generator:
        return generator(self.recipe.settings.seed, purpose, self.fold, run)


def budget_of(recipe: Recipe) -> int:
    return recipe.settings.budget if recipe.optimizer.searches else 1


def _mean_ranks(scores: Floats) -> Floats:
    _, level, counts = np.unique(scores, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[level]


def _classifier_notes(asked: Classifier, used: Classifier, samples: int) -> list[str]:
    if used is asked:
        return []
    changes = {key: value for key, value in used.values().items() if value != asked.values()[key]}
    return [f"classifier.{key} was adapted to {to} for a training set of {samples}." for key, to in changes.items()]


def _fold_notes(cv: Any, folds: Folds) -> list[str]:
    if isinstance(cv, int) and len(folds) < cv:
        return [f"cv was adapted to {len(folds)} folds, as a training set has no more samples or groups."]
    return []
