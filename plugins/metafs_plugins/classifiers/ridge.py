from typing import Any, ClassVar

from metafs.api import Classifier, Field


class Ridge(Classifier):
    """Least squares on the classes or a continuous value, with an L2 penalty."""

    name: ClassVar[str] = "ridge"
    targets: ClassVar[tuple[str, ...]] = ("classes", "continuous")

    alpha: float = Field(60.0, gt=0, description="the penalty, for genes of about unit spread")
    balanced: bool = Field(True, description="give every class the same weight")

    def build(self, classes: int, seed: int) -> Any:
        from sklearn.linear_model import RidgeClassifier

        return RidgeClassifier(alpha=self.alpha, class_weight="balanced" if self.balanced else None)

    def build_for(self, target: str, seed: int) -> Any:
        from sklearn.linear_model import Ridge as RidgeRegression

        return RidgeRegression(alpha=self.alpha)
