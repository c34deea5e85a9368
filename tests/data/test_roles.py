"""Which columns are genes, which is the label, and which samples belong together."""

import numpy as np
import pandas as pd
import pytest

from metafs import MetafsError, load
from metafs.data import load_cohort

CLINICAL = "age AGE Age_at_diagnosis batch PatientID OS OS.time DFS_MONTHS survtime ostime days_to_death tumor_size RIN"
LOOKALIKES = "AGER OSM TIMELESS OS9 OS-9 T SEX STAG1 BMI1 BATF ID1 IDS EFS CLOCK Timeless Dio3os SURF1 CASP8 MET Y"


def noted(data, text):
    return any(text in note for note in data.notes)


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("place", [1, 10, 21])
def test_clinical_numbers_are_annotations_wherever_they_stand(place, transposed, table, write, check):
    rng = np.random.default_rng(1)
    for name in CLINICAL.split():
        table.insert(place, name, rng.uniform(1, 9, 12).round(3))
    data = load(write(table.T if transposed else table))
    check(data)
    np.testing.assert_array_equal(data.annotations["OS.time"], table["OS.time"])
    assert noted(data, "days_to_death")


@pytest.mark.parametrize("name", LOOKALIKES.split())
def test_genes_with_clinical_looking_symbols_stay(name, table):
    for gene in ("G0", "G9", "G19"):
        assert name in load(table.rename(columns={gene: name})).genes


def test_clinical_numbers_with_unknown_names_are_told_by_their_values(table, check):
    table.insert(1, "Alter", [61, 45, 70, 52, 66, 49, 58, 73, 39, 64, 55, 68])
    table.insert(1, "T", [1, 2, 3, 4] * 3)
    table["Nachbeobachtung"] = np.linspace(200.5, 3000, 12)
    check(load(table))


def test_exclude_and_include(table):
    table = table.rename(columns={"G5": "time"})
    data = load(table, exclude="G1, g2,class,id", include=["time"])
    assert data.genes.tolist()[:4] == ["G0", "G3", "G4", "time"]
    assert data.annotations["G1"].tolist() == table["G1"].tolist()
    with pytest.raises(MetafsError, match="Did you mean 'G19'"):
        load(table, exclude=["G19x"])


def test_text_and_numbers_about_genes_are_not_samples(table, write, check):
    rows = table.T
    rows.insert(0, "Gene symbol", ["", *(f"SYM{i}" for i in range(20))])
    rows.insert(1, "Description", ["", *["a protein, putative"] * 20])
    rows.insert(2, "Length", ["", *range(900, 2900, 100)])
    rows.insert(4, "S0 flag", ["", *"PA" * 10])
    rows.insert(5, "S0.Detection Pval", ["", *[0.01] * 20])
    rows = pd.concat([rows, pd.DataFrame(5, ["__no_feature"], table.index)])
    check(data := load(write(rows)))
    assert data.symbols[2] == "SYM2"


@pytest.mark.parametrize("counts", [False, True])
def test_a_recoding_of_the_label_is_never_a_gene(counts, table):
    table = pd.concat([table, table.set_axis(table.index + "b")])
    table.iloc[:, 1:] = np.random.default_rng(0).poisson(30, (24, 20)) + (0 if counts else 0.5)
    table.insert(9, "G99", np.where(table["class"] == "tumour", 3, 7.0))
    table.iloc[0, 9] = np.nan
    data = load(table)
    assert "G99" not in data.genes and len(data.genes) == 20 and noted(data, "repeat the label: G99")


def test_a_finer_coding_of_the_label_is_never_a_gene(table):
    table = pd.concat([table, table.assign(G0=table["G1"]).set_axis(table.index + "b")])
    assert "G9" not in load(table.assign(G9=[1, 2, 3, 4] * 6)).genes
    assert "G9" in load(table.assign(G9=[1, 2, 3] * 8)).genes


def test_classes_in_a_row_or_in_place_of_sample_names(table, genes, y, write, check):
    check(load(write(table.rename(columns={"class": "kind"}).T.rename_axis("sample"))))
    check(load(write(genes.set_axis(y).T)), samples=False)
    check(load(write(genes.set_axis(y))), samples=False)


