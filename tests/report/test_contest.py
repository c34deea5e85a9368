import copy
import csv
import io

import numpy as np
import pytest

from metafs.report import standings as words
from metafs.report.sections.contest import contest_blocks
from metafs.results import statistics
from metafs.results.anytime import Anytime
from metafs.results.contest import Contest, Problem, Trial, contests
from metafs.results.ranking import name_runs, ranked_sets
from metafs.results.result import Result
from metafs.results.standings import Standings


def sets_of(*results):
    return ranked_sets(name_runs(map(Result.model_validate, results)))


def rows(page, name):
    return list(csv.DictReader(io.StringIO(page.files[name])))


def simulated(seed, skill, payoff=0.0, datasets=12):
    """Each optimizer's fitness is raised by its skill, and its held-out figure by `payoff` times that."""
    rng = np.random.default_rng(seed)

    def trial(lead, level):
        curves = np.sort(level + lead + rng.normal(0, 0.02, (6, 3)))
        early, late = level + rng.normal(0, 0.02, 2) + [0, payoff * lead]
        traces = [list(zip((1, 10, 100), curve, strict=True)) for curve in curves]
        return Trial(fitness=curves[:, -1], size=3, heldout=late, along_search={10: early, 100: late}, traces=traces)

    names = ["random", *(f"m{number}" for number in range(1, len(skill)))]
    problems = [
        Problem(
            dataset=f"d{number}",
            cohort=f"d{number}",
            checksum="",
            optimizers={name: trial(lead, level) for name, lead in zip(names, skill, strict=True)},
        )
        for number, level in enumerate(rng.uniform(0.6, 0.8, datasets))
    ]
    return Standings(Contest(name="f", conditions="", budget=100, measure="balanced_accuracy", problems=problems))


def test_without_validation_fitness_ranks_those_who_maximised_the_same(variant):
    def searched(name, fitness, accuracy, **config):
        result = variant(name, **config) | {"heldout": None, "folds": []}
        result["runs"][0]["fitness"], result["search"]["accuracy"] = fitness, accuracy
        return result

    [ranked] = sets_of(searched("pso", 0.68, 1.0), searched("ga", 0.96, 0.9))
    assert [entry.method for entry in ranked.entries] == ["ga", "pso"] and "fitness" in ranked.score_name
    mixed = sets_of(searched("pso", 0.68, 1.0), searched("ga", 0.96, 0.9), searched("de", 0.99, 0.8, cv=3, max_genes=9))
    assert "accuracy" in mixed[0].score_name
    [standings] = map(Standings, contests(mixed))
    assert list(words.search_places(standings)) == ["ga", "pso"]


def test_a_size_that_goes_with_the_dataset_makes_no_new_method(variant):
    results = [variant(name, data, max_genes=cap) for name in ("ga", "de") for data, cap in (("a", 4), ("b", 9))]
    [contest] = contests(sets_of(*results))
    assert (contest.optimizers, len(contest.problems)) == (["de", "ga"], 2)


def test_the_optimum_joins_a_sweep_whatever_its_budget(analysed, report):
    results = [analysed(optimizer=name, max_genes=2, budget=15, seed=2) for name in ("random", "ga")]
    exact = analysed(optimizer="exhaustive", max_genes=2, budget=999, seed=2)
    page = report(*results, exact)
    optimum, found = (np.array([s["fitness"] for s in [*r["runs"], *r["folds"]]]) for r in (exact, results[0]))
    row = next(row for row in rows(page, "optimizers-1-nearness.csv") if row["Optimizer"] == "random")
    assert float(row["Gap to the optimum"]) == pytest.approx(np.mean(optimum - found)) and (optimum > found).any()
    assert float(row["Reaches it (%)"]) == pytest.approx(100 * np.mean(optimum == found))
    assert len(rows(page, "toy-ranking.csv")) == 3
    for figure in ("anytime", "along-search", "fitness-against-heldout"):
        assert rows(page, f"optimizers-1-{figure}.data.csv")
    first = [row for row in rows(page, "traces.csv") if (row["algorithm"], row["run"]) == ("ga", "1")]
    assert (first[-1]["evaluations"], first[-1]["dimension"]) == ("15", "20")
    assert float(first[-1]["fitness"]) == pytest.approx(results[1]["runs"][0]["fitness"])


