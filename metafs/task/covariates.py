"""Clinical columns that are always in the model: from a table's cells to numbers, and from those to a design."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from metafs.api import Floats
from metafs.data import Dataset
from metafs.data.cells import to_text
from metafs.data.messages import listing
from metafs.data.names import find, folded
from metafs.errors import MetafsError


@dataclass(frozen=True)
class Coding:
    """A column of numbers stays one column, and a column of categories becomes one for each. A gap is NaN."""

    categories: dict[str, list[str]]  # by covariate; empty for numbers

    @classmethod
    def of(cls, data: Dataset) -> Self:
        table, categories = data.annotations, {}
        for name in data.covariates:
            spellings = {} if table[name].dtype.kind in "fiub" else {folded(cell): cell for cell in _texts(table[name])}
            categories[name] = sorted(filter(None, spellings.values()))
        return cls(categories)

    @property
    def columns(self) -> list[str]:
        return [
            f"{name}={category}" if category else name
            for name, categories in self.categories.items()
            for category in categories or [""]
        ]

    def apply(self, table: pd.DataFrame) -> Floats:
        """(samples, columns), for the training samples or for new ones."""
        parts = [np.zeros((len(table), 0))]
        for name, categories in self.categories.items():
            cells = table[find(name, list(table), "covariate")]
            parts.append(_indicators(name, cells, categories) if categories else _numbers(name, cells))
        return np.column_stack(parts)


def _texts(cells: pd.Series) -> list[str]:
    return ["" if pd.isna(cell) else to_text(cell) for cell in cells]


def _numbers(name: str, cells: pd.Series) -> Floats:
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(dtype=float)
    wrong = cells[cells.notna() & ~np.isfinite(numbers)]
    if len(wrong):
        raise MetafsError(f"The covariate '{name}' should hold numbers, not '{wrong.iloc[0]}'.")
    return numbers


def _indicators(name: str, cells: pd.Series, categories: list[str]) -> Floats:
    texts, known = _texts(cells), [folded(category) for category in categories]
    unseen = sorted({text for text in texts if text and folded(text) not in known})
    if unseen:
        raise MetafsError(
            f"The covariate '{name}' holds {listing(unseen)}, but the panel knows only {listing(categories, 20)}. "
            "Use those, or leave the cell empty."
        )
    keys = np.array([folded(text) for text in texts])[:, None]
    return np.where(keys == "", np.nan, keys == np.array(known))


@dataclass(frozen=True)
class Filling:
    """Centres and scales coded covariates by the training samples. A gap takes the training mean."""

    center: list[float]
    spread: list[float]

    @classmethod
    def fit(cls, covariates: Floats | None) -> Self:
        center, spread = [], []
        for column in [] if covariates is None else covariates.T:
            known = column[~np.isnan(column)]
            center.append(float(known.mean()) if len(known) else 0.0)
            if len(known) == 0 or np.ptp(known) == 0:
                spread.append(0.0)
            elif np.isin(known, (0, 1)).all():
                spread.append(0.5)  # By its own small spread, a rare category would escape the penalty.
            else:
                spread.append(float(known.std()))
        return cls(center, spread)

    @property
    def factors(self) -> Floats:
        """What a centred column is multiplied by: 0 if it did not vary in training."""
        return np.array([1 / spread if spread else 0.0 for spread in self.spread])

    def apply(self, covariates: Floats | None, samples: int) -> Floats:
        """(samples, columns). With no covariates at hand, every sample is taken as average."""
        if covariates is None:
            return np.zeros((samples, len(self.center)))
        return np.nan_to_num((covariates - self.center) * self.factors)

    def stored(self) -> dict[str, Any]:
        return asdict(self)
