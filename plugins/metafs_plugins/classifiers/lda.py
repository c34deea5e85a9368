from typing import Any, ClassVar

from metafs.api import Classifier


class Lda(Classifier):
    """Linear discriminant analysis."""

    name: ClassVar[str] = "lda"

    def build(self, classes: int, seed: int) -> Any:
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

        return LinearDiscriminantAnalysis()
