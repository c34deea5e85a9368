"""What every prefilter must do."""

import numpy as np

from metafs.api import Floats, Ints, Prefilter
from metafs.search.contracts import call, checked_gene_scores
from metafs.testing.support import planted, require


def _scores(prefilter: Prefilter, X: Floats, y: Ints) -> Floats:
    answer = call(prefilter, prefilter.score, X, y, np.random.default_rng(0))
    return checked_gene_scores(prefilter, answer, X.shape[1])


def ranks_a_marker_first(prefilter: Prefilter) -> None:
    """Or ties all genes, as a prefilter that does not rank."""
    for classes in 2, 3:
        X, y = planted(classes)
        scores = _scores(prefilter, X, y)
        markers = X.shape[1] // 2 + np.arange(classes)
        found = scores.argmax() in markers or scores.min() == scores.max()
        require(found, prefilter, "ranks noise above a clear marker; higher must be better")


def survives_awkward_data(prefilter: Prefilter) -> None:
    """Constant and copied genes, a gene with no spread within a class, a class of one, one gene, four samples."""
    X, y = planted(2)
    X[:, 0], X[:, 1], X[:, 2] = 0, X[:, 3], y
    lonely = np.append(y[:-1], 2)
    for values, labels in (X, y), (X, lonely), (X[:, 6:7], y), (X[:4], y[:4]):
        _scores(prefilter, values.copy(), labels.copy())


def repeats_its_scores(prefilter: Prefilter) -> None:
    same = np.array_equal(_scores(prefilter, *planted(3)), _scores(prefilter, *planted(3)))
    require(same, prefilter, "gave two answers for one seed: draw only from rng")


def leaves_the_data_alone(prefilter: Prefilter) -> None:
    X, y = planted(3)
    X += 1  # so that centring in place shows
    before = X.copy(), y.copy()
    _scores(prefilter, X, y)
    require(all(map(np.array_equal, (X, y), before)), prefilter, "changed X or y, which the search goes on to use")


CHECKS = (ranks_a_marker_first, survives_awkward_data, repeats_its_scores, leaves_the_data_alone)
