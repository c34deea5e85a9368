"""The code in the plugin tutorial keeps the contracts."""

import re
from pathlib import Path
from types import ModuleType

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from metafs.api import Folds
from metafs.registry import Registry, registry
from metafs.testing import check_plugin, check_scorer

TUTORIAL = (Path(__file__).resolve().parents[2] / "docs" / "plugins.md").read_text()


def module_with(marker):
    (source,) = (block for block in re.findall(r"```python\n(.*?)```", TUTORIAL, re.DOTALL) if marker in block)
    module = ModuleType(marker.split()[-1])
    exec(source, vars(module))
    return module


def test_a_plugin_of_each_kind():
    found = Registry()
    found.register(module_with("class WorstClass"), "tutorial")
    found.register(module_with("class Annealing"), "tutorial")
    for entries in found.entries.values():
        ((entry,),) = entries.values()
        check_plugin(entry.plugin)


def test_an_optimizer_that_owns_its_loop():
    check_plugin(module_with("class DualAnnealing").DualAnnealing)


def test_a_large_model_for_the_formula():
    check_plugin(module_with("class Votes").Votes)


def test_the_scorer_is_asked_first_and_matches_scikit_learn():
    module, manager, estimator = module_with("def metafs_scorer"), registry().manager, KNeighborsClassifier(1)
    manager.register(module)
    try:
        folds = Folds.from_splits([([0, 1], [2])], 3)
        scorer = manager.hook.metafs_scorer(estimator=estimator, X=np.eye(3), y=np.array([0, 1, 0]), folds=folds)
        assert isinstance(scorer, module.NearestNeighbour)
        check_scorer(estimator)
    finally:
        manager.unregister(module)
