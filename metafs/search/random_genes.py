"""What random genes would give. Most published signatures do no better than those (Venet et al. 2011)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from metafs.api import Bools, Floats, Folds
from metafs.search.curves import Curves
from metafs.search.model import Preprocessed
from metafs.search.scoring import SubsetScorer
from metafs.search.seeds import generator
from metafs.search.training import Training
from metafs.task.predictions import Answers

_GENES_DRAWN_FROM = 1000


@dataclass(frozen=True, eq=False)
class RandomSets(Preprocessed):
    """Many sets of genes, each with the classifier's estimator. A set keeps its genes from fold to fold.

    `columns` are the genes that the sets are drawn from.
    """

    masks: Bools
    curves: Curves | None
    estimator: Any
    X: Floats
    y: np.ndarray

    @classmethod
    def of(cls, training: Training, sets: int, size: int) -> "RandomSets":
        values, task, rng = training.values, training.task, generator(training.recipe.settings.seed, "random genes")
        genes = np.sort(rng.permutation(len(values.allowed))[: max(_GENES_DRAWN_FROM, 2 * size)])
        columns, steps = values.allowed[genes], training.prepared.steps
        X = task.without_batches(values.as_measured(genes))[0]
        # A gene that does not vary is no rival.
        draws = rng.random((sets, len(genes))) + (np.ptp(X, axis=0) == 0)
        return cls(
            needs=steps.needs(columns, len(task.genes)),
            columns=columns,
            masks=draws.argsort(axis=1).argsort(axis=1) < size,
            preprocess=steps.only(columns),
            curves=values.curves(genes) if values.curved else None,
            estimator=training.wrapper.estimator(len(task)),
            X=X,
            y=training.target.y,
        )

    def answer(self, levels: Floats, covariates: Floats | None = None) -> Answers:
        """With a score for each set."""
        new = self.preprocess.scaled(levels)
        new = new if self.curves is None else self.curves.apply(new)
        # The new samples stand as one fold after the training ones. A scorer wants outcomes for them, and uses none.
        is_new = np.arange(len(self.y) + len(new)) >= len(self.y)
        folds, y = Folds.from_splits([(~is_new, is_new)], len(is_new)), np.r_[self.y, self.y[:1].repeat(len(new))]
        scores = SubsetScorer(self.estimator, np.r_[self.X, new], y, folds).predict(self.masks, True)[1]
        assert scores is not None
        return Answers(scores[..., 0].T, None, False)
