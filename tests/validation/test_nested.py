from dataclasses import replace
from typing import ClassVar

import numpy as np
import pytest
from sklearn.neighbors import NearestCentroid

import metafs
from metafs.api import Classifier
from metafs.registry import registry
from metafs.search.recipe import Recipe
from metafs.task.classes import Classes
from metafs.task.task import Task
from metafs.validation.nested import validate_fold
from metafs.validation.progress import Progress
from metafs.validation.resampling import Resampling
from planted import balanced_accuracy, findings, planted, run

FOR_CLASSES = sorted(
    name for name, (entry,) in registry().entries["classifier"].items() if "classes" in entry.plugin.targets
)


@pytest.mark.parametrize(
    ("config", "fooled"),
    [
        ({"optimizer": "aco", "classifier": "svm", "fitness": "penalized", "prefilter": "snr"}, 0.78),
        ({"fitness": "margin"}, 0.78),
        ({}, 0.70),  # The default search does not chase the labels, but its prefilter has seen them.
    ],
)
def test_shuffled_labels_fool_the_search_but_not_the_held_out_samples(config, fooled):
    colon = metafs.load("colon")
    held_out, searched = [], []
    for seed in range(5):
        y = np.random.default_rng(seed).permutation(np.unique(colon.y, return_inverse=True)[1])
        result = run(colon.X, y, repeats=1, budget=1000, seed=seed, **config)
        held_out.append(balanced_accuracy(result))
        searched.append(result.panel_score.accuracy)
    assert 0.40 <= np.mean(held_out) <= 0.60
    assert np.mean(searched) > fooled


@pytest.mark.parametrize("prefilter", sorted(registry().entries["prefilter"]))
def test_a_held_out_sample_changes_nothing_in_its_fold(prefilter):
    X, y = planted(shift=0.8)
    X = np.exp(X + 6)
    X[np.random.default_rng(0).random(X.shape) < 0.03] = np.nan
    recipe = Recipe.from_config({"prefilter": {"name": prefilter, "keep": 20}, "budget": 200})
    split = Resampling().splits(Task.from_arrays(X, y), 0)[0]

    def result_after_spoiling(sample):
        values, labels = X.copy(), y.copy()
        if sample is not None:
            values[sample], labels[sample] = -1e6, 1 - y[sample]
        task = Task.from_arrays(values, labels)
        return validate_fold(replace(task, data=replace(task.data, scale="raw")), recipe, split)

    clean, held_out, trained = map(result_after_spoiling, [None, split.test[0], split.train[0]])
    assert held_out.selection.columns.tolist() == clean.selection.columns.tolist()
    assert held_out.selection.search.convergence.mean.tolist() == clean.selection.search.convergence.mean.tolist()
    assert held_out.answers.scores[1:].tolist() == clean.answers.scores[1:].tolist()
    assert trained.selection.search.fitness != clean.selection.search.fitness


@pytest.mark.parametrize("config", [{}, {"optimizer": "daco", "classifier": "dt"}])
def test_the_seed_decides_the_result_and_the_workers_do_not(config):
    X, y = planted(shift=0.8)
    alone, together, other_seed = (
        findings(run(X, y, n_jobs=n_jobs, budget=150, runs=2, seed=seed, **config))
        for n_jobs, seed in [(1, 0), (3, 0), (1, 1)]
    )
    assert alone == together
    assert alone["heldout"]["splits"] != other_seed["heldout"]["splits"]


def test_every_method_meets_the_same_splits():
    X, y = planted()
    first, second = run(X, y, budget=5), run(X, y, budget=9, optimizer="ga", classifier="nb", prefilter="snr")
    assert [fold.samples for fold in first.folds] == [fold.samples for fold in second.folds]


@pytest.mark.parametrize("classifier", FOR_CLASSES)
@pytest.mark.parametrize("fitness", sorted(registry().entries["fitness"]))
def test_any_fitness_runs_with_any_classifier_beside_a_class_of_one(classifier, fitness):
    X, y = planted(samples=45, classes=3, shift=6)
    y[0] = 3
    small_forest = {"name": "rf", "n_estimators": 10} if classifier == "rf" else classifier
    result = run(X, y, folds=2, repeats=1, budget=30, max_genes=3, classifier=small_forest, fitness=fitness)
    assert 0.5 < balanced_accuracy(result) <= 0.75


