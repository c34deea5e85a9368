"""What is drawn of survival predictions: the risk groups' follow-up, and the AUC over time. Cheap to import."""

from pydantic import BaseModel, ConfigDict


class RiskGroups(BaseModel):
    """An entry for each patient, whose group follows its mean out-of-fold risk. A figure that is undefined is None."""

    model_config = ConfigDict(defer_build=True)

    time: list[float]
    event: list[bool]
    high: list[bool]
    hazard_ratio: tuple[float, float, float] | None  # of the high group to the low, with its 95% interval
    p: float | None  # by a log-rank test that allows for the folds' shared training samples

    def __str__(self) -> str:
        sizes = f"{sum(self.high):,} high and {len(self.high) - sum(self.high):,} low"
        ratio = "; hazard ratio {:.2f} ({:.2f} to {:.2f})".format(*self.hazard_ratio) if self.hazard_ratio else ""
        return sizes + ratio + ("" if self.p is None else f", p = {self.p:.2g}")


class SurvivalCurves(BaseModel):
    model_config = ConfigDict(defer_build=True)

    risk_groups: RiskGroups
    auc_by_time: list[tuple[float, float, float, float]]  # the time, the AUC and its 95% interval
