from dataclasses import replace
from typing import ClassVar

import numpy as np
import pytest
from sklearn.model_selection import cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from metafs.api import Optimizer
from metafs.errors import MetafsError
from metafs.registry import registry
from metafs.search.evaluator import Evaluator
from metafs.search.recipe import Recipe
from metafs.search.scoring import predict_subsets
from metafs.search.training import Training
from metafs.task.task import Task
from planted import planted


class Stubborn(Optimizer):
    """Knows nothing of limits: it asks for no gene, and for all."""

    name: ClassVar[str] = "stubborn"

    def start(self, space):
        self.genes = space.genes

    def ask(self):
        return np.repeat([[False], [True]], self.genes, axis=1)

    def tell(self, outcome):
        pass


def limited(required=(), banned=(), symbols=None, **config):
    task = Task.from_arrays(*planted())
    data = replace(task.data, scale="log2", symbols=symbols)
    task = replace(task, data=data, required=np.array(required, dtype=int), banned=np.array(banned, dtype=int))
    return Training(Recipe.from_config({"budget": 300} | config), task)


@pytest.mark.parametrize("classifier", ["formula", "knn"])
@pytest.mark.parametrize("optimizer", [*sorted(registry().entries["optimizer"]), Stubborn()], ids=str)
def test_every_optimizer_keeps_to_the_limits(optimizer, classifier):
    config = {"optimizer": optimizer, "classifier": classifier, "prefilter": {"name": "contrast", "keep": 10}}
    for size in None, 2, 5, 14:
        training = limited(required=[0, 1], banned=[3], size=size, **config)
        panel = set(training.select().columns.tolist())
        assert {0, 1} <= panel and 3 not in panel and len(panel) == (size or len(panel))
    models = [*training.rivals(training.select()).values(), *training.other_sizes(training.select()).values()]
    assert not any(3 in model.columns for model in models)


def test_a_size_is_filled_from_genes_that_the_prefilter_left_out():
    assert len(limited(size=38, prefilter={"name": "elastic_net", "l1_ratio": 1}).select().columns) == 38


def test_a_panel_counts_genes_and_not_probes():
    symbols = np.array([f"SYM{gene}" for gene in range(40)])
    symbols[[3, 17]] = "TWIN"
    panel = limited(symbols=symbols, size=6).select().columns
    assert len(set(symbols[panel])) == 6 and "TWIN" in symbols[panel]


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"size": 5, "max_genes": 4}, "above max_genes"),
        ({"size": 39, "banned": [1, 2]}, "more than the 38 genes"),
        ({"size": 2, "required": [1, 2, 3]}, "size=2 leaves no room"),
        ({"max_genes": 2, "required": [1, 2, 3]}, "max_genes=2 leaves no room"),
    ],
)
def test_limits_that_cannot_be_met_are_refused(config, cause):
    with pytest.raises(MetafsError, match=cause):
        limited(**config)


@pytest.mark.parametrize("config", [{"fitness": "penalized"}, {"preprocess": {"samples": "standard"}}])
def test_a_recipe_that_cannot_give_a_formula_says_so(config):
    training = limited(**config)
    selection = training.select()
    assert "has no formula" in selection.adaptations[0]
    assert np.array_equal(selection.columns, limited(classifier="ridge", **config).select().columns)


def test_the_error_that_an_optimizer_sees_is_the_fitnesss_own():
    X, y = planted(classes=5, shift=0)
    task, mask = Task.from_arrays(X, y == 0), np.arange(40)[None] < 2
    for balanced in True, False:
        config = {"classifier": "knn", "fitness": {"name": "accuracy", "balanced": balanced}}
        training = Training(Recipe.from_config(config), task)
        evaluate = Evaluator(training.wrapper.scorer(0)[0], training.recipe.fitness, training.rank, 1)
        outcome = evaluate(mask)
        assert outcome.error == pytest.approx(1 - outcome.fitness)
        assert (evaluate.accuracy(mask[0]) > outcome.fitness[0] + 0.1) == balanced


@pytest.mark.parametrize(
    "estimator",
    [
        OneVsRestClassifier(SVC(class_weight={0: 1, 1: 10})),
        make_pipeline(OneVsRestClassifier(SVC(class_weight={0: 10, 1: 1}))),
        make_pipeline(SVC(class_weight={1: 10})),
    ],
)
def test_class_weights_mean_what_they_do_in_scikit_learn(estimator):
    X, y = planted(shift=0.5)
    predicted = predict_subsets(estimator, X, y + 1, np.arange(40) < 5, n_jobs=1)[0]
    assert np.array_equal(predicted, cross_val_predict(estimator, X[:, :5], y + 1))


@pytest.mark.parametrize(
    "estimator", [SVC(class_weight={"1": 10}), OneVsRestClassifier(SVC(class_weight={1: 1, 2: 10}))]
)
def test_a_mistyped_class_weight_is_an_error(estimator):
    X, y = planted()
    with pytest.raises(MetafsError, match="class_weight"):
        predict_subsets(estimator, X, y + 1, np.arange(40) < 5, n_jobs=1)