def test_tiny_cohorts_run_and_say_what_was_adapted():
    X, y = planted(samples=8, shift=8)
    result = run(X, y, budget=30, classifier="knn")
    assert balanced_accuracy(result) > 0.7
    said = " ".join(result.adaptations)
    assert "classifier.k was adapted" in said
    assert "cv was adapted" in said
    assert "0 (4), 1 (4)" in said


@pytest.mark.parametrize(
    ("y", "groups", "cause"),
    [
        ([0] * 8, None, "Only one class"),
        ([0] * 7 + [1], None, "Too few samples"),
        ([0] * 4 + [1] * 4, [0] * 4 + [1] * 4, "Too few samples"),
    ],
)
def test_what_cannot_be_validated_is_refused(y, groups, cause):
    with pytest.raises(metafs.MetafsError, match=cause):
        run(planted(samples=8)[0], np.array(y), groups and np.array(groups), budget=5)


def test_twins_in_a_group_cannot_give_each_other_away():
    X, y = planted(samples=40, genes=30, informative=())
    X, y, groups = np.tile(X, (3, 1)), np.tile(y, 3), np.tile(np.arange(40), 3)
    config = {"classifier": {"name": "knn", "k": 1}, "optimizer": "none", "prefilter": "none"}
    apart, together = run(X, y, **config), run(X, y, groups, **config)
    assert balanced_accuracy(apart) > 0.9
    assert balanced_accuracy(together) < 0.7
    assert together.panel_score.accuracy < 0.7


def test_shuffling_respects_groups():
    y, groups = np.array([0, 0, 1, 1, 1, 0, 1, 0, 1]), np.array([0, 0, 1, 1, 1, 2, 2, 3, 3])
    draws = np.array([Classes.of(y).shuffled(groups, np.random.default_rng(seed)).y for seed in range(60)])
    assert {tuple(draw[:5]) for draw in draws} == {(0, 0, 1, 1, 1), (1, 1, 0, 0, 0)}
    assert {tuple(draw[5:7]) for draw in draws} == {(0, 1), (1, 0)}


@pytest.mark.parametrize("shift", [0.0, 3.0])
def test_the_permutation_p_value_tells_signal_from_none(shift):
    test = run(*planted(shift=shift), folds=3, repeats=1, budget=20, permutations=19).heldout.permutation
    assert 0.42 < np.mean(test.shuffled) < 0.58
    assert (test.p == 0.05) == (shift > 0)


def test_a_search_that_finds_a_hidden_pair_beats_the_top_of_the_filter():
    X, y = planted(samples=300, genes=12, informative=[4, 5], shift=0.6)
    X[:, :2] = 3 * X[:, [2]] + 0.3 * X[:, :2]
    X[:, 0] += 3 * y
    result = run(X[:, [0, 1, *range(3, 12)]], y, budget=300, max_genes=2, classifier="lda").stored()
    assert set(result["genes"]) == {"0", "1"}
    assert result["heldout"]["top_k"]["search_is"] == "better"
    assert list(result["stand_ins"]["0"]) == ["1"]
    assert result["heldout"]["by_size"][1]["accuracy"] == result["heldout"]["accuracy"]


class Centroid(Classifier):
    name: ClassVar[str] = "centroid"

    def build(self, classes, seed):
        return NearestCentroid()


def test_the_slow_path_is_announced_with_an_estimate():
    said, spent = [], []
    progress = Progress()
    progress.say, progress.advance = said.append, spent.append
    X, y = planted()
    result = run(X, y, progress=progress, folds=2, repeats=1, cv=3, budget=6, classifier=Centroid())
    assert not result.compiled
    assert "Slow path" in said[0]
    assert "Estimated time" in said[0]
    assert sum(spent) == 18
    assert balanced_accuracy(result) > 0.8


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("classifier", ["nb", "lda", "knn", "svm", "ridge", "dt"])
@pytest.mark.parametrize("fitness", ["distilled", "penalized", "log_loss", "auc"])
def test_constant_genes_are_passed_over(classifier, fitness):
    y = np.arange(30) % 2
    X = np.zeros((30, 4))
    X[:, 1], X[0, 2], X[:, 3] = 0.1, 1, 6 * y + np.random.default_rng(0).normal(size=30)
    config = {"optimizer": "random", "prefilter": "none", "classifier": classifier, "fitness": fitness}
    result = run(X, y, repeats=1, budget=30, max_genes=1, cv=3, **config)
    assert result.genes == ["3"]
    assert all(np.isfinite(fold.scores).all() for fold in result.folds)
