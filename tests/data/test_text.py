"""Separated text as people save it, and bad text."""

import bz2
import csv
import gzip
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metafs import MetafsError, load
from metafs.data import limits, load_cohort
from metafs.data.cells import to_number
from metafs.data.grid import Cells, Grid
from metafs.data.readers import delimited

SAVED = {
    "plain": lambda t: t.to_csv(),
    "tabs": lambda t: t.to_csv(sep="\t"),
    "spaces": lambda t: t.to_csv(sep=" "),
    "decimal commas": lambda t: t.to_csv(sep=";").replace(".", ","),
    "decimal commas with tabs": lambda t: t.to_csv(sep="\t").replace(".", ","),
    "byte-order mark": lambda t: "\ufeff" + t.to_csv(),
    "CRLF": lambda t: t.to_csv(lineterminator="\r\n"),
    "CR": lambda t: t.to_csv(lineterminator="\r"),
    "blank rows": lambda t: "\n" + t.to_csv().replace("\n", "\n\n,,,\n"),
    "title": lambda t: "Colon study, batch 2\n" + t.to_csv(),
    "padded title": lambda t: "Colon study" + "," * t.shape[1] + "\n" + t.to_csv(),
    "comments": lambda t: "# made by a script\n" * 150 + t.to_csv() + "# end\n",
    "all quoted": lambda t: t.to_csv(quoting=csv.QUOTE_ALL),
    "padded cells": lambda t: t.to_csv().replace(",", " ,  "),
    "trailing separators": lambda t: t.to_csv().replace("\n", ",\n"),
    "R's short header": lambda t: t.to_csv(sep="\t", index_label=False, quoting=csv.QUOTE_NONNUMERIC),
    "everything": lambda t: "\ufeffTitle\r\n\r\n" + t.to_csv(sep=";", lineterminator="\r\n").replace(".", ","),
}


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("style", SAVED)
def test_ways_of_saving_give_the_clean_result(style, transposed, table, write, check, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 500)
    check(load(write(SAVED[style](table.T if transposed else table))))


@pytest.mark.parametrize(("name", "pack"), [("é [a, b].CSV.GZ", gzip.compress), ("a.csv.bz2", bz2.compress)])
def test_compressed(name, pack, table, write, check):
    check(load(write(pack(table.to_csv().encode()), name)))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.text("0123456789+-.,eNA ", max_size=6) | st.floats().map(repr), min_size=1, max_size=8),
    st.sampled_from([None, "point", "comma"]),
)
def test_the_fast_parser_agrees_with_the_plain_one(cells, decimal):
    grid = Grid(["id", *cells], 1, decimal)
    grid.fill(slice(None), slice(None), Cells.of(["x", *cells]))
    expected = [to_number(cell, decimal) for cell in cells]
    np.testing.assert_array_equal(grid.values[0, 1:], np.array(expected, dtype=float))
    assert (grid.codes[0, 1:] > 0).tolist() == [number is None for number in expected]


@pytest.mark.parametrize("transposed", [False, True])
def test_names_stay_text(table, write, transposed):
    odd = ["=1+1", "<b>", "NA", "MARCH1", "001", "1.10", "1E5", 'a "b", c']
    table.columns = ["class", *odd, *table.columns[9:]]
    table.index = [*odd, *table.index[8:]]
    data = load(write(table.T if transposed else table))
    assert data.genes[:8].tolist() == data.samples[:8].tolist() == odd


def test_no_header(table, write, check):
    check(load(write(table.to_csv(header=False))), names=False)


def test_missing_values(table, write):
    table = table.astype(object)
    table.iloc[0, 1:7] = ["", "NA", "NaN", "?", "null", "#N/A"]
    data = load(write(table))
    assert np.isnan(data.X).sum() == np.isnan(data.X[0, :6]).sum() == 6
    assert any("6 missing" in note for note in data.notes)


def test_a_mark_that_could_be_either_is_asked_about(write):
    path = write("id;G1;G2\n" + "".join(f"S{i};1,23{i};{i + 1}\nR{i};{i + 1};2,50{i}\n" for i in range(5)))
    with pytest.raises(MetafsError, match=r"'1,230'.*decimal=comma"):
        load_cohort(path)
    assert load_cohort(path, decimal="comma", genes=["G1"]).X[0, 0] == 1.23
    assert load_cohort(path, decimal="point", genes=["G1"]).X[0, 0] == 1230


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("low", r"data.csv: line 5, column 'G2': 'low' is not a number"),
        ("-Inf", r"line 5, column 'G2': '-Inf' is infinite"),
        ("1e999", "infinite"),
    ],
)
def test_bad_cells_are_placed(cell, message, table, write):
    table = table.astype(object)
    table.loc["S3", "G2"] = cell
    with pytest.raises(MetafsError, match=message):
        load(write(table))
    with pytest.raises(MetafsError, match=r"line 5, column 'S3' \(G2\)"):
        load(write(table.T))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text.replace("\nS4", ",1\nS4"), "line 5 has 23 cells, but the header has 22"),
        (lambda text: text.replace("S3,normal,", "S3,"), "line 5 has 21 cells"),
        (lambda text: text.replace("\nS4", ",1\nS4").replace("S4,tumour,", "S4,"), "line 5 has 23 cells"),
        (lambda text: text[:-40], "line 13 has"),
        (lambda text: text.replace("S3", '"S3'), "line 5"),
        (lambda text: text.partition("\n")[0], "no rows"),
        (lambda text: "", "empty"),
        (lambda text: text.replace("normal", "légère").encode("cp1252"), "not UTF-8"),
    ],
)
def test_damaged_tables(damage, message, table, write):
    with pytest.raises(MetafsError, match=message):
        load(write(damage(table.to_csv())))


def test_truncated_archive(table, write):
    with pytest.raises(MetafsError, match=r"a.csv.gz: the archive is truncated"):
        load(write(gzip.compress(table.to_csv().encode())[:-30], "a.csv.gz"))


@pytest.mark.parametrize(
    "unit", [b"0," * 2**19, b"0\n" * 2**19, (b"0," * 1023 + b"0\n") * 512, b"x" * 2**20 + b"\n"], ids=range(4)
)
def test_an_archive_past_a_limit_is_refused_in_little_memory(unit, write, monkeypatch):
    monkeypatch.setattr(limits, "MAX_VALUES", 40_000_000)
    monkeypatch.setattr(limits, "MAX_BYTES_AT_ANY_PACKING", 100_000_000)
    path = write(gzip.compress(unit) * 2000, "huge.csv.gz")
    load(write(pd.DataFrame({"class": [0, 1] * 3, "G1": np.arange(6) / 7})))  # imports the readers
    tracemalloc.start()
    try:
        with pytest.raises(MetafsError, match="too large: the limit is"):
            load(path)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def test_wrong_names(write, tmp_path):
    write("")
    with pytest.raises(MetafsError, match=r"no such file. Did you mean 'data.csv'"):
        load(tmp_path / "dta.csv")
    with pytest.raises(MetafsError, match="Did you mean 'leukemia'"):
        load("leukaemia")
    with pytest.raises(MetafsError, match="folder"):
        load(tmp_path)
