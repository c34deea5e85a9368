"""A panel as an explicit formula. It holds no training values and is never refitted."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from metafs.api import Floats
from metafs.data.scale import SCALES, to_log2
from metafs.errors import MetafsError
from metafs.search.curves import Curves
from metafs.search.model import Model
from metafs.task.class_link import ClassLink
from metafs.task.covariates import Filling
from metafs.task.link import Link, link_from
from metafs.task.predictions import Answers

# Where training met no floor, it lies this far (log2) below the faintest value that training did meet.
_BELOW_ALL = 4.0
_NO_OVERFLOW = 500


@dataclass(frozen=True, eq=False)
class Formula(Model):
    """The gene scores are `offset + values @ weights`, and `link` turns them and the covariates into answers.

    A portable formula takes log2 values, and its weights sum to zero. Its floor is a weighted sum of the sample's own
    unlogged values, so nothing in it changes with a common factor. Any other formula takes each gene through a curve.
    """

    scale: str  # of the training file
    typical: Floats  # (genes,): the training means, in log2 where the scale has a logarithm
    weights: Floats  # (genes, outputs)
    offset: Floats  # (outputs,)
    floor_shares: Floats | None  # (genes,), if it is portable
    curves: Curves | None  # if it is not
    link: Link
    filling: Filling

    @property
    def portable(self) -> bool:
        return self.curves is None

    def levels(self, values: Floats, scale: str | None = None) -> Floats:
        """Each sample alone, NaN where missing. If portable: log2, floored, and less the sample's own level."""
        logs = to_log2(values, scale or self.scale)
        if self.curves is not None:
            return np.where(np.isneginf(logs), self.curves.inputs[0], logs)
        detected = np.isfinite(logs)
        with np.errstate(invalid="ignore"):  # a sample with no detected gene has no level, so all of it is missing
            logs -= np.sum(logs - self.typical, axis=1, where=detected, keepdims=True) / detected.sum(1, keepdims=True)
        floor = np.exp2(np.where(np.isnan(logs), self.typical, logs).clip(max=_NO_OVERFLOW)) @ self.floor_shares
        return np.maximum(logs, np.log2(floor)[:, None])

    def gene_scores(self, levels: Floats) -> Floats:
        """(samples, outputs). A missing gene is taken as typical."""
        values = np.where(np.isnan(levels), self.typical, levels)
        return self.offset + (values if self.curves is None else self.curves.apply(values)) @ self.weights

    def answer(self, levels: Floats, covariates: Floats | None = None) -> Answers:
        return self.link.answers(self.gene_scores(levels), self.filling.apply(covariates, len(levels)))

    def with_cutoff(self, sensitivity: float | None = None, specificity: float | None = None) -> Self:
        """The same scores and probabilities, with the cut-off that gave this on the out-of-fold training samples."""
        if not isinstance(self.link, ClassLink):
            raise MetafsError("sensitivity= and specificity= need a panel for two classes.")
        return replace(self, link=self.link.with_cutoff(sensitivity, specificity))

    def why_not_portable(self) -> str | None:
        if self.portable:
            return None
        kind = SCALES[self.scale]
        if not kind.portable:
            cause = f"{kind.description} have no log scale"
        elif len(self.columns) == 1:
            cause = "a single gene has no other to be compared with"
        else:
            cause = "no gene is detected in most samples"
        return f"The formula is not portable, as {cause}: new samples must be measured and normalised as these were."

    def stored(self) -> dict[str, Any]:
        """As JSON can hold it."""
        arrays = {name: getattr(self, name).tolist() for name in ("columns", "typical", "weights", "offset")}
        return {
            "kind": "formula",
            "scale": self.scale,
            **arrays,
            "floor_shares": None if self.floor_shares is None else self.floor_shares.tolist(),
            "curves": None if self.curves is None else [self.curves.inputs.tolist(), self.curves.outputs.tolist()],
            "link": self.link.stored(),
            "filling": self.filling.stored(),
        }

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        """Raises `ValueError`, `KeyError` or `TypeError` if it is damaged."""
        columns, shares, curves = np.array(stored["columns"], np.int64), stored["floor_shares"], stored["curves"]
        formula = cls(
            columns=columns,
            needs=columns,
            scale=stored["scale"],
            **{name: np.array(stored[name], dtype=float) for name in ("typical", "weights", "offset")},
            floor_shares=None if shares is None else np.array(shares, dtype=float),
            curves=None if curves is None else Curves(*np.array(curves, dtype=float)),
            link=link_from(stored["link"]),
            filling=Filling(**stored["filling"]),
        )
        agrees = formula.typical.shape == columns.shape and formula.weights.shape == (len(columns), len(formula.offset))
        if not agrees or formula.scale not in SCALES:
            raise ValueError("its genes, weights and scale do not agree")
        if not np.isfinite(formula.answer(formula.levels(formula.typical[None], "log2")).scores).all():
            raise ValueError("it gives no score")
        return formula


def floor_shares(levels: Floats, floor: float) -> Floats:
    """Weights whose sum over a sample's unlogged values is the floor, from the training `levels` and their own floor.

    Genes count by how steady they are, as the floor should move with the sample's depth and with little else.
    """
    unlogged = np.exp2(levels)
    means = unlogged.mean(axis=0)
    steadiness = 1 / ((unlogged / means).var(axis=0) + 0.01)
    # A gene at the floor says nothing of depth.
    shares = steadiness * (np.mean(levels > floor + 1, axis=0) ** 2 + 1e-6) / means
    return shares * np.exp2(max(floor, levels.min() - _BELOW_ALL)) / np.median(unlogged @ shares)
