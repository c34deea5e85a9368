"""Decides which scale new values are on. A few genes of one sample do not show it, but the panel's profile does."""

import numpy as np

from metafs.api import Floats
from metafs.data.scale import LAST_CYCLE, SCALES, UNLOGGED, excerpt, to_log2
from metafs.errors import MetafsError
from metafs.results.panel import Panel
from metafs.results.predict.matching import Matched
from metafs.results.predict.profile import LOW_PEAK, known_mean, peaks_of

_GENES_THAT_SHOW_A_SCALE = 100
_CLEARLY = 2.0  # one reading is clearly better than another if it fits this many times as closely
_FIRST_USUAL_CYCLE = 16.0  # log2 expression is seldom as high
_LOWEST_USUAL_LOG = 3.0
_OTHER_LEVEL = 6.0  # in log2


def likeliest_scale(panel: Panel, matched: Matched) -> str:
    """The scale that the file suggests, unless the values fit the panel clearly better as logged, or as unlogged."""
    if holds_fractions_or_codes(matched):
        return matched.cohort.scale
    suggested, values = _suggested_scale(panel, matched), matched.own
    known = values[~np.isnan(values)]
    if not known.any():  # nothing was detected
        return "counts"
    are_counts = suggested in UNLOGGED and np.all(known == np.rint(known))
    if not (known > 0).any() or (known < 0).any() or are_counts:
        return suggested
    positive = np.where(values > 0, values, np.nan)
    logged = (panel.scale if SCALES[panel.scale].is_logged else "log2") if suggested in UNLOGGED else suggested
    unlogged = suggested if suggested in UNLOGGED else "raw"
    # As in the choice of a Box-Cox transform, each misfit is taken back to the file's own units.
    per_log2 = np.exp(np.nanmean(np.log(positive))) * np.log(2)
    misfits = {
        logged: _misfit(panel, to_log2(positive, logged)) / (np.log2(10) if logged == "log10" else 1),
        unlogged: _misfit(panel, np.log2(positive)) * per_log2,
    }
    misfits[suggested] /= _confidence(panel, matched, suggested)
    return min(misfits, key=misfits.__getitem__)


def holds_fractions_or_codes(matched: Matched) -> bool:
    """Intensities in a large unit can all lie below 1 too, but they have a long tail."""
    if matched.cohort.scale not in ("fractions", "discrete") or not _shows_its_scale(matched):
        return False
    values = excerpt(matched.cohort.X)
    return matched.cohort.scale == "discrete" or bool(np.nanmean(values) < 1.5 * np.nanmedian(values))


def _suggested_scale(panel: Panel, matched: Matched) -> str:
    detected = matched.cohort.scale
    if np.median(peaks_of(matched.own)) > LOW_PEAK or (detected in UNLOGGED and _shows_its_scale(matched)):
        return detected if detected in UNLOGGED else "raw"
    if panel.scale in UNLOGGED:
        # Intensities can be negative too, but then they reach far higher.
        are_logs = (matched.own < 0).any() and panel.training.share_of_low_peaks < 0.1
        return _logged(detected) if are_logs or _shows_its_scale(matched) else panel.scale
    has_known_base = detected in ("log2", "log10") and _shows_its_scale(matched)
    return detected if has_known_base and panel.scale != "ct" else panel.scale


def _shows_its_scale(matched: Matched) -> bool:
    return len(matched.cohort.genes) >= _GENES_THAT_SHOW_A_SCALE


def _confidence(panel: Panel, matched: Matched, suggested: str) -> float:
    """How many times as closely another reading must fit to overrule the suggested one."""
    peak = np.median(peaks_of(matched.own))
    same_kind = (suggested in UNLOGGED) == (panel.scale in UNLOGGED)
    if same_kind and panel.training.usual_peak / 2 < peak < 2 * panel.training.usual_peak:
        return _CLEARLY**2
    is_usual_size = peak > LOW_PEAK if suggested in UNLOGGED else np.nanmedian(matched.own) > _LOWEST_USUAL_LOG
    return _CLEARLY if is_usual_size else 1.1


def _logged(detected: str) -> str:
    return detected if SCALES[detected].is_logged else "log2"


def check_direction(panel: Panel, matched: Matched, scale: str) -> None:
    """Refuse cycles that would be read as expression, and the reverse."""
    if not (SCALES[scale].is_logged and SCALES[panel.scale].portable):
        return
    values = to_log2(matched.own, scale)
    as_read, reversed_ = _misfit(panel, values), _misfit(panel, -values)
    if as_read * _CLEARLY < reversed_:
        return
    if reversed_ * _CLEARLY < as_read:
        evidence = "its genes are low where the panel's were high"
    elif _look_like_cycles(matched.own) != (scale == "ct") and _at_another_level(panel, matched.own):
        evidence = f"its values {'do not ' if scale == 'ct' else ''}lie where cycles do"
    else:
        return
    if scale == "ct":
        advice = "The panel was trained on qPCR cycles. Add scale=log2 for logged expression, or scale=ct for cycles."
    else:
        advice = "If they are qPCR cycles, add scale=ct. If not, name their scale, as in scale=log2 or scale=raw."
    raise MetafsError(f"{matched.cohort.name} seems to run against the panel's scale: {evidence}. {advice}")


def _look_like_cycles(values: Floats) -> bool:
    return bool(_FIRST_USUAL_CYCLE < np.nanmedian(values) <= LAST_CYCLE)


def _at_another_level(panel: Panel, values: Floats) -> bool:
    usual = panel.training.usual_peak
    in_log2 = np.log2(max(usual, 1e-9)) if panel.scale in UNLOGGED else usual
    return bool(abs(np.median(peaks_of(values)) - in_log2) > _OTHER_LEVEL)


def _misfit(panel: Panel, log2_values: Floats) -> float:
    """How far the typical sample's pattern is from the nearest class's, in log2, whatever its level.

    The training spread is added, as no reading can claim to fit more closely than the training samples do.
    """
    values = np.where(np.isfinite(log2_values), log2_values, np.nan)
    values = values[~np.isnan(values).all(axis=1)]
    if not len(values):
        return np.inf
    squares = []
    for means in panel.training.means:
        gaps = (values - means).T
        squares.append(known_mean((gaps - known_mean(gaps)) ** 2))
    return float(np.sqrt(np.median(np.min(squares, axis=0)) + np.mean(panel.training.unit**2) / 2))
