"""Decides whether new samples are on the training scale. No label is used, and any mix of classes passes."""

from dataclasses import dataclass

import numpy as np

from metafs.api import Bools, Floats
from metafs.results.panel import Panel
from metafs.results.predict.matching import Matched
from metafs.results.predict.profile import Profile, known_mean

# In training standard deviations. benchmarks/panel_use.py counts the alarms that these raise.
_COHORT_SHIFT, _SAMPLE_SCATTER = 0.8, 2.9
_DOUBTFUL = 2 / 3  # of the limit
_LARGEST_LOG = 25.0


@dataclass(frozen=True)
class ScaleCheck:
    cause: str | None  # why the cohort as a whole is on another scale
    doubt: str | None  # why it may be
    foreign: Bools  # samples that are, each judged alone
    unusual: Bools


def check_scale(panel: Panel, cohort: Matched) -> ScaleCheck:
    def limit(samples: int) -> float:
        return float(np.hypot(_COHORT_SHIFT, _SAMPLE_SCATTER * np.sqrt(1 / samples + 1 / len(panel.y))))

    count = len(cohort.X)
    each, views = np.zeros(count), []
    for profile in (Profile.of(panel.genes, panel.levels, panel.y), panel.witnesses):
        values = cohort.levels(panel.preprocess, profile.genes)
        # A stray gene outside the panel does no harm.
        spare = 1 + int((~np.isnan(values)).any(axis=0).sum()) // 50 if profile is panel.witnesses else 0
        distances = np.array([profile.distance(row, spare) for row in values])
        each = np.maximum(each, distances)
        views.append((profile, values, spare))
    foreign = each > limit(1)
    # A few broken samples must not cost the others their classes.
    judged = ~foreign if foreign.mean() <= 0.25 else np.ones(count, dtype=bool)
    shift = max(profile.distance(known_mean(values[judged]), spare) for profile, values, spare in views)
    allowed = limit(int(judged.sum()))
    offset = f"its genes lie {shift:.2f} training standard deviations from any mix of the training classes"
    cause = None
    if _looks_logged(panel, cohort.X):
        cause = f"its values look logged, and the panel was trained on {panel.preprocess.scale} values"
    elif shift > allowed:
        cause = f"{offset}, and the limit is {allowed:.2f}"
    elif foreign.mean() > 0.5:
        cause = f"{foreign.sum()} of its {count} samples lie far outside the training samples"
    doubt = offset if count > 1 and shift > _DOUBTFUL * allowed else None
    return ScaleCheck(cause, doubt, foreign, each > _DOUBTFUL * limit(1))


def _looks_logged(panel: Panel, X: Floats) -> bool:
    """Logs can pass for the intensities of silent genes, which distances would not show."""
    if panel.preprocess.scale == "logged" or np.fmax.reduce(np.abs(X), axis=None) > _LARGEST_LOG:
        return False
    as_low = (np.sum(panel.peaks <= 2 * _LARGEST_LOG) + 0.5) / (len(panel.peaks) + 1)
    return bool(as_low < 0.75 and as_low ** len(X) < 0.025)
