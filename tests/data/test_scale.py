import numpy as np
import pytest

from metafs.data.scale import floor_of, log_values, read_scale, to_log2
from metafs.errors import MetafsError


def logs(rng, shape):
    return rng.normal(7, 2, shape[1]) + rng.normal(0, 0.7, shape)


def counts(rng, shape):
    return rng.poisson(2 ** (logs(rng, shape) - 3)).astype(float)


def standardised(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


KINDS = {
    "counts": ("counts", counts),
    "counts with no zeros": ("counts", lambda rng, shape: rng.poisson(2 ** (logs(rng, shape) + 5))),
    "sparse counts": ("counts", lambda rng, shape: rng.poisson(rng.lognormal(-3, 1, shape))),
    "estimated counts": ("counts", lambda rng, shape: counts(rng, shape) * rng.uniform(0.9, 1.1, shape)),
    "intensities with negatives": ("raw", lambda rng, shape: np.rint(2 ** logs(rng, shape) - 80)),
    "floored intensities": ("raw", lambda rng, shape: np.rint(2 ** logs(rng, shape)).clip(20, 16000)),
    "TPM": ("raw", lambda rng, shape: rng.lognormal(0, 2, shape) * (rng.random(shape) < 0.3)),
    "proteins": ("lfq", lambda rng, shape: np.rint(2 ** (logs(rng, shape) + 14)) * (rng.random(shape) < 0.8)),
    "log2": ("log2", logs),
    "rounded log2": ("log2", lambda rng, shape: np.rint(logs(rng, shape)).clip(0)),
    "log10": ("log10", lambda rng, shape: logs(rng, shape) * np.log10(2)),
    "log ratios": ("logged", lambda rng, shape: rng.normal(0, 0.4, shape)),
    "shifted log ratios": ("logged", lambda rng, shape: rng.normal(size=shape) + np.arange(shape[0])[:, None] % 2 / 2),
    "z-scores": ("zscores", lambda rng, shape: standardised(logs(rng, shape))),
    "z-scores of unlogged values": (
        "zscores",
        lambda rng, shape: standardised(counts(rng, shape) ** 2 + rng.random(shape)) + 900 * (rng.random(shape) < 2e-3),
    ),
    "methylation": ("fractions", lambda rng, shape: rng.beta(0.5, 0.5, shape)),
    "methylation in percent": ("fractions", lambda rng, shape: np.rint(100 * rng.beta(0.5, 0.5, shape))),
    "rescaled": ("fractions", lambda rng, shape: 2 * ((X := logs(rng, shape)) - X.min(0)) / np.ptp(X, axis=0) - 1),
    "levels": ("discrete", lambda rng, shape: rng.integers(0, 3, shape)),
}


def found_in(X, **keys):
    return read_scale(X, [f"S{row}" for row in range(len(X))], **keys)


def made(kind, shape=(40, 600)):
    return KINDS[kind][1](np.random.default_rng(0), shape).astype(float)


@pytest.mark.parametrize("kind", KINDS)
def test_kinds_of_data(kind):
    X = made(kind)
    X[0, 0] = np.nan
    found = found_in(X)
    assert found.scale == KINDS[kind][0]
    assert not found.strays.any()


@pytest.mark.parametrize(("kind", "cell"), [("log2", 9999), ("counts", 2.5), ("counts with no zeros", 700.5)])
def test_one_odd_cell_changes_nothing(kind, cell):
    X = made(kind)
    X[3, 3] = cell
    assert found_in(X).scale == KINDS[kind][0]


@pytest.mark.parametrize("logged_rows", [[5], [row for row in range(40) if row != 5]])
@pytest.mark.parametrize("log", [np.log2, np.log10])
def test_a_sample_on_another_scale_is_named(logged_rows, log):
    X = 2 ** made("log2")
    X[logged_rows] = log(X[logged_rows])
    found = found_in(X)
    assert np.flatnonzero(found.strays).tolist() == [5]
    assert "S5" in found.notes[0]
    assert (found.scale == "raw") == (len(logged_rows) == 1)


@pytest.mark.parametrize("factor", [0.003, 0.02, 30])
def test_a_faint_or_bright_sample_is_not_on_another_scale(factor):
    X = 2 ** made("log2")
    X[5] *= factor
    assert not found_in(X).strays.any()
    assert not found_in(np.random.default_rng(1).poisson(X).astype(float)).strays.any()


def test_zeros_among_protein_intensities_become_missing_whether_logged_or_not():
    X = made("proteins")
    zeros = X == 0
    for values in X, np.log2(X + 1):
        found_in(values)
        assert np.array_equal(np.isnan(values), zeros)


def test_a_gene_that_is_switched_off_keeps_its_zeros():
    X = made("counts with no zeros")
    X[:20, 0] = 0
    assert found_in(X).scale == "counts"


def test_cycles_are_asked_for_or_shown_by_an_undetermined_well():
    X = 35 - made("log2")
    assert found_in(X).scale == "log2"
    assert found_in(X, undetermined=True).scale == found_in(X, asked="ct").scale == "ct"
    assert to_log2(np.array([20, 21, 40, 45]), "ct").tolist() == [-20, -21, -np.inf, -np.inf]
    assert log_values(np.array([[20, 45]]), "ct").tolist() == [[-20, -40]]


def test_a_scale_that_cannot_be_meant_is_refused():
    with pytest.raises(MetafsError, match="counts"):
        found_in(made("counts"), asked="count")
    with pytest.raises(MetafsError, match="negative"):
        found_in(made("log ratios"), asked="counts")


@pytest.mark.parametrize("kind", ["intensities with negatives", "floored intensities"])
@pytest.mark.parametrize(("cells", "code"), [(np.s_[3], -9999), (np.s_[3, :5], -9999), (np.s_[3, 3], -1e6)])
def test_codes_for_failed_measurements_do_not_lift_the_floor(kind, cells, code):
    X = made(kind)
    floor = floor_of(X, "raw")
    X[cells] = code
    assert floor_of(X, "raw") == pytest.approx(floor, rel=0.05)
