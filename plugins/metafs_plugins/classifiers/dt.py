from typing import Any, ClassVar

from metafs.api import Classifier, Field


class DecisionTree(Classifier):
    """One decision tree, split by Gini impurity."""

    name: ClassVar[str] = "dt"

    max_depth: int | None = Field(None, ge=1, description="null grows until the leaves are pure")
    min_samples_leaf: int = Field(1, ge=1, description="fewest samples in a leaf")

    def build(self, classes: int, seed: int) -> Any:
        from sklearn.tree import DecisionTreeClassifier

        return DecisionTreeClassifier(**self.values(), random_state=seed)
