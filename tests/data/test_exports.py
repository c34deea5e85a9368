"""Exports as portals, pipelines and instruments write them. All values are invented."""

import numpy as np
import pandas as pd
import pytest

from metafs import MetafsError, load
from metafs.data import load_cohort

PATIENTS = [f"TCGA-QX-{4100 + i}" for i in range(12)]


def noted(data, text):
    return any(text in note for note in data.notes)


def tsv(frame, **keywords):
    return frame.to_csv(sep="\t", **keywords)


@pytest.fixture
def sheet(genes, y):
    return pd.DataFrame({"sample": genes.index, "condition": y}).iloc[::-1].reset_index(drop=True)


@pytest.fixture
def counts(genes):
    rng = np.random.default_rng(3)
    return pd.DataFrame(rng.poisson(rng.uniform(3, 300, 20), (12, 20)), genes.index, genes.columns)


@pytest.fixture
def cycles(genes):
    return (28 - genes / 4).round(2)


def test_cbioportal(genes, y, write, check):
    matrix = genes.set_axis([f"{patient}-01" for patient in PATIENTS]).T.rename_axis("Hugo_Symbol")
    matrix.insert(0, "Entrez_Gene_Id", range(70, 130, 3))
    head = "#Patient\tKind\n#Who it is\tWhat it is\n#STRING\tSTRING\n#1\t2\n"
    patients = head + tsv(pd.DataFrame({"PATIENT_ID": PATIENTS, "KIND": y}).iloc[::-1], index=False)
    check(load(write(tsv(matrix)), samples=write(patients, "data_clinical_patient.txt")), samples=False)


def test_a_header_may_start_with_a_hash(genes, sheet, write, check):
    check(load(genes, samples=write("# made by hand\n#" + tsv(sheet, index=False))))


@pytest.mark.parametrize(
    ("in_matrix", "in_sheet"), [("-01A-11R-A000-07", "-01"), ("-01", "-01A"), ("", "-01A"), (".01A", "")]
)
def test_barcodes_join_on_what_both_sides_have(in_matrix, in_sheet, genes, y, check):
    sheet = pd.DataFrame({"barcode": [patient + in_sheet for patient in PATIENTS], "kind": y}).iloc[::-1]
    check(load(genes.set_axis([patient + in_matrix for patient in PATIENTS]), samples=sheet), samples=False)


def test_normal_tissue_does_not_get_its_patients_subtype(genes):
    names = [f"{patient}-01A" for patient in PATIENTS[:10]] + [f"{patient}-11A" for patient in PATIENTS[:2]]
    data = load(genes.set_axis(names), samples=pd.DataFrame({"patient": PATIENTS, "subtype": [*"ab"] * 6}))
    assert data.samples.tolist() == names[:10] and noted(data, "normal tissue")


@pytest.mark.parametrize("word", ["'--", "[Not Applicable]", "[Not Evaluated]", "[Discrepancy]", "Not Reported"])
def test_the_portals_words_for_missing(word, table):
    table.loc[["S0", "S1", "S2"], "class"] = word
    assert load(table).samples.tolist() == table.index[3:].tolist()


def test_adjacent_normal_tissue_is_a_class(table):
    assert set(load(table.replace("normal", "NAT")).y) == {"NAT", "tumour"}


def test_a_cases_rows_need_agree_only_on_what_is_used(genes, y, check):
    cases = pd.DataFrame({"cases.submitter_id": PATIENTS, "vital": y})
    rows = pd.concat([cases.assign(therapy="drug"), cases.assign(therapy="surgery"), cases.assign(vital="'--")])
    matrix = genes.set_axis(PATIENTS)
    check(load(matrix, samples=rows, label="vital"), samples=False)
    for keys in ({"label": "therapy"}, {"label": "vital", "batch": "therapy"}):
        with pytest.raises(MetafsError, match=r"'TCGA-QX-4100' twice.*'therapy' \(drug, surgery\)"):
            load(matrix, samples=rows, **keys)


@pytest.mark.parametrize(
    "pattern",
    [
        "star/{}_Aligned.sortedByCoord.out.bam",
        "out/{}/Aligned.bam",
        "{}Aligned.out.bam",
        "{}_L001_R1",
        r"D:\runs\2021_{}.raw",
        "{}_count",
    ],
)
def test_names_inside_file_names(pattern, genes, sheet, write, check):
    matrix = genes.rename(index=pattern.format).T.rename_axis("Geneid")
    matrix.insert(0, "Length", range(500, 2500, 100))
    check(load(write("# Program:featureCounts\n" + tsv(matrix)), samples=sheet), samples=False)
    check(load(genes, samples=sheet.assign(sample=sheet["sample"].map(pattern.format))))


