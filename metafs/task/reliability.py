"""Whether probabilities come true as often as they say."""

from typing import Any

import numpy as np

from metafs.api import Ints
from metafs.task.predictions import Answers

_BINS = 5
_SURE = 0.9


def calibration(truth: Ints, answers: Answers, positive: int | None) -> dict[str, Any] | None:
    """The fields of `results.heldout.Calibration`; None where the scores are no probabilities."""
    calls = answers.calls
    if calls is None or not answers.probabilities:
        return None
    chances, everyone = answers.scores, np.arange(len(truth))
    about = chances.argmax(axis=1) if positive is None else np.full(len(truth), positive)
    stated, came_true = chances[everyone, about], truth == about
    bin_of = np.minimum((stated * _BINS).astype(int), _BINS - 1)
    bins = []
    for rows in (bin_of == number for number in np.unique(bin_of)):
        bins.append({"stated": stated[rows].mean(), "observed": came_true[rows].mean(), "predictions": rows.sum()})
    gaps = [abs(one["stated"] - one["observed"]) for one in bins]
    sure = chances[everyone, calls] > _SURE
    return {
        "bins": bins,
        "error": np.average(gaps, weights=[one["predictions"] for one in bins]),
        # Halved, so that with two classes it is the usual squared error of one probability.
        "brier": np.square(chances - np.eye(chances.shape[1])[truth]).sum(axis=1).mean() / 2,
        "sure": sure.mean(),
        "right_when_sure": np.mean(calls[sure] == truth[sure]) if sure.any() else None,
    }
