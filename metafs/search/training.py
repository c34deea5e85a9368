"""One set of training samples: preprocessed, prefiltered and ready to search. It never holds a held-out sample."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from metafs.api import Classifier, Floats, Folds, FormulaClassifier, Ints, Samples, SearchSpace
from metafs.errors import MetafsError
from metafs.search.contracts import call, checked_gene_scores
from metafs.search.distillation import Distillation
from metafs.search.evaluator import Evaluator, is_ranking
from metafs.search.ledger import Search
from metafs.search.loop import search
from metafs.search.model import Clinical, Model, Refitted
from metafs.search.outliers import NOISIER, outlying
from metafs.search.preprocess import REFERENCE_GENES
from metafs.search.recipe import Recipe
from metafs.search.reference import fit_score, holds_classes
from metafs.search.rehearsal import inner_splits
from metafs.search.scoring import SubsetScorer
from metafs.search.seeds import generator
from metafs.search.values import TrainingValues
from metafs.task.splits import make_folds
from metafs.task.task import Task
from metafs.wording import count

_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30, 50)
_REHEARSAL_FOLDS = 5


@dataclass(frozen=True)
class Selection:
    candidates: Ints  # the prefiltered genes as columns of the full matrix, best first
    search: Search
    accuracy: float  # on the samples that the search saw, so optimistic
    compiled: bool
    adaptations: tuple[str, ...]

    @property
    def columns(self) -> Ints:
        """The panel's genes in the full matrix."""
        return self.candidates[self.search.mask]

    @property
    def places(self) -> Ints:
        """Among the prefiltered genes."""
        return np.flatnonzero(self.search.mask)


