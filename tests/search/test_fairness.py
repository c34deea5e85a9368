from itertools import combinations

import numpy as np
import pytest
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB

from metafs import GeneSelector, MetafsError
from metafs.api import Outcome, SearchSpace
from metafs.api.positions import Positions
from metafs.registry import registry
from metafs.search.loop import search
from planted import planted, run

BUILT_IN = ["aco", "ant_system", "daco", "de", "ga", "mmaco", "nsga2", "one_plus_one", "pso", "sfe"]


def space_of(seed, genes=200, cap=200, budget=1000, **limits):
    rng = np.random.default_rng(seed)
    return SearchSpace(np.arange(genes, 0.0, -1), cap, budget, 2, rng, common_sizes=True, **limits)


def first_sizes(name):
    sizes = []
    for seed in range(600):
        optimizer = registry().build("optimizer", name)
        optimizer.start(space_of(seed))
        sizes += optimizer.ask().sum(axis=1).tolist()
        if len(sizes) >= 600:
            return sizes


@pytest.mark.parametrize("name", [*BUILT_IN, "random", "a position"])
def test_everyone_starts_from_the_same_sizes(name):
    if name == "a position":
        positions = Positions(space_of(0))
        sizes = positions.subsets(np.random.default_rng(1).random((600, positions.dimensions))).sum(axis=1)
    else:
        sizes = first_sizes(name)
    assert [np.mean(np.array(sizes) <= size) for size in (5, 10, 20, 50)] == pytest.approx(
        [0.26, 0.53, 0.77, 0.92], abs=0.06
    )


@pytest.mark.parametrize("name", BUILT_IN)
def test_none_loses_to_random_where_only_size_counts(name):
    def evaluate(masks):
        size = masks.sum(axis=1)
        fitness = np.where(size > 0, np.minimum(1, 12 / np.maximum(size, 1)), 0.0)
        return Outcome(masks, fitness, 1 - fitness, size)

    assert search(registry().build("optimizer", name), space_of(0), evaluate, lambda _: None).fitness == 1


@pytest.mark.parametrize(
    ("limits", "count"), [({}, 9 + 36 + 84), ({"min_genes": 3}, 84), ({"required": 1}, 1 + 8 + 28)]
)
def test_exhaustive_scores_every_subset_once_and_stops(limits, count):
    seen = []

    def evaluate(masks):
        seen.extend(map(bytes, masks))
        return Outcome(masks, np.zeros(len(masks)), np.ones(len(masks)), masks.sum(axis=1))

    found = search(registry().build("optimizer", "exhaustive"), space_of(0, 9, 3, **limits), evaluate, lambda _: None)
    assert found.evaluations == len(seen) == len(set(seen)) == count


def test_exhaustive_finds_the_optimum_that_scikit_learn_finds():
    X, y = planted(genes=7, informative=[1, 4], shift=1.0)
    cv = list(StratifiedKFold(3).split(X, y))
    selector = GeneSelector("exhaustive", "nb", "none", "accuracy", cv=cv, max_genes=2).fit(X, y)
    subsets = [list(genes) for size in (1, 2) for genes in combinations(range(7), size)]
    best = max(np.mean(cross_val_predict(GaussianNB(), X[:, genes], y, cv=cv) == y) for genes in subsets)
    assert (selector.fitness_, selector.n_evaluations_) == (pytest.approx(best), 28)


@pytest.mark.parametrize(
    ("max_genes", "cause"), [(3, r"10,700 evaluations, about .* s .* budget=10700"), (None, "years")]
)
def test_a_space_past_the_budget_is_refused_with_its_count_and_time(max_genes, cause):
    with pytest.raises(MetafsError, match=cause):
        run(*planted(genes=40 if max_genes else 200), optimizer="exhaustive", classifier="nb", max_genes=max_genes)


def test_exact_searches_of_different_lengths_make_one_run(tmp_path):
    result = run(*planted(genes=12, informative=[1, 4, 6], shift=1.0), optimizer="exhaustive", max_genes=5)
    result.save(tmp_path / "run")
    assert len({fold.evaluations for fold in result.folds}) > 1
    assert {len(fold.best) for fold in result.folds} == {len(result.convergence_at)}


def test_nsga2_saves_its_front(tmp_path):
    result = run(*planted(shift=1.0), repeats=1, optimizer="nsga2", classifier="nb", fitness="penalized", budget=500)
    front = result.runs[0].front
    assert len(front) > 1
    assert np.diff([point.size for point in front]).min() > 0 > np.diff([point.error for point in front]).max()
    assert result.panel_score.fitness == max(point.fitness for point in front)
    result.save(tmp_path / "run")
    assert len((tmp_path / "run" / "front.csv").read_text().splitlines()) == 1 + len(front)


def test_along_the_search_fitness_rises_on_noise_and_held_out_accuracy_does_not():
    config = {"optimizer": "ga", "classifier": "nb", "fitness": "accuracy", "budget": 1000}
    results = [run(*planted(genes=100, informative=(), seed=seed), repeats=1, **config) for seed in range(6)]
    assert [point.evaluations for point in results[0].heldout.along_search] == [10, 30, 100, 300, 1000]
    assert results[0].heldout.along_search[-1].accuracy == results[0].heldout.accuracy
    points = [[(point.fitness, point.accuracy.value) for point in result.heldout.along_search] for result in results]
    fitness, held_out = np.mean(points, axis=0).T
    assert fitness[-1] > fitness[0] + 0.08
    assert held_out == pytest.approx(np.full(5, 0.5), abs=0.09)
    assert results[0].runs[0].improvements[-1][1] == pytest.approx(results[0].panel_score.fitness)
