"""Gene selection as a scikit-learn feature selector."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import ThreadpoolController

from metafs.api import TARGETS, Bools, Classifier, survival_outcome
from metafs.errors import MetafsError, unknown
from metafs.search.recipe import DEFAULT_PLUGINS, Recipe, Settings
from metafs.search.scoring import with_class_codes
from metafs.search.training import Training
from metafs.task.classes import Classes
from metafs.task.continuous import Continuous
from metafs.task.covariates import Coding
from metafs.task.survival import Survival
from metafs.task.target import Target
from metafs.task.task import Task

_DEFAULTS = Settings()
_thread_pools = cache(ThreadpoolController)  # Finding them takes a tenth as long as a search.


class _GivenEstimator(Classifier):
    name: ClassVar[str] = "estimator"
    targets: ClassVar[tuple[str, ...]] = TARGETS

    estimator: Any

    def build(self, classes: int, seed: int) -> Any:
        # An unseeded estimator would give one subset a different score each time.
        unseeded = [k for k, v in self.estimator.get_params().items() if k.endswith("random_state") and v is None]
        return clone(self.estimator).set_params(**dict.fromkeys(unseeded, seed))


def _as_survival(y: Any) -> np.ndarray | None:
    """The first field of the records is the event, and the second the time, whatever their names."""
    names = getattr(getattr(y, "dtype", None), "names", None)
    if not names:
        return None
    if len(names) != 2 or not np.isin(y[names[0]], (0, 1)).all():
        raise MetafsError("A y for survival has two fields: whether the event happened, and then the time.")
    if (y[names[1]] < 0).any():
        raise MetafsError("y holds negative times.")
    return survival_outcome(y[names[1]], y[names[0]])


class GeneSelector(SelectorMixin, BaseEstimator):
    """Preprocess, prefilter and search the samples given to `fit`; `transform` keeps the panel's columns as they are.

    `optimizer`, `classifier`, `fitness` and `prefilter` each take a plugin's name, or a mapping such as
    `{"name": "snr", "keep": 100}`; `classifier` also takes any scikit-learn estimator. `cv` is a number of folds,
    "loo", a held-out share, a splitter or a list of splits. `n_jobs` serves classifiers that have no compiled scorer.

    `y` holds classes, continuous values, or survival as scikit-survival's records of an event and a time. With
    `target="auto"` whole numbers are classes, unless the estimator is a regressor. `fit` also takes `covariates`, a
    table of clinical columns, and then looks for what they lack.

    After `fit`: `support_`, `fitness_`, `n_evaluations_`, `convergence_`, `adaptations_`, `compiled_`, and
    `search_accuracy_`, which is optimistic. For a fair accuracy, cross-validate a `Pipeline` that holds the selector.
    """

    def __init__(
        self,
        optimizer: Any = DEFAULT_PLUGINS["optimizer"],
        classifier: Any = DEFAULT_PLUGINS["classifier"],
        prefilter: Any = DEFAULT_PLUGINS["prefilter"],
        fitness: Any = DEFAULT_PLUGINS["fitness"],
        *,
        target: str = "auto",
        preprocess: Mapping[str, Any] | None = None,
        cv: Any = _DEFAULTS.cv,
        budget: int = _DEFAULTS.budget,
        max_genes: int | None = _DEFAULTS.max_genes,
        random_state: Any = _DEFAULTS.seed,
        n_jobs: int | None = -1,
    ) -> None:
        self.optimizer = optimizer
        self.classifier = classifier
        self.prefilter = prefilter
        self.fitness = fitness
        self.target = target
        self.preprocess = preprocess
        self.cv = cv
        self.budget = budget
        self.max_genes = max_genes
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, covariates: Any = None) -> Self:
        records = _as_survival(y)
        values, labels = validate_data(
            self, X, y if records is None else records["time"], dtype=np.float64, ensure_all_finite="allow-nan"
        )
        check_consistent_length(labels, groups, covariates)
        task = Task.from_arrays(values, self._target(labels, records), groups)
        task.target.check_learnable()
        if covariates is not None:
            table = pd.DataFrame(covariates).rename(columns=str)
            data = replace(task.data, annotations=table, covariates=tuple(table))
            task = replace(task, covariates=Coding.of(data).apply(table))
        recipe = self._recipe(np.unique(labels))
        with _thread_pools().limit(limits=1):
            training = Training(recipe, task)
            selection = training.select(n_jobs=self.n_jobs)
        self.support_ = np.isin(np.arange(values.shape[1]), selection.columns)
        self.fitness_ = selection.search.fitness
        self.search_accuracy_ = selection.accuracy
        self.n_evaluations_ = selection.search.evaluations
        self.convergence_ = selection.search.convergence
        self.adaptations_ = selection.adaptations
        self.compiled_ = selection.compiled
        return self

    def _target(self, labels: np.ndarray, records: np.ndarray | None) -> Target:
        if self.target not in ("auto", *TARGETS):
            raise unknown("target", self.target, ["auto", *TARGETS])
        if self.target != "auto" and (self.target == Survival.kind) != (records is not None):
            raise MetafsError("target='survival' goes with a y that is a structured array of an event and a time.")
        if records is not None:
            return Survival(records)
        looks_continuous = isinstance(self.classifier, RegressorMixin) or type_of_target(labels) == "continuous"
        if self.target == Continuous.kind or (self.target == "auto" and looks_continuous):
            return Continuous(labels.astype(np.float64), "y")
        check_classification_targets(labels)
        return Classes.of(labels)

    def _recipe(self, classes: np.ndarray) -> Recipe:
        config = self.get_params(deep=False)
        seed = self.random_state
        config["seed"] = seed if isinstance(seed, int | np.integer) else check_random_state(seed).randint(2**31)
        if hasattr(self.classifier, "fit"):
            config["classifier"] = _GivenEstimator(estimator=with_class_codes(self.classifier, classes))
        return Recipe.from_config(config)

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
