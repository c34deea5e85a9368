import pytest

from metafs.results.ranking import name_runs, ranked_sets
from metafs.results.result import Result


def named(results):
    return name_runs(map(Result.model_validate, results))


def rankings(*results):
    return [[entry.method for entry in ranked.entries] for ranked in ranked_sets(named(results))]


def test_labels_name_only_what_differs(variant):
    results = [
        variant({"name": "daco", "ants": 50, "size": None}),
        variant({"name": "daco", "ants": 50, "size": 10}),
        variant({"name": "ga", "mutation": 0.1}, seed=3),
        variant("none", classifier={"name": "svm"}),
    ]
    labels = ["daco + knn", "daco + knn (size=10)", "ga + knn", "no search + svm"]
    assert [run.method for run in named(results)] == labels


def test_methods_never_share_a_label(variant):
    results = [variant({"name": "ga"}), variant({"name": "ga", "added_later": 1})]
    assert len({run.method for run in named(results)}) == 2


def test_the_best_is_first_and_ties_go_to_fewer_genes(variant):
    small = variant("small", score=0.8)
    small["heldout"]["size"] = 1
    assert rankings(variant("large", score=0.8), variant("best", score=0.9), small) == [["best", "small", "large"]]


@pytest.mark.parametrize(
    "difference",
    [{"seed": 1}, {"budget": 99}, {"validation": {"name": "nested", "folds": 4, "repeats": 2}}, {"checksum": "other"}],
)
def test_unlike_runs_are_never_ranked_together(variant, difference):
    assert sorted(rankings(variant("aco"), variant("ga", **difference))) == [["aco"], ["ga"]]


def test_the_recorded_splits_decide_and_not_the_seed_alone(variant):
    other = variant("ga")
    other["heldout"]["splits"] = "drawn by another release"
    assert sorted(rankings(variant("aco"), other)) == [["aco"], ["ga"]]


def test_without_validation_the_searches_splits_must_match(variant):
    results = [variant(name, cv=cv) | {"heldout": None} for name, cv in (("aco", 3), ("ga", 3), ("de", "loo"))]
    assert sorted(rankings(*results)) == [["aco", "ga"], ["de"]]


def test_no_search_stands_beside_every_budget(variant):
    results = (
        variant("aco", score=0.9, budget=10),
        variant("ga", score=0.9, budget=20),
        variant("none", score=0.5, budget=7),
    )
    assert rankings(*results) == [["aco", "no search"], ["ga", "no search"]]


def test_a_method_that_lacks_a_seed_is_compared_on_the_seeds_it_has(variant):
    results = [variant("aco", score=0.6), variant("aco", score=1.0, seed=1), variant("ga", score=0.7)]
    found = {one.seeds: [(e.method, e.score) for e in one.entries] for one in ranked_sets(named(results))}
    assert found == {(0, 1): [("aco", 0.8)], (0,): [("ga", 0.7), ("aco", 0.6)]}


def test_copies_count_once_and_the_fullest_stays(variant):
    fullest = variant(runs=20)
    (ranked,) = ranked_sets(named([variant(), fullest, variant()]))
    assert [run.result.config["runs"] for run in ranked.best.runs] == [20]


def test_the_checksum_says_which_dataset_it_is(variant):
    results = [
        variant(checksum="aaaaaaaa"),
        variant(checksum="bbbbbbbb"),
        variant(dataset="renamed", checksum="aaaaaaaa"),
    ]
    assert [run.dataset for run in named(results)] == ["toy [aaaaaa]", "toy [bbbbbb]", "toy [aaaaaa]"]


def test_an_edited_plugin_is_another_method(variant):
    results = [variant("mine") | {"versions": {"optimizer": code, "numpy": code}} for code in ("1+aa", "1+bb")]
    assert rankings(*results) == [["mine (plugin version=1+aa)", "mine (plugin version=1+bb)"]]
