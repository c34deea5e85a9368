from typing import Any, ClassVar

from metafs.api import Classifier, Field


class Cox(Classifier):
    """Proportional hazards with an L2 penalty, Efron's ties and a baseline hazard for each cohort."""

    name: ClassVar[str] = "cox"
    targets: ClassVar[tuple[str, ...]] = ("survival",)

    alpha: float = Field(30.0, gt=0, description="the penalty, for genes of about unit spread")

    def build(self, classes: int, seed: int) -> Any:
        from metafs_plugins.classifiers._cox import CoxRegression

        return CoxRegression(alpha=self.alpha)
