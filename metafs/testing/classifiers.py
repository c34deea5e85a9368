"""What every classifier must do, and every scorer that stands in for one."""

from typing import Any

import numpy as np
from sklearn.base import clone

from metafs.api import Classifier, Floats, Folds, FormulaClassifier
from metafs.errors import MetafsError, PluginError
from metafs.search.contracts import call
from metafs.search.recipe import Recipe
from metafs.search.reference import ReferenceScorer, fit_predict, gives_probabilities
from metafs.search.scoring import SubsetScorer
from metafs.search.training import Training
from metafs.task.task import Task
from metafs.testing.support import planted, require

_SCORE_TOLERANCE = 1e-2  # scikit-learn's own solvers stop at about 1e-3
_OTHER_SEED = 918_273
_SEED_SLACK = 0.08  # share of predictions


def _estimator(classifier: Classifier, classes: int, samples: int) -> Any:
    adapted = call(classifier, classifier.adapt, samples)
    require(isinstance(adapted, Classifier), classifier, "must return a classifier from adapt()")
    estimator = call(adapted, adapted.build, classes, 0)
    methods = all(hasattr(estimator, name) for name in ("fit", "predict", "get_params"))
    require(methods and not isinstance(estimator, type), classifier, "must build a scikit-learn estimator")
    return estimator


def _held_out(classifier: Classifier, classes: int, samples: int) -> tuple[float, Floats]:
    """Accuracy and class scores on new samples, after training on that many."""
    X, y = planted(classes, samples + 30)
    estimator = _estimator(classifier, classes, samples)
    try:
        labels, scores = fit_predict(
            estimator, X[:samples], y[:samples], X[samples:], classes, gives_probabilities(estimator)
        )
    except MetafsError as error:
        raise PluginError(f"The classifier '{classifier.name}' cannot learn from {samples} samples. {error}") from error
    assert scores is not None
    require(not np.isnan(scores).any(), classifier, "returned NaN")
    return float(np.mean(labels == y[samples:])), scores


def learns_clear_classes(classifier: Classifier) -> None:
    for classes in 2, 3:
        require(_held_out(classifier, classes, 60)[0] >= 0.8, classifier, f"fails to learn {classes} clear classes")


def adapts_to_few_samples(classifier: Classifier) -> None:
    _held_out(classifier, 2, 4)


def repeats_its_predictions(classifier: Classifier) -> None:
    same = np.array_equal(_held_out(classifier, 3, 12)[1], _held_out(classifier, 3, 12)[1])
    require(same, classifier, "gave two answers for one seed: pass `seed` on to the estimator")


def agrees_with_its_scorer(classifier: Classifier) -> None:
    for classes in 2, 3:
        _compare(_estimator(classifier, classes, 28), classes)


def teaches_a_formula(classifier: Classifier) -> None:
    """Only for a `FormulaClassifier`."""
    if not isinstance(classifier, FormulaClassifier):
        return
    for classes in 2, 3:
        X, y = planted(classes, 90)
        task = Task.from_arrays(X, y)
        training = Training(Recipe.from_config({"classifier": classifier}), task.take(np.arange(60)))
        formula = training.model(training.select().places)
        calls = formula.predict(X[60:, formula.needs]).calls
        require(np.mean(calls == y[60:]) >= 0.8, classifier, f"teaches a formula that fails on {classes} clear classes")


def check_scorer(estimator: Any) -> None:
    """An installed scorer takes this estimator, and predicts what scikit-learn does."""
    accepted = [_compare(estimator, classes) for classes in (2, 3)]
    if not any(accepted):
        raise PluginError(f"No installed scorer accepts {estimator!r}.")


def _compare(estimator: Any, classes: int) -> bool:
    """False if every scorer declines."""
    X, y = planted(classes)
    fold = np.arange(len(y)) // 14
    folds = Folds.from_splits([(fold != number, fold == number) for number in range(3)], len(y))
    masks = np.random.default_rng(0).random((4, X.shape[1])) < 0.4
    masks[:, -1] = True
    scorer = SubsetScorer(estimator, X, y, folds)
    if not scorer.compiled:
        return False
    labels, scores = ReferenceScorer(estimator, X, y, folds, 1).predict(masks, True)
    plain, (scored, fast) = scorer.predict(masks, False)[0], scorer.predict(masks, True)
    relabelled, rescored = ReferenceScorer(_reseeded(estimator), X, y, folds, 1).predict(masks, True)
    assert scores is not None and rescored is not None
    # A scorer may draw its own random numbers, so it may differ about as much as another seed does.
    random = not np.array_equal(scores, rescored)
    allowed = np.mean(relabelled != labels) + _SEED_SLACK if random else 0
    if max(np.mean(plain != labels), np.mean(scored != labels)) > allowed:
        raise PluginError(f"The scorer for {estimator!r} predicts other classes than scikit-learn.")
    if fast is None or fast.shape != scores.shape or not (random or np.allclose(fast, scores, atol=_SCORE_TOLERANCE)):
        raise PluginError(f"The scorer for {estimator!r} gives other class scores than scikit-learn.")
    return True


def _reseeded(estimator: Any) -> Any:
    seeds = {key: _OTHER_SEED for key in estimator.get_params() if key.endswith("random_state")}
    return clone(estimator).set_params(**seeds)


CHECKS = (
    learns_clear_classes,
    adapts_to_few_samples,
    repeats_its_predictions,
    agrees_with_its_scorer,
    teaches_a_formula,
)
