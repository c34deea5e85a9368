"""What a plugin must do for survival and continuous outcomes, if it says that it serves them."""

import numpy as np

from metafs.api import TARGETS, Plugin, survival_outcome
from metafs.search.recipe import Recipe
from metafs.search.training import Training
from metafs.task.continuous import Continuous
from metafs.task.survival import Survival
from metafs.task.task import Task
from metafs.testing.support import require

_SAMPLES, _GENES, _CLEAR_CONCORDANCE = 120, 6, 0.7


def serves_its_other_targets(plugin: Plugin) -> None:
    require(plugin.targets and set(plugin.targets) <= set(TARGETS), plugin, f"needs `targets` from among {TARGETS}")
    rng = np.random.default_rng(0)
    X = rng.normal(size=(_SAMPLES, _GENES)) + 8
    value = X[:, 3] - X[:, 4] + rng.normal(0, 0.3, _SAMPLES)
    follow_up = survival_outcome(np.exp(-value), rng.random(_SAMPLES) < 0.8)
    for target in (Continuous(value), Survival(follow_up)):
        if target.kind not in plugin.targets:
            continue
        task, rows = Task.from_arrays(X, target), np.arange(_SAMPLES)
        recipe = Recipe.from_config({plugin.kind: plugin, "size": 2, "budget": 60, "cv": 3})
        training, new = Training(recipe, task.take(rows[:80])), task.take(rows[80:])
        model = training.model(training.select().places)
        concordance = new.target.agreement(model.predict(new.values(model.needs)).scores)
        require(concordance >= _CLEAR_CONCORDANCE, plugin, f"fails to learn a clear outcome with target={target.kind}")
