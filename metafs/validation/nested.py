"""Nested validation: everything is redone on each outer training fold, then tested on the samples it never saw."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from metafs.api import Bools, Floats, Ints
from metafs.errors import MetafsError
from metafs.search.recipe import Recipe, Validation
from metafs.search.reference import fit_predict, gives_probabilities
from metafs.search.seeds import generator
from metafs.search.training import Selection, Training
from metafs.task.splits import make_folds

PANEL_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30, 50)


@dataclass(frozen=True)
class OuterSplit:
    number: int  # from 1, over all repeats
    repeat: int
    fold: int
    train: Ints
    test: Ints


@dataclass(frozen=True)
class FoldResult:
    split: OuterSplit
    selection: Selection
    predicted: Ints
    scores: Floats  # (test, classes)
    probabilities: bool
    top_predicted: Ints | None  # by the prefilter's best genes, as many as the panel has
    predicted_by_size: dict[int, Ints]


def outer_splits(validation: Validation, y: Ints, groups: Ints | None, seed: int) -> list[OuterSplit]:
    if validation.name == "none":
        return []
    splits: list[OuterSplit] = []
    for repeat in range(validation.repeats):
        folds = make_folds(validation.folds, y, groups, generator(seed, "outer split", repeat))
        for fold in range(len(folds)):
            splits.append(OuterSplit(len(splits) + 1, repeat + 1, fold + 1, *folds.split(fold)))
    for split in splits:
        if len(np.unique(y[split.train])) < 2 or (groups is not None and len(np.unique(groups[split.train])) < 2):
            raise MetafsError(
                "Too few samples to validate: holding some out leaves a single class or group to learn from. "
                "At least two classes need two or more independent samples or groups each."
            )
    return splits


def validate_fold(
    recipe: Recipe,
    X: Floats,
    y: Ints,
    groups: Ints | None,
    split: OuterSplit,
    n_jobs: int | None = 1,
    advance: Callable[[int], None] = lambda _: None,
    comparisons: bool = True,
) -> FoldResult:
    train = split.train
    training = Training(recipe, X[train], y[train], None if groups is None else groups[train], split.number)
    selection = training.select(n_jobs=n_jobs, advance=advance)
    held_out = training.preprocess.apply(X[split.test], training.columns)
    estimator, _ = training.estimator(len(train))
    probabilities, panel = gives_probabilities(estimator), selection.search.mask

    def predict(genes: Bools | Ints, scores: bool | None = None) -> tuple[Ints, Floats | None]:
        return fit_predict(estimator, training.X[:, genes], y[train], held_out[:, genes], int(y.max()) + 1, scores)

    predicted, scores = predict(panel, probabilities)
    assert scores is not None
    if not comparisons:
        return FoldResult(split, selection, predicted, scores, probabilities, None, {})
    panel_first = np.argsort(~panel, kind="stable")
    by_size = {size: predict(np.sort(panel_first[:size]))[0] for size in PANEL_SIZES if size <= len(panel)}
    ranked = training.rank[0] > training.rank[-1]
    top = predict(np.arange(panel.sum()))[0] if ranked and recipe.optimizer.searches else None
    return FoldResult(split, selection, predicted, scores, probabilities, top, by_size)


def shuffled_labels(y: Ints, groups: Ints | None, rng: np.random.Generator) -> Ints:
    """Groups of one class swap their labels as wholes; a group of several classes shuffles them within itself."""
    if groups is None:
        return rng.permutation(y)
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    pure = [rows for rows in members if np.ptp(y[rows]) == 0]
    shuffled = y.copy()
    for rows in members:
        shuffled[rows] = rng.permutation(y[rows])
    for rows, label in zip(pure, rng.permutation([y[rows[0]] for rows in pure]), strict=True):
        shuffled[rows] = label
    return shuffled