def test_repeated_gene_names(table, write):
    table.columns = ["class", "A1", "A1", "A1#2", "A1", *table.columns[5:]]
    data = load(write(table), platform=write("probe\tsymbol\nA1\tTP53\nG7\t---\nG8\tMARCH1\n", "platform.txt"))
    assert data.genes[:4].tolist() == ["A1", "A1#3", "A1#2", "A1#4"]
    assert data.symbols[:9].tolist() == ["TP53", "TP53", "", "TP53", "", "", "", "", "MARCH1"]
    with pytest.raises(MetafsError, match="none of the matrix's probes"):
        load(write(table), platform=write("probe,symbol\nB1,TP53\n", "other.csv"))


def test_the_one_plausible_label(table, y, check):
    table = table.rename(columns={"class": "diagnosis"}).assign(sex=[*"MMF"] * 4, batch=[1] * 6 + [2] * 6)
    table["is_tumour"] = [int(name == "tumour") for name in y]
    check(data := load(table))
    assert data.label == "diagnosis" and noted(data, "The label is 'diagnosis'")
    table["subtype"] = [*"abc"] * 4
    with pytest.raises(MetafsError, match=r"several.*'diagnosis'.*'subtype'"):
        load(table)
    check(load(table, label="Diagnosis"))
    with pytest.raises(MetafsError, match="Did you mean 'subtype'"):
        load(table, label="subtyp")


def test_spellings_merge_and_unlabelled_samples_are_counted(table):
    table["class"] = (
        ["Tumour", "normal", " tumour ", "NORMAL", "tumour", "normal"] + ["tumour", "normal"] * 2 + ["", "NA"]
    )
    data = load(table)
    assert data.y.tolist() == ["tumour", "normal"] * 5
    assert noted(data, "2 samples with no label: S10, S11")


def test_keeping_some_classes(table):
    table["class"] = [1.0, 2.0, 3.0] * 4
    for classes in ([1, 3], "1,3"):
        assert load(table, classes=classes).y.tolist() == ["1", "3"] * 4
    with pytest.raises(MetafsError, match="Unknown class '4'"):
        load(table, classes=[1, 4])


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (np.linspace(1, 9, 12), "continuous"),
        (np.arange(40, 76, 3), "continuous"),
        (["a"] * 12, "only one class"),
        (["a"] * 10 + ["b"] * 2, "too few samples"),
        ([""] * 12, "no sample has a label"),
    ],
)
def test_labels_that_cannot_be_validated(cells, message, table):
    with pytest.raises(MetafsError, match=message):
        load(table.assign(**{"class": cells}))


def test_whole_ages_are_continuous(table):
    table = pd.concat([table] * 8, ignore_index=True).assign(age=np.arange(96) % 30 + 40)
    with pytest.raises(MetafsError, match="'age' is continuous"):
        load(table, label="age", target="classes")
    assert load(table, label="age").target == "continuous"


def test_a_class_of_one_is_set_aside_for_the_search(table):
    table.loc["S3", "class"] = "polyp"
    data = load(table).for_search()
    assert "S3" not in data.samples and len(data.X) == len(data.y) == len(data.annotations) == 11
    assert noted(data, "'polyp'")


@pytest.mark.parametrize("transposed", [False, True])
def test_a_sheet_is_joined_by_identifier(transposed, table, genes, write, check):
    matrix = write(genes.T if transposed else genes)
    sheet = pd.concat([table[["class"]].iloc[::-1], pd.DataFrame({"class": ["other"]}, ["S99"])])
    for samples in (write(sheet, "a.csv"), write(sheet.to_csv(header=False), "b.csv"), sheet, sheet["class"]):
        check(load(matrix, samples=samples))
    data = load(matrix, samples=sheet.drop(["S2", "S5"]))
    assert len(data.X) == 10 and noted(data, "that the sheet lacks: S2, S5")
    with pytest.raises(MetafsError, match="sample identifiers"):
        load(matrix, samples=table[["class"]].set_axis(table.index + "x"))
    with pytest.raises(MetafsError, match="'S1' twice"):
        load(matrix, samples=pd.concat([sheet, pd.DataFrame({"class": ["tumour"]}, ["S1"])]))


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("start", [0, 1, 5001])
def test_numeric_identifiers_are_not_positions(start, transposed, genes, y, write, check):
    genes = genes.set_axis(range(start, start + 12))
    sheet = pd.DataFrame({"row": range(1, 13), "sample": genes.index[::-1], "class": y[::-1]})
    matrix = write(genes.T if transposed else genes)
    check(load(matrix, samples=write(sheet.to_csv(index=False), "s.csv")), samples=False)
    if start or transposed:
        check(load(genes.T if transposed else genes, samples=sheet), samples=False)
    else:  # pandas' default index names nothing
        with pytest.raises(MetafsError, match="out of order"):
            load(genes, samples=sheet)


