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
    rng = generator(seed, "permutation", number)
    task = replace(task, target=task.target.shuffled(task.groups, rng, task.batches))
    splits = resampling.splits(task, seed)
    answers = [validate_fold(task, recipe, split, n_jobs, advance, comparisons=False).answers for split in splits]
    return task.target.measured(pooled(task, splits, answers))[task.target.headline].value


def permutation_test(shuffled: list[float], observed: float) -> Permutation | None:
    if not shuffled:
        return None
    as_good = sum(value >= observed - 1e-12 for value in shuffled)
    return Permutation(p=(1 + as_good) / (1 + len(shuffled)), shuffled=shuffled)
