import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import metafs
from metafs.results.predict.align import aligned
from planted import findings, planted

QUICK = {"budget": 60, "n_jobs": 1, "progress": False}


def frame_of(X, y):
    frame = pd.DataFrame(X, [f"s{row}" for row in range(len(X))], [f"g{column}" for column in range(X.shape[1])])
    return frame.assign(diagnosis=np.where(y, "tumour", "normal"))


@pytest.fixture(scope="module")
def frame():
    return frame_of(*planted())


@pytest.fixture(scope="module")
def result(frame):
    return metafs.run(frame, label="diagnosis", **QUICK)


def test_a_frame_a_file_and_anndata_give_one_result(frame, result, tmp_path):
    anndata = pytest.importorskip("anndata")
    frame.to_parquet(tmp_path / "study.parquet")
    cells = anndata.AnnData(frame.drop(columns="diagnosis"), obs=frame[["diagnosis"]])
    for source in (tmp_path / "study.parquet", cells, metafs.load(frame)):
        other = metafs.run(source, **QUICK)
        assert (other.genes, other.folds) == (result.genes, result.folds)


def test_a_saved_result_comes_back_whole_and_predicts(result, tmp_path):
    result.save(tmp_path / "run")
    loaded = metafs.Result.load(tmp_path / "run")
    assert findings(loaded) == findings(result)
    new = frame_of(*planted(seed=1))
    calls = loaded.panel.predict(new.drop(columns="diagnosis"))
    pd.testing.assert_frame_equal(calls, result.panel.predict(new.drop(columns="diagnosis")))
    assert np.mean(calls["predicted"].to_numpy() == new["diagnosis"].to_numpy()) > 0.8
    loaded.save(tmp_path / "copy")
    for name in ("predictions.csv", "panel.csv", "panel.json"):
        assert (tmp_path / "copy" / name).read_bytes() == (tmp_path / "run" / name).read_bytes()


def test_the_summary_has_the_figure_and_keeps_names_as_text(frame):
    result = metafs.run(frame.rename(columns={"g3": "<img>"}), **QUICK)
    assert str(result.heldout.balanced_accuracy) in str(result)
    assert "optimistic" in repr(result)
    assert "&lt;img&gt;" in result._repr_html_()


def test_the_summary_shows_the_formula_and_says_when_it_cannot_travel(frame):
    portable = metafs.run(frame, scale="log2", **QUICK)
    formula = portable.panel.formula
    assert f"{formula.link.reading().cutoffs[0]:+.4f}" in str(portable)
    assert "sum to zero" in str(portable)
    assert "not portable" in str(metafs.run(frame, scale="zscores", **QUICK))


def test_the_summary_names_the_reference_genes_of_other_classifiers(frame):
    result = metafs.run(frame, scale="log2", classifier="knn", **QUICK)
    references = [gene for gene in result.panel.needs if gene not in result.genes]
    assert 0 < len(references) <= 5
    assert f"also needs: {', '.join(references)}." in str(result)


def test_groups_reach_the_held_out_figure_from_a_file(tmp_path):
    """Three noisy copies of each patient, and no signal: only a split patient can be recognised."""
    X, y = planted(samples=40, genes=30, informative=())
    copies = np.tile(X, (3, 1)) + np.random.default_rng(1).normal(scale=0.5, size=(120, 30))
    study = frame_of(copies, np.tile(y, 3)).assign(patient=np.tile([f"P{number}" for number in range(40)], 3))
    study.to_csv(tmp_path / "study.csv")
    keys = {"classifier": {"name": "knn", "k": 1}, "optimizer": "none", "prefilter": "none", **QUICK}
    tied, apart = (metafs.run(tmp_path / "study.csv", group=group, **keys) for group in ("patient", "none"))
    assert apart.heldout.balanced_accuracy.value > 0.9
    assert tied.heldout.balanced_accuracy.value < 0.65
    assert tied.search.accuracy < 0.65
    assert all(study.patient[fold.samples].value_counts().eq(3).all() for fold in tied.folds)
    # Forty patients give a wider interval than 120 samples could.
    assert tied.heldout.accuracy.high - tied.heldout.accuracy.low > 0.28


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"optimiser": "aco"}, "Did you mean 'optimizer'"),
        ({"budget": 0}, "budget=0"),
        ({"label": "stage"}, "stage"),
        ({"dataset": "colon"}, "twice"),
    ],
)
def test_bad_keys_name_their_cause(frame, keys, cause):
    with pytest.raises(metafs.MetafsError, match=cause):
        metafs.run(frame, **keys)


def test_keys_for_reading_are_refused_beside_data_that_is_already_read(frame):
    with pytest.raises(metafs.MetafsError, match="label="):
        metafs.run(metafs.load(frame), label="other")


def test_it_shows_progress_and_needs_neither_hydra_nor_mlflow(tmp_path):
    program = """
import sys, metafs
metafs.run("colon", experiment="yu2009", classifier="nb", budget=50, validation={"repeats": 1}).save("run")
assert not {"hydra", "omegaconf", "mlflow"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "300/300" in done.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


def test_references_that_hardly_differ_do_not_stretch_a_cohort(frame):
    panel = metafs.run(frame, scale="log2", **QUICK).panel
    levels = np.random.default_rng(0).normal(size=(20, len(panel.genes)))
    levels[:2] = 0.01 * panel.training.means
    assert aligned(panel, levels, np.arange(2), np.arange(2))[2:].std(axis=0).max() < 5