def test_runs_without_a_record_of_improvements_are_compared_by_their_curves(variant):
    results = [copy.deepcopy(variant(name)) for name in ("ga", "random")]
    for result in results:
        del result["heldout"]["along_search"]
        for search in [*result["runs"], *result["folds"]]:
            del search["improvements"]
    [standings] = map(Standings, contests(sets_of(*results)))
    assert standings.anytime.shares([20]).tolist() == [[1], [1]] and standings.along_search == {}


def test_anytime_figures_by_hand():
    quick, stuck = [(1, 0.0), (10, 1.0)], [(1, 0.0), (100, 0.5)]
    anytime = Anytime.of([[quick, stuck], [stuck, stuck]], np.ones(2), budget=999)
    assert anytime.shares([9, 10, 999]).tolist() == [[0, 0.5, 0.75], [0, 0, 0.5]]
    assert anytime.areas[0] == pytest.approx([2 / 3, 1 / 6])
    assert anytime.expected_evaluations.tolist() == [10 + 999, np.inf]


def test_a_hundred_equal_methods_are_seldom_called_different():
    rng = np.random.default_rng(0)
    scores = rng.standard_t(4, (200, 12, 101)) * rng.uniform(1, 5, (200, 12, 1))
    errors = [any(c.differs for c in statistics.sign_flips(each[:, 1:] - each[:, :1], 199)) for each in scores]
    assert np.mean(errors) < 0.09


def test_every_figure_says_so_when_the_methods_are_equal():
    findings = {
        "c-ranks": (words.search_finding, "all 9 others cannot be told apart"),
        "c-anytime": (words.anytime_finding, "all 9 others cannot be told apart"),
        "c-along-search": (words.along_finding, "no more than noise"),
        "c-fitness-against-heldout": (words.payoff_finding, "no more than noise"),
    }
    equal = [simulated(seed, np.zeros(10)) for seed in range(20)]
    captions = {block.name: block.caption for block in contest_blocks("c", equal[0]) if block.kind == "figure"}
    for figure, (finding, no_difference) in findings.items():
        assert finding(equal[0]) in captions[figure]
        assert sum(no_difference in finding(standings) for standings in equal) >= 17


@pytest.mark.parametrize(("payoff", "finding"), [(1, "gives a better panel"), (-1, "gives a worse panel")])
def test_the_two_questions_are_answered_apart(payoff, finding):
    standings = simulated(1, np.repeat([0, 0.1], [80, 20]), payoff)
    assert "20 of the 99 others did better than random" in words.search_finding(standings)
    verdict = "better" if payoff > 0 else "worse"
    assert f"20 of the 99 others did {verdict} than random" in words.heldout_finding(standings, "random")
    assert finding in words.payoff_finding(standings)


def test_one_cohort_tests_fitness_but_not_its_payoff():
    standings = simulated(1, [0, 0.1, 0, 0], payoff=1, datasets=2)
    assert "m1 did better than random" in words.search_finding(standings)
    assert "a test takes 6 datasets" in words.payoff_finding(standings)


def test_a_run_shows_its_front_its_course_and_its_planted_markers(analysed, report):
    result = analysed(optimizer="nsga2", budget=120)
    figures = {"recall": 0.5, "false_discoveries": 1, "false_discovery_rate": 0.25}
    folds = {"fold_recall": None, "fold_false_discovery_rate": None}
    page = report(result | {"recovery": {"planted": {"pair": 2}, "found": {"pair": 1}} | figures | folds})
    assert [int(row["Genes"]) for row in rows(page, "run-front.data.csv")] == [
        point["size"] for point in result["runs"][0]["front"]
    ]
    course = rows(page, "run-along-search.data.csv")
    assert float(course[-1]["Held-out balanced accuracy (%)"]) / 100 == pytest.approx(
        result["heldout"]["balanced_accuracy"]
    )
    assert "no more than noise" in page.text and "Recall: 50% (pair 1 of 2)" in page.text


def test_too_few_searches_for_a_crowd_give_no_verdict():
    standings = simulated(1, np.repeat([0, 0.1], [99, 1]), datasets=1)
    assert standings.fitness_tests == {} and "no test could tell" in words.search_finding(standings)


def test_an_exact_search_on_some_datasets_leaves_no_gap_in_the_tests(variant, report, undrawn):
    page = report(*(variant(name, data) for name in ("ga", "de") for data in "ab"), variant("exhaustive", "a"))
    assert "There is no run" not in page.text and "Over 2 independent datasets" in page.text
    assert "exhaustive" in page.files["datasets-balanced-accuracy.csv"]
