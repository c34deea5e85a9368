from typing import Any, ClassVar

from metafs.api import Classifier, Field


class Knn(Classifier):
    """k nearest neighbours by Euclidean distance."""

    name: ClassVar[str] = "knn"

    k: int = Field(10, ge=1, description="neighbours that vote")

    def build(self, classes: int, seed: int) -> Any:
        from sklearn.neighbors import KNeighborsClassifier

        return KNeighborsClassifier(n_neighbors=self.k)

    def adapt(self, training_samples: int) -> Classifier:
        # If every training sample voted, the majority class would always win.
        return self if self.k < training_samples else Knn(k=max(1, training_samples // 2))
