"""The same small study in each format."""

import gzip
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat

from metafs import MetafsError, load
from metafs.data import limits
from metafs.data.readers import tables


def test_frames_and_parquet(table, tmp_path, check):
    before = table.copy()
    table.to_parquet(tmp_path / "a.parquet")
    for source in (table, table.reset_index(), table.T, table.convert_dtypes(), tmp_path / "a.parquet"):
        data = load(source)
        check(data)
        data.X[:] = 0
    pd.testing.assert_frame_equal(table, before)


def test_workbook(table, tmp_path, check):
    path = tmp_path / "a.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame(["Read me"]).to_excel(book, sheet_name="About")
        table.to_excel(book, sheet_name="Values", startrow=2, startcol=1)
        book.sheets["Values"]["A1"] = "A title"
    check(load(path))
    with pd.ExcelWriter(path, mode="a") as book:
        table.iloc[::-1].to_excel(book, sheet_name="Other")
    with pytest.raises(MetafsError, match=r"Values, Other.*sheet="):
        load(path)
    check(load(path, sheet="values"))
    check(load(path, sheet=2))


def test_workbook_as_its_own_sample_sheet(table, genes, tmp_path, check):
    path = tmp_path / "a.xlsx"
    with pd.ExcelWriter(path) as book:
        genes.T.to_excel(book, sheet_name="Values")
        table[["class"]].iloc[::-1].to_excel(book, sheet_name="Samples")
    check(load(path, samples=path))


