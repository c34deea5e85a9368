"""Finds a panel's genes, and its training samples, in a new cohort."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metafs.api import Bools, Floats, Ints
from metafs.data import Dataset
from metafs.data.messages import listing
from metafs.errors import MetafsError
from metafs.results.panel import Panel
from metafs.results.predict.profile import levels
from metafs.search.preprocess import FittedPreprocess

ABSENT = -1
# Among fewer samples, a gene with no value at all may be a matter of chance.
_SAMPLES_FOR_EMPTY_GENE = 5
_GENES_COMPARED = 50
_EQUAL = 1e-3  # in standard deviations
_SHARED_GENES = " For this cohort, select a panel from the genes that both have; exclude= leaves out the others."


def positions(wanted: Sequence[str], among: Sequence[str]) -> Ints:
    """Where each name is, or ABSENT. Letter case is ignored unless it tells two names apart."""
    exact = {name: place for place, name in enumerate(among)}
    uses, asked = (Counter(name.casefold() for name in set(names)) for names in (among, wanted))
    loose = {key: place for name, place in exact.items() if uses[key := name.casefold()] == asked[key] == 1}
    return np.array([exact.get(name, loose.get(name.casefold(), ABSENT)) for name in wanted], dtype=np.int64)


@dataclass(frozen=True)
class Matched:
    """A cohort's matrix, without any gene that would change the panel's per-sample normalisation."""

    X: Floats
    genes: list[str]

    def levels(self, steps: FittedPreprocess, genes: Sequence[str]) -> Floats:
        """A gene that the cohort lacks is NaN."""
        places = positions(genes, self.genes)
        return np.where(places == ABSENT, np.nan, levels(steps, self.X, places))


def match(panel: Panel, cohort: Dataset) -> Matched:
    names = cohort.genes.tolist()
    own = positions(panel.genes, names)
    lacking = own == ABSENT
    if len(cohort.X) >= _SAMPLES_FOR_EMPTY_GENE:
        lacking |= np.isnan(cohort.X[:, own]).all(axis=0)
    if lacking.any():
        missing = [gene for gene, lacks in zip(panel.genes, lacking, strict=True) if lacks]
        hint = f" Its identifiers look like {listing(names[:3])}." if lacking.all() else _SHARED_GENES
        raise MetafsError(
            f"{cohort.name} has no values for {len(missing)} of the panel's {len(own)} genes: {listing(missing, 50)}."
            + hint
        )
    if not panel.preprocess.needs_all_genes:
        return Matched(cohort.X, names)
    places = positions(panel.needs, names)
    missing = [gene for gene, place in zip(panel.needs, places, strict=True) if place == ABSENT]
    if missing:
        raise MetafsError(
            f"The panel normalises each sample over all {len(places):,} genes of {panel.dataset}, and {cohort.name} "
            f"lacks {len(missing):,} of them: {listing(missing)}."
        )
    return Matched(cohort.X[:, places], panel.needs)


def trained_on(panel: Panel, values: Floats, samples: Sequence[str]) -> Bools:
    """Which rows of the panel genes' levels are training samples.

    Names alone prove nothing, as many files number their samples, and nor do a few values at a detection floor. So a
    row must equal a training sample in its values and its name, or in three values that are that sample's own. With
    five such values it may be a rounded copy: ten times nearer to the sample than any other training sample is.
    """
    training = panel.levels[:, :_GENES_COMPARED]
    unit = training.std(axis=0) + 1e-9
    training, names = training / unit, np.array(panel.samples)
    found = np.zeros(len(samples), dtype=bool)
    for row, (name, point) in enumerate(zip(samples, values[:, :_GENES_COMPARED] / unit, strict=True)):
        known = ~np.isnan(point)
        if not known.any():
            continue
        among = training[:, known]
        distances = np.linalg.norm(among - point[known], axis=1)
        equal, twin = distances < _EQUAL * np.sqrt(known.sum()), distances.argmin()
        others = np.delete(among, twin, axis=0) - among[twin]
        own = np.sum((np.abs(others) < _EQUAL).sum(axis=0) <= len(others) // 50)
        rounded = own >= 5 and distances[twin] < 0.1 * np.linalg.norm(others, axis=1).min()
        found[row] = name in names[equal] or (equal[twin] and own >= 3) or rounded
    return found
