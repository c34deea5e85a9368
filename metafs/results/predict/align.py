"""Brings a cohort from another scale to the panel's."""

import numpy as np

from metafs.api import Floats, Ints
from metafs.data.messages import listing
from metafs.data.scale import UNLOGGED, floor_of, log_values, to_log2
from metafs.errors import MetafsError
from metafs.results.panel import Panel
from metafs.results.predict.matching import Matched
from metafs.results.predict.profile import known_mean
from metafs.search.model import Refitted
from metafs.search.steps import transformed

# Counts per million of a few marker genes would follow the markers, not the sequencing depth.
_GENES_FOR_DEPTH = 100
# On log2 scales. References that happen to be alike would otherwise stretch the values until every call looks sure.
_MOST_STRETCH = 3.0


def own_levels(panel: Panel, matched: Matched, scale: str) -> Floats:
    """The panel's genes on the log scale that suits this cohort, whose values are on `scale`."""
    model, X = panel.model, matched.cohort.X
    if model.portable:
        return _without_level(panel, log_values(matched.needed, scale, floor_of(X, scale)), scale)
    if not isinstance(model, Refitted):
        return log_values(matched.own, scale, floor_of(X, scale))
    values, steps = matched.needed, model.preprocess
    stays_unlogged = steps.transform == "none" and panel.scale in UNLOGGED
    if scale == "counts" and len(matched.cohort.genes) >= _GENES_FOR_DEPTH and not stays_unlogged:
        depth = np.nansum(values if steps.needs_all_genes else X[:, :], axis=1, keepdims=True)
        values = np.log2(1e6 * values / np.maximum(depth, 1) + 1)
    elif scale == "ct":
        values = log_values(values, scale)
    elif scale in UNLOGGED and not stays_unlogged:
        values = log_values(values, scale, floor_of(X, scale))
    elif scale == "log10" and panel.scale != "log10":
        values = to_log2(values, scale)
    if steps.needs_all_genes:
        values = transformed(values, "none", steps.level, steps.samples)
    return values[:, model.places(model.columns)]


def _without_level(panel: Panel, logs: Floats, scale: str) -> Floats:
    """As a portable model's own levels, but without its floor, which genes with large offsets would fall below."""
    if scale == "log10":
        logs = to_log2(logs, scale)
    own = np.isin(panel.needs, panel.genes)
    departures = (logs - known_mean(logs))[:, own if own.all() else ~own]
    levels = logs - np.nan_to_num(known_mean(departures.T))[:, None]
    return levels[:, [panel.needs.index(gene) for gene in panel.genes]]


def aligned(panel: Panel, levels: Floats, rows: Ints, codes: Ints) -> Floats:
    """Shift each gene until the reference `rows` average what their classes did in training.

    One slope serves all genes, as a few references cannot fix one for each. It takes references of two classes: within
    one class, spread is mostly the platform's noise. Without it a fold change is taken to be the same on both scales.
    """
    seen = levels[rows]
    unknown = np.isnan(seen).all(axis=0)
    if unknown.any():
        raise MetafsError(f"No reference sample has a value for {listing(np.array(panel.genes)[unknown].tolist())}.")
    expected = np.where(np.isnan(seen), np.nan, panel.training.means[codes])
    slope = 1.0
    if len(np.unique(codes)) > 1:
        gaps, seen_gaps = expected - known_mean(expected), seen - known_mean(seen)
        agreement = np.nansum(gaps * seen_gaps)
        if agreement <= 0:
            raise MetafsError(
                "The reference classes do not differ as they did in training. Are their labels swapped, or are the "
                "values qPCR cycles, which need scale=ct?"
            )
        slope = np.nansum(gaps**2) / agreement
        if panel.model.portable:
            slope = min(slope, _MOST_STRETCH)
    return (levels - known_mean(seen)) * slope + known_mean(expected)
