"""Each optimizer on a case small enough to work out by hand."""

from itertools import permutations

import numpy as np
import pytest

from metafs.api import Outcome, SearchSpace
from metafs.registry import registry
from metafs_plugins.optimizers.nsga2 import crowding, fronts


def started(name, genes=3, budget=100, max_genes=None, **parameters):
    optimizer = registry().build("optimizer", {"name": name, **parameters})
    optimizer.start(SearchSpace(np.arange(genes, 0.0, -1), max_genes or genes, budget, 2, np.random.default_rng(0)))
    return optimizer


def outcome(masks, fitness):
    masks, fitness = np.array(masks, dtype=bool), np.array(fitness, dtype=float)
    return Outcome(masks, fitness, 1 - fitness, masks.sum(axis=1))


FOUR_ANTS = outcome([[1, 0, 0], [1, 1, 0], [0, 0, 1], [0, 1, 1]], [1.0, 0.5, 0.2, 0.1])


def test_aco_averages_the_deposits_of_its_best_ants():
    aco = started("aco", ants=4, elite=0.5)
    aco.tell(FOUR_ANTS)
    assert aco.take == pytest.approx([0.4 + (1 + 1 / 32) / 2, 0.4 + 1 / 64, 0.4])
    assert aco.skip == pytest.approx([0.8, 0.8 + 1 / 2, 0.8 + (1 + 1 / 32) / 2])


@pytest.mark.parametrize("name", ["aco", "mmaco"])
def test_a_gene_starts_with_one_chance_in_three(name):
    assert started(name, ants=10_000).ask().mean() == pytest.approx(1 / 3, abs=0.01)


def test_mmaco_clamps_its_trails_and_keeps_its_bias():
    mmaco = started("mmaco", ants=4, elite=0.25)
    mmaco.tell(FOUR_ANTS)
    assert mmaco.take == pytest.approx([1.5, 0.8, 0.8])
    for _ in range(10):
        mmaco.tell(FOUR_ANTS)
    assert mmaco.take_chance() == pytest.approx([0.75 / 1.05, 0.15 / 1.65, 0.15 / 1.65])


def test_daco_starts_from_the_ranking_then_updates_globally_and_locally():
    daco = started("daco")
    start = np.exp([16 / 9, 1, 4 / 9])
    assert daco.trail == pytest.approx(start)
    daco.tell(outcome([[1, 0, 0], [1, 1, 0]], [0.9, 0.5]))
    assert daco.trail == pytest.approx([0.5 * (0.5 * start[0] + 5) + 0.5, 0.5 * start[1] + 0.5, start[2]])


def test_daco_slows_evaporation_only_while_stagnant():
    stuck, improving, rates = started("daco"), started("daco"), []
    for step in range(25):
        stuck.tell(outcome([[1, 0, 0]], [0.5]))
        improving.tell(outcome([[1, 0, 0]], [0.5 + step * 2e-5]))
        rates.append(stuck.rho)
    assert rates[9:12] == pytest.approx([0.5, 0.45, 0.405])
    assert (rates[-1], improving.rho) == (0.2, 0.5)


def test_ant_system_lets_every_ant_deposit():
    colony = started("ant_system")
    colony.tell(outcome([[1, 0, 0], [1, 1, 0]], [0.9, 0.5]))
    assert colony.trail == pytest.approx([0.8 + 10 + 2, 0.8 + 2, 0.8])


def test_an_ant_visits_genes_in_proportion_to_pheromone():
    colony = started("ant_system", ants=10_000, size=2, alpha=2)
    colony.trail = np.sqrt([0.5, 0.3, 0.2])
    left_out = [0.3 * 0.2 / 0.7 + 0.2 * 0.3 / 0.8, 0.5 * 0.2 / 0.5 + 0.2 * 0.5 / 0.8, 0.5 * 0.3 / 0.5 + 0.3 * 0.5 / 0.7]
    assert (~colony.ask()).mean(axis=0) == pytest.approx(left_out, abs=0.015)


@pytest.mark.parametrize(("name", "count"), [("random", "batch"), ("daco", "ants")])
def test_sizes_are_uniform(name, count):
    sizes = started(name, genes=9, max_genes=4, **{count: 10_000}).ask().sum(axis=1)
    assert np.bincount(sizes) / 10_000 == pytest.approx([0, 0.25, 0.25, 0.25, 0.25], abs=0.015)


def test_ga_crosses_at_one_point_and_keeps_its_best():
    ga = started("ga", genes=4, population=400, crossover=1, mutation=0)
    ga.tell(outcome([[1, 1, 1, 1], [0, 0, 0, 0]], [0.9, 0.1]))
    children = ga.ask()
    assert set(np.diff(children, axis=1).sum(axis=1)) == {0, 1}
    assert children.mean() == pytest.approx(0.75, abs=0.05)  # the better of two wins three tournaments in four
    ga.tell(outcome(children, np.full(400, 0.5)))
    assert ga.parents.fitness[:2].tolist() == [0.9, 0.5]