def test_a_name_that_holds_two_identifiers_is_not_joined(genes, sheet):
    data = load(genes.rename(index=lambda name: "S3_S4.bam" if name == "S3" else f"{name}_x"), samples=sheet)
    assert noted(data, "that the sheet lacks: S3_S4.bam")


def test_identifiers_under_the_heading_label(table, genes, sheet, check):
    check(load(genes, samples=sheet.rename(columns={"sample": "label"})))
    check(load(table.rename(columns={"class": "condition"}).rename_axis("label").reset_index()))


@pytest.mark.parametrize(
    ("wanted", "other"),
    [
        ("LFQ intensity {}", "Razor + unique peptides {}"),
        ("LFQ intensity {}", "Intensity {}"),
        ("{} MaxLFQ Intensity", "{} Spectral Count"),
        ("counts.{}", "abundance.{}"),
        ("{}_count", "{}_FPKM"),
        ("Reporter intensity corrected {}", "Reporter intensity {}"),
        ("Abundances (Normalized): {}", "Abundance: {}"),
    ],
)
def test_one_of_several_quantities(wanted, other, genes, counts, sheet, write, check):
    matrix = pd.concat([counts.rename(index=other.format), genes.rename(index=wanted.format)]).T
    path = write(tsv(matrix.assign(Score=genes.iloc[0] * 9).rename_axis("Accession")))
    check(data := load(path, samples=sheet))
    assert noted(data, "layer=")
    np.testing.assert_array_equal(load(path, samples=sheet, layer=other.strip("{}_.: ")).X, counts)


@pytest.mark.parametrize("names", [("tumour_P{}", "normal_P{}"), ("CT_{}", "KO_{}"), ("signal_{}", "noise_{}")])
def test_paired_samples_are_not_quantities(names, genes, write):
    samples = [name.format(number) for name in names for number in range(6)]
    assert load_cohort(write(genes.set_axis(samples).T.rename_axis("gene"))).samples.tolist() == samples


def test_maxquants_flags(genes, sheet, write):
    matrix = genes.add_prefix("LFQ intensity ", axis=0).T.rename_axis("Protein IDs")
    matrix["Intensity"], matrix["Reverse"], matrix["Potential contaminant"] = 1e9, "", ["+"] + [""] * 19
    data = load(write(tsv(matrix.rename(index={"G5": "REV__G5"}))), samples=sheet)
    np.testing.assert_array_equal(data.X, genes.drop(columns=["G0", "G5"]))


def test_firehose(genes, counts, sheet, write):
    parts = {"raw_count": counts, "scaled_estimate": genes / 1e4, "transcript_id": counts.map("uc{}".format)}
    matrix = pd.concat(parts).swaplevel().loc[genes.index].T.rename(index=lambda gene: f"{gene}|7{gene[1:]}")
    first, second, _, *rows = tsv(matrix.rename_axis("gene_id")).splitlines()
    text = "\n".join([first.replace("id", "Hybridization REF", 1), "gene_id" + second, *rows])
    data = load(write(text), samples=sheet)
    np.testing.assert_array_equal(data.X, counts)
    assert data.symbols.tolist() == genes.columns.tolist()


@pytest.mark.parametrize(
    "header",
    [
        ["Name", "Length", "EffectiveLength", "TPM", "NumReads"],
        ["gene_id", "tpm_unstranded", "stranded_first", "fpkm_uq_unstranded", "unstranded"],
    ],
)
def test_one_samples_file(header, counts, write):
    path = write(tsv(counts.iloc[:4].T.reset_index().set_axis(header, axis=1), index=False))
    np.testing.assert_array_equal(load_cohort(path).X, counts.iloc[[3]])
    with pytest.raises(MetafsError, match="one sample"):
        load(path)


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(
    "name", ["ERCC-00042", "ERCC.00042", "POS_A(128)", "NEG_F", "X__no_feature", "N_unmapped", "CON__P00761"]
)
def test_controls_are_not_genes(name, transposed, table, write, check):
    table.insert(8, name, table["G1"] + 1)
    path = write(table.T if transposed else table)
    check(load(path))
    assert name in load(path, include=[name]).genes


@pytest.mark.parametrize("name", ["ERCC1", "REV1", "POSTN", "NEGR1", "CONT", "EXT1"])
def test_genes_named_like_controls_stay(name, table):
    assert name in load(table.rename(columns={"G19": name})).genes


def test_nanostring(counts, write):
    kinds = ["Positive", "Negative", "SpikeIn", "Housekeeping", *["Endogenous"] * 16]
    matrix = counts.T.reset_index(names="Name")
    matrix.insert(0, "Code Class", kinds)
    matrix.insert(2, "Accession", [f"NM_{i}.1" for i in range(20)])
    matrix.insert(3, "Avg Count", counts.mean().to_numpy())
    np.testing.assert_array_equal(load_cohort(write(matrix.to_csv(index=False))).X, counts.iloc[:, 3:])


