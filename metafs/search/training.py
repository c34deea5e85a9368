"""One set of training samples: preprocessed, prefiltered and ready to search. It never holds a held-out sample."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from metafs.api import FormulaClassifier, Ints, SearchSpace
from metafs.errors import MetafsError
from metafs.search.candidates import prefiltered
from metafs.search.contracts import call
from metafs.search.distillation import Distillation
from metafs.search.evaluator import Evaluator, is_ranking
from metafs.search.ledger import Search
from metafs.search.loop import search
from metafs.search.model import Clinical, Model
from metafs.search.outliers import NOISIER, outlying
from metafs.search.preprocess import REFERENCE_GENES
from metafs.search.recipe import Recipe
from metafs.search.rehearsal import inner_splits
from metafs.search.seeds import generator
from metafs.search.values import TrainingValues
from metafs.search.wrapper import Wrapper
from metafs.task.task import Task

_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30, 50)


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
        teacher = classifier if isinstance(classifier, FormulaClassifier) and why_no_formula is None else None
        is_formula = teacher is not None
        if task.target.sets_cutoff and not is_formula:
            cause = why_no_formula or f"classifier={classifier.name} gives none"
            raise MetafsError(f"sensitivity= and specificity= set the cut-off of a formula, but {cause}.")
        self._notes = [f"The panel has no formula, as {why_no_formula}; it is refitted."] if why_no_formula else []
        if is_formula:
            is_outlying = outlying(task)
            self._notes += [_outlier_note(name) for name in task.samples[is_outlying]]
            task = task.take(np.flatnonzero(~is_outlying))
        self.recipe, self.task, self.fold = recipe, task, fold
        self.target, self._generator = task.target.for_search(), partial(_generator, recipe.settings.seed, fold)
        # A formula needs no reference genes, so its training values may take their level from all genes.
        references = None if is_formula else REFERENCE_GENES
        outcome = self.target.y if self.target.outputs > 1 else self.target.response[:, 0]
        data = task.data
        self.prepared = recipe.preprocess.prepare(data.X, data.scale, task.rows, outcome, references, task.banned)
        self.values = TrainingValues(task, self.prepared, for_formula=is_formula)
        splits = [] if teacher is None else inner_splits(task, teacher.folds, self._generator("rehearsal"))
        samples = self.values.samples([np.arange(len(task)), *(train for train, _ in splits)])
        merge_probes = is_formula or data.symbols is not None
        genes, self.rank = prefiltered(recipe, self.values, samples[0], self._generator("prefilter"), merge_probes)
        self.columns = self.values.allowed[genes]
        self.wrapper = Wrapper(recipe, self.values, self.columns, self._generator)
        self.distillation = None if teacher is None else Distillation(teacher, self.values, genes, samples, splits)

    def select(
        self, run: int = 0, n_jobs: int | None = 1, advance: Callable[[int], None] = lambda _: None
    ) -> Selection:
        optimizer, space, distillation = self.recipe.optimizer, self._space(run), self.distillation
        if distillation is None:
            scorer, notes = self.wrapper.scorer(run, n_jobs)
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
            size = self.distillation.rehearsal.size(min(most or usual, genes))
            fewest = 0 if recipe.optimizer.keeps_front else size
        most, rng = min(size or most or genes, genes), self._generator("search", run)
        common_sizes = recipe.settings.start_sizes == "common"
        return SearchSpace(self.rank, most, budget_of(recipe), classes, rng, fewest, required, common_sizes)

    def model(self, places: Ints) -> Model:
        """The model on these of the prefiltered genes."""
        if self.distillation is not None:
            return self.distillation.formula(places)
        return self.wrapper.refitted(places)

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


def budget_of(recipe: Recipe) -> int:
    return recipe.settings.budget if recipe.optimizer.searches else 1


def _generator(seed: int, fold: int, purpose: str, run: int = 0) -> np.random.Generator:
    return generator(seed, purpose, fold, run)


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
