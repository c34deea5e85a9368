"""From a cohort to one answer for each sample."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from metafs.api import Bools, Floats, Ints
from metafs.data import Dataset
from metafs.data.messages import listing
from metafs.errors import MetafsError
from metafs.results.panel import Panel
from metafs.results.predict.align import aligned, own_levels, standardised
from metafs.results.predict.matching import match, trained_on
from metafs.results.predict.scale import check_scale

WITHHELD = -1
_SAMPLES_FOR_RANKING = 3
_HOW_TO_ALIGN = "For classes, name samples of known class from this cohort with reference=ID,ID,..."


@dataclass(frozen=True)
class Prediction:
    scale: Literal["same", "different", "aligned"]
    codes: Ints  # WITHHELD where there is no class
    scores: Floats  # (samples, classes); NaN where there are none
    probabilities: bool
    notes: list[str]  # one for each sample
    reference: Bools
    training: Bools
    warnings: list[str]


def classify(panel: Panel, cohort: Dataset, references: Mapping[int, int] | None = None) -> Prediction:
    """`references` maps rows of the cohort to their class codes. No other label of the cohort is read."""
    matched, count = match(panel, cohort), len(cohort.samples)
    values = matched.levels(panel.preprocess, panel.genes)
    training = trained_on(panel, values, cohort.samples.tolist())
    reference = np.isin(np.arange(count), list(references or ()))
    foreign = unusual = np.zeros(count, dtype=bool)
    warnings = [drift] if (drift := panel.drift()) else []
    scale: Literal["same", "different", "aligned"] = "same"
    if references:
        rows, known = np.array(list(references.items())).T
        scale, values = "aligned", aligned(panel, own_levels(panel, matched), rows, known)
        if len(set(known)) == 1:
            warnings.append(
                "All references are of one class, so a fold change is taken to be the same on both scales. "
                "References of two classes would measure that."
            )
    elif (check := check_scale(panel, matched)).cause:
        finding = f"{cohort.name} is on a different scale from {panel.dataset}: {check.cause}."
        if count < _SAMPLES_FOR_RANKING:
            raise MetafsError(f"{finding} Too few samples to rank among themselves. {_HOW_TO_ALIGN}")
        scale, values = "different", standardised(panel, own_levels(panel, matched))
        warnings.append(f"{finding} No classes are given, and scores only rank these samples. {_HOW_TO_ALIGN}")
    else:
        foreign, unusual = check.foreign & ~training, check.unusual & ~check.foreign & ~training
        if check.doubt and not training.all():
            warnings.append(
                f"{cohort.name} may be on a different scale: {check.doubt}. "
                "If it was measured or normalised differently, align it with reference=."
            )
    codes, scores = panel.classify(panel.scaled(values))
    gaps = np.isnan(values).sum(axis=1)
    sparse = gaps > len(panel.genes) / 2
    codes[foreign | sparse | (scale == "different")] = WITHHELD
    scores[foreign | sparse] = np.nan
    doubts = {
        "no class: far outside the training samples, as if on a different scale": foreign,
        "no class: most of the panel's genes have no value": sparse,
        "unusual values: check the scale and quality": unusual & ~sparse,
        "missing values were replaced by the training mean": (gaps > 0) & ~sparse,
    }
    warnings += [f"{listing(cohort.samples[hit].tolist(), 5)}: {note}." for note, hit in doubts.items() if hit.any()]
    remarks = {
        "reference sample": reference,
        "training sample": training,
        "no class: different scale": np.full(count, scale == "different"),
        **doubts,
    }
    notes = ["; ".join(note for note, hit in remarks.items() if hit[row]) for row in range(count)]
    probabilities = panel.gives_probabilities and scale != "different"
    return Prediction(scale, codes, scores, probabilities, notes, reference, training, warnings)
