from typing import Any, ClassVar, Literal

from metafs.api import Classifier, Field


class Svm(Classifier):
    """Support vector machine; one against the rest for more than two classes."""

    name: ClassVar[str] = "svm"

    C: float = Field(500.0, gt=0, description="the price of a margin violation")
    gamma: float = Field(0.02, gt=0, description="the RBF kernel is exp(-gamma x squared distance)")
    kernel: Literal["rbf", "linear"] = Field("rbf", description="kernel")

    def build(self, classes: int, seed: int) -> Any:
        from sklearn.multiclass import OneVsRestClassifier
        from sklearn.svm import SVC

        machine = SVC(C=self.C, gamma=self.gamma, kernel=self.kernel)
        return machine if classes == 2 else OneVsRestClassifier(machine)
