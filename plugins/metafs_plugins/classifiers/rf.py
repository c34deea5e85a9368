from typing import Any, ClassVar

from metafs.api import Field
from metafs_plugins.classifiers.dt import DecisionTree


class RandomForest(DecisionTree):
    """Random forest."""

    name: ClassVar[str] = "rf"

    n_estimators: int = Field(100, ge=1, le=100_000, description="trees")

    def build(self, classes: int, seed: int) -> Any:
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier(**self.values(), random_state=seed)
