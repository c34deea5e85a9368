"""Repeats of one individual are tied from the data, and classes, subtypes, batches and measurements are not."""

import numpy as np
import pandas as pd
import pytest

from metafs import load
from metafs.data import likeness


def cohort(individuals=16, repeats=3, genes=60, alike=0.9, seed=0):
    """Logged values with no signal. `alike` is the share of a gene's variance that an individual's repeats share."""
    rng, who = np.random.default_rng(seed), np.repeat(np.arange(individuals), repeats)
    own, noise = rng.normal(size=(individuals, genes))[who], rng.normal(size=(len(who), genes))
    X = rng.normal(9, 2, genes) + np.sqrt(alike) * own + np.sqrt(1 - alike) * noise
    table = pd.DataFrame(X, pd.Index([f"S{row}" for row in range(len(who))], name="sample")).add_prefix("G")
    table.insert(0, "class", np.where(who % 2, "case", "control"))
    return table, who


def with_sheet(table, **columns):
    return load(table.drop(columns="class"), samples=table[["class"]].assign(**columns), label="class")


def ties(data, who):
    return data.groups is not None and pd.factorize(data.groups)[0].tolist() == pd.factorize(who)[0].tolist()


@pytest.mark.parametrize(
    ("individuals", "repeats", "genes", "alike"),
    [(16, 3, 60, 0.9), (6, 2, 30, 0.95), (24, 2, 15, 0.98), (20, 2, 500, 0.4), (8, 6, 100, 0.9)],
)
def test_alike_samples_are_tied_though_every_one_has_a_replicate(individuals, repeats, genes, alike):
    table, who = cohort(individuals, repeats, genes, alike)
    order = np.random.default_rng(1).permutation(len(who))
    data = load(table.iloc[order])
    assert ties(data, who[order])
    assert "far more alike" in data.notes[-1]
    assert load(table, group="none").groups is None


@pytest.mark.parametrize("scale", ["shifted", "raw", "counts", "gaps", "batches"])
def test_alike_samples_are_tied_whatever_their_depth_or_scale(scale):
    (table, who), rng = cohort(genes=200), np.random.default_rng(2)
    X = table.iloc[:, 1:].to_numpy() + rng.normal(0, 1.5, (len(who), 1))
    table.iloc[:, 1:] = {
        "shifted": X,
        "raw": 2**X,
        "counts": rng.poisson(2 ** (X - 3)),
        "gaps": np.where(rng.random(X.shape) < 0.15, np.nan, X),
        "batches": X + rng.normal(0, 1.5, (3, 200))[np.arange(len(who)) % 3],
    }[scale]
    assert ties(load(table), who)


def test_a_single_replicate_is_tied_even_under_another_label():
    table, who = cohort(40, 1)
    table.iloc[7, 1:] = table.iloc[2, 1:].to_numpy(float) + np.random.default_rng(0).normal(1, 0.2, 60)
    assert ties(load(table), np.where(who == 7, 2, who))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("subtypes", "size", "alike"), [(2, 4, 0.95), (2, 6, 0.9), (6, 10, 0.6), (10, 8, 0.4), (40, 1, 0)]
)
def test_classes_and_subtypes_are_not_tied(subtypes, size, alike, seed):
    table, who = cohort(subtypes, size, 200, alike, seed)
    assert with_sheet(table, histology=[f"kind {each}" for each in who]).groups is None


def test_small_classes_are_not_tied():
    table, who = cohort(6, 3, 200, 0.9)
    table.index = pd.Index([f"line{each}_rep{row % 3 + 1}" for row, each in enumerate(who)], name="sample")
    assert load(table.assign(**{"class": [f"kind {each}" for each in who]})).groups is None


@pytest.mark.parametrize(
    "name",
    ["P{who:02}_rep{n}", "P{who}.Rep{n}_x", "M{who}-{n}", "K{who}{letter}", "T{n}_7{who:02}", "run{row}_K{who}_a"],
)
def test_names_tie_replicates_too_weak_to_stand_out(name):
    table, who = cohort(alike=0.25)
    names = [name.format(who=each, n=row % 3 + 1, letter="abc"[row % 3], row=row) for row, each in enumerate(who)]
    data = load(table.set_axis(pd.Index(names, name="sample")))
    assert ties(data, who)
    assert f"their names, such as {names[0]} and {names[1]}" in data.notes[-1]
    assert ties(with_sheet(table, title=names), who)


