import threading
from typing import ClassVar

import numpy as np
import pytest

from metafs.api import LoopOptimizer, Outcome, SearchSpace
from metafs.api.positions import Positions
from metafs.errors import MetafsError, PluginError
from metafs.registry import registry
from metafs.search.loop import search
from planted import findings, planted, run

WORTH = np.random.default_rng(1).random(100) ** 3


def space_of(budget, genes=100, seed=0):
    return SearchSpace(np.arange(genes, 0.0, -1), genes, budget, 2, np.random.default_rng(seed), common_sizes=True)


def searched(optimizer, budget, fail_at=None, error=None, seed=0):
    seen = []

    def evaluate(masks):
        seen.extend(masks.copy())
        if fail_at and len(seen) >= fail_at:
            raise error
        fitness = masks @ WORTH / np.maximum(masks.sum(axis=1), 5)
        return Outcome(masks, fitness, 1 - fitness, masks.sum(axis=1))

    return search(optimizer, space_of(budget, seed=seed), evaluate, lambda _: None), np.array(seen)


class Guesser(LoopOptimizer):
    """Draws from the global generator, gives up early and hides every exception."""

    name: ClassVar[str] = "guesser"
    guesses: int = 7

    def minimize(self, objective, seed):
        try:
            for _ in range(self.guesses):
                objective(np.random.rand(objective.dimensions))  # noqa: NPY002
        except BaseException:
            return


def test_a_careless_loop_keeps_the_budget_and_the_seed():
    before = np.random.get_state()[1].tolist()  # noqa: NPY002
    (found, seen), (_, again) = searched(Guesser(), 50), searched(Guesser(), 50)
    assert found.evaluations == len(seen) == 50
    assert (seen == again).all()
    assert len(np.unique(seen, axis=0)) > 40
    assert np.random.get_state()[1].tolist() == before  # noqa: NPY002


def test_a_loop_that_evaluates_nothing_is_refused():
    with pytest.raises(PluginError, match="without an evaluation"):
        searched(Guesser(guesses=0), 5)


def wrapped(library, algorithm, **parameters):
    pytest.importorskip(library)
    return {"name": library, "algorithm": algorithm, **parameters}


@pytest.mark.parametrize("error", [KeyboardInterrupt(), MetafsError("the scorer failed")])
@pytest.mark.parametrize("choice", [None, ("niapy", "BatAlgorithm"), ("pymoo", "DE"), ("nevergrad", "Powell")])
def test_an_error_or_ctrl_c_comes_through_and_leaves_no_thread(choice, error):
    optimizer = registry().build("optimizer", wrapped(*choice)) if choice else Guesser()
    threads = set(threading.enumerate())
    with pytest.raises(type(error)):
        searched(optimizer, 300, 20, error)
    assert set(threading.enumerate()) <= threads


@pytest.mark.parametrize("choice", [("niapy", "greywolfoptimizer"), ("pymoo", "PSO"), ("nevergrad", "TwoPointsDE")])
def test_a_library_gives_one_result_at_any_number_of_workers(choice):
    X, y = planted(shift=1)
    alone, together = (run(X, y, n_jobs=n, folds=3, repeats=1, budget=61, optimizer=wrapped(*choice)) for n in (1, 3))
    assert findings(alone) == findings(together)
    assert alone.search.evaluations == 61


@pytest.mark.parametrize("transfer", ["threshold", "v"])
def test_a_swarm_beats_random_search(transfer):
    swarm, chance = (
        registry().build("optimizer", one) for one in (wrapped("pymoo", "PSO", transfer=transfer), "random")
    )
    found = [[searched(one, 600, seed=seed)[0].fitness for one in (swarm, chance)] for seed in range(5)]
    assert np.subtract(*np.mean(found, axis=0)) > 0.05


@pytest.mark.parametrize(
    ("transfer", "chances"),
    [
        ("threshold", [0, 1, 1, 1]),
        ("s", 1 / (1 + np.exp([2, -0.8, -2, -4]))),
        ("v", [np.tanh(2), 1 - np.tanh(0.8), np.tanh(2), 1]),
    ],
)
def test_a_transfer_takes_genes_with_its_usual_chances(transfer, chances):
    positions, point = Positions(space_of(1, genes=4), transfer), np.array([0.25, 0.6, 0.75, 1.0, *[1.0] * 12])
    of_coordinate = np.argsort(positions._coordinate_of)
    positions.follow(np.array([0.5, 0.5, 0.5, 1.0]), np.array([False, True, False, True])[positions._coordinate_of])
    assert positions.subsets(np.tile(point, (4000, 1))).mean(axis=0)[of_coordinate] == pytest.approx(chances, abs=0.02)


def test_a_mistyped_algorithm_gets_the_nearest():
    with pytest.raises(MetafsError, match="Nearest: GreyWolfOptimizer"):
        registry().build("optimizer", wrapped("niapy", "GreyWolf"))


def test_a_corner_of_the_cube_is_not_handed_the_ranking():
    space = space_of(1, genes=200)
    corner = np.append(np.ones(200), np.full(12, 0.5))[None]
    places = [np.flatnonzero(Positions(space).subsets(corner)).mean() for _ in range(50)]
    assert np.mean(places) == pytest.approx(100, abs=10)
