from typing import Any, ClassVar

from metafs.api import Classifier, Field


class NaiveBayes(Classifier):
    """Gaussian naive Bayes."""

    name: ClassVar[str] = "nb"

    var_smoothing: float = Field(1e-9, gt=0, description="share of the largest variance that is added to all")

    def build(self, classes: int, seed: int) -> Any:
        from sklearn.naive_bayes import GaussianNB

        return GaussianNB(var_smoothing=self.var_smoothing)