def test_identifiers_that_r_rewrote(genes, y, write, check):
    sheet = pd.DataFrame({"class": y}, [f"{i}-a" for i in range(12)]).iloc[::-1]
    check(load(write(genes.set_axis([f"X{i}.a.CEL" for i in range(12)]).T), samples=sheet), samples=False)


def test_patients_and_duplicates_are_tied(table, write):
    table["Patient ID"] = ["01", "01", "1", "1", "p2", "P2 ", "3", "4", "5", "6", "", ""]
    table.iloc[6, 1:-1] = table.iloc[4, 1:-1]
    data = load(write(table))
    assert data.groups.tolist() == ["01", "01", "1", "1", "p2", "p2", "p2", "4", "5", "6", "S10", "S11"]
    assert noted(data, "'Patient ID'") and noted(data, "S4 = S6")
    assert len(set(load(table, group="none").groups)) == 11


def test_group_names_any_column(table):
    assert load(table).groups is None
    data = load(table.rename(columns={"G3": "K1"}).assign(K1=np.arange(12) // 2), group="K1")
    assert data.groups.tolist() == [str(i // 2) for i in range(12)] and "K1" not in data.genes


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.set_axis([f"TCGA-AB-{1000 + i // 2}-{i % 2}1A" for i in range(12)]),
        lambda table: table.assign(individual=[f"0{i // 2}{'AB'[i % 2]}" for i in range(12)]),
        lambda table: table.set_axis(pd.Index([f"P{i // 2}" for i in range(12)], name="id")),
        lambda table: table.set_axis(pd.Index([i // 2 for i in range(12)], name="subject")),
    ],
)
def test_pairs_in_identifiers(change, table):
    data = load(change(table))
    assert pd.factorize(data.groups)[0].tolist() == [i // 2 for i in range(12)]
    assert len(set(data.samples)) == 12


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(("samples", "columns"), [(1, 20), (12, 1), (1, 1), (2, 3), (12, 20)])
def test_a_cohort_needs_no_labels(samples, columns, transposed, genes, write):
    part = genes.rename(columns={"G0": "age"}).iloc[:samples, :columns]
    data = load_cohort(write(part.T if transposed else part), genes=part.columns[:2])
    np.testing.assert_array_equal(data.X, part)
    assert data.y.tolist() == [""] * samples and data.samples.tolist() == part.index.tolist()


def test_a_cohort_keeps_every_sample(table):
    table.loc["S0", "class"] = ""
    table.iloc[1, 1:] = np.nan
    assert load_cohort(table).samples.tolist() == table.index.tolist()
    assert load_cohort(table.iloc[[2]]).y.tolist() == ["tumour"]
    several = table.rename(columns={"class": "diagnosis"}).assign(subtype=[*"abc"] * 4)
    assert set(load_cohort(several).y) == {""}


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(
    "name", ["imatinib_ic50", "IMATINIB_AUC", "_tau", "CRP (mg/L)", "albumin", "StromalIndex", "Tumor.Fraction"]
)
def test_numbers_at_either_end_that_are_named_unlike_the_genes(name, transposed, table, write, check):
    for place in (1, 21):
        wider = table.copy()
        wider.insert(place, name, table["G3"].to_numpy()[::-1])
        check(load(write(wider.T if transposed else wider)))


@pytest.mark.parametrize("name", ["5S_rRNA", "mt-Co1", "C1orf112", "hCG_17324", "psiTPTE22", "hsa-miR-21", "p53"])
def test_oddly_named_genes_at_either_end_stay(name, table):
    for gene in ("G0", "G19"):
        assert name in load(table.rename(columns={gene: name})).genes


def test_numbers_that_the_label_separates_from_the_genes(table, check):
    table.insert(0, "AFP", table["G3"].to_numpy()[::-1])
    check(load(table))


def test_a_plain_word_beside_accessions(table):
    table.columns = ["class", *(f"ENSG{i:011}" for i in range(19)), "CA125"]
    assert "CA125" in load(table).annotations


@pytest.mark.parametrize("names", [("Albumin", "CRP", "Sodium"), ("CRP", "age"), ("Creatinine",)])
def test_a_block_of_measurements_before_the_genes(names, table, check):
    for place, name in enumerate(names, 1):
        table.insert(place, name, table[f"G{place}"].to_numpy()[::-1])
    check(load(table))