def test_a_stray_cell_in_a_far_corner_is_refused(table, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        table.to_excel(book, sheet_name="Values")
        book.sheets["Values"]["XFD9000"] = "x"
    with pytest.raises(MetafsError, match="too large"):
        load(tmp_path / "a.xlsx")


@pytest.mark.parametrize("is_sparse", [False, True])
def test_arff(is_sparse, genes, y, write, check):
    head = "% note\n@RELATION 'a b'\n" + "".join(f"@attribute '{gene}'\tREAL\n" for gene in genes)
    head += "@Attribute outcome { tumour , 'normal' }\n@data\n% note\n"
    rows = [[*map(str, values), f"'{label}'"] for values, label in zip(genes.to_numpy().tolist(), y, strict=True)]
    if is_sparse:  # the first class is left out
        cells = ([f"{i} {cell}" for i, cell in enumerate(row) if cell != "'tumour'"] for row in rows)
        lines = ["{" + ", ".join(row) + "}" for row in cells]
    else:
        lines = [", ".join(row) for row in rows]
    check(load(write(head + "\n".join(lines), "a.arff")), samples=False)


def test_orange(table, write, check):
    header, body = table.assign(dose=1.5).to_csv(sep="\t").replace("class", "kind").split("\n", 1)
    kinds, flags = ["string", "tumour normal", *["c"] * 21], ["meta", "class", *[""] * 20, "ignore"]
    check(load(write("\n".join([header, "\t".join(kinds), "\t".join(flags), body]), "a.tab")))
    check(load(write(header.replace("kind", "cD#kind").replace("id", "mS#id") + "\n" + body, "b.tab")))
    check(load(write(table.to_csv(sep="\t"), "plain.tab")))


def test_matlab(genes, y, tmp_path, check):
    X, codes, path = genes.to_numpy(), np.array([2, 1] * 6), tmp_path / "a.mat"
    names = {"probes": genes.columns.to_numpy(object), "ids": genes.index.to_numpy(object)}
    for variables in ({"fea": X, "gnd": y}, {"M": X.T, "c": y}, {"s": {"M": sparse.csc_matrix(X), "c": y}}):
        savemat(path, variables | names)
        check(load(path))
    for variables in (
        {"data": np.c_[codes, X]},
        {"data": np.c_[X, codes]},
        {"data": np.c_[codes, X].T},
        {"inputs": X.T, "targets": np.eye(2)[codes - 1].T},
    ):
        savemat(path, variables)
        data = load(path)
        np.testing.assert_array_equal(data.X, X)
        assert data.y.tolist() == ["2", "1"] * 6
    savemat(path, {"raw": X + 1, "logged": X, "y": y})
    with pytest.raises(MetafsError, match="layer="):
        load(path)
    check(load(path, layer="logged"), names=False, samples=False)


def test_matlab_7_3(genes, tmp_path):
    h5py = pytest.importorskip("h5py")
    with h5py.File(tmp_path / "a.mat", "w", userblock_size=512) as file:
        file["X"], file["Y"] = genes.to_numpy().T, np.array([[2.0, 1.0] * 6])
    with (tmp_path / "a.mat").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    data = load(tmp_path / "a.mat")
    np.testing.assert_array_equal(data.X, genes)
    assert data.y.tolist() == ["2", "1"] * 6


def test_gct(genes, y, write, check):
    rows = genes.T
    rows.insert(0, "Description", [f"SYM{i}" for i in range(20)])
    text = rows.to_csv(sep="\t", index_label="Name")
    path = write(f"#1.2\n20\t12\n{text}", "a.gct")
    check(data := load(path, samples=write("12 2 1\n# tumour normal\n" + "0 1 " * 6, "other.cls")))
    assert data.symbols[3] == "SYM3"
    write("12 2 1\n# tumour normal\n" + "t n " * 6, "a.cls")
    check(load(path))
    with pytest.raises(MetafsError, match=r"12 samples, but short.cls lists 10"):
        load(path, samples=write("10 2 1\n# a b\n" + "0 1 " * 5, "short.cls"))
    with pytest.raises(MetafsError, match="promises 21 genes"):
        load(write(f"#1.2\n21\t12\n{text}", "cut.gct"))
    header, body = text.split("\n", 1)
    check(load(write(f"#1.3\n20\t12\t1\t1\n{header}\nkind\tna\t" + "\t".join(y) + f"\n{body}", "b.gct")))


def series_matrix(genes, y, table):
    def line(key, cells):
        return "\t".join([key, *(f'"{cell}"' for cell in cells)]) + "\n"

    tissue, patient = [f"tissue: {name}" for name in y], [f"patient id: P{i // 2}" for i in range(12)]
    tissue[0], patient[0] = patient[0], tissue[0]
    return (
        '!Series_title\t"A study"\n\n'
        + line("!Sample_title", [f"library {name}" for name in genes.index])
        + line("!Sample_geo_accession", genes.index)
        + line("!Sample_characteristics_ch1", tissue)
        + line("!Sample_characteristics_ch1", patient)
        + f"!series_matrix_table_begin\n{table.to_csv(sep=chr(9), index_label='ID_REF')}!series_matrix_table_end\n"
    )


def test_series_matrix(genes, y, write, check):
    text = series_matrix(genes, y, genes.T)
    check(data := load(write(gzip.compress(text.encode()), "GSE1_series_matrix.txt.gz")))
    assert data.groups.tolist() == [f"P{i // 2}" for i in range(12)]
    with pytest.raises(MetafsError, match="cut off"):
        load(write(text[: text.index("G15")], "cut.txt"))


def test_series_matrix_without_a_table_serves_as_a_sheet(genes, y, write, check):
    series = write(series_matrix(genes, y, genes.T.iloc[:0]), "GSE1_series_matrix.txt")
    with pytest.raises(MetafsError, match="RNA-seq"):
        load(series)
    check(load(write(genes.T.add_prefix("library ")), samples=series), samples=False)


def test_anndata(genes, y, tmp_path, check):
    anndata = pytest.importorskip("anndata")
    data = anndata.AnnData(
        sparse.csr_matrix(genes.to_numpy()),
        pd.DataFrame({"condition": y, "n_counts": np.arange(12.0)}, genes.index.astype(object)),
        pd.DataFrame({"gene_symbols": [f"SYM{i}" for i in range(20)]}, genes.columns.astype(object)),
        layers={"doubled": 2 * genes.to_numpy()},
    )
    check(load(data))
    with anndata.settings.override(allow_write_nullable_strings=True):
        data.write_h5ad(tmp_path / "a.h5ad")
    check(load(tmp_path / "a.h5ad"))
    assert load(data).symbols[1] == "SYM1"
    np.testing.assert_array_equal(load(data, layer="doubled").X, 2 * genes)


def test_a_missing_extra_is_named(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "anndata", None)
    with pytest.raises(MetafsError, match=r'pip install "\.\[h5ad\]"'):
        load(write("", "a.h5ad"))


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "mat", "h5ad", "arff", "gct", "tab", "csv.gz", "pkl", "csv"])
@pytest.mark.parametrize(
    "content", [b"", b"PK\x03\x04" + bytes(range(256)) * 3, b"<html>\nNot found\n</html>"], ids=len
)
def test_wrong_contents_give_one_line(suffix, content, write):
    with pytest.raises(MetafsError, match=rf"^\S*a\.{suffix}: [^\n]*$"):
        load(write(content, f"a.{suffix}"))


