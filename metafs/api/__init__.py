"""Everything that a plugin imports. It loads quickly: no scikit-learn, Numba, Hydra or MLflow."""

from pydantic import Field

from metafs.api.arrays import Bools, Floats, Ints
from metafs.api.auc import roc_area
from metafs.api.classifier import UNSOLVED, Classifier, FormulaClassifier, LargeModel, Scorer
from metafs.api.cox import baseline_hazard, fit_cox, martingale_residuals, strata_of, survival_outcome
from metafs.api.fitness import Candidates, Fitness
from metafs.api.folds import Folds
from metafs.api.hooks import hookimpl
from metafs.api.loop_optimizer import LoopOptimizer, Objective
from metafs.api.optimizer import BaseOptimizer, Optimizer, Outcome, SearchSpace
from metafs.api.pairs import Pairs
from metafs.api.plugin import TARGETS, Plugin
from metafs.api.prefilter import Prefilter
from metafs.api.samples import Samples, regress_genes

__all__ = [
    "TARGETS",
    "UNSOLVED",
    "BaseOptimizer",
    "Bools",
    "Candidates",
    "Classifier",
    "Field",
    "Fitness",
    "Floats",
    "Folds",
    "FormulaClassifier",
    "Ints",
    "LargeModel",
    "LoopOptimizer",
    "Objective",
    "Optimizer",
    "Outcome",
    "Pairs",
    "Plugin",
    "Prefilter",
    "Samples",
    "Scorer",
    "SearchSpace",
    "baseline_hazard",
    "fit_cox",
    "hookimpl",
    "martingale_residuals",
    "regress_genes",
    "roc_area",
    "strata_of",
    "survival_outcome",
]
