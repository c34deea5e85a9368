import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import metafs
from metafs.data.scale import detect_scale
from metafs.search.preprocess import Preprocess
from planted import select

RNG = np.random.default_rng(0)
LOGGED = RNG.normal(8, 2, (30, 200))
KINDS = {
    "none": LOGGED,
    "log": 2**LOGGED,
    "asinh": 2**LOGGED + RNG.normal(0, 100, LOGGED.shape),
    "log_cpm": RNG.poisson(2 ** RNG.normal(4, 4, 200) * RNG.uniform(0.5, 2, (30, 1))).astype(float),
}


@pytest.mark.parametrize("samples", ["none", "center", "standard"])
@pytest.mark.parametrize("transform", KINDS)
def test_each_scale_gets_its_transform_and_samples_stay_independent(transform, samples):
    X = KINDS[transform].copy()
    X[2, 5] = np.nan
    fitted, values = Preprocess(samples=samples).fit(X, detect_scale(X))
    columns = np.array([7, 5])
    assert fitted.transform == transform
    np.testing.assert_allclose(fitted.only(columns).apply(X[2:3], columns), values[2:3, columns], atol=1e-12)


@pytest.mark.parametrize(("genes", "scaler"), [("standard", StandardScaler), ("range", MinMaxScaler)])
def test_new_samples_get_the_training_statistics(genes, scaler):
    X = np.where(np.random.default_rng(1).random(LOGGED.shape) < 0.1, np.nan, LOGGED)
    expected = make_pipeline(SimpleImputer(), scaler()).fit(X[:20], detect_scale(X[:20])).transform(X[20:])
    np.testing.assert_allclose(
        Preprocess(genes=genes, samples="none").fit(X[:20], detect_scale(X[:20]))[0].apply(X[20:], np.arange(200)),
        expected,
        atol=1e-12,
    )


def test_moderated_scaling_keeps_quiet_genes_quiet():
    X = np.array([[-1.0], [1.0]]) * [0.1, 2, 9]
    np.testing.assert_allclose(Preprocess(genes="moderated").fit(X, "zscores")[1][1], [0.1 / 1.1, 2 / 3, 9 / 10])


def test_constant_and_absent_genes_become_zero():
    X = np.column_stack([np.full(30, 0.1), np.full(30, np.nan), LOGGED[:, 0]])
    assert not Preprocess().fit(X, detect_scale(X))[1][:, :2].any()


def test_a_log_of_negative_values_is_refused():
    with pytest.raises(metafs.MetafsError, match="negative"):
        Preprocess(transform="log").fit(KINDS["asinh"], detect_scale(KINDS["asinh"]))


def test_the_first_papers_scaling_gives_its_figure_for_the_top_100():
    colon = metafs.load("colon")
    selection = select(
        colon.X,
        colon.y,
        optimizer="none",
        classifier="svm",
        prefilter={"name": "snr", "keep": 100},
        preprocess={"samples": "standard", "genes": "standard"},
        cv="loo",
    )
    assert round(100 * selection.accuracy, 1) == 87.1
