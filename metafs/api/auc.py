"""The area under the ROC curve."""

from metafs.api.arrays import Bools, Floats


def roc_area(scores: Floats, inside: Bools) -> Floats:
    """The chance that a sample `inside` the class outscores one outside it. Samples lie along the last axis.

    scikit-learn's takes one row of scores at a time, and a millisecond for each; a search has thousands.
    """
    from scipy.stats import rankdata

    members = inside.sum(axis=-1)
    rank_sum = (rankdata(scores, axis=-1) * inside).sum(axis=-1)
    return (rank_sum - members * (members + 1) / 2) / (members * (inside.shape[-1] - members))
