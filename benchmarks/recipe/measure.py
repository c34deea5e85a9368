"""Every method on the same outer folds of one dataset."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from metafs import Dataset
from metafs.report.stability import nogueira
from metafs.search.recipe import Recipe, Validation
from metafs.search.reference import fit_predict
from metafs.search.training import Training
from metafs.task.intervals import balanced_by_fold
from metafs.validation.nested import outer_splits

VALIDATION = Validation(folds=5, repeats=4)
RECIPE = "default recipe"
PAPERS = ("yu2009", "xin2023")
SAME_SIZE = "same size"
RANKINGS = {
    **{name: name for name in ("contrast", "snr", "anova", "mutual_info", "relieff", "mrmr", "svm_rfe", "forward")},
    "elastic_net": "elastic_net",
    "lasso": {"name": "elastic_net", "l1_ratio": 1},
}
ABLATIONS: dict[str, dict[str, Any]] = {
    "error counts (`fitness=penalized`, balanced)": {"fitness": {"name": "penalized", "balanced": True}},
    "the labels as the target (`fitness=margin`)": {"fitness": "margin"},
    "`fitness=log_loss`": {"fitness": "log_loss"},
    "`fitness=auc`": {"fitness": "auc"},
    "no rank prior": {"fitness": {"name": "distilled", "rank_prior": 0}},
    "a light ridge penalty (`classifier.alpha=1`)": {"classifier": {"name": "ridge", "alpha": 1}},
    "no class weights": {
        "classifier": {"name": "ridge", "balanced": False},
        "fitness": {"name": "distilled", "balanced": False},
    },
    "`prefilter=anova`": {"prefilter": "anova"},
    "`preprocess.genes=standard`": {"preprocess": {"genes": "standard"}},
    "plain asinh (`preprocess.noise=1`)": {"preprocess": {"noise": 1}},
    "`optimizer=daco`": {"optimizer": "daco"},
    "`optimizer=nsga2`": {"optimizer": "nsga2"},
    "early stopping (`budget=500`)": {"budget": 500},
    "`cv=loo`": {"cv": "loo"},
}


def measure(data: Dataset, searches: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """For each method: balanced accuracy by fold, the same under plain logistic regression, size and stability."""
    y = np.unique(data.y, return_inverse=True)[1]
    groups = None if data.groups is None else np.unique(data.groups, return_inverse=True)[1]
    splits = outer_splits(VALIDATION, y, groups, seed=0)
    own, logistic, panels = defaultdict(list), defaultdict(list), defaultdict(list)
    for split in splits:
        train = split.train
        samples = data.X[train], y[train], None if groups is None else groups[train], split.number
        for method, training, genes in _panels(searches, samples):
            fitted = (
                training.X[:, genes],
                y[train],
                training.preprocess.apply(data.X[split.test], training.columns)[:, genes],
            )
            plain = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
            own[method].append(fit_predict(training.estimator(len(train))[0], *fitted, y.max() + 1, None)[0])
            logistic[method].append(fit_predict(plain, *fitted, y.max() + 1, None)[0])
            panels[method].append(training.columns[genes].tolist())
    truth = np.concatenate([y[split.test] for split in splits])
    fold = np.concatenate([np.full(len(split.test), split.number) for split in splits])
    return {
        method: {
            "own": balanced_by_fold(np.concatenate(own[method]) == truth, truth, fold).tolist(),
            "logistic": balanced_by_fold(np.concatenate(logistic[method]) == truth, truth, fold).tolist(),
            "size": float(np.mean([len(panel) for panel in chosen])),
            "classes": int(y.max() + 1),
            "stability": nogueira(chosen, len(data.genes)),
        }
        for method, chosen in panels.items()
    }


def _panels(searches: dict[str, dict[str, Any]], samples: tuple[Any, ...]) -> Iterator[tuple[str, Training, Any]]:
    """A baseline's panel is what `optimizer=none max_genes=K` keeps; one ranking serves every K."""
    sizes = {}
    for method, config in searches.items():
        training = Training(Recipe.from_config(config), *samples)
        mask = training.select().search.mask
        sizes[method] = int(mask.sum())
        yield method, training, mask
    for name, prefilter in RANKINGS.items():
        training = Training(Recipe.from_config({"prefilter": prefilter}), *samples)
        for label, size in ((SAME_SIZE, sizes[RECIPE]), ("top 100", 100), ("top 200", 200)):
            yield f"{name}, {label}", training, slice(size)
    yield "all genes", Training(Recipe.from_config({"prefilter": "none"}), *samples), slice(None)