class Training:
    """`fold` names the random streams: 0 for all samples, then 1, 2, ... for the outer folds.

    `task` keeps the samples that are learnt from: for a formula, all but the outlying ones.
    """

    def __init__(self, recipe: Recipe, task: Task, fold: int = 0) -> None:
        recipe.check_serves(task.target.kind)
        _check_size(recipe, task)
        why_no_formula = _why_no_formula(recipe, task)
        classifier = recipe.classifier
        is_formula = isinstance(classifier, FormulaClassifier) and why_no_formula is None
        if task.target.sets_cutoff and not is_formula:
            cause = why_no_formula or f"classifier={classifier.name} gives none"
            raise MetafsError(f"sensitivity= and specificity= set the cut-off of a formula, but {cause}.")
        self._notes = [f"The panel has no formula, as {why_no_formula}; it is refitted."] if why_no_formula else []
        if is_formula:
            is_outlying = outlying(task)
            self._notes += [_outlier_note(name) for name in task.samples[is_outlying]]
            task = task.take(np.flatnonzero(~is_outlying))
        self.recipe, self.task, self.fold = recipe, task, fold
        self.target = task.target.for_search()
        # A formula needs no reference genes, so its training values may take their level from all genes.
        references = None if is_formula else REFERENCE_GENES
        outcome = self.target.y if self.target.outputs > 1 else self.target.response[:, 0]
        self.prepared = recipe.preprocess.prepare(
            task.data.X, task.data.scale, task.rows, outcome, references, task.banned
        )
        self.values = TrainingValues(task, self.prepared, for_formula=is_formula)
        splits = []
        if isinstance(classifier, FormulaClassifier) and is_formula:
            splits = inner_splits(task, classifier.folds, self._generator("rehearsal"))
        samples = self.values.samples([np.arange(len(task)), *(train for train, _ in splits)])
        self._genes, self.rank = self._prefiltered(samples[0], is_formula or task.data.symbols is not None)
        self.columns = self.values.allowed[self._genes]
        self.preprocess = self.prepared.steps.only(self.columns)
        self.distillation = None
        if isinstance(classifier, FormulaClassifier) and is_formula:
            self.distillation = Distillation(classifier, self.values, self._genes, samples, splits)

    def _prefiltered(self, samples: Samples, merge_probes: bool) -> tuple[Ints, Floats]:
        """The genes that go on to the search, with the required ones first, and their ranks."""
        prefilter, required = copy(self.recipe.prefilter), self.values.required
        fewest = max(self.recipe.settings.size or 0, len(required))
        if prefilter.keep is not None:
            prefilter.keep = max(prefilter.keep, fewest)
        rng = self._generator("prefilter")
        answer = call(prefilter, prefilter.score_samples, samples, rng)
        if answer is None:
            answer = call(prefilter, prefilter.score, samples.values(np.arange(samples.genes)), samples.y, rng)
        scores = checked_gene_scores(prefilter, answer, samples.genes).copy()
        scores[required] = scores.max()
        genes = self.values.best(scores, prefilter.keep, merge_probes)
        if len(genes) < fewest:  # even genes that the prefilter left out must fill the panel
            genes = self.values.candidates(np.argsort(-scores, kind="stable"), fewest, merge_probes)
        if len(genes) < (self.recipe.settings.size or 0):
            raise MetafsError(f"size={fewest} is more than the {count(len(genes), 'gene')} to choose from.")
        rank, settings = _mean_ranks(scores[genes]), self.recipe.settings
        keeps_them_all = not self.recipe.optimizer.searches and (settings.size or settings.max_genes or np.inf) >= len(
            genes
        )
        return genes if keeps_them_all else self.values.with_steady_genes(genes), rank

    @cached_property
    def X(self) -> Floats:
        """The prefiltered genes' training values."""
        return np.ascontiguousarray(self.task.without_batches(self.prepared.values(self.columns))[0])

    def preprocessed(self, columns: Ints) -> Floats:
        """The training values of any genes, prefiltered or not."""
        return self.prepared.values(columns)

    def scorer(self, run: int, n_jobs: int | None = 1) -> tuple[SubsetScorer, list[str]]:
        """The scorer of a search, and what had to be adapted to so few samples."""
        cv, asked = self.recipe.settings.cv, self.recipe.classifier
        folds = make_folds(cv, self.task.strata, self.task.groups, self._generator("inner split", run))
        fewest = int(folds.train.sum(axis=1).min())
        used = call(asked, asked.adapt, fewest)
        notes = _classifier_notes(asked, used, fewest) + _fold_notes(cv, folds)
        estimator, covariates = self.estimator(fewest), self.values.covariates
        scorer = SubsetScorer(estimator, self.X, self.target.y, folds, n_jobs, covariates, self.task.batches)
        if scorer.pairs is not None and not scorer.pairs.count:
            raise MetafsError("No fold of cv holds a comparable pair of samples. Give fewer folds, as in cv=5.")
        return scorer, notes

    def estimator(self, training_samples: int) -> Any:
        used = call(self.recipe.classifier, self.recipe.classifier.adapt, training_samples)
        if holds_classes(self.target.y):
            return call(used, used.build, self.target.outputs, self._classifier_seed())
        return call(used, used.build_for, self.target.kind, self._classifier_seed())

    def select(
        self, run: int = 0, n_jobs: int | None = 1, advance: Callable[[int], None] = lambda _: None
    ) -> Selection:
        optimizer, space, distillation = self.recipe.optimizer, self._space(run), self.distillation
        if distillation is None:
            scorer, notes = self.scorer(run, n_jobs)
            evaluate = Evaluator(scorer, self.recipe.fitness, self.rank, space.budget)
            found = search(optimizer, space, evaluate, advance)
            accuracy, notes = evaluate.accuracy(found.mask), self._notes + notes
            return Selection(self.columns, found, accuracy, scorer.compiled, tuple(notes))
        found = search(optimizer, space, distillation.evaluate, advance)
        if not optimizer.searches:
            mask = distillation.with_counterweight(found.mask)
            found = replace(found, mask=mask, fitness=float(distillation.evaluate(mask[None]).fitness[0]))
        return Selection(self.columns, found, distillation.accuracy(found.mask), True, tuple(self._notes))

    def _space(self, run: int) -> SearchSpace:
        recipe, genes, required = self.recipe, len(self.columns), len(self.task.required)
        size, most = recipe.settings.size, recipe.settings.max_genes
        classes = max(self.target.outputs, 2)
        fewest = size or 0
        if size is None and self.distillation is not None and recipe.optimizer.searches:
            # Required genes may need others to be compared with.
            usual = max(call(recipe.fitness, recipe.fitness.formula_genes, classes), required + 2, 2)
            size = self.distillation.size(min(most or usual, genes))
            fewest = 0 if recipe.optimizer.keeps_front else size
        most, rng = min(size or most or genes, genes), self._generator("search", run)
        common_sizes = recipe.settings.start_sizes == "common"
        return SearchSpace(self.rank, most, budget_of(recipe), classes, rng, fewest, required, common_sizes)

    def model(self, places: Ints) -> Model:
        """The model on these of the prefiltered genes."""
        if self.distillation is not None:
            return self.distillation.formula(places)
        columns, asked, is_classes = self.columns[places], self.recipe.classifier, holds_classes(self.target.y)
        return Refitted(
            columns=columns,
            needs=self.preprocess.needs(columns, len(self.task.genes)),
            preprocess=self.preprocess.only(places),
            classifier=call(asked, asked.adapt, len(self.task)),
            seed=self._classifier_seed(),
            X=np.column_stack([self.X[:, places], self.values.covariates]),
            y=self.task.target.y if is_classes else self.target.y,
            outputs=self.task.target.outputs,
            filling=self.values.filling,
            link=None if is_classes else self._rehearsed_link(len(places)),
        )

    def _rehearsed_link(self, size: int) -> Any:
        """From an estimator's scores to risks or values, fitted out of fold with the prefilter's top genes anew."""
        scores, covariates = [], self.values.covariates
        for (train, test), genes in self._rehearsals:
            design = np.column_stack([self.task.without_batches(self.values.as_measured(genes[:size]))[0], covariates])
            scores.append(fit_score(self.estimator(len(train)), design[train], self.target.y[train], design[test]))
        tested = np.concatenate([test for (_, test), _ in self._rehearsals])
        return self.task.target.take(tested).link(np.concatenate(scores), covariates[tested])

    @cached_property
    def _rehearsals(self) -> list[tuple[tuple[Ints, Ints], Ints]]:
        splits = inner_splits(self.task, _REHEARSAL_FOLDS, self._generator("rehearsal"))
        samples = self.values.samples([train for train, _ in splits])
        rankings = [self._prefiltered(own, merge_probes=True)[0] for own in samples]
        return list(zip(splits, rankings, strict=True))

    def clinical_model(self) -> Model:
        target, no_genes = self.task.target, self.columns[:0]
        link = target.link(np.zeros((len(self.task), target.outputs)), self.values.covariates)
        return Clinical(no_genes, no_genes, target.outputs, self.values.filling, link)

    def rivals(self, selection: Selection) -> dict[str, Model]:
        """The models that the panel is compared with, by their names in `results.heldout.RIVALS`."""
        rivals, distillation = {}, self.distillation
        if self.task.covariates is not None:
            rivals["clinical"] = self.clinical_model()
        if self.recipe.optimizer.searches and is_ranking(self.rank):
            top = np.arange(len(self.columns)) < len(selection.columns)
            top = top if distillation is None else distillation.with_counterweight(top)
            rivals["top_k"] = self.model(np.flatnonzero(top))
        if distillation is not None:
            rivals["large_model"] = distillation.large_model()
        return rivals

    def other_sizes(self, selection: Selection) -> dict[int, Model]:
        """The panel cut down, or filled up: a formula by forward selection, and else in the prefilter's order."""
        if self.distillation is None:
            order = np.argsort(~selection.search.mask, kind="stable")
        else:
            order = self.distillation.order_from(selection.search.mask, _SIZES[-1])
        sizes = [size for size in _SIZES if len(self.task.required) <= size <= len(order)]
        return {size: self.model(np.sort(order[:size])) for size in sizes}

    def _classifier_seed(self) -> int:
        return int(self._generator("classifier").integers(2**31))

    def _generator(self, purpose: str, run: int = 0) -> np.random.Generator:
        return generator(self.recipe.settings.seed, purpose, self.fold, run)


def budget_of(recipe: Recipe) -> int:
    return recipe.settings.budget if recipe.optimizer.searches else 1


def _check_size(recipe: Recipe, task: Task) -> None:
    for key, most in (("size", recipe.settings.size), ("max_genes", recipe.settings.max_genes)):
        if most is not None and most < len(task.required):
            raise MetafsError(f"{key}={most} leaves no room for the {len(task.required)} genes of require=.")


def _outlier_note(sample: str) -> str:
    return f"The sample {sample} was tested but not learnt from, as it is over {NOISIER} times as noisy as its like."


def _why_no_formula(recipe: Recipe, task: Task) -> str | None:
    """What keeps a classifier that could give a formula from doing so."""
    fitness = recipe.fitness
    if not isinstance(recipe.classifier, FormulaClassifier):
        return None
    if call(fitness, fitness.formula_genes, max(task.target.outputs, 2)) is None:
        return f"fitness={fitness.name} scores the predictions of an estimator"
    if not recipe.preprocess.is_automatic(task.data.scale):
        return "preprocess names a transform or a normalisation of its own"
    return None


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