@pytest.mark.parametrize("transposed", [False, True])
def test_undetermined_is_the_last_cycle(transposed, cycles, y, write):
    expected = cycles.copy()
    expected.iloc[1:, 4] = expected.iloc[2, 7] = expected["G9"] = 40
    table = expected.replace(40, "Undetermined").assign(**{"class": y})
    data = load(write(table.T if transposed else table))
    np.testing.assert_array_equal(data.X, expected)
    assert data.scale == "ct"


def test_undetermined_elsewhere_is_no_cycle(table):
    table = table.astype(object).assign(age=["Undetermined", *range(50, 61)])
    table.loc["S1", "G1"] = "Undetermined"
    data = load(table.replace({"class": {"normal": "Undetermined"}}))
    assert np.isnan(data.X[1, 1]) and np.isnan(data.annotations["age"].iloc[0]) and data.scale != "ct"
    assert set(data.y) == {"Undetermined", "tumour"}


def test_a_gene_of_mostly_words_is_refused_and_not_lost(table):
    with pytest.raises(MetafsError, match="column 'G7': '<LOD' is not a number"):
        load(table.assign(G7=["<LOD"] * 9 + [1.5, 2.5, 1.25]))


def test_a_pcr_instruments_results(cycles, sheet, write):
    wells = cycles.stack().rename_axis(["Sample Name", "Target Name"]).rename("CT").reset_index()
    wells = pd.concat([wells.assign(CT=wells["CT"] + shift) for shift in (-0.25, 0.25)], ignore_index=True)
    wells = wells.astype(object).assign(Task="UNKNOWN", **{"Ct Mean": 1.0})
    wells.loc[[0, 240, 1], "CT"] = "Undetermined"
    text = "* Block Type = 384-Well Block\n* Chemistry = TAQMAN\n\n[Results]\n" + tsv(wells, index_label="Well")
    data = load(write(text + "480\t\t\tUndetermined\t\t\n\nAnalysis Type\tSingleplex\n"), samples=sheet)
    cycles.iloc[0, :2] = 40, cycles.iloc[0, 1] + 0.25
    np.testing.assert_allclose(data.X, cycles)
    assert data.scale == "ct"


@pytest.mark.parametrize("names", [("SampleID", "Assay", "NPX"), ("sample", "gene", "expression")])
def test_long_tables(names, table, write, check):
    sample, gene, value = names
    rows = table.reset_index(names=sample).melt([sample, "class"], var_name=gene, value_name=value)
    rows["LOD"] = rows[gene].str[1:].astype(int) / 7
    check(load(write(rows)))
    check(load(rows))
    with pytest.raises(MetafsError, match="'S0' has a second value for 'G0'"):
        load(pd.concat([rows, rows.iloc[:1]]))


def test_olinks_wide_table(genes, sheet, write, check):
    def line(name, cells):
        return ";".join([name, *map(str, cells)]) + ";\n"

    head = line("NPX data", [""] * 20) + line("Panel", ["Olink Test"] * 21)[:-2] + "\n"
    header, body = genes.assign(**{"QC Warning": "Pass"}).to_csv(sep=";", index_label="Assay").split("\n", 1)
    names = line("Uniprot ID", [f"P{10000 + i}" for i in range(20)]) + line("OlinkID", [f"OID{i}" for i in range(20)])
    foot = line("LOD", [0.5] * 20) + line("Missing Data freq.", ["2%"] * 20)
    check(load(write(f"{head}{header}\n{names}\n{body}\n{foot}"), samples=sheet))


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("unit", ["-", "ng/ml"])
def test_units_and_totals_are_skipped(unit, transposed, genes, sheet, write, check):
    frame = genes.T if transposed else genes
    units = pd.DataFrame(unit, [""], frame.columns)
    check(load(write(pd.concat([units, frame, frame.sum().to_frame("Total").T])), samples=sheet))


@pytest.mark.parametrize("transposed", [False, True])
def test_thousands_separators(transposed, counts, sheet, write):
    counts["G9"] += 1100

    def saved(mark):
        marked = counts.map(lambda number: f"{number:,}".replace(",", mark))
        return write(tsv(marked.T if transposed else marked))

    for mark in " '\N{NO-BREAK SPACE}":
        np.testing.assert_array_equal(load(saved(mark), samples=sheet).X, counts)
    for mark, decimal in ((".", "comma"), (",", "point")):
        with pytest.raises(MetafsError, match="thousands separator"):
            load(saved(mark), samples=sheet)
        np.testing.assert_array_equal(load(saved(mark), samples=sheet, decimal=decimal).X, counts)


def test_a_fraction_among_counts_is_no_thousand(counts, sheet, write):
    estimated = counts.astype(object)
    estimated.iloc[2, 3] = 41.237
    np.testing.assert_array_equal(load(write(tsv(estimated.T)), samples=sheet).X, estimated.astype(float))


