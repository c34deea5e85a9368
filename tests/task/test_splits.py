import numpy as np
import pytest

from metafs.task.splits import make_folds


@pytest.mark.parametrize("seed", range(20))
def test_folds_are_stratified_and_test_everyone_once(seed):
    rng = np.random.default_rng(seed)
    y = np.repeat(np.arange(4), rng.integers(1, 30, 4))
    folds = make_folds(5, y, None, rng)
    assert sorted(folds.tested) == list(range(len(y)))
    counts = np.array([np.bincount(y[folds.split(fold)[1]], minlength=4) for fold in range(5)])
    assert np.ptp(counts, axis=0).max() <= 1
    assert np.ptp(counts.sum(axis=1)) <= 1


@pytest.mark.parametrize("cv", [2, 10, 100, "loo", 0.2, 0.01, 0.99])
def test_a_group_never_straddles_a_split(cv):
    rng = np.random.default_rng(0)
    y, groups = rng.integers(3, size=50), rng.integers(15, size=50)
    folds = make_folds(cv, y, groups, rng)
    for train, test in map(folds.split, range(len(folds))):
        assert len(train) and len(test) and len(train) + len(test) == 50
        assert not set(groups[train]) & set(groups[test])


def test_a_share_is_taken_from_each_class():
    y = np.repeat([0, 1], [40, 20])
    folds = make_folds(0.2, y, None, np.random.default_rng(0))
    assert np.bincount(y[folds.tested]).tolist() == [8, 4]
