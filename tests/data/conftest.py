import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def genes():
    """12 samples x 20 genes of logged intensities, a few of them negative."""
    values = np.random.default_rng(0).normal(6, 4, (12, 20)).round(4)
    return pd.DataFrame(values, pd.Index([f"S{i}" for i in range(12)], name="id"), [f"G{i}" for i in range(20)])


@pytest.fixture
def y():
    return ["tumour", "normal"] * 6


@pytest.fixture
def table(genes, y):
    """The plain layout: identifiers, classes, then genes."""
    return genes.assign(**{"class": y})[["class", *genes]]


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        content = content.to_csv() if isinstance(content, pd.DataFrame) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def check(genes, y):
    """Asserts that a dataset is the one in `table`."""

    def check(data, names=True, samples=True):
        np.testing.assert_array_equal(data.X, genes.to_numpy())
        assert data.y.tolist() == y
        assert not names or data.genes.tolist() == genes.columns.tolist()
        assert not samples or data.samples.tolist() == genes.index.tolist()

    return check