def test_ga_mutates_at_its_rate():
    ga = started("ga", genes=200, population=500)
    ga.tell(outcome([[0] * 200], [0.5]))
    assert ga.ask().mean() == pytest.approx(0.01, abs=0.001)


def test_pso_moves_by_inertia_and_both_pulls():
    pso = started("pso", genes=1, population=4)
    pso.uniform = lambda: np.full((4, 1), 0.25)
    pso.kept, pso.kept_outcome = np.array([[0.9], [0.3], [0.0], [0.1]]), outcome([[1]] * 4, [0.9, 0.5, 0.5, 0.5])
    pso.position, pso.velocity = np.array([[0.9], [0.5], [0.1], [0.6]]), np.array([[0.3], [0.1], [0.4], [0.0]])
    pso.tell(outcome([[1]] * 4, [0.1, 0.1, 0.1, 0.6]))
    assert pso.velocity.ravel() == pytest.approx([0.27, 0.09 - 0.1 + 0.2, 0.5, 0.15])
    assert pso.position.ravel() == pytest.approx([1.0, 0.69, 0.6, 0.75])


def test_de_mutates_from_three_other_members_and_keeps_the_better():
    de, members = started("de", genes=1, population=4), np.array([0.31, 0.43, 0.59, 0.97])
    de.kept[:, 0] = de.position[:, 0] = members
    de.tell(outcome([[1]] * 4, [0.5] * 4))
    trials = de.position[:, 0].copy()
    for member, trial in enumerate(trials):
        mutants = [min(1, a + 0.5 * (b - c)) for a, b, c in permutations(np.delete(members, member))]
        assert np.isclose(mutants, trial).any()
    de.tell(outcome([[1]] * 4, [0.6, 0.4, 0.5, 0.4]))
    assert de.kept[:, 0] == pytest.approx([trials[0], members[1], trials[2], members[3]])


def test_sfe_sheds_less_as_the_budget_runs_out_and_adds_when_dry():
    sfe = started("sfe", genes=1000, budget=2)
    assert sfe.shed_share() == pytest.approx(0.3)
    sfe.tell(outcome([[1] * 1000], [0.5]))
    assert sfe.shed_share() == pytest.approx(0.1505)
    assert 125 < (~sfe.ask()).sum() <= 151
    sfe.tell(outcome([[1] + [0] * 999], [0.5]))
    assert (sfe.ask()[0, 0], sfe.ask().sum()) == (True, 2)


def test_one_plus_one_flips_by_a_power_law_and_never_steps_back():
    optimizer, parent = started("one_plus_one", genes=2000), np.arange(2000) < 1000
    optimizer.tell(outcome([parent], [0.5]))
    optimizer.tell(outcome([~parent], [0.4]))
    assert optimizer.parent.masks[0].tolist() == parent.tolist()
    chances = np.diff(optimizer.flips_below, prepend=0)
    assert chances[0] / chances[3] == pytest.approx(8)
    changed = np.array([(optimizer.ask()[0] != parent).sum() for _ in range(500)])
    assert np.median(changed) <= 3 < 100 < changed.max()


def test_nsga2_sorts_into_fronts_and_prefers_the_lonely():
    error, size = np.array([0.4, 0.3, 0.1, 0.0, 0.3, 0.35]), np.array([1, 2, 3, 9, 4, 5])
    front = fronts(error, size)
    assert front.tolist() == [0, 0, 0, 0, 1, 2]
    assert crowding(error, size, front)[:4] == pytest.approx([np.inf, 0.75 + 2 / 8, 0.75 + 7 / 8, np.inf])
    nsga2 = started("nsga2", genes=9, population=3)
    nsga2.tell(outcome(np.arange(9) < size[:, None], 1 - error))
    assert sorted(nsga2.parents.size) == [1, 3, 9]


def test_climb_starts_at_the_top_and_tries_single_changes():
    climb = started("climb", genes=30, start_per_class=2, neighbours=500)
    first = climb.ask()
    assert np.flatnonzero(first).tolist() == [0, 1, 2, 3]
    climb.tell(outcome(first, [0.5]))
    trials = climb.ask()
    assert set(zip((trials > first).sum(axis=1), (trials < first).sum(axis=1), strict=True)) == {(1, 0), (0, 1), (1, 1)}
    assert trials[:, 4:8].sum() > 2 * trials[:, -4:].sum()
    climb.tell(outcome(trials, np.full(500, 0.4)))
    assert climb.current.masks.tolist() == first.tolist()


def test_none_keeps_the_best_ranked():
    assert started("none", genes=4, max_genes=2).ask().tolist() == [[True, True, False, False]]
