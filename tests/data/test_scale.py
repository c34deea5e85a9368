import numpy as np
import pytest

from metafs.data.scale import detect_scale

KINDS = {
    "PCR cycles": ("logged", lambda rng, shape: rng.uniform(15, 40, shape)),
    "levels": ("logged", lambda rng, shape: rng.integers(0, 3, shape)),
    "intensities with negatives": ("raw", lambda rng, shape: np.rint(rng.lognormal(5, 2, shape) - 80)),
    "floored intensities": ("raw", lambda rng, shape: np.rint(rng.lognormal(5, 2, shape)).clip(20, 16000)),
    "TPM": ("raw", lambda rng, shape: rng.lognormal(0, 2, shape) * (rng.random(shape) < 0.3)),
    "counts with no zeros": ("counts", lambda rng, shape: 1 + rng.poisson(rng.lognormal(5, 2, shape))),
    "sparse counts": ("counts", lambda rng, shape: rng.poisson(rng.lognormal(-3, 1.8, shape))),
}


@pytest.mark.parametrize("kind", KINDS)
def test_kinds_of_data(kind):
    scale, make = KINDS[kind]
    X = make(np.random.default_rng(0), (40, 2000)).astype(float)
    X[0, 0] = np.nan
    assert detect_scale(X) == scale


def test_one_wild_value_does_not_make_logs_raw():
    X = np.random.default_rng(0).normal(8, 2, (40, 2000))
    X[3, 3] = 9999
    assert detect_scale(X) == "logged"
