"""Fitted preprocessing: all that is needed to treat one new sample as the training samples were treated."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import numpy as np

from metafs.api import Floats, Ints
from metafs.data.scale import SCALES, to_log2
from metafs.search.levels import Reference, trimmed_mean

# Where training saw no floor, a gene that is not detected lies this many spreads below its centre.
_UNDETECTED = 3


@dataclass(frozen=True)
class FittedPreprocess:
    scale: str  # as decided for the file
    transform: str
    level: float  # the floor of log, or the noise level of asinh; unused where `samples` is "level"
    samples: str
    fill: Floats
    center: Floats
    spread: Floats
    floor: float = -np.inf  # log2, once the sample's level is taken off
    reference: Reference = field(default_factory=Reference)

    @property
    def portable(self) -> bool:
        return SCALES[self.scale].portable

    @property
    def references(self) -> Ints:
        """The columns of the training matrix that give a sample's level."""
        return self.reference.columns

    @property
    def needs_all_genes(self) -> bool:
        return self.transform == "log_cpm" or self.samples in ("center", "standard")

    def needs(self, columns: Ints, genes: int) -> Ints:
        """All that must be measured of a matrix of so many genes to preprocess its `columns`."""
        if self.needs_all_genes:
            return np.arange(genes)
        return np.concatenate([columns, self.references[~np.isin(self.references, columns)]])

    def only(self, columns: Ints) -> Self:
        """With the statistics of these genes alone."""
        return replace(self, fill=self.fill[columns], center=self.center[columns], spread=self.spread[columns])

    def levels(self, X: Floats, columns: Ints, references: Ints | None = None, scale: str | None = None) -> Floats:
        """The `columns` of X after the steps that treat each sample alone: not imputed, and not scaled by gene.

        `references` says where the reference genes are in X, and `scale` what X is on, if not as in training.
        """
        if self.needs_all_genes:
            return transformed(X, self.transform, self.level, self.samples)[:, columns]
        if self.samples != "level":
            return transformed(X[:, columns], self.transform, self.level, self.samples)
        scale = scale or self.scale
        logs = to_log2(X[:, columns], scale)
        own = self.reference.levels(to_log2(X[:, self.references if references is None else references], scale))
        unknown = np.isnan(own)
        if unknown.any() and len(columns) == len(self.fill):
            own[unknown] = trimmed_mean(logs[unknown] - self.fill)
        return np.maximum(logs - np.nan_to_num(own)[:, None], self.floor)

    def apply(self, X: Floats, columns: Ints, references: Ints | None = None, scale: str | None = None) -> Floats:
        """Preprocess the `columns` of X that hold this object's genes. Each sample is treated on its own."""
        return self.scaled(self.levels(X, columns, references, scale))

    def scaled(self, levels: Floats) -> Floats:
        """The last steps: a missing value becomes the training mean, and each gene is centred and scaled."""
        values = (np.where(np.isnan(levels), self.fill, levels) - self.center) / self.spread
        values[np.isneginf(values)] = -_UNDETECTED
        return values

    def stored(self, references: Ints) -> dict[str, Any]:
        """As JSON can hold it, for a matrix that has the reference genes in these places."""
        plain = _plain(self) | {"reference": _plain(replace(self.reference, columns=references))}
        return plain | {"floor": self.floor if np.isfinite(self.floor) else None}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        """The first format of panel.json has neither a floor nor a reference."""
        values: dict[str, Any] = dict(stored)
        values |= {key: np.array(stored[key], dtype=float) for key in ("fill", "center", "spread")}
        values["floor"] = -np.inf if stored.get("floor") is None else float(stored["floor"])
        if reference := stored.get("reference"):
            columns, centres = np.array(reference["columns"], dtype=np.int64), np.array(reference["centres"], float)
            values["reference"] = Reference(columns, centres, reference["pooled"])
        return cls(**values)


def transformed(X: Floats, transform: str, level: float, samples: str) -> Floats:
    """A new matrix after a transform and a normalisation that were asked for by name."""
    values = np.array(X, dtype=np.float64, order="C")
    if transform == "log":
        np.log2(np.maximum(values, level, out=values), out=values)
    elif transform == "asinh":
        np.arcsinh(np.divide(values, level, out=values), out=values)
    elif transform == "log_cpm":
        np.maximum(values, 0, out=values)
        values *= 1e6 / np.maximum(np.nansum(values, axis=1, keepdims=True), 1)
        np.log2(np.add(values, 1, out=values), out=values)
    if samples != "none":
        known = ~np.isnan(values)
        counts = np.maximum(known.sum(axis=1, keepdims=True), 1)
        values -= values.sum(axis=1, keepdims=True, where=known) / counts
        if samples == "standard":
            spread = np.sqrt(np.square(values).sum(axis=1, keepdims=True, where=known) / counts)
            values /= np.where(spread > 0, spread, 1.0)
    return values


def _plain(record: Any) -> dict[str, Any]:
    values = {entry.name: getattr(record, entry.name) for entry in fields(record)}
    return {name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in values.items()}
