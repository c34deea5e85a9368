"""What a search leaves behind: a model that takes a file's own values, and treats each sample alone."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from metafs.api import Classifier, Floats, Ints
from metafs.search.contracts import call
from metafs.search.preprocess import FittedPreprocess
from metafs.search.reference import fit_predict, gives_probabilities
from metafs.task.predictions import Answers


@dataclass(frozen=True, eq=False)
class Model(ABC):
    columns: Ints  # the panel's genes in the training matrix
    needs: Ints  # all the genes that `predict` reads

    @abstractmethod
    def predict(self, values: Floats, covariates: Floats | None = None) -> Answers:
        """`values` is (samples, needs), as in a file on the training scale."""


@dataclass(frozen=True, eq=False)
class Refitted(Model):
    """An estimator that is fitted whenever it is asked. A fitted one could not be stored without pickle."""

    preprocess: FittedPreprocess
    classifier: Classifier
    seed: int
    X: Floats  # the training samples' panel genes, preprocessed
    y: Ints
    outputs: int

    def estimator(self) -> Any:
        return call(self.classifier, self.classifier.build, len(np.unique(self.y)), self.seed)

    def predict(self, values: Floats, covariates: Floats | None = None) -> Answers:
        places = self.columns if self.preprocess.needs_all_genes else np.arange(len(self.columns))
        estimator = self.estimator()
        probabilities = gives_probabilities(estimator)
        new = self.preprocess.apply(values, places)
        calls, scores = fit_predict(estimator, self.X, self.y, new, self.outputs, probabilities)
        assert scores is not None
        return Answers(scores, calls, probabilities)
