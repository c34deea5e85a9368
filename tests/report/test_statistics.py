import math
import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import confusion_matrix, roc_auc_score
from statsmodels.stats.multitest import multipletests

from metafs.report import measures
from metafs.report.class_calls import ROC_GRID, ClassCalls
from metafs.report.plots.ranks import indistinct_spans
from metafs.report.stability import nogueira
from metafs.results import statistics
from metafs.results.ranking import name_runs, ranked_sets
from metafs.results.result import Result

SIMULATIONS = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "report.py"))


def ceiling(trials):
    return 0.05 + 2 * math.sqrt(0.05 * 0.95 / trials)


@pytest.mark.parametrize(("datasets", "methods"), [(7, 2), (12, 4)])
def test_tests_across_datasets_hold_their_error_rate(datasets, methods):
    rates = SIMULATIONS["errors_across"](datasets, methods, 600)
    assert 0 < min(rates.values()) <= max(rates.values()) <= ceiling(600)


@pytest.mark.parametrize(("repeats", "trials"), [(2, 400), (10, 1000)])
def test_the_corrected_t_test_holds_its_error_rate_where_the_plain_one_does_not(repeats, trials):
    rates = SIMULATIONS["errors_within"](60, 2, repeats, trials)
    assert 0 < rates["corrected t"] <= ceiling(trials) < 0.15 < rates["plain t"]


def test_friedman_agrees_with_scipy():
    scores = (np.random.default_rng(0).normal(size=(60, 4)) + np.array([0, 0, 0, 0.3])).round(1)
    ours, theirs = statistics.friedman(scores), stats.friedmanchisquare(*scores.T)
    assert ours.statistic == pytest.approx(theirs.statistic)
    assert ours.p == pytest.approx(theirs.pvalue, abs=0.015)
    assert statistics.friedman(np.ones((5, 3))).p == 1


@pytest.mark.parametrize("seed", range(6))
def test_wilcoxon_is_exact_with_ties_and_zeros(seed):
    differences = np.random.default_rng(seed).integers(-3, 6, 9).astype(float)
    exact = stats.wilcoxon(differences[differences != 0], method=stats.PermutationMethod()).pvalue
    assert statistics.wilcoxon(differences / 10) == pytest.approx(exact)
    assert statistics.wilcoxon(np.zeros(4)) == 1


def test_holm_agrees_with_statsmodels():
    p = [0.04, 0.001, 0.03, 0.6, 0.03]
    assert statistics.holm(p) == pytest.approx(multipletests(p, method="holm")[1])


@pytest.mark.parametrize("methods", [2, 3, 5, 12])
def test_the_datasets_needed_are_just_enough(methods):
    def rejects(datasets):
        return statistics.across_datasets(np.tile(np.arange(methods, dtype=float), (datasets, 1)))[1][-1].differs

    needed = statistics.datasets_needed(methods)
    assert rejects(needed) and not rejects(needed - 1)


def test_critical_difference_and_its_bars():
    assert statistics.critical_difference(4, 14) == pytest.approx(1.25, abs=0.005)
    assert indistinct_spans(np.array([1.0, 1.5, 2.2, 2.4, 5.0]), 1.0) == [(0, 1), (1, 3)]


def test_nogueira_follows_its_definition():
    chosen = np.random.default_rng(0).random((12, 40)) < np.linspace(0, 0.7, 40)
    share = chosen.mean()
    expected = 1 - chosen.var(axis=0, ddof=1).mean() / (share * (1 - share))
    assert nogueira([np.flatnonzero(row) for row in chosen], 40) == pytest.approx(expected)
    assert nogueira([["a", "b"]] * 3, 10) == 1
    assert math.isnan(nogueira([["a"]], 10)) and math.isnan(nogueira([["a", "b"]] * 3, 2))


def test_the_pareto_front_drops_what_is_beaten():
    assert measures.pareto_front([(5, 0.8), (2, 0.7), (9, 0.8), (5, 0.6), (20, 0.9), (2, 0.7)]) == [1, 5, 0, 4]


def test_roc_and_confusion_agree_with_scikit_learn(analysed):
    result = analysed(classes=("z", "B", "a"))
    calls, folds = ClassCalls(ranked_sets(name_runs([Result.model_validate(result)]))[0].best), result["folds"]
    truth, predicted = (np.concatenate([fold[key] for fold in folds]) for key in ("truth", "predicted"))
    assert np.array_equal(calls.confusion(), confusion_matrix(truth, predicted))
    for column, name in enumerate(np.unique(truth)):
        areas = [roc_auc_score(np.array(f["truth"]) == name, np.array(f["scores"])[:, column]) for f in folds]
        curve, area = calls.roc(column), calls.area([column])
        assert area == pytest.approx(np.mean(areas)) and area > 0.7
        assert np.trapezoid(curve, ROC_GRID) == pytest.approx(area, abs=0.005)
