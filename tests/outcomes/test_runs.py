"""Whole runs on survival and on a continuous outcome."""

from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.neighbors import KNeighborsRegressor

import metafs
from metafs import GeneSelector, MetafsError
from metafs.api import Classifier, Pairs, fit_cox, survival_outcome
from metafs.registry import registry
from metafs.testing import check_plugin

PLANTED = {"G0", "G1", "G2", "G3"}
OUTCOMES = {"survival": {"time": "os_months"}, "continuous": {"label": "drug_response"}}
ESTIMATORS = {"survival": "cox", "continuous": "ridge"}
each_target = pytest.mark.parametrize("target", OUTCOMES)


def run(table, **keys):
    quick = {"budget": 200, "validation": {"folds": 3, "repeats": 1}, "n_jobs": 1, "progress": False}
    return metafs.run(table, **quick | keys)


@pytest.fixture(scope="module")
def table(make_cohort):
    return make_cohort(180)


@each_target
@pytest.mark.parametrize("refitted", [False, True])
def test_planted_genes_are_found_and_the_run_is_kept(table, target, refitted, tmp_path):
    classifier = ESTIMATORS[target] if refitted else "formula"
    result = run(table, **OUTCOMES[target], size=4, classifier=classifier, covariates="age,stage")
    heldout = result.heldout
    assert set(result.genes) == PLANTED
    assert heldout.headline.name == {"survival": "c_index", "continuous": "r"}[target]
    assert heldout.headline.value > heldout.rivals["genes_only"].measures[heldout.ranked_by].value > 0.65
    assert heldout.rivals["clinical"].gain.verdict == "better"
    result.save(tmp_path)
    loaded = metafs.Result.load(tmp_path)
    assert str(loaded) == str(result)
    assert len(pd.read_csv(tmp_path / "predictions.csv")) == len(table)
    values, covariates = table[result.panel.needs].to_numpy(), np.tile([50, 0, 0, 1], (len(table), 1))
    answers = [panel.model.predict(values, covariates).scores for panel in (loaded.panel, result.panel)]
    assert answers[0] == pytest.approx(answers[1])


def test_survival_figures_follow_from_the_folds_scores(table):
    result = run(table, time="os_months", size=4)
    by_fold = [
        Pairs(survival_outcome(*np.array(fold.truth).T)).concordance(np.array([fold.scores]))[0]
        for fold in result.folds
    ]
    assert result.heldout.c_index.value == pytest.approx(np.mean(by_fold))
    groups = result.heldout.survival.risk_groups
    assert sum(groups.high) == sum(score > 0 for fold in result.folds for score in fold.scores)
    assert groups.p < 1e-3
    assert groups.hazard_ratio[1] > 1.3
    assert result.heldout.random_genes.share == 0
    assert np.median(result.heldout.random_genes.values) == pytest.approx(0.5, abs=0.05)


def test_random_genes_do_as_well_where_every_gene_follows_the_risk(table):
    genes = table.filter(regex=r"^G\d").columns
    shared = np.outer(table.drug_response, np.resize([1, -1], len(genes)))
    result = run(table.assign(**(table[genes] + shared)), time="os_months", size=8, scale="log2")
    assert result.heldout.random_genes.share > 0.05


@pytest.mark.parametrize("outcome", [*OUTCOMES.values(), {"label": "responds"}])
def test_genes_that_repeat_a_covariate_add_nothing(make_cohort, outcome):
    table = make_cohort(150)
    table = table.assign(clinic=table.G0 + table.G1 - table.G2 - table.G3).drop(columns=list(PLANTED))
    table = table.assign(responds=table.drug_response > 5.4, G9=table.G9 / 2 + table.clinic)
    result = run(table, **outcome, size=2, covariates="clinic,age,stage", optimizer="none")
    assert "G9" not in result.genes
    assert result.heldout.rivals["clinical"].gain.verdict != "better"
    assert "G9" in run(table, **outcome, size=2, validation="none").genes


@each_target
def test_what_only_a_batch_shares_earns_nothing(make_cohort, target):
    table = make_cohort(160, effect=0)
    late = np.arange(160) % 2
    table = table.assign(batch=late, G5=table.G5 + 4 * late, G6=table.G6 - 4 * late)
    table = table.assign(os_months=table.os_months * (1 + 9 * late), drug_response=table.drug_response + 4 * late)
    chance = {"survival": 0.5, "continuous": 0}[target]
    heldout = run(table, **OUTCOMES[target], size=2).heldout
    assert heldout.headline.low < chance < heldout.controls["batch"][heldout.ranked_by].low
    assert run(table, **OUTCOMES[target], size=2, batch="none").heldout.headline.low > chance


