import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import (
    GroupKFold,
    LeaveOneOut,
    ShuffleSplit,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.tree import ExtraTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from metafs import GeneSelector, MetafsError, predict_subsets
from planted import planted


@parametrize_with_checks([GeneSelector(budget=30)])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_column_names_are_kept_and_a_pipeline_nests():
    X, y = planted(shift=2.5)
    frame = pd.DataFrame(X, columns=[f"g{i}" for i in range(40)])
    selector = GeneSelector(budget=200, max_genes=3).set_output(transform="pandas")
    pd.testing.assert_frame_equal(selector.fit_transform(frame, y), frame[["g3", "g17", "g29"]])
    assert selector.compiled_
    assert cross_val_score(make_pipeline(selector, LogisticRegression()), frame, y).mean() > 0.9


@pytest.mark.parametrize(
    "cv", [3, "loo", 0.3, GroupKFold(3), LeaveOneOut(), ShuffleSplit(3, random_state=0), [(range(40), range(40, 60))]]
)
@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_any_cv(cv):
    X, y = planted(shift=3)
    selector = GeneSelector(cv=cv, budget=50, max_genes=3).fit(X, y, groups=np.arange(60) // 4)
    assert set(selector.get_support(indices=True)) <= {3, 17, 29}
    assert selector.n_evaluations_ == 50


def test_any_estimator_repeats_exactly():
    X, y = planted(shift=1)
    first, second = (GeneSelector(classifier=ExtraTreeClassifier(), cv=3, budget=20).fit(X, y) for _ in range(2))
    assert not first.compiled_
    assert first.convergence_.mean.tolist() == second.convergence_.mean.tolist()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"optimizer": "dacco"}, "Did you mean 'daco'"),
        ({"optimizer": {"name": "daco", "antz": 3}}, "Did you mean 'optimizer.ants'"),
        ({"optimizer": {"name": "mmaco", "trail_min": 2}}, "trail_min should not be above"),
        ({"prefilter": {"name": "snr", "keep": 0}}, "prefilter.keep=0"),
        ({"cv": 1}, "cv=1"),
        ({"budget": 0}, "budget=0"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(MetafsError, match=message):
        GeneSelector(**settings).fit(*planted())


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("estimator", "method"),
    [
        (SVC(), "predict"),
        (SVC(class_weight={"a": 9.0}), "predict"),
        (RidgeClassifier(), "decision_function"),
        (GaussianNB(), "predict_proba"),
        (LogisticRegression(), "decision_function"),
    ],
)
def test_predict_subsets_is_cross_val_predict(estimator, method, classes):
    X, y = planted(classes=classes, shift=1)
    y, masks = np.array(["b", "a", "c"])[y], np.random.default_rng(0).random((3, 40)) < 0.3
    answer = predict_subsets(estimator, X, y, masks, cv=4, method=method)
    for mask, found in zip(masks, answer, strict=True):
        if method == "predict":
            for train, test in StratifiedKFold(4).split(X, y):
                assert (
                    found[test].tolist()
                    == estimator.fit(X[train][:, mask], y[train]).predict(X[test][:, mask]).tolist()
                )
        else:
            np.testing.assert_allclose(
                found, cross_val_predict(estimator, X[:, mask], y, cv=4, method=method), atol=1e-8
            )


@pytest.mark.parametrize("masks", [np.zeros((1, 40), dtype=bool), np.ones((1, 39), dtype=bool), [[3, 17]]])
def test_bad_masks_are_refused(masks):
    with pytest.raises(MetafsError):
        predict_subsets(SVC(), *planted(), masks)


def test_python_use_imports_neither_hydra_nor_mlflow():
    script = (
        "import sys, metafs; data = metafs.load('colon'); metafs.GeneSelector(budget=5).fit(data.X, data.y);"
        "print(sorted({'hydra', 'omegaconf', 'mlflow', 'matplotlib', 'numba'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "['numba']"


def test_nan_scores_on_ordinary_genes_stop_the_search():
    class Broken(LogisticRegression):
        def predict_proba(self, X):
            return np.full((len(X), 2), np.nan)

    with pytest.raises(MetafsError, match="NaN"):
        GeneSelector(classifier=Broken(), budget=5, cv=2, n_jobs=1).fit(*planted())
