import numpy as np
import pandas as pd
import pytest

import metafs
from metafs.errors import MetafsError

GENES = [f"ZQ{number}" for number in range(150)]
BASE = np.random.default_rng(99).uniform(5, 12, 150)
QUICK = {"optimizer": "none", "prefilter": {"name": "snr", "keep": 4}, "n_jobs": 1, "progress": False}


def cohort(seed, classes=("normal", "tumour")):
    """Log2 values, with an offset for each gene as a platform gives it."""
    rng, labels = np.random.default_rng(seed), np.repeat(classes, 12)
    X = BASE + rng.normal(0, 0.3, 150) + rng.normal(0, 0.6, (len(labels), 150))
    X[labels == "tumour", :4] += [2, -2, 2, -2]
    return pd.DataFrame(X, pd.Index([f"S{i}" for i in range(len(X))], name="sample"), GENES).assign(label=labels)


def changed(table, change):
    return change(table.drop(columns="label")).assign(label=table["label"])


@pytest.fixture
def folder(tmp_path):
    """Logs that lack a gene, counts with genes in rows, and probes with two for one gene."""
    cohort(1).drop(columns="ZQ149").to_csv(tmp_path / "logs.csv")
    counts = changed(cohort(2), lambda X: (2**X).round().astype(int))
    counts.drop(columns="label").rename(columns=str.lower).T.to_csv(tmp_path / "counts.tsv.gz", sep="\t")
    counts["label"].str.upper().to_csv(tmp_path / "counts.samples.csv")
    probes = cohort(3).rename(columns=lambda gene: gene.replace("ZQ", "p_"))
    probes.assign(p_150=probes["p_0"] - 3).to_csv(tmp_path / "probes.csv")
    symbols = {f"p_{number}": gene for number, gene in enumerate(GENES)} | {"p_150": "ZQ0"}
    pd.Series(symbols, name="symbol").to_csv(tmp_path / "probes.platform.csv", index_label="ID")
    (tmp_path / "README.txt").write_text("Three cohorts.")
    return tmp_path


def test_platforms_are_joined_on_symbols_in_log2(folder):
    data = metafs.load(cohorts=folder)
    assert (data.scale, [gene.upper() for gene in data.genes]) == ("log2", GENES[:149])
    assert len(set(data.y)) == 2
    assert len(set(data.samples)) == len(data.annotations) == 72
    for name, seed in (("logs", 1), ("counts", 2), ("probes", 3)):
        np.testing.assert_allclose(data.X[data.cohorts == name], cohort(seed)[GENES[:149]], atol=0.1)
    assert "probes has 24 samples and 150 genes on 151 probes, as log2 values; it lost the 1 " in " ".join(data.notes)


def test_a_sample_is_joined_as_it_would_be_without_the_rest_of_its_cohort():
    counts = changed(cohort(2), lambda X: (2 ** (X - 7)).round())
    whole = metafs.load(cohorts=[cohort(1), counts])
    part = metafs.load(cohorts=[cohort(1), counts.iloc[::2]])
    assert (counts == 0).any(axis=None)
    np.testing.assert_array_equal(whole.X[24::2], part.X[24:])


def test_a_sample_in_two_cohorts_stays_in_one():
    first, second = cohort(1), cohort(2)
    noise = np.random.default_rng(0).normal(0, 0.15, 150)
    second.loc["S20", GENES] = first.loc["S15", GENES] - first[GENES].mean() + second[GENES].mean() + noise
    first, second = first.rename({"S0": "GSM1234"}), second.rename({"S1": "GSM1234_a.CEL"})
    data = metafs.load(cohorts={"a": first, "b": changed(second, lambda X: 2**X)})
    assert (data.cohorts == "b").sum() == 22
    assert "Set aside 2 samples of b that a has too: S20 (S15), GSM1234_a.CEL (GSM1234)." in data.notes


def test_a_class_of_one_cohort_is_set_aside():
    data = metafs.load(cohorts={"a": cohort(1, ("normal", "tumour", "cyst")), "b": cohort(2)})
    assert set(data.y) == {"normal", "tumour"}
    assert "Set aside 12 samples of a in classes that no other cohort has: cyst." in data.notes


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (cohort(2).rename(columns={"label": "kind"}), "b: Unknown label column 'label'"),
        (cohort(2, ("tumour",)), "b: there is only one class"),
        (cohort(2, ("N", "T")), "a needs two classes that another cohort has too"),
        (changed(cohort(2), lambda X: (X - X.mean()) / X.std()), "b holds z-scores"),
        (cohort(2).rename(columns=lambda gene: gene.replace("ZQ", "ILMN_")), "b shares too few genes with a"),
        (cohort(2).rename(columns=lambda gene: gene.replace("ZQ", "gene_")), "b only numbers its genes"),
        (cohort(1), "b has no sample of its own"),
        (None, "two or more cohorts"),
    ],
)
def test_a_cohort_that_cannot_be_joined_is_named(second, message):
    with pytest.raises(MetafsError, match=message):
        metafs.load(cohorts={"a": cohort(1)} | ({} if second is None else {"b": second}), label="label")


def test_a_run_leaves_each_cohort_out(folder):
    result = metafs.run(cohorts=folder, **QUICK)
    assert list(result.heldout.cohorts) == result.panel.cohorts == ["counts", "logs", "probes"]
    assert result.heldout.auc.value > 0.95
    assert list(metafs.run(cohorts={"a": cohort(1), "b": cohort(2)}, **QUICK).heldout.cohorts) == ["a", "b"]


def test_cohorts_that_differ_in_their_offsets_and_class_mix_earn_nothing():
    def without_signal(seed, cases):
        return cohort(seed, ("a", "b")).assign(label=["case"] * cases + ["control"] * (24 - cases))

    runs = [
        metafs.run(cohorts=[without_signal(3 * seed + n, cases) for n, cases in enumerate((5, 12, 19))], **QUICK)
        for seed in range(6)
    ]
    assert np.mean([run.heldout.balanced_accuracy.value for run in runs]) == pytest.approx(0.5, abs=0.07)


def test_the_glioma_that_two_studies_share_is_found_among_four(shared):
    data = metafs.load(cohorts=shared / "cohorts" / "glioma", label="grade")
    [note] = [note for note in data.notes if "has too" in note]
    assert "1 sample of Phillips that Freije has too" in note