def test_each_cohort_has_its_own_baseline(make_cohort):
    first, second = make_cohort(90), make_cohort(90, seed=1)
    cohorts = {"short": first, "long": second.assign(os_months=5 * second.os_months)}
    result = run(None, cohorts=cohorts, time="os_months", size=4, validation="cohorts")
    assert min(cohort.c_index.low for cohort in result.heldout.cohorts.values()) > 0.55
    new = make_cohort(80, seed=2)
    short, both, long = (result.panel.predict(new, at=20, baseline=name) for name in ("short", None, "long"))
    assert short.survival_at_20.mean() + 0.1 < both.survival_at_20.mean() < long.survival_at_20.mean() - 0.1
    assert both.attrs["risk_groups"]["p"] < 0.01
    with pytest.raises(MetafsError, match=r"none of the panel's cohorts \(long, short\)"):
        result.panel.predict(new, baseline="other")


def test_chances_of_survival_are_calibrated(make_cohort):
    model = (panel := run(make_cohort(400), time="os_months", size=4, validation="none").panel).model
    new = make_cohort(3000, seed=1)
    answers = model.predict(new[panel.needs].to_numpy())
    chances = model.link.columns(answers, at=10)["survival_at_10"]  # nobody is censored before 10
    for third in np.array_split(np.argsort(chances), 3):
        assert chances[third].mean() == pytest.approx((new.os_months.iloc[third] > 10).mean(), abs=0.06)
    with pytest.raises(MetafsError, match="outside the training follow-up"):
        model.link.columns(answers, at=500)


@each_target
@pytest.mark.parametrize("optimizer", registry().entries["optimizer"])
def test_every_optimizer_serves_every_target(make_cohort, target, optimizer):
    for classifier in ("formula", ESTIMATORS[target]):
        keys = {"optimizer": optimizer, "classifier": classifier, "prefilter": {"name": "contrast", "keep": 8}}
        result = run(make_cohort(100, 20), **OUTCOMES[target], **keys, size=3, budget=60, validation="none")
        assert len(PLANTED & set(result.genes)) >= 2


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"classifier": "knn"}, "classifier=knn does not serve target=survival. These do: cox, formula.$"),
        ({"prefilter": "snr"}, "prefilter=snr does not serve target=survival. These do: contrast, none"),
        ({"fitness": "auc"}, "fitness=auc does not serve"),
        ({"classifier": "cox", "time": None, "label": "stage"}, "classifier=cox does not serve target=classes"),
        ({"validation": {"folds": 60}}, "fold .* has no comparable pair"),
        ({"classifier": "cox", "cv": "loo"}, "No fold of cv holds a comparable pair"),
    ],
)
def test_refusals(make_cohort, keys, message):
    with pytest.raises(MetafsError, match=message):
        run(make_cohort(60), **{"time": "os_months"} | keys)


class PlainCox(BaseEstimator):
    def fit(self, X, y):
        assert y.dtype.names == ("event", "time")
        self.weights_ = fit_cox(X, y, 5.0).weights
        return self

    def predict(self, X):
        return X @ self.weights_


@pytest.mark.parametrize(
    ("target", "classifier"),
    [
        ("survival", "formula"),
        ("survival", PlainCox()),
        ("continuous", "formula"),
        ("continuous", KNeighborsRegressor()),
    ],
)
def test_the_selector(table, target, classifier):
    records = np.rec.fromarrays([table.os_event == 1, table.os_months], names=["died", "months"])
    selector = GeneSelector(classifier=classifier, prefilter={"name": "contrast", "keep": 6}, cv=3, budget=30, n_jobs=1)
    y = records if target == "survival" else table.drug_response
    selector.fit(table.filter(regex=r"^G\d"), y, covariates=table[["age", "stage"]])
    assert set(selector.get_feature_names_out()) >= PLANTED
    assert selector.compiled_ == (classifier == "formula")


def test_the_contract_catches_a_risk_that_runs_backwards():
    class Lifetime(PlainCox):
        def predict(self, X):
            return -super().predict(X)

    class Backwards(Classifier):
        """Predicts who lives longest."""

        name: ClassVar[str] = "backwards"
        targets: ClassVar[tuple[str, ...]] = ("survival",)

        def build(self, classes, seed):
            return Lifetime()

    with pytest.raises(MetafsError, match="fails to learn a clear outcome with target=survival"):
        check_plugin(Backwards)


def test_one_wild_value_does_not_decide_the_panel(table):
    mistyped = table.assign(drug_response=table.drug_response.mask(table.index == table.index[7], 500))
    for classifier in ("formula", "ridge"):
        result = run(mistyped, label="drug_response", size=4, classifier=classifier, validation="none")
        assert set(result.genes) == PLANTED


def test_batches_too_small_to_split_are_held_out_whole(table):
    result = run(table.assign(plate=np.arange(len(table)) // 3), time="os_months", size=4)
    assert result.dataset.groups == len(table) / 3
    assert result.heldout.c_index.low > 0.55
