from typing import ClassVar

import numpy as np
import pytest
from sklearn.model_selection import cross_val_predict

from metafs.api import Optimizer, Outcome, SearchSpace
from metafs.registry import registry
from metafs.search.evaluator import Evaluator
from metafs.search.loop import search
from metafs.search.recipe import Recipe
from metafs.search.seeds import generator
from metafs.search.seen import SeenSubsets
from metafs.search.training import Training
from metafs.task.splits import make_folds
from metafs.task.task import Task
from planted import planted, select

# The exact search has tests of its own, and so have the wrappers of other libraries.
OPTIMIZERS = sorted(set(registry().entries["optimizer"]) - {"exhaustive", "nevergrad", "niapy", "pymoo"})
SEARCHING = [name for name in OPTIMIZERS if name != "none"]


class Scripted(Optimizer):
    name: ClassVar[str] = "scripted"
    batch: list

    def start(self, space):
        pass

    def ask(self):
        return np.array(self.batch, dtype=bool)

    def tell(self, outcome):
        pass


def run_search(optimizer, genes, budget, fitness_of, max_genes=None):
    seen = []

    def evaluate(masks):
        seen.extend(masks.copy())
        size = masks.sum(axis=1)
        fitness = np.where(size > 0, fitness_of(masks), 0.0)
        return Outcome(masks, fitness, 1 - fitness, size)

    space = SearchSpace(np.arange(genes, 0.0, -1), max_genes or genes, budget, 2, np.random.default_rng(0))
    return search(optimizer, space, evaluate, lambda _: None), np.array(seen)


@pytest.mark.parametrize("budget", [1, 49, 137])
@pytest.mark.parametrize("name", SEARCHING)
def test_the_budget_is_exact(name, budget):
    found, seen = run_search(registry().build("optimizer", name), 30, budget, lambda masks: masks.mean(axis=1))
    assert len(seen) == found.evaluations == found.convergence.evaluations[-1] == budget
    assert found.fitness == found.convergence.best[-1] == seen.mean(axis=1).max()


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_three_genes_of_two_thousand(name):
    worth = np.random.default_rng(1).random(2000)
    found, seen = run_search(registry().build("optimizer", name), 2000, 400, lambda masks: masks @ worth / 3, 3)
    assert seen.sum(axis=1).max() <= 3
    assert found.mask.any()
    if name != "none":
        assert found.fitness > 0.7


def test_ties_go_to_the_smaller_subset():
    found, _ = run_search(Scripted(batch=[[1, 1, 1], [0, 1, 0], [1, 1, 0]]), 3, 6, lambda masks: 0.5)
    assert found.mask.tolist() == [False, True, False]


@pytest.mark.parametrize("batch", [[[0, 0, 0]], [[0, 0, 0], [0, 1, 1]]])
def test_an_empty_subset_is_never_the_answer(batch):
    found, seen = run_search(Scripted(batch=batch), 3, 4, lambda masks: 0.0)
    assert found.mask.any()
    assert (seen == found.mask).all(axis=1).any()


def test_a_repeat_is_scored_once():
    X, y = planted(genes=3, informative=[0])
    training = Training(Recipe.from_config({"prefilter": "none"}), Task.from_arrays(X, y))
    scorer, _ = training.wrapper.scorer(0)
    scored, predict = [], scorer.predict
    scorer.predict = lambda masks, scores: scored.extend(masks.tolist()) or predict(masks, scores)
    evaluate = Evaluator(scorer, training.recipe.fitness, training.rank, budget=6)
    first = evaluate(np.array([[1, 0, 0], [0, 0, 0], [1, 0, 0], [0, 1, 0]], dtype=bool))
    second = evaluate(np.array([[0, 1, 0], [0, 1, 1]], dtype=bool))
    assert scored == [[1, 0, 0], [0, 1, 0], [0, 1, 1]]
    assert first.fitness[0] == first.fitness[2] > first.fitness[3] == second.fitness[0] > first.fitness[1] == 0


@pytest.mark.parametrize("classifier", ["ridge", "svm", "lda"])
def test_the_default_recipe_keeps_the_planted_genes(classifier):
    selection = select(*planted(samples=80, genes=300, shift=2.0), classifier=classifier, budget=2000)
    assert {3, 17, 29} <= set(selection.columns)
    assert len(selection.columns) <= 12


@pytest.mark.parametrize("genes", [1, 9, 300])
def test_subsets_are_numbered_as_a_dictionary_would(genes):
    rng, seen, expected = np.random.default_rng(genes), SeenSubsets(genes, 2000), {bytes(genes): 0}
    for _ in range(40):
        masks, known = rng.random((50, genes)) < min(0.5, 2 / genes), len(expected)
        numbers, sizes, new = seen.number(masks)
        assert numbers.tolist() == [expected.setdefault(mask.tobytes(), len(expected)) for mask in masks]
        assert sizes.tolist() == masks.sum(axis=1).tolist()
        assert numbers[new].tolist() == list(range(known, len(expected)))


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_the_panel_is_the_subset_that_was_scored(name):
    X, y = planted(shift=1.0)
    config = {"optimizer": name, "classifier": "knn", "fitness": "penalized", "budget": 120, "max_genes": 4}
    training = Training(Recipe.from_config(config), Task.from_arrays(X, y))
    selection = training.select()
    folds = make_folds(10, y, None, generator(0, "inner split", 0, 0))
    values = training.recipe.preprocess.fit(X, training.task.data.scale)[1][:, selection.columns]
    predicted = cross_val_predict(
        training.model(selection.places).estimator(), values, y, cv=[folds.split(i) for i in range(10)]
    )
    assert selection.accuracy == pytest.approx(np.mean(predicted == y))
    assert selection.search.fitness == pytest.approx(np.mean(predicted == y) / (1 + 0.005 * len(selection.columns)))


@pytest.mark.parametrize("name", SEARCHING)
def test_planted_genes_are_found_without_a_prefilter(name):
    X, y = planted(samples=200, genes=30, shift=1.5)
    fitness = {"name": "penalized", "penalty": 0.01}
    selection = select(X, y, optimizer=name, classifier="nb", prefilter="none", fitness=fitness, budget=4000)
    assert {3, 17, 29} <= set(selection.columns)
    assert len(selection.columns) <= 8
