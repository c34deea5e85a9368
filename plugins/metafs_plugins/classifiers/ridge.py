from typing import Any, ClassVar

from metafs.api import Classifier, Field


class Ridge(Classifier):
    """Least squares on the classes, with an L2 penalty."""

    name: ClassVar[str] = "ridge"

    alpha: float = Field(60.0, gt=0, description="the penalty, for genes of about unit spread")
    balanced: bool = Field(True, description="give every class the same weight")

    def build(self, classes: int, seed: int) -> Any:
        from sklearn.linear_model import RidgeClassifier

        return RidgeClassifier(alpha=self.alpha, class_weight="balanced" if self.balanced else None)
