"""A figure that judges predictions, and how each is written. Cheap to import."""

from dataclasses import dataclass
from typing import NamedTuple


class Notation(NamedTuple):
    title: str
    is_share: bool  # written in percent, and its differences in points


_NOTATIONS = {
    "accuracy": Notation("accuracy", True),
    "balanced_accuracy": Notation("balanced accuracy", True),
    "sensitivity": Notation("sensitivity", True),
    "specificity": Notation("specificity", True),
    "ppv": Notation("positive predictive value", True),
    "npv": Notation("negative predictive value", True),
    "auc": Notation("AUC", False),
    "c_index": Notation("concordance", False),
    "r_squared": Notation("R squared", False),
}


def notation(name: str) -> Notation:
    return _NOTATIONS.get(name, Notation(name.replace("_", " "), False))


@dataclass(frozen=True)
class Measure:
    """An estimate with its 95% interval. `by_fold` has a value for each outer fold, for paired tests."""

    name: str
    value: float
    low: float
    high: float
    by_fold: tuple[float, ...] = ()

    @property
    def title(self) -> str:
        return notation(self.name).title

    @property
    def is_share(self) -> bool:
        return notation(self.name).is_share

    def __float__(self) -> float:
        return self.value

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else str(self)

    def __str__(self) -> str:
        spec = ".1%" if self.is_share else ".3f"
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"

    def as_gain(self) -> str:
        """The wording for a difference between two methods in this measure."""
        if self.is_share:
            return f"{100 * self.value:+.1f} points of {self.title} ({100 * self.low:+.1f} to {100 * self.high:+.1f})"
        return f"{self.value:+.3f} of {self.title} ({self.low:+.3f} to {self.high:+.3f})"
