"""What a classifier plugin and a fast scorer provide."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from pydantic import Field

from metafs.api.arrays import Bools, Floats, Ints
from metafs.api.plugin import Plugin
from metafs.api.samples import Samples

UNSOLVED = -1


class Classifier(Plugin, ABC):
    kind: ClassVar[str] = "classifier"

    @abstractmethod
    def build(self, classes: int, seed: int) -> Any:
        """An unfitted scikit-learn estimator for that many classes."""

    def build_for(self, target: str, seed: int) -> Any:
        """The estimator for "continuous" or "survival", if `targets` has them. It predicts a value or a risk."""
        return self.build(1, seed)

    def adapt(self, training_samples: int) -> "Classifier":
        """This classifier, or a copy with parameters that suit so small a training set. The run reports changes."""
        return self


@dataclass(frozen=True)
class LargeModel:
    """Its scores are `samples.normal_scores(genes) @ weights`."""

    genes: Ints  # best first
    weights: Floats  # (genes, outputs)


class FormulaClassifier(Classifier, ABC):
    """Its panel is an explicit formula, which metafs fits to the scores of a larger model.

    `build` serves a search whose fitness needs out-of-fold predictions.
    """

    penalty: float = Field(8.0, gt=0, description="the ridge penalty, for genes of about unit spread")
    platform_variance: float = Field(
        0.5, ge=0, description="the variance of a gene's log2 offset on another platform, which the weights allow for"
    )
    folds: int = Field(5, ge=2, le=100, description="inner folds that give the size, probabilities and cut-off")

    @abstractmethod
    def teach(self, samples: Samples) -> LargeModel:
        """The larger model."""


class Scorer(Protocol):
    def predict(self, masks: Bools, with_scores: bool) -> tuple[Ints, Floats | None]:
        """Out-of-fold class codes (subsets, tested), and on request class scores (subsets, tested, classes).

        `masks` is (subsets, genes), with no empty row. Scores are `predict_proba` where the estimator has it, else
        `decision_function`, whose single two-class value d becomes (-d, d). A class that a training fold lacks scores
        0 as a probability and -inf as a decision value. A subset with `UNSOLVED` among its codes is redone by
        scikit-learn, so a scorer never has to guess.

        For a continuous outcome or survival the codes are 0, and the one score is `predict`'s, asked for or not.
        """
