"""The held-out figures of a result. In result.json a measure NAME is written as NAME and NAME_interval."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_serializer, model_validator

from metafs.task.measure import Measure
from metafs.task.survival_curves import SurvivalCurves

# What a panel may be compared with, on the same folds.
RIVALS = {
    "clinical": "the covariates alone",
    "genes_only": "genes without the covariates",
    "top_k": "the filter's top genes",
    "large_model": "the large model",
}
# What is no biology, and yet may go with the outcome.
CONTROLS = {"batch": "the batch alone", "level": "the samples' common level alone"}

_SIGNIFICANT = 0.05


class Stored(BaseModel):
    """A part of result.json."""

    model_config = ConfigDict(defer_build=True, populate_by_name=True)


def _by_fold_key(name: str) -> str:
    return "balanced_by_fold" if name == "balanced_accuracy" else f"{name}_by_fold"


class Figures(Stored):
    """Measures by name. Each is also an attribute, as in `figures.auc.value`."""

    measures: dict[str, Measure]

    def __getattr__(self, name: str) -> Measure:
        try:
            return self.__dict__["measures"][name]
        except KeyError:
            raise AttributeError(name) from None

    def __getitem__(self, name: str) -> Measure:
        return self.measures[name]

    @model_validator(mode="before")
    @classmethod
    def _gather(cls, stored: Any) -> Any:
        if not isinstance(stored, dict) or "measures" in stored:
            return stored
        measures = {}
        for name, value in stored.items():
            if f"{name}_interval" in stored:
                low, high = stored[f"{name}_interval"]
                by_fold = stored.get(_by_fold_key(name), ())
                measures[name] = {"name": name, "value": value, "low": low, "high": high, "by_fold": by_fold}
        return cls._arranged(stored | {"measures": measures})

    @classmethod
    def _arranged(cls, stored: dict[str, Any]) -> dict[str, Any]:
        """The stored fields under this class's names."""
        return stored

    @model_serializer(mode="wrap")
    def _spread(self, write: Any) -> dict[str, Any]:
        stored = write(self)
        del stored["measures"]
        for name, measure in self.measures.items():
            stored |= _written(name, measure)
        return self._as_stored(stored)

    def _as_stored(self, fields: dict[str, Any]) -> dict[str, Any]:
        """The reverse of `_arranged`."""
        return fields


def _written(name: str, measure: Measure) -> dict[str, Any]:
    fields: dict[str, Any] = {name: measure.value, f"{name}_interval": [measure.low, measure.high]}
    if measure.by_fold:
        fields[_by_fold_key(name)] = list(measure.by_fold)
    return fields


class AtSize(Figures):
    size: int


class AtEvaluations(Figures):
    """The figures of the best subsets so far, had every search stopped here."""

    evaluations: int
    fitness: float  # the mean over the folds


class Gain(Stored):
    """The panel's lead over a rival in one measure."""

    lead: Measure
    p: float

    @property
    def verdict(self) -> Literal["better", "worse", "undecided"]:
        if self.p >= _SIGNIFICANT:
            return "undecided"
        return "better" if self.lead.value > 0 else "worse"


class Rival(Figures):
    """Another model on the same folds. `gains` are by measure, with the headline first."""

    gains: dict[str, Gain]

    @property
    def gain(self) -> Gain:
        return next(iter(self.gains.values()))

    @classmethod
    def _arranged(cls, stored: dict[str, Any]) -> dict[str, Any]:
        first = stored["measures"].pop("search_gain") | {"name": "balanced_accuracy"}
        return {"gains": {"balanced_accuracy": {"lead": first, "p": stored["p"]}}} | stored

    def _as_stored(self, fields: dict[str, Any]) -> dict[str, Any]:
        return fields | _written("search_gain", self.gain.lead) | {"p": self.gain.p, "search_is": self.gain.verdict}


class Permutation(Stored):
    p: float
    shuffled: list[float]  # the headline measure of each rerun


class RandomGenes(Stored):
    """Sets of random genes on the same folds, each of the panel's size. With covariates, the panel is `genes_only`."""

    share: float  # of the sets that do at least as well
    values: list[float]  # the headline measure of each


class CohortFigures(Figures):
    samples: int


class CalibrationBin(Stored):
    stated: float  # the mean probability that these predictions gave
    observed: float  # how often it came true
    predictions: int


class Calibration(Stored):
    """Of the positive class's probability, or with more classes of the likeliest one's."""

    bins: list[CalibrationBin]
    error: float  # the mean gap between stated and observed
    brier: float
    sure: float  # the share of calls that were over 90% sure
    right_when_sure: float | None


class HeldOut(Figures):
    """How the whole procedure did on samples that it never saw."""

    ranked_by: str = "balanced_accuracy"
    size: int | float  # the mean over the folds' panels
    majority_rate: float | None
    scores: str  # what the folds' scores are
    splits: str  # a digest, equal for runs that can be compared
    rivals: dict[str, Rival]
    by_size: list[AtSize]
    along_search: list[AtEvaluations] = Field(default_factory=list)
    permutation: Permutation | None
    controls: dict[str, Figures] = Field(default_factory=dict)
    compared_within_batches: int | None = None  # the samples that the figures rest on, where there are batches
    cohorts: dict[str, CohortFigures] = Field(default_factory=dict)
    calibration: Calibration | None = None
    survival: SurvivalCurves | None = None
    random_genes: RandomGenes | None = None
    prevalence: float | None = None  # that the predictive values assume

    @property
    def headline(self) -> Measure:
        """The figure that the run stands behind."""
        return self.measures[self.ranked_by]

    @property
    def top_k(self) -> Rival | None:
        return self.rivals.get("top_k")

    def __repr__(self) -> str:
        return f"HeldOut({', '.join(f'{name}={measure}' for name, measure in self.measures.items())})"

    __str__ = __repr__

    @classmethod
    def _arranged(cls, stored: dict[str, Any]) -> dict[str, Any]:
        rivals = {name: stored[name] for name in RIVALS if stored.get(name)}
        test = stored.get("permutation")
        if test:
            test = {"p": test["p"], "shuffled": test[stored.get("ranked_by", "balanced_accuracy")]}
        return stored | {"rivals": rivals, "permutation": test}

    def _as_stored(self, fields: dict[str, Any]) -> dict[str, Any]:
        if self.permutation:
            fields["permutation"] = {"p": self.permutation.p, self.ranked_by: self.permutation.shuffled}
        rivals = fields.pop("rivals")
        return fields | {"top_k": None} | rivals
