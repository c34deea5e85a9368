"""What a search leaves behind: a model that takes a file's own values, and treats each sample alone."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from metafs.api import Classifier, Floats, Ints
from metafs.search.contracts import call
from metafs.search.preprocess import FittedPreprocess
from metafs.search.reference import fit_predict, fit_score, gives_probabilities
from metafs.task.covariates import Filling
from metafs.task.link import Link
from metafs.task.predictions import Answers


@dataclass(frozen=True, eq=False)
class Model(ABC):
    columns: Ints  # the panel's genes in the training matrix
    needs: Ints  # all the genes that `predict` reads

    @property
    @abstractmethod
    def portable(self) -> bool:
        """Whether the answers ignore any factor that multiplies a whole sample."""

    @abstractmethod
    def levels(self, values: Floats, scale: str | None = None) -> Floats:
        """The panel's genes after the steps that treat each sample alone. A missing value stays NaN.

        `values` is (samples, needs), as in a file on the training scale or, for a portable model, on `scale`.
        """

    @abstractmethod
    def answer(self, levels: Floats, covariates: Floats | None = None) -> Answers:
        """A missing level counts as the training mean."""

    def places(self, columns: Ints) -> Ints:
        """Where these genes are among those that the model needs."""
        order = np.argsort(self.needs)
        return order[np.searchsorted(self.needs, columns, sorter=order)]

    def predict(self, values: Floats, covariates: Floats | None = None) -> Answers:
        return self.answer(self.levels(values), covariates)


@dataclass(frozen=True, eq=False)
class Preprocessed(Model):
    """A model on values that went through the training samples' preprocessing."""

    preprocess: FittedPreprocess

    @property
    def portable(self) -> bool:
        return len(self.preprocess.references) > 0

    def levels(self, values: Floats, scale: str | None = None) -> Floats:
        return self.preprocess.levels(values, self.places(self.columns), self.places(self.preprocess.references), scale)


@dataclass(frozen=True, eq=False)
class Refitted(Preprocessed):
    """An estimator that is fitted whenever it is asked. A fitted one could not be stored without pickle."""

    classifier: Classifier
    seed: int
    X: Floats  # the training samples' panel genes, preprocessed, and then their covariates
    y: np.ndarray
    outputs: int
    filling: Filling = field(default_factory=lambda: Filling.fit(None))
    link: Link | None = None  # where the outcome is not classes

    def estimator(self) -> Any:
        if self.link is not None:
            return call(self.classifier, self.classifier.build_for, self.link.kind, self.seed)
        return call(self.classifier, self.classifier.build, len(np.unique(self.y)), self.seed)

    def answer(self, levels: Floats, covariates: Floats | None = None) -> Answers:
        estimator, clinical = self.estimator(), self.filling.apply(covariates, len(levels))
        new = np.column_stack([self.preprocess.scaled(levels), clinical])
        if self.link is not None:
            return self.link.answers(fit_score(estimator, self.X, self.y, new), clinical)
        probabilities = gives_probabilities(estimator)
        calls, scores = fit_predict(estimator, self.X, self.y, new, self.outputs, probabilities)
        assert scores is not None
        return Answers(scores, calls, probabilities)


@dataclass(frozen=True, eq=False)
class Clinical(Model):
    """The covariates alone, as a rival of the panel. It has no genes, and is never stored."""

    outputs: int
    filling: Filling
    link: Link

    @property
    def portable(self) -> bool:
        return True

    def levels(self, values: Floats, scale: str | None = None) -> Floats:
        return values

    def answer(self, levels: Floats, covariates: Floats | None = None) -> Answers:
        return self.link.answers(np.zeros((len(levels), self.outputs)), self.filling.apply(covariates, len(levels)))
