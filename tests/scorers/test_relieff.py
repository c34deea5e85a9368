import subprocess
import sys

import numpy as np
import pytest

from metafs_plugins.prefilters.relieff import ReliefF
from scorers.awkward import cohort


def score(X, y, **parameters):
    return ReliefF(**parameters).score(X, y, np.random.default_rng(0))


def by_definition(X, y, neighbors):
    X = (X - X.min(axis=0)) / np.ptp(X, axis=0)
    scores = np.zeros(X.shape[1])
    for target, own in enumerate(y):
        differences = np.abs(X - X[target])
        order = np.roll(np.argsort(differences.sum(axis=1)), -1)
        near = {code: differences[order[y[order] == code][:neighbors]] for code in set(y)}
        scores -= near.pop(own).mean(axis=0)
        misses = sum(map(len, near.values()))
        scores += sum(rows.sum(axis=0) * len(rows) for rows in near.values()) * len(near) / misses**2
    return scores / len(y)


@pytest.mark.parametrize(("sizes", "genes"), [((21, 14), 1100), ((25, 14, 5, 1), 30), ((200, 99), 5), ((1, 1), 3)])
@pytest.mark.parametrize("neighbors", [1, 10])
def test_follows_the_definition(sizes, genes, neighbors):
    X, y = cohort(sizes, genes)
    np.testing.assert_allclose(score(X, y, neighbors=neighbors), by_definition(X, y, neighbors), atol=1e-12)


def test_gives_skrebates_scores():
    X, y = cohort((14, 8, 3), 4)
    # From skrebate 0.8.4: ReliefF(n_neighbors=5, categorical_features=[]).
    np.testing.assert_allclose(score(X, y, neighbors=5), [0.00393604, 0.072957759, 0.061943588, 0.242870981], atol=1e-8)


def test_finds_two_genes_that_matter_only_together():
    X = np.random.default_rng(0).normal(size=(300, 20))
    assert set(np.argsort(-score(X, (X[:, 3] * X[:, 7] > 0).astype(int)))[:2]) == {3, 7}


def test_a_constant_gene_is_left_out_and_changes_nothing():
    X, y = cohort((12, 9), 6)
    np.testing.assert_allclose(score(np.c_[X, np.full(21, 0.1)], y), [*score(X, y), -np.inf])


def test_the_plugin_loads_without_numba():
    check = "import sys, metafs_plugins.prefilters.relieff; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