@pytest.mark.parametrize("name", ["{label}_{n}", "{label}_rep{n}", "{label}{n}", "{label}_day{day}_rep{n}"])
@pytest.mark.parametrize("size", [4, 12])
def test_samples_numbered_within_their_class_are_not_replicates(name, size):
    table, _ = cohort(2 * size, 1)
    names = [name.format(label=label, n=row // 2, day=row // 2 % 2) for row, label in enumerate(table["class"])]
    assert load(table.set_axis(pd.Index(names, name="sample"))).groups is None


def test_two_series_that_list_their_classes_in_one_order_are_not_replicates():
    table, _ = cohort(40, 1)
    names = [f"{series}_{number}" for series in ("first", "second") for number in range(20)]
    assert load(table.set_axis(pd.Index(names, name="sample"))).groups is None


@pytest.mark.parametrize(("column", "value"), [("cell_line", "L{}"), ("origin", "x{}"), ("genotype", "7{:02}")])
def test_a_column_whose_groups_share_a_label(column, value):
    table, who = cohort(alike=0)
    data = with_sheet(table, **{column: [value.format(each) for each in who]})
    assert ties(data, who)
    assert f"going by '{column}', as they share a label" in data.notes[-1]


def test_a_column_whose_groups_resemble_each_other_across_classes():
    table, who = cohort(20, 2, 30, alike=0.3)
    table["class"] = ["before", "after"] * 20
    data = with_sheet(table, origin=[f"x{each}" for each in who])
    assert ties(data, who)
    assert "they resemble each other" in data.notes[-1]


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("age", "{}"),
        ("os_months", "{}"),
        ("marker", "{}.5"),
        ("sampled", "2020-03-{:02}"),
        ("plate", "P{}"),
        ("hospital_id", "H{}"),
        ("subtype", "C{}"),
    ],
)
def test_measurements_dates_follow_up_and_batches_are_not_identifiers(column, value):
    table, who = cohort(alike=0)
    assert with_sheet(table, **{column: [value.format(each + 10) for each in who]}).groups is None


@pytest.mark.parametrize("seed", range(5))
def test_an_unknown_measurement_or_an_unrelated_column_ties_nothing(seed):
    (table, who), rng = cohort(60, 1, seed=seed), np.random.default_rng(seed)
    crp = rng.integers(0, 15, 60) + 15 * (who % 2)
    table.iloc[:, 1:] += np.outer(crp, rng.normal(0, 0.1, 60))
    assert with_sheet(table, crp=crp, box=[f"b{each}" for each in rng.permutation(60) // 3]).groups is None


def test_barcodes_in_a_sheet_tie_patients_and_not_hospitals():
    table, who = cohort(8, 2, alike=0)
    table["class"] = ["tumour", "normal"] * 8
    data = with_sheet(table, aliquot=[f"TCGA-ZZ-Q00{each}-{row % 2}1A" for row, each in enumerate(who)])
    assert ties(data, who)
    table, who = cohort(alike=0)
    barcodes = [f"TCGA-{each:02}-{1000 + row}" for row, each in enumerate(who)]
    assert load(table.set_axis(pd.Index(barcodes, name="sample"))).groups is None


def test_a_cohort_too_large_to_compare_whole_is_halved(monkeypatch):
    monkeypatch.setattr(likeness, "_MOST_COMPARED", 200)
    table, who = cohort(150, 2, alike=0.98)
    sets = likeness.alike_sets(likeness.profiles(table.iloc[:, 1:].to_numpy()), who % 2)
    right = sum(len(set(who[rows])) == 1 for rows in sets)
    assert right > 125
    assert len(sets) - right < 5


def test_a_sample_is_found_in_a_cohort_from_another_platform():
    rng = np.random.default_rng(3)
    X = cohort(70, 1, 400)[0].iloc[:, 1:].to_numpy()
    other = 2 ** (0.7 * X[38:] + rng.normal(0, 1, 400) + rng.normal(0, 0.4, (32, 400)) + rng.normal(0, 1, (32, 1)))
    assert likeness.shared_samples(X[:40], other) == [(38, 0), (39, 1)]
    assert likeness.shared_samples(X[:38], other) == []
