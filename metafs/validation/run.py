"""A whole run: the outer folds, the searches on all samples, and the reruns on shuffled labels."""

import time
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from threadpoolctl import threadpool_limits

from metafs.api import Floats, Ints
from metafs.errors import MetafsError
from metafs.search.recipe import Recipe, Validation
from metafs.search.seeds import generator
from metafs.search.training import Selection, Training, budget_of
from metafs.task.intervals import balanced_by_fold
from metafs.validation.nested import FoldResult, OuterSplit, outer_splits, shuffled_labels, validate_fold
from metafs.validation.workers import Advance, map_searches


class Progress:
    """Hears how a run is going. `advance` is called from several threads."""

    def begin(self, evaluations: int) -> None:
        """The run will spend this many evaluations."""

    def advance(self, evaluations: int) -> None:
        """This many more are spent."""

    def say(self, message: str) -> None:
        """Something that the user should know now."""


@dataclass(frozen=True)
class Analysis:
    training: Training  # on all samples
    runs: list[Selection]
    folds: list[FoldResult]
    shuffled: list[float]  # held-out balanced accuracy of each rerun on shuffled labels
    adaptations: list[str]

    @property
    def panel(self) -> Selection:
        return max(self.runs, key=lambda run: (run.search.fitness, -len(run.columns)))


def analyse(
    recipe: Recipe,
    validation: Validation,
    X: Floats,
    labels: np.ndarray,
    group_names: np.ndarray | None = None,
    n_jobs: int | None = -1,
    progress: Progress | None = None,
) -> Analysis:
    progress, settings = progress or Progress(), recipe.settings
    classes, y = np.unique(labels, return_inverse=True)
    groups = None if group_names is None else np.unique(group_names, return_inverse=True)[1]
    if len(classes) < 2:
        raise MetafsError(f"Only one class ('{classes[0]}'): there is nothing to tell apart.")
    splits = outer_splits(validation, y, groups, settings.seed)
    if settings.permutations and not splits:
        raise MetafsError("permutations needs validation=nested, as it tests the held-out accuracy.")
    evaluations = budget_of(recipe) * (settings.runs + len(splits) * (1 + settings.permutations))
    # One BLAS thread keeps sums in one order, and so results equal, at any number of workers.
    with threadpool_limits(limits=1):
        training = Training(recipe, X, y, groups)
        _announce_slow_path(training, evaluations, n_jobs, progress)
        progress.begin(evaluations)
        jobs: list[Any] = [partial(training.select, run, n_jobs) for run in range(settings.runs)]
        jobs += [partial(validate_fold, recipe, X, y, groups, split, n_jobs) for split in splits]
        done = map_searches(lambda job, advance: job(advance), jobs, n_jobs, progress.advance)
        rerun = partial(_rerun_shuffled, recipe, validation, X, y, groups, n_jobs)
        shuffled = map_searches(rerun, range(settings.permutations), n_jobs, progress.advance)
    runs, folds = done[: settings.runs], done[settings.runs :]
    notes = _split_notes(recipe, validation, splits, classes, y)
    notes += [note for selection in [*runs, *(fold.selection for fold in folds)] for note in selection.adaptations]
    return Analysis(training, runs, folds, shuffled, list(dict.fromkeys(notes)))


def _announce_slow_path(training: Training, evaluations: int, n_jobs: int | None, progress: Progress) -> None:
    scorer, _ = training.scorer(run=0)
    if not scorer.compiled:
        genes = len(training.columns)
        typical = np.arange(genes) < min(training.recipe.settings.max_genes or genes, 20)
        scorer.predict(typical[None], False)  # the first fit also pays for imports
        started = time.perf_counter()
        scorer.predict(typical[None], False)
        minutes = (time.perf_counter() - started) * evaluations / effective_n_jobs(n_jobs) / 60
        estimate = f"about {minutes:,.0f} min" if minutes >= 1 else f"about {max(minutes * 60, 1):.0f} s"
        progress.say(
            f"Slow path: no compiled scorer takes this '{training.recipe.classifier.name}', so scikit-learn scores "
            f"{evaluations:,} subsets on {effective_n_jobs(n_jobs)} core(s). Estimated time: {estimate}."
        )


def _rerun_shuffled(
    recipe: Recipe,
    validation: Validation,
    X: Floats,
    y: Ints,
    groups: Ints | None,
    n_jobs: int | None,
    number: int,
    advance: Advance,
) -> float:
    y = shuffled_labels(y, groups, generator(recipe.settings.seed, "permutation", number))
    splits = outer_splits(validation, y, groups, recipe.settings.seed)
    folds = [validate_fold(recipe, X, y, groups, split, n_jobs, advance, comparisons=False) for split in splits]
    truth = np.concatenate([y[split.test] for split in splits])
    correct = np.concatenate([fold.predicted for fold in folds]) == truth
    return float(balanced_by_fold(correct, truth, np.zeros_like(truth))[0])


def _split_notes(
    recipe: Recipe, validation: Validation, splits: list[OuterSplit], classes: np.ndarray, y: Ints
) -> list[str]:
    outer = max((split.fold for split in splits), default=0)
    notes = [f"validation.folds was adapted to {outer}, the number of samples or groups."] * (
        0 < outer < validation.folds
    )
    folds = max(outer, recipe.settings.cv if isinstance(recipe.settings.cv, int) else 0)
    small = [f"{name} ({count})" for name, count in zip(classes, np.bincount(y), strict=True) if count < folds]
    if small:
        notes.append(
            f"Splits were adapted to classes with fewer samples than the {folds} folds, "
            f"so some folds test none of: {', '.join(small)}."
        )
    return notes
