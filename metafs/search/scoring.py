"""Out-of-fold predictions for batches of gene subsets: compiled where a scorer accepts, else by scikit-learn."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metafs.api import UNSOLVED, Bools, Floats, Folds, Ints, Pairs, survival_outcome
from metafs.errors import MetafsError, PluginError, unknown
from metafs.registry import registry
from metafs.search.reference import ReferenceScorer, gives_probabilities, holds_classes
from metafs.task.splits import folds_from

_METHODS = ("predict", "predict_proba", "decision_function")


class SubsetScorer:
    """`covariates` join every subset. Where `y` is not classes, samples are compared within folds and `batches`."""

    def __init__(
        self,
        estimator: Any,
        X: Floats,
        y: np.ndarray,
        folds: Folds,
        n_jobs: int | None = 1,
        covariates: Floats | None = None,
        batches: Ints | None = None,
    ) -> None:
        self.truth, self.classes, self.probabilities, self.pairs = y[folds.tested], 2, False, None
        if holds_classes(y):
            self.classes, self.probabilities = int(y.max()) + 1, gives_probabilities(estimator)
        else:
            fold_of = np.repeat(np.arange(len(folds)), np.diff(folds.bounds))
            self.pairs = Pairs(self.truth, fold_of if batches is None else fold_of + len(folds) * batches[folds.tested])
        self._covariates = 0 if covariates is None else covariates.shape[1]
        if covariates is not None and self._covariates:
            X = np.column_stack([X, covariates])
        self._fast = None
        if np.isfinite(X).all():
            self._fast = registry().manager.hook.metafs_scorer(estimator=estimator, X=X, y=y, folds=folds)
        self._reference = ReferenceScorer(estimator, X, y, folds, 1 if self.compiled else n_jobs)

    @property
    def compiled(self) -> bool:
        return self._fast is not None

    def predict(self, masks: Bools, with_scores: bool) -> tuple[Ints, Floats | None]:
        with_scores = with_scores or self.pairs is not None
        if self._covariates:
            masks = np.pad(masks, ((0, 0), (0, self._covariates)), constant_values=True)
        if self._fast is None:
            return self._reference.predict(masks, with_scores)
        labels, scores = self._fast.predict(masks, with_scores)
        if np.shape(labels) != (len(masks), len(self.truth)):
            raise PluginError(
                f"The scorer {type(self._fast).__qualname__} returned labels of shape {np.shape(labels)}, "
                f"not {(len(masks), len(self.truth))}."
            )
        if labels.min() == UNSOLVED:
            unsolved = (labels == UNSOLVED).any(axis=1)
            labels[unsolved], redone = self._reference.predict(masks[unsolved], with_scores)
            if with_scores:
                scores[unsolved] = redone
        return labels, scores


def predict_subsets(
    estimator: Any,
    X: ArrayLike,
    y: ArrayLike,
    masks: ArrayLike,
    *,
    cv: Any = 5,
    groups: ArrayLike | None = None,
    method: str = "predict",
    n_jobs: int | None = -1,
) -> NDArray[Any]:
    """`cross_val_predict` for each row of the boolean (subsets, genes) matrix `masks`.

    Returns (subsets, samples), with a last axis of classes where `method` has one. A `cv` that does not test every
    sample exactly once gives a column for each tested sample instead, split after split. `n_jobs` serves estimators
    that have no compiled scorer.
    """
    from sklearn.base import RegressorMixin
    from sklearn.model_selection import check_cv

    X, y, masks = np.asarray(X, dtype=np.float64), np.asarray(y), np.ascontiguousarray(np.atleast_2d(masks))
    _check_subsets(X, y, masks)
    if method not in _METHODS:
        raise unknown("method", method, _METHODS)
    if not hasattr(estimator, method):
        raise MetafsError(f"{type(estimator).__name__} has no {method}.")
    gives_one_score = isinstance(estimator, RegressorMixin) or y.dtype.names is not None
    folds = folds_from(check_cv(cv, y, classifier=not gives_one_score).split(X, y, groups), len(y))
    once_each = len(folds.tested) == len(y) == len(np.unique(folds.tested))
    order = np.argsort(folds.tested) if once_each else np.arange(len(folds.tested))
    if gives_one_score:
        outcome = survival_outcome(*(y[name] for name in y.dtype.names[1::-1])) if y.dtype.names else y.astype(float)
        values = SubsetScorer(estimator, X, outcome, folds, n_jobs).predict(masks, True)[1]
        assert values is not None
        return values[:, order, 0]
    classes, codes = np.unique(y, return_inverse=True)
    estimator = with_class_codes(estimator, classes)
    if method == "decision_function" and gives_probabilities(estimator):
        labels, scores = ReferenceScorer(estimator, X, codes, folds, n_jobs, probabilities=False).predict(masks, True)
    else:
        labels, scores = SubsetScorer(estimator, X, codes, folds, n_jobs).predict(masks, method != "predict")
    answer = classes[labels] if scores is None else scores
    if method == "decision_function" and len(classes) == 2:
        answer = answer[..., 1]
    return answer[:, order]


def with_class_codes(estimator: Any, classes: NDArray[Any]) -> Any:
    """The estimator for fitting on class codes: weights that the user keyed by label are keyed by code."""
    from sklearn.base import clone

    code_of = {label: code for code, label in enumerate(classes.tolist())}
    parameters = estimator.get_params()
    recoded = {}
    for key, weights in parameters.items():
        if not (key.endswith("class_weight") and isinstance(weights, dict)):
            continue
        holders = [estimator, *(value for name, value in parameters.items() if key.startswith(f"{name}__"))]
        if any(map(_relabels, holders)):
            continue
        strays = [label for label in weights if label not in code_of]
        # As in scikit-learn, a weight for a class that these samples lack is fine while no class goes without one.
        if strays and not all(label in weights for label in code_of):
            raise MetafsError(f"{key} has a weight for {strays[0]!r}, but the classes are {list(code_of)}.")
        recoded[key] = {code_of[label]: weight for label, weight in weights.items() if label in code_of}
    return clone(estimator).set_params(**recoded) if recoded else estimator


def _relabels(estimator: Any) -> bool:
    """Whether it fits the estimators within it on codes of its own, by which their weights are then keyed."""
    from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
    from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier, OutputCodeClassifier

    splitting = OneVsRestClassifier | OneVsOneClassifier | OutputCodeClassifier
    return isinstance(estimator, splitting | BaggingClassifier | StackingClassifier | VotingClassifier)


def _check_subsets(X: Floats, y: NDArray[Any], masks: NDArray[Any]) -> None:
    if X.ndim != 2 or y.shape != (len(X),):
        raise MetafsError(f"X must be (samples, genes) with one label for each sample, not {X.shape} and {y.shape}.")
    if masks.dtype != bool or masks.shape[1:] != X.shape[1:] or not len(masks):
        raise MetafsError(f"masks must be a boolean (subsets, {X.shape[1]}) matrix, not {masks.dtype} {masks.shape}.")
    empty = np.flatnonzero(~masks.any(axis=1))
    if len(empty):
        raise MetafsError(f"Subset {empty[0]} has no gene.")
