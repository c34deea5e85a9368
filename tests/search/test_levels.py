"""Whatever multiplies a whole sample earns no accuracy. benchmarks/artefacts.py has the longer simulations."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import metafs
from artefacts import ARTEFACTS, CLASSIFIERS, held_out, simulated
from metafs.data.sparse import SparseValues
from metafs.search.coarsening import Coarsening
from metafs.search.comparable import comparable
from metafs.search.kernels import thinned, uniforms
from metafs.search.levels import sample_levels
from metafs.search.preprocess import FittedPreprocess, Preprocess
from metafs.search.recipe import Recipe
from metafs.search.training import Training

Y = np.arange(40) % 2


def logs(genes=200, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(8, 2, genes) + rng.normal(0, 0.4, (len(Y), genes))


@pytest.mark.parametrize("artefact", ARTEFACTS)
def test_an_artefact_scores_chance_and_a_marker_beside_it_is_found(artefact):
    alone = [held_out(simulated(artefact, 100, 4, False, seed), name)[0] for seed in range(5) for name in ("nb", "dt")]
    assert 0.4 <= np.mean(alone) <= 0.6
    accuracy, found = held_out(simulated(artefact, 100, 4, True, 0), "formula")
    assert found and accuracy > 0.85


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_no_classifier_reads_depth_from_low_counts(classifier):
    tasks = [simulated("low counts", 100, 10, False, seed) for seed in range(6)]
    assert 0.4 <= np.mean([held_out(task, classifier)[0] for task in tasks]) <= 0.6


def test_without_dimming_the_noise_of_low_counts_would_betray_depth(monkeypatch):
    monkeypatch.setattr("metafs.search.dimming.Dimming.of", lambda *_: None)
    assert held_out(simulated("low counts", 100, 10, False, 0), "nb")[0] > 0.75


def test_a_gene_that_ignores_the_level_does_not_betray_it():
    X = logs() + 2 * Y[:, None]
    X[:, 0], X[:, 1] = 9, np.maximum(X[:, 1], np.quantile(X[:, 1], 0.6))
    assert not Preprocess().prepare(X, "log2", target=Y).values(np.array([0, 1])).any()


@pytest.mark.parametrize("artefact", ["low counts", "loading over background noise", "missing below a limit"])
def test_a_panel_needs_five_more_genes_at_most_and_ignores_a_common_factor(artefact):
    task = simulated(artefact, 100, 2, True, 0)
    training = Training(Recipe.from_config({"classifier": "knn", "budget": 100}), task.take(np.arange(48)))
    model = training.model(training.select().places)
    values = task.values(model.needs)
    assert model.portable and 0 < len(model.needs) - len(model.columns) <= 5
    np.testing.assert_allclose(model.levels(7 * values), model.levels(values), atol=1e-9)
    np.testing.assert_array_equal(model.levels(values[:1]), model.levels(values)[:1])


def test_cycles_give_the_levels_of_the_amounts_that_they_measure():
    X = logs(30)
    steps, columns = Preprocess().prepare(X, "log2").steps, np.arange(30)
    np.testing.assert_allclose(steps.apply(35 - X, columns, scale="ct"), steps.apply(X, columns), atol=1e-9)


def test_a_sample_without_its_reference_genes_takes_its_level_from_the_panel():
    X = logs(30)
    steps = Preprocess().prepare(X, "log2").steps
    X[:, steps.references] = np.nan
    np.testing.assert_allclose(steps.apply(X + 3, np.arange(30)), steps.apply(X, np.arange(30)), atol=1e-9)


def test_stored_steps_give_the_same_values():
    X = np.random.default_rng(0).poisson(2 ** (logs() - 6)).astype(float)
    steps = Preprocess().prepare(X, "counts").steps
    again = FittedPreprocess.from_stored(json.loads(json.dumps(steps.stored(steps.references), allow_nan=False)))
    np.testing.assert_array_equal(again.apply(X, np.arange(200)), steps.apply(X, np.arange(200)))


def test_values_are_left_alone_where_levels_do_not_differ():
    X = logs()
    X[:, :20] += 2 * Y[:, None]
    assert not sample_levels(X, "log2").any()
    np.testing.assert_array_equal(comparable(X, "log2", Y)[0], X)
    as_prepared = Preprocess(genes="none").prepare(X, "log2", target=Y, references=None).values(np.arange(200))
    np.testing.assert_array_equal(as_prepared, X)


@pytest.mark.parametrize("depth", [1, 4])
def test_five_dominant_genes_do_not_move_the_rest(depth):
    means = 2 ** (logs(2000) - 3)
    means[Y == 1, :5] = 0.3 / 0.7 * means[0].sum() / 5
    X = np.random.default_rng(0).poisson(1e5 * depth ** Y[:, None] * means / means.sum(axis=1, keepdims=True))
    values = comparable(X.astype(float), "counts", Y)[0]
    significant = stats.ttest_ind(values[Y == 0], values[Y == 1]).pvalue < 0.05 / 2000
    assert np.flatnonzero(significant).tolist() == [0, 1, 2, 3, 4]


def test_a_small_logged_file_keeps_its_shift_for_explain_and_the_run_shows_what_it_scores():
    X = logs(30) + 2 * Y[:, None]
    np.testing.assert_array_equal(comparable(X, "log2", Y)[0], X)
    frame = pd.DataFrame(X).add_prefix("G").assign(label=np.where(Y, "tumour", "normal"))
    heldout = metafs.run(frame, budget=100, n_jobs=1, progress=False).heldout
    assert heldout.controls["level"].balanced_accuracy.value == 1
    assert heldout.balanced_accuracy.value < 0.75


def test_held_out_rows_shape_nothing():
    task, rows = simulated("low counts", 100, 4, True, 0), np.arange(48)
    changed = task.X.copy()
    changed[48:] = changed[48:, ::-1] * 50
    one, other = (Preprocess().prepare(X, "counts", rows, task.target.y[rows]) for X in (task.X, changed))
    np.testing.assert_array_equal(one.values(np.arange(100)), other.values(np.arange(100)))


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, lambda X: SparseValues(sparse.csr_array(X))])
@pytest.mark.parametrize("factor", [1, 4])
@pytest.mark.parametrize("artefact", ["low counts", "missing more often when faint", "shifted logs with a floor"])
def test_sums_over_the_shared_matrix_agree_with_its_values(artefact, factor, form):
    task, rows = simulated(artefact, 9000, factor, True, 0, samples=30), np.arange(3, 30)
    y = task.target.y[rows]
    prepared = Preprocess(genes="standard").prepare(form(task.X), task.data.scale, rows, y)
    by_class, each_its_own = np.eye(2)[:, y], np.random.default_rng(0).normal(size=(1, len(rows)))
    products = [prepared.products(weights) for weights in (by_class, each_its_own)]
    values = prepared.values(np.arange(9000))
    np.testing.assert_allclose(np.vstack(products), np.vstack([by_class, each_its_own]) @ values, atol=1e-5)
    np.testing.assert_allclose(prepared.squares, np.square(values).sum(axis=0), atol=1e-4)
    np.testing.assert_array_equal(prepared.values(np.array([8999, 5])), values[:, [8999, 5]])


@pytest.mark.parametrize(("reads", "share"), [(3, 0.2), (40, 0.3), (40, 0.9), (1000, 0.1)])
def test_thinning_is_binomial(reads, share):
    draws = uniforms(np.arange(100), np.arange(200), 0)
    kept = thinned(np.full(draws.shape, float(reads)), np.full(100, share), draws).ravel()
    counts = np.arange(reads + 1)
    assert np.abs((kept <= counts[:, None]).mean(axis=1) - stats.binom.cdf(counts, reads, share)).max() < 0.015


def test_banned_genes_are_no_references():
    banned = np.arange(20)
    assert Preprocess().prepare(logs(30), "log2", banned=banned).steps.references.min() >= 20


def test_counts_that_were_multiplied_are_not_taken_for_a_normalised_file():
    task = simulated("low counts", 100, 1, False, 0)
    for deep in (0, 1):
        X = task.X * np.where(task.target.y == deep, 3, 1)[:, None]
        assert not isinstance(Preprocess().prepare(X, "counts", target=task.target.y).source.dimming, Coarsening)


def test_explain_keeps_a_file_whose_steady_genes_differ_while_the_typical_gene_does_not():
    X = logs(1000)
    steady = np.argsort(X.mean(axis=0))[-100:]
    X[:, steady] = X[:, steady].mean(axis=0) + 0.2 * Y[:, None] + (X[:, steady] - X[:, steady].mean(axis=0)) / 4
    np.testing.assert_array_equal(comparable(X, "log2", Y)[0], X)
    shifted = comparable(X + 0.5 * Y[:, None], "log2", Y)[0]
    assert abs(np.median(shifted[Y == 1].mean(axis=0) - shifted[Y == 0].mean(axis=0))) < 0.15