def test_binary_formats_obey_the_limit(table, genes, tmp_path, monkeypatch):
    table.to_parquet(tmp_path / "a.parquet")
    savemat(tmp_path / "a.mat", {"X": genes.to_numpy()}, do_compression=True)
    monkeypatch.setattr(limits, "MAX_VALUES", 100)
    for source in (tmp_path / "a.parquet", tmp_path / "a.mat", table):
        with pytest.raises(MetafsError, match="too large"):
            load(source)


def test_numbered_classes_that_gsea_and_genepattern_read_differently(genes, write):
    with pytest.raises(MetafsError, match=r"label 1 is 'normal' to GSEA.*'tumour' to GenePattern"):
        load(genes, samples=write("12 2 1\n# normal tumour\n" + "1 0 " * 6, "a.cls"))


def test_a_line_break_in_a_cell_of_a_series_matrix(genes, y, write, check):
    text = series_matrix(genes, y, genes.T).replace('"tissue: normal"', '"tissue: normal\r"', 2)
    check(load(write(text, "GSE1_series_matrix.txt")))


def test_comments_at_the_ends_of_arff_lines(genes, y, write):
    head = "@relation r\n" + "".join(f"@attribute {gene} real % a gene\n" for gene in genes)
    rows = genes.assign(y=[f"'{name} 5%' % it's checked" for name in y]).to_csv(header=False, index=False)
    data = load(write(head + "@attribute class {'tumour 5%','normal 5%'}\n@data\n" + rows, "a.arff"))
    assert data.y.tolist() == [f"{name} 5%" for name in y]


def test_a_large_sparse_matrix_stays_sparse(table, genes, tmp_path, monkeypatch):
    anndata = pytest.importorskip("anndata")
    from metafs.data.readers import h5ad

    X = np.where(genes > 8, genes.round(), 0).astype(np.float32)
    X[:, 3], X[:, 5] = 0, [1, 2] * 6
    classes = pd.DataFrame({"class": [*table["class"][:10], "", "polyp"]}, genes.index.astype(object))
    with anndata.settings.override(allow_write_nullable_strings=True):
        anndata.AnnData(sparse.csc_matrix(X), classes).write_h5ad(tmp_path / "a.h5ad")
    dense = load(tmp_path / "a.h5ad", exclude="7").for_search()
    monkeypatch.setattr(h5ad, "_MOST_VALUES_MADE_DENSE", 100)
    monkeypatch.setattr(limits, "MAX_VALUES", 200)
    kept = load(tmp_path / "a.h5ad", exclude="7").for_search()
    assert kept.X.csr.nnz == np.count_nonzero(dense.X) and kept.X.shape == (10, 19)
    np.testing.assert_array_equal(kept.X[:], dense.X)
    assert kept.checksum != load(tmp_path / "a.h5ad").checksum


def test_a_table_read_in_blocks_of_columns(table, tmp_path, monkeypatch, check):
    monkeypatch.setattr(tables, "_BLOCK_VALUES", 50)
    table = table.assign(sex=pd.Categorical([1, 2, 2] * 4))
    table.to_parquet(tmp_path / "a.parquet")
    check(load(table))
    check(load(tmp_path / "a.parquet"))


def test_the_same_file_read_differently_has_the_same_digest(table, write):
    path = write(table)
    data, fewer = load(path), load(path, exclude="G1")
    assert data.file_digest == fewer.file_digest and data.checksum != fewer.checksum
    other = load(write(table.to_csv(sep=";"), "other.csv"))
    assert data.file_digest != other.file_digest and data.checksum == other.checksum
    assert load(table).file_digest is None
