"""Decides whether a panel's cut-off can be trusted on new samples. No label is used, and any mix of classes passes."""

from dataclasses import dataclass

import numpy as np

from metafs.api import Bools, Floats, Ints
from metafs.data.scale import SCALES, UNLOGGED
from metafs.results.panel import Panel
from metafs.results.predict.matching import Matched
from metafs.results.predict.profile import LOW_PEAK, Profile, known_mean, peaks_of

# In training standard deviations. benchmarks/panel_use.py counts how often calls are withheld.
_COHORT_SHIFT, _SAMPLE_SCATTER = 0.8, 2.9
_DOUBTFUL = 2 / 3  # of the limit
# In distances between the classes.
_FAR_BEYOND, _LARGE_OFFSETS = 1.0, 1.0
_ONE_SIDED = 0.9
_STRAY = 4.0  # times the cohort's usual distance from its middle


@dataclass(frozen=True)
class Check:
    cause: str | None  # why the cohort as a whole gets no calls
    doubt: str | None  # why it may be on another scale
    foreign: Bools  # samples that get no answer, each judged alone
    unusual: Bools
    new_platform: bool = False


def check_scale(panel: Panel, matched: Matched, levels: Floats, witnesses: Floats | None) -> Check:
    """For a panel that holds only on the training scale."""
    count = len(levels)
    views: list[tuple[Profile, Floats, int]] = [(panel.training, levels, 0)]
    if panel.witnesses is not None and witnesses is not None:
        # A stray gene outside the panel does no harm.
        views.append((panel.witnesses, witnesses, 1 + int((~np.isnan(witnesses)).any(axis=0).sum()) // 50))
    each = np.max([[profile.distance(row, spare) for row in values] for profile, values, spare in views], axis=0)
    foreign = each > _limit(panel, 1)
    # A few broken samples must not cost the others their classes.
    judged = ~foreign if foreign.mean() <= 0.25 else np.ones(count, dtype=bool)
    shift = max(profile.distance(known_mean(values[judged]), spare) for profile, values, spare in views)
    allowed = _limit(panel, int(judged.sum()))
    offset = f"its genes lie {shift:.2f} training standard deviations from any mix of the training classes"
    cause = None
    if _looks_logged(panel, matched):
        cause = f"its values look logged, and the panel was trained on {SCALES[panel.scale].description}"
    elif shift > allowed:
        cause = f"{offset}, and the limit is {allowed:.2f}"
    elif foreign.mean() > 0.5:
        cause = f"{foreign.sum()} of its {count} samples lie far outside the training samples"
    doubt = offset if count > 1 and shift > _DOUBTFUL * allowed else None
    return Check(cause, doubt, foreign, each > _DOUBTFUL * _limit(panel, 1))


def check_cutoff(panel: Panel, matched: Matched, levels: Floats, undetected: Bools) -> Check:
    """For a panel that ignores any common factor. What is left to go wrong is each gene's own offset."""
    # The floor that an undetected gene takes is no measurement, and so no evidence.
    sides, levels = _sides(panel, levels), np.where(undetected, np.nan, levels)
    foreign = _strays(panel, levels)
    middle, count = known_mean(levels[~foreign]), int(np.sum(~foreign))
    is_at_home = panel.training.distance(middle) <= _limit(panel, count)
    # Log ratios, like those that the panel may come from, can pass for z-scores.
    are_z_scores = matched.cohort.scale == "zscores" and not (is_at_home and panel.scale == "logged")
    if is_at_home and not are_z_scores:
        unusual = np.array([panel.training.distance(row) for row in levels]) > _limit(panel, 1)
        return Check(None, None, foreign, unusual)
    cause = doubt = None
    beyond, offsets = _place_among_classes(panel, middle)
    evidence = None
    if beyond > _FAR_BEYOND:
        evidence = f"it lies beyond the training classes by {beyond:.1f} times the distance between them"
    elif offsets > _LARGE_OFFSETS:
        evidence = f"each gene's own offset is about {offsets:.1f} times the distance between the classes"
    one_sided = np.bincount(sides[~foreign]).max() >= _ONE_SIDED * count
    if are_z_scores:
        cause = "it holds z-scores, which have lost each gene's level"
    elif evidence and one_sided:
        cause = evidence
    else:
        doubt = evidence
    return Check(cause, doubt, foreign, np.zeros(len(levels), dtype=bool), new_platform=True)


def _sides(panel: Panel, levels: Floats) -> Ints:
    """The calls by the genes alone or, where a model makes none, whether each score is above the average one."""
    answers = panel.model.answer(np.vstack([panel.training.mean, levels]))
    if answers.calls is not None:
        return answers.calls[1:]
    return (answers.scores[1:, 0] > answers.scores[0, 0]).astype(np.int64)


def _limit(panel: Panel, samples: int) -> float:
    """How far the mean of so many samples may lie from the training classes by chance."""
    return float(np.hypot(_COHORT_SHIFT, _SAMPLE_SCATTER * np.sqrt(1 / samples + 1 / len(panel.samples))))


def _looks_logged(panel: Panel, matched: Matched) -> bool:
    """Logs can pass for the intensities of silent genes, which distances would not show."""
    seen = matched.needed if matched.witnesses is None else np.hstack([matched.needed, matched.witnesses])
    if panel.scale not in UNLOGGED or peaks_of(seen).max() > LOW_PEAK / 2:
        return False
    as_low = panel.training.share_of_low_peaks
    return bool(as_low < 0.75 and as_low ** len(seen) < 0.025)


def _strays(panel: Panel, levels: Floats) -> Bools:
    """Samples that are far from the rest of their own cohort, and from every training class."""
    training = panel.training

    def away_from(point: Floats) -> Floats:
        return np.nan_to_num(np.sqrt(known_mean(((levels - point) ** 2).T)))

    from_cohort = away_from(np.ma.median(np.ma.masked_invalid(levels), axis=0).filled(np.nan))
    from_training = np.min([away_from(means) for means in training.means], axis=0)
    usual = max(np.median(from_cohort), np.sqrt(np.mean(training.unit**2)))
    return np.minimum(from_cohort, from_training) > _STRAY * usual


def _place_among_classes(panel: Panel, middle: Floats) -> tuple[float, float]:
    """How far a cohort's mean lies beyond any mix of the classes, and the typical offset that no mix explains.

    Both are in distances between the classes. Offsets of one such distance move a cut-off by about as much.
    """
    known = ~np.isnan(middle)
    means = panel.training.means[:, known]
    centre = means.mean(axis=0)
    axes, point = means - centre, middle[known] - centre
    weights = np.linalg.lstsq(axes.T, point, rcond=1e-9)[0]
    beyond = float(-np.min(weights + 1 / len(means)))
    offset = np.sqrt(np.sum((point - weights @ axes) ** 2) / max(known.sum() - len(means), 1))
    return beyond, float(offset / max(2 * np.linalg.norm(axes, axis=1).mean(), 1e-9))
