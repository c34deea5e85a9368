import numpy as np
import pytest
from scipy import sparse

from metafs.data.sparse import SparseValues

X = np.random.default_rng(0).poisson(0.5, (6, 8)).astype(np.float32)
ALL = slice(None)


@pytest.mark.parametrize(
    "index",
    [2, slice(1, 4), X[:, 0] > 0, (ALL, 3), (ALL, [5, 1]), (2, 3), np.ix_([4, 0], range(7)), np.ix_(range(5), [7, 2])],
)
def test_parts_are_those_of_the_dense_matrix(index):
    np.testing.assert_array_equal(SparseValues(sparse.csr_array(X))[index], X[index], strict=True)