@pytest.mark.parametrize(
    ("name", "symbol"), [("{}|7157", "G0"), ("{} (7157)", "G0"), ("ENSG00000141510.2|{}", "G0"), ("{}_at", None)]
)
def test_symbols_inside_identifiers(name, symbol, genes):
    symbols = load_cohort(genes.rename(columns=name.format)).symbols
    assert symbol == (None if symbols is None else symbols[0])


@pytest.mark.parametrize(
    ("text", "symbols"),
    [
        ("ID\tGB_ACC\tORF\nG0\tAA100200\tTP53\nG1\tAA100201\tMYC\n", ["TP53", "MYC"]),
        ("ID\tSymbol\ng0\tTP53\ng1\tLOC1///MYC\n", ["TP53", "LOC1 /// MYC"]),
        ("ID\tGB_ACC\nG0\tNM_000546\nG1\tAA100201\n", None),
        ("ID\tGB_ACC\tSPOT_ID\nG0\tNM_000546\tx\nG1\tAA100201\ty\n", None),
    ],
)
def test_platform_tables(text, symbols, table, write):
    data = load(table, platform=write(text, "GPL1.txt"))
    assert symbols == (None if data.symbols is None else data.symbols[:2].tolist())
    assert noted(data, "no column of gene symbols") == (symbols is None)


def test_spellings_in_a_long_table(table, check):
    rows = table.reset_index(names="sample").melt(["sample", "class"], var_name="gene")
    rows.loc[24, ["sample", "class"]] = "s0", "Tumour."
    rows.loc[25, "gene"] = "g2"
    check(load(rows))
    rows.loc[24, "class"] = "normal"
    with pytest.raises(MetafsError, match="row 25, column 'class' differs from the first row of 'S0'"):
        load(rows, label="class")


def test_a_line_of_group_headings_above_the_header(genes, sheet, write, check):
    text = "Who,,,,Clinic\n" + sheet.assign(age=range(40, 52), sex="F", town="Ely").to_csv(index=False)
    check(load(genes, samples=write(text)))


def test_under_a_heading_of_genes_an_odd_name_is_a_gene(genes, sheet, write, check):
    check(load(write(genes.rename(columns={"G0": "beta actin"}).T.rename_axis("gene")), samples=sheet), names=False)


def test_a_panels_genes_orient_a_file_in_another_spelling(genes, write):
    one_sample = genes.iloc[:1, :3].set_axis(["HLA.A", "hla.b", "X1007_s_at"], axis=1)
    for frame in (one_sample, one_sample.T):
        assert load_cohort(write(frame), genes=["HLA-A", "HLA-B", "1007_s_at"]).X.shape == (1, 3)


def test_numbers_inside_file_names_join_only_if_they_tell_samples_apart(genes, y, check):
    sheet = pd.DataFrame({"sample": range(1, 13), "kind": y}).iloc[::-1]
    check(load(genes.set_axis([f"{i + 1}_L001.bam" for i in range(12)]), samples=sheet), samples=False)
    with pytest.raises(MetafsError, match="sample identifiers"):
        load(genes.set_axis([f"{name}_{i // 2 + 1}" for i, name in enumerate(y)]), samples=sheet)


def test_file_names_in_the_header_show_the_orientation(genes, sheet, write, check):
    matrix = genes.rename(index=r"D:\runs\{}.raw".format).T.rename_axis("Protein.Group")
    matrix.insert(0, "First.Protein.Remark", "reviewed")
    check(load(write(matrix), samples=sheet), samples=False)


@pytest.mark.parametrize("pattern", ["{}_count", "{}_Ct", "Intensity {}"])
def test_genes_that_all_carry_their_unit(pattern, table, write, check):
    table = table.rename(columns={"G0": "GAPDH"}).rename(columns=pattern.format)
    check(load(write(table.rename(columns={pattern.format("class"): "arm"}))), names=False)


def test_a_gene_with_no_symbol_is_named_by_its_number(genes, write):
    matrix = genes.rename(columns={"G1": ""}).T.rename_axis("Hugo_Symbol")
    matrix.insert(0, "Entrez_Gene_Id", range(70, 130, 3))
    assert load_cohort(write(matrix)).genes[:2].tolist() == ["G0", "73"]


def test_an_assay_on_two_olink_panels(genes):
    rows = genes.stack().rename_axis(["SampleID", "OlinkID"]).rename("NPX").reset_index()
    data = load_cohort(rows.assign(Assay=rows["OlinkID"].replace({"G0": "IL6", "G1": "IL6"})))
    assert data.genes[:2].tolist() == ["G0", "G1"] and data.symbols[:2].tolist() == ["IL6", "IL6"]
