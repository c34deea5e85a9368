"""What a classifier plugin and a fast scorer provide."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Protocol

from metafs.api.arrays import Bools, Floats, Ints
from metafs.api.plugin import Plugin

UNSOLVED = -1


class Classifier(Plugin, ABC):
    kind: ClassVar[str] = "classifier"

    @abstractmethod
    def build(self, classes: int, seed: int) -> Any:
        """An unfitted scikit-learn estimator for that many classes."""

    def adapt(self, training_samples: int) -> "Classifier":
        """This classifier, or a copy with parameters that suit so small a training set. The run reports changes."""
        return self


class Scorer(Protocol):
    def predict(self, masks: Bools, with_scores: bool) -> tuple[Ints, Floats | None]:
        """Out-of-fold class codes (subsets, tested), and on request class scores (subsets, tested, classes).

        `masks` is (subsets, genes), with no empty row. Scores are `predict_proba` where the estimator has it, else
        `decision_function`, whose single two-class value d becomes (-d, d). A class that a training fold lacks scores
        0 as a probability and -inf as a decision value. A subset with `UNSOLVED` among its codes is redone by
        scikit-learn, so a scorer never has to guess.
        """
