"""Brings a cohort from another scale to the panel's."""

from dataclasses import replace

import numpy as np

from metafs.api import Floats, Ints
from metafs.data.messages import listing
from metafs.data.scale import detect_scale
from metafs.errors import MetafsError
from metafs.results.panel import Panel
from metafs.results.predict.matching import Matched
from metafs.results.predict.profile import known_mean, z_scores
from metafs.search.preprocess import FittedPreprocess, Preprocess

# Counts per million of a few marker genes would follow the markers, not the sequencing depth.
_GENES_FOR_DEPTH = 100


def fitted_to(X: Floats, samples: str) -> FittedPreprocess:
    """The steps that put this matrix on a log scale."""
    steps = Preprocess.from_values({"transform": "auto", "samples": samples}).fit(X, detect_scale(X))[0]
    few_counts = steps.transform == "log_cpm" and X.shape[1] < _GENES_FOR_DEPTH
    return replace(steps, transform="asinh") if few_counts else steps


def own_levels(panel: Panel, cohort: Matched) -> Floats:
    """The panel's genes after the transform that suits this cohort, which need not be the training one."""
    trained = panel.preprocess
    steps = fitted_to(cohort.X, trained.samples)
    if steps.scale == trained.scale and trained.transform == "none":
        steps = replace(steps, transform="none")
    return cohort.levels(steps, panel.genes)


def standardised(panel: Panel, values: Floats) -> Floats:
    """Each gene with the training mean and spread. This ranks samples well, but assumes the training class mix."""
    return z_scores(values) * panel.levels.std(axis=0) + panel.levels.mean(axis=0)


def aligned(panel: Panel, values: Floats, rows: Ints, codes: Ints) -> Floats:
    """Shift each gene until the reference `rows` average what their classes did in training.

    One slope serves all genes, as a few references cannot fix one for each. It takes references of two classes: within
    one class, spread is mostly the platform's noise. Without it a fold change is taken to be the same on both scales.
    """
    means = np.array([panel.levels[panel.y == code].mean(axis=0) for code in range(len(panel.classes))])
    seen = values[rows]
    unknown = np.isnan(seen).all(axis=0)
    if unknown.any():
        raise MetafsError(f"No reference sample has a value for {listing(np.array(panel.genes)[unknown].tolist())}.")
    expected = np.where(np.isnan(seen), np.nan, means[codes])
    slope = 1.0
    if len(np.unique(codes)) > 1:
        gaps, seen_gaps = expected - known_mean(expected), seen - known_mean(seen)
        agreement = np.nansum(gaps * seen_gaps)
        if agreement <= 0:
            raise MetafsError("The reference classes do not differ as they did in training. Are their labels swapped?")
        slope = np.nansum(gaps**2) / agreement
    return (values - known_mean(seen)) * slope + known_mean(expected)
