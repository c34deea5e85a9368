"""The permutation test: the whole nested procedure again, on shuffled outcomes."""

from dataclasses import replace

from metafs.results.heldout import Permutation
from metafs.search.recipe import Recipe
from metafs.search.seeds import generator
from metafs.task.task import Task
from metafs.validation.nested import pooled, validate_fold
from metafs.validation.resampling import Resampling
from metafs.validation.workers import Advance


def rerun_shuffled(
    task: Task, recipe: Recipe, resampling: Resampling, n_jobs: int | None, number: int, advance: Advance
) -> float:
    """The held-out headline measure after one shuffle."""
    seed = recipe.settings.seed
    task = replace(task, target=task.target.shuffled(task.groups, generator(seed, "permutation", number)))
    splits = resampling.splits(task, seed)
    answers = [validate_fold(task, recipe, split, n_jobs, advance, comparisons=False).answers for split in splits]
    measures = task.target.measures(pooled(task, splits, answers))
    return next(measure.value for measure in measures if measure.name == task.target.headline)


def permutation_test(shuffled: list[float], observed: float) -> Permutation | None:
    if not shuffled:
        return None
    as_good = sum(value >= observed - 1e-12 for value in shuffled)
    return Permutation(p=(1 + as_good) / (1 + len(shuffled)), shuffled=shuffled)
