"""Checks the clinical columns that are to be in every model."""

import numpy as np
import pandas as pd

from metafs.data.dataset import Dataset
from metafs.data.followup import names_an_outcome
from metafs.data.names import folded
from metafs.errors import MetafsError

_MOST_CATEGORIES = 50
_SAME_ORDER = 0.97  # Spearman's correlation
_FEWEST_IN_A_PATTERN = 5  # so few samples of one outcome may differ from all the others by chance


def check_covariates(data: Dataset, outcome_columns: list[str]) -> None:
    for name in data.covariates:
        cells = data.annotations[name]
        if cells.dtype.kind not in "fiub":
            cells = cells.map(folded, na_action="ignore")
        if cause := "is the outcome itself" if name in outcome_columns else _fault(cells, data):
            raise MetafsError(f"the covariate '{name}' {cause}. Leave it out of covariates=.")


def _fault(cells: pd.Series, data: Dataset) -> str | None:
    values, is_numeric = cells.nunique(), cells.dtype.kind in "fiub"
    if values < 2:
        return f"is constant ({cells.dropna().iloc[0]})" if values else "is empty"
    if is_numeric and np.isinf(cells).any():
        return "holds an infinite value"
    if not is_numeric and values > min(_MOST_CATEGORIES, cells.count() / 2):
        words = cells[pd.to_numeric(cells, errors="coerce").isna()].dropna()
        example = f", such as '{words.iloc[0]}', which is not a number" if len(words) else ""
        return f"has {values:,} categories among {cells.count():,} samples{example}"
    if data.target == "survival" and names_an_outcome(str(cells.name)):
        return "restates the outcome: it is follow-up, which is not known when a sample is taken"
    y = pd.Series(data.y, index=cells.index)
    if data.target != "continuous" and _settles(cells.isna(), y):
        return "restates the outcome: it is empty for exactly one outcome"
    known = cells.notna().to_numpy()
    if _settles(cells[known], y[known]):
        return "restates the outcome, which can be read off it"
    if is_numeric and _same_order(cells[known], y[known], None if data.outcome is None else data.outcome[known]):
        return "restates the outcome, as it puts the samples in the same order"
    return None


def _settles(cells: pd.Series, y: pd.Series) -> bool:
    """Whether each of a few values goes with one outcome only."""
    few = cells.nunique() <= len(cells) / _FEWEST_IN_A_PATTERN
    varied = np.count_nonzero(y.value_counts() >= _FEWEST_IN_A_PATTERN) > 1
    return bool(few and varied and y.groupby(cells).nunique().max() == 1)


def _same_order(numbers: pd.Series, y: pd.Series, outcome: np.ndarray | None) -> bool:
    if len(numbers) < 4 * _FEWEST_IN_A_PATTERN or (y.nunique() < 2 and outcome is None):
        return False
    if outcome is None:
        ranges = numbers.groupby(y).agg(["min", "max"]).sort_values("min").to_numpy()
        return bool((ranges[1:, 0] > ranges[:-1, 1]).all())
    values = pd.Series(outcome["time"] if outcome.dtype.names else outcome, index=numbers.index)
    return values.nunique() > 1 and abs(numbers.rank().corr(values.rank())) > _SAME_ORDER
