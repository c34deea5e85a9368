"""Each contract check fails for the fault that it is there for."""

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid

from metafs.api import Classifier, Fitness, Optimizer, Prefilter, hookimpl
from metafs.errors import PluginError
from metafs.registry import registry
from metafs.search.reference import ReferenceScorer
from metafs.testing import check_plugin, check_scorer


def plugin(base, **methods):
    defaults = {
        Optimizer: {
            "start": lambda self, space: setattr(self, "space", space),
            "ask": lambda self: self.space.rng.random((5, self.space.genes)) < 0.5,
            "tell": lambda self, outcome: None,
        },
        Fitness: {"evaluate": lambda self, candidates: candidates.accuracy},
        Prefilter: {"score": lambda self, X, y, rng: contrast(X, y)},
        Classifier: {"build": lambda self, classes, seed: ExtraTreesClassifier(15, random_state=seed)},
    }
    return type("Mine", (base,), {"name": "mine", "__doc__": "Mine.", **defaults[base], **methods})


def contrast(X, y):
    return np.abs(X[y == 0].mean(axis=0) - X[y != 0].mean(axis=0))


def unseeded(*shape):
    return np.random.default_rng().random(shape)


FAULTS = [
    (Optimizer, {"__doc__": None}, "docstring"),
    (Optimizer, {"__annotations__": {"steps": set[int]}, "steps": frozenset()}, "JSON"),
    (Optimizer, {"ask": lambda self: np.ones(self.space.genes, bool)}, "shape"),
    (Optimizer, {"ask": lambda self: np.zeros((5, self.space.genes), bool)}, "only empty"),
    (Optimizer, {"ask": lambda self: unseeded(5, self.space.genes) < 0.5}, "one seed"),
    (Optimizer, {"tell": lambda self, outcome: 1 / (1 - outcome.fitness)}, "divide by zero"),
    (Optimizer, {"tell": lambda self, outcome: self.space.rank.sort()}, "space.rank"),
    (Fitness, {"evaluate": lambda self, batch: 1 - batch.accuracy}, "higher must be better"),
    (Fitness, {"evaluate": lambda self, batch: 100 * batch.accuracy}, "outside"),
    (Fitness, {"evaluate": lambda self, batch: batch.accuracy * np.nan}, "NaN"),
    (Fitness, {"evaluate": lambda self, batch: batch.accuracy * batch.size.min() / batch.size}, "rest of the batch"),
    (Fitness, {"evaluate": lambda self, batch: batch.rank.sort() or batch.accuracy}, "candidates.rank"),
    (Prefilter, {"score": lambda self, X, y, rng: -contrast(X, y)}, "higher must be better"),
    (Prefilter, {"score": lambda self, X, y, rng: np.where(X.std(axis=0), contrast(X, y), np.nan)}, "NaN"),
    (Prefilter, {"score": lambda self, X, y, rng: contrast(X, y) + unseeded(X.shape[1]) / 100}, "one seed"),
    (Prefilter, {"score": lambda self, X, y, rng: contrast(np.subtract(X, X.mean(axis=0), out=X), y)}, "changed X"),
    (Classifier, {"build": lambda self, classes, seed: NearestCentroid}, "scikit-learn estimator"),
    (Classifier, {"build": lambda self, classes, seed: DummyClassifier()}, "fails to learn"),
    (Classifier, {"build": lambda self, classes, seed: KNeighborsClassifier(9)}, "from 4 samples"),
    (Classifier, {"build": lambda self, classes, seed: ExtraTreesClassifier(60)}, "one seed"),
]


@pytest.mark.parametrize("base", [Optimizer, Fitness, Prefilter, Classifier])
def test_a_sound_plugin_passes(base):
    check_plugin(plugin(base))


@pytest.mark.filterwarnings("ignore:divide by zero")
@pytest.mark.parametrize(("base", "fault", "message"), FAULTS)
def test_a_fault_is_named(base, fault, message):
    with pytest.raises(PluginError, match=f"{base.kind} 'mine'.*{message}"):
        check_plugin(plugin(base, **fault))


@pytest.fixture
def install_scorer():
    class Hook:
        distort = None

        @hookimpl
        def metafs_scorer(self, estimator, X, y, folds):
            self.reference = ReferenceScorer(estimator, X, y, folds, 1)
            return self if self.distort else None

        def predict(self, masks, with_scores):
            return self.distort(*self.reference.predict(masks, True))

    hook = Hook()
    registry().manager.register(hook)
    yield lambda distort: setattr(hook, "distort", distort)
    registry().manager.unregister(hook)


def test_a_scorer_must_match_scikit_learn(install_scorer):
    with pytest.raises(PluginError, match="No installed scorer"):
        check_scorer(NearestCentroid())
    install_scorer(lambda labels, scores: (labels, scores))
    check_scorer(NearestCentroid())
    install_scorer(lambda labels, scores: (labels[::-1], scores))
    with pytest.raises(PluginError, match="other classes"):
        check_scorer(NearestCentroid())
    install_scorer(lambda labels, scores: (labels, scores / 2))
    with pytest.raises(PluginError, match="other class scores"):
        check_scorer(NearestCentroid())
