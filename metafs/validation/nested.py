"""Nested validation: everything is redone on each outer training fold, then tested on the samples it never saw."""

from dataclasses import dataclass, field, replace

import numpy as np

from metafs.api import Floats
from metafs.search.model import Model
from metafs.search.random_genes import RandomSets
from metafs.search.recipe import Recipe
from metafs.search.training import Selection, Training
from metafs.task.predictions import Answers, Predictions, joined
from metafs.task.task import Task
from metafs.validation.resampling import OuterSplit
from metafs.validation.workers import Advance


@dataclass(frozen=True)
class FoldResult:
    split: OuterSplit
    selection: Selection
    answers: Answers
    rivals: dict[str, Answers] = field(default_factory=dict)
    by_size: dict[int, Answers] = field(default_factory=dict)
    random_scores: Floats | None = None  # (held-out samples, sets of random genes)
    along_search: dict[int, Answers] = field(default_factory=dict)  # by the evaluations spent


def validate_fold(
    task: Task,
    recipe: Recipe,
    split: OuterSplit,
    n_jobs: int | None = 1,
    advance: Advance = lambda _: None,
    comparisons: bool = True,
    by_size: bool = True,
) -> FoldResult:
    training, held_out = Training(recipe, task.take(split.train), split.number), task.take(split.test)
    selection = training.select(n_jobs=n_jobs, advance=advance)

    def ask(model: Model) -> Answers:
        return model.predict(held_out.values(model.needs), held_out.covariates)

    answers = ask(training.model(selection.places))
    if not comparisons:
        return FoldResult(split, selection, answers)
    rivals = {name: ask(model) for name, model in training.rivals(selection).items()}
    at_size = {size: ask(model) for size, model in training.other_sizes(selection).items()} if by_size else {}
    best_then = {spent: selection.search.best_after(spent) for spent in _checkpoints(recipe)}
    asked = {selection.search.improvements[-1].evaluation: answers}
    for tried in best_then.values():
        if tried.evaluation not in asked:
            asked[tried.evaluation] = ask(training.model(np.flatnonzero(tried.mask)))
    along_search = {spent: asked[tried.evaluation] for spent, tried in best_then.items()}
    genes_only, its_selection = training, selection
    if task.covariates is not None:
        genes_only = Training(recipe, replace(task.take(split.train), covariates=None), split.number)
        its_selection = genes_only.select(n_jobs=n_jobs, advance=advance)
        model = genes_only.model(its_selection.places)
        rivals["genes_only"] = model.predict(held_out.values(model.needs))
    random_scores = None
    if task.target.random_sets:
        sets = RandomSets.of(genes_only, task.target.random_sets, len(its_selection.columns))
        random_scores = ask(sets).scores
    return FoldResult(split, selection, answers, rivals, at_size, random_scores, along_search)


def _checkpoints(recipe: Recipe) -> list[int]:
    """10, 30, 100, 300 and so on, and then the budget."""
    if not recipe.optimizer.searches:
        return []
    budget = recipe.settings.budget
    steps = [lead * 10**power for power in range(1, len(str(budget))) for lead in (1, 3)]
    return [*(step for step in steps if step < budget), budget]


def pooled(task: Task, splits: list[OuterSplit], answers: list[Answers]) -> Predictions:
    """One method's answers in all the splits."""
    rows = np.concatenate([split.test for split in splits])
    folds = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
    batches = None if task.batches is None else task.batches[rows]
    return Predictions(joined(answers), rows, task.units[rows], folds, batches)
