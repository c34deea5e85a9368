"""Published files load to their published shapes, classes and scales."""

import numpy as np
import pandas as pd
import pytest

from metafs import load
from metafs.data import load_cohort
from metafs.data.catalogue import CATALOGUE
from metafs.data.scale import detect_scale

# File, keywords, genes, class sizes, groups, scale.
FILES = [
    ("benchmarks/Colon.arff", {}, 2000, [22, 40], 0, "raw"),
    ("benchmarks/Leukemia.arff", {}, 7129, [25, 47], 0, "raw"),
    ("benchmarks/Leukemia_4c.arff", {}, 7129, [4, 9, 21, 38], 0, "raw"),
    ("benchmarks/DLBCL-Stanford.arff", {}, 4026, [23, 24], 0, "logged"),
    ("benchmarks/9_Tumors.mat", {}, 5726, [2, 6, 6, 6, 7, 8, 8, 8, 9], 0, "raw"),
    ("benchmarks/Brain_Tumor1.mat", {}, 5920, [4, 6, 10, 10, 60], 0, "raw"),
    ("benchmarks/Brain_Tumor2.mat", {}, 10367, [7, 14, 14, 15], 0, "raw"),
    ("benchmarks/DLBCL.mat", {}, 5469, [19, 58], 0, "raw"),
    ("benchmarks/Leukemia1.mat", {}, 5327, [9, 25, 38], 0, "raw"),
    ("benchmarks/Leukemia_3.mat", {}, 11225, [20, 24, 28], 0, "raw"),
    ("benchmarks/Prostate_Tumor.arff", {}, 10509, [50, 52], 0, "raw"),
    ("benchmarks/Prostate-GE.mat", {}, 5966, [50, 52], 0, "log10"),
    ("benchmarks/Lung_Cancer_scaled.mat", {}, 12600, [6, 17, 20, 21, 139], 0, "fractions"),
    ("benchmarks/gse40435_expanded.csv", {}, 44, [101, 101], 101, "log2"),
    ("formats/GSE14520-GPL571_series_matrix.txt.gz", {}, 22268, [1, 1, 19, 22], 24, "log2"),
    ("formats/GDS507.soft.gz", {}, 22645, [8, 9], 10, "raw"),
    ("formats/all_aml_train.gct", {"samples": "all_aml_train.cls"}, 7129, [11, 27], 0, "raw"),
    ("formats/braintumor.tab", {}, 7129, [4, 6, 10, 10, 10], 0, "raw"),
    ("formats/colon.mat", {}, 2000, [22, 40], 0, "discrete"),
    ("formats/Lymphoma.xlsx", {}, 4026, [9, 11, 46], 0, "logged"),
    ("formats/10x_pbmc68k_reduced.h5ad", {}, 765, [8, 13, 19, 31, 43, 54, 68, 95, 129, 240], 0, "zscores"),
    ("formats/cervical.txt", {"samples": "cervical_samples.tsv"}, 714, [29, 29], 0, "counts"),
    ("formats/airway_rawcounts.csv", {"samples": "airway_metadata.csv", "label": "dex"}, 64102, [4, 4], 0, "counts"),
    ("biology/colon_GSE17538_survival.csv.gz", {}, 656, [104, 146], 0, "log2"),
    ("biology/kirc50_survival.csv.gz", {"event_value": 2}, 620, [25, 25], 0, "counts"),
    ("biology/kirc_survival_expanded.csv", {"label": "vital_status"}, 45, [126, 175], 0, "log2"),
    ("biology/kirc_tumor_normal.csv", {}, 15, [72, 537], 533, "log2"),
]


@pytest.mark.parametrize(("file", "keywords", "genes", "sizes", "groups", "scale"), FILES, ids=[f[0] for f in FILES])
def test_file(file, keywords, genes, sizes, groups, scale, shared, monkeypatch):
    monkeypatch.chdir((shared / file).parent)
    data = load(shared / file, **keywords)
    assert data.X.shape == (sum(sizes), genes) == (len(set(data.samples)), len(set(data.genes)))
    assert sorted(np.unique(data.y, return_counts=True)[1]) == sizes
    assert (0 if data.groups is None else len(set(data.groups))) == groups
    rng = np.random.default_rng(0)
    parts = [data.X[rng.permutation(len(data.X))[: int(0.8 * len(data.X))]] for _ in range(10)]
    assert {detect_scale(X) for X in [data.X, *parts]} == {scale}


@pytest.mark.parametrize("name", sorted(set(CATALOGUE) - {"lung_cancer"}))
def test_catalogue(name, shared, monkeypatch):
    monkeypatch.setenv("METAFS_DATA", str(shared / "benchmarks"))
    entry = CATALOGUE[name]
    assert not entry.url or (shared / "benchmarks" / entry.file).is_file()  # so nothing is downloaded
    data = load(name)
    assert (*data.X.shape, len(set(data.y))) == (entry.samples, entry.genes, entry.classes)
    assert (data.cohort is not None) == (name in ("leukemia", "leukemia_1", "leukemia_2"))


def test_a_catalogue_file_by_path_keeps_its_cohort(shared):
    assert load(shared / "benchmarks/Leukemia1.mat").cohort == CATALOGUE["leukemia"].cohort


def test_shipped_colon():
    data = load("colon")
    assert data.X.shape == (62, 2000) and (data.y == "tumour").sum() == 40 and detect_scale(data.X) == "raw"


def test_shipped_colon_matches_an_independent_copy(shared):
    shipped, other = load("colon"), load(shared / "benchmarks/Colon.arff")
    np.testing.assert_allclose(shipped.X, other.X, rtol=1e-6)
    assert ((shipped.y == "tumour") == (other.y == "Tumor")).all()


@pytest.mark.parametrize(
    ("file", "platform", "first"),
    [("GSE14520-GPL571_series_matrix.txt.gz", "GPL96.txt", "DDR1"), ("GDS507.soft.gz", "GPL97.annot.gz", "PRPF8")],
)
def test_platforms(file, platform, first, shared):
    symbols = load(shared / "formats" / file, platform=shared / "formats" / platform).symbols
    assert symbols[0] == first and 0.5 < np.mean(symbols != "") < 0.9


def test_cohorts_have_the_genes_of_their_manifest(shared):
    for row in pd.read_csv(shared / "cohorts/MANIFEST.tsv", sep="\t").itertuples():
        path, others = shared / "cohorts" / row.file, row.non_gene_columns.split(",")
        frame = pd.read_parquet(path)
        genes = [name for name in frame if name not in others]
        data = load_cohort(frame)
        assert data.genes.tolist() == genes and data.X.shape == (row.samples, row.genes), row.file
        labels = [name for name in others if (frame[name].value_counts() > 5).sum() == frame[name].nunique() == 2]
        for label in labels[:1]:
            assert load(frame, label=label, group="none").genes.tolist() == genes, row.file
