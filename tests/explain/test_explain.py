import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from metafs.cli.explain import main
from metafs.errors import MetafsError
from metafs.explain import plots
from metafs.report.blocks import Text


def cohort(seed, prefix):
    """Tumour and normal tissue of 30 patients. The first 12 of 80 genes move together, and G20 shortens life."""
    rng, tumour = np.random.default_rng(seed), np.arange(60) % 2 == 0
    X = 8 + rng.normal(0, 0.5, (60, 80))
    X[:, :12] += (2 * tumour + rng.normal(0, 0.3, 60))[:, None]
    table = pd.DataFrame(X, pd.Index([f"{prefix}_{i:05}" for i in range(60)], name="sample")).add_prefix("G")
    return table.assign(
        label=np.where(tumour, "tumour", "normal"),
        patient=np.repeat([f"{prefix} patient {i}" for i in range(30)], 2),
        os_time=np.repeat(rng.exponential(30 * np.exp(-4 * (X[tumour, 20] - 8))), 2),
        status=np.repeat(np.where(np.arange(30) % 5, 2, 1), 2),
    )


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cohort(0, "first").to_csv("first, v2.csv")
    cohort(1, "second").to_csv("second.csv")
    lines = [["together", "", *range(12)], ["apart", "", *range(40, 60)]]
    (tmp_path / "sets.gmt").write_text("\n".join("\t".join([*row[:2], *(f"G{i}" for i in row[2:])]) for row in lines))


@pytest.fixture
def explain(monkeypatch, capsys):
    """Runs the command without its figures, which take most of the time, and returns what it printed."""
    monkeypatch.setattr(plots, "figure", lambda name, *_: Text(name))

    def run(*arguments):
        assert main([*arguments, "out=page"]) == 0
        return capsys.readouterr().out

    return run


def table(name, folder="page/explain_files"):
    return pd.read_csv(f"{folder}/{name}.csv")


def test_a_run_gets_every_section_in_its_report(tmp_path, capsys):
    keys = ["optimizer=none", "prefilter=snr", "prefilter.keep=3", "classifier=ridge", "validation.folds=3"]
    run = [sys.executable, "-m", "metafs", "dataset=second.csv", "hydra.run.dir=run", *keys]
    subprocess.run(run, check=True, capture_output=True)
    survival = ["survival.classes=tumour", "event_value=2"]
    assert main(["run", "confirm=first, v2.csv", *survival, "gmt=sets.gmt", "top=11"]) == 0
    printed, page = capsys.readouterr().out, (tmp_path / "run/report.html").read_text()
    assert "3 of 3 genes are confirmed" in printed
    assert printed.count("chosen in this very cohort") == 2
    for title in ("Clustered heat map", "Kaplan-Meier curves", "Enriched sets of sets", "panel score for tumour"):
        assert title in page
    assert table("enrichment-sets", "run/report_files")["overlap"].tolist() == [11] * 3

    # A renamed, rounded copy of the selection cohort is still that cohort.
    cohort(1, "copy").round(4).to_csv("copy.csv")
    with pytest.raises(MetafsError, match="confirms nothing"):
        main(["run", "confirm=copy.csv"])
    assert (tmp_path / "run/report.html").read_text() == page
    main(["run", "classes=tumour", "out=tumours"])
    assert "over the 30 samples" in capsys.readouterr().out
    (tmp_path / "second.csv").unlink()
    with pytest.raises(MetafsError, match="if it has moved"):
        main(["run"])
    main(["run", "dataset=first, v2.csv", *survival])
    assert "descriptive" not in capsys.readouterr().out


def test_absent_inputs_are_skipped_with_what_to_supply(explain):
    cohort(0, "a").filter(like="G").to_csv("bare.csv")
    printed = explain("G0,g1,NOPE", "dataset=bare.csv")
    for wanted in ("label=", "confirm=", "time=", "gmt=", "Not measured in bare: NOPE"):
        assert wanted in printed
    assert len(table("coexpression")) == 2 * 79
    assert "none can stand out" in explain("G0", "bare.csv", "gmt=sets.gmt")


@pytest.mark.parametrize("text", ["G0\nG1\n", "\ufeffGene symbol,note\r\nG0,a\r\n\r\nG1,b\r\nG0,c", "G0, G1", "G0 G1"])
def test_gene_lists_as_people_save_them(explain, tmp_path, text):
    (tmp_path / "my genes.txt").write_text(text, encoding="utf-8")
    assert "Not measured" not in explain("my genes.txt", "second.csv")
    assert table("expression")["gene"].tolist() == ["G0", "G1"]


@pytest.mark.parametrize("change", [lambda X: X, lambda X: 2**X], ids=["logged", "raw"])
def test_fold_change_is_log2_and_paired(explain, change):
    data = cohort(0, "a")
    change(data.filter(like="G")).join(data[["label", "patient"]]).to_csv("data.csv")
    assert "paired t-test on 30 pairs" in explain("G0", "data.csv")
    means, found = data.groupby("label")["G0"].mean(), table("expression").iloc[0]
    assert found["contrast"] == "tumour vs normal"
    assert found["log2 fold change"] == pytest.approx(means["tumour"] - means["normal"])


def test_probes_map_to_symbols(explain):
    data = cohort(0, "a").rename(columns={f"G{i}": f"{1000 + i}_at" for i in range(80)})
    data.assign(dim_at=data["1000_at"] - 3).to_csv("probes.csv")
    symbols = {f"{1000 + i}_at": f"G{i}" for i in range(79)} | {"dim_at": "G0", "1001_at": "G1 /// G50"}
    pd.Series(symbols, name="Gene symbol").to_csv("platform.csv", index_label="ID")
    with pytest.raises(MetafsError, match="platform="):
        explain("1000_at", "probes.csv", "gmt=sets.gmt", "top=12")
    printed = explain("1002_at", "probes.csv", "platform=platform.csv", "gmt=sets.gmt", "top=12", "confirm=second.csv")
    assert "32 of the 79 measured symbols" in printed
    assert "1 of 1 genes are confirmed" in printed
    assert table("enrichment-sets")[["set", "overlap", "list size"]].values.tolist() == [["together", 11, 11]]
    explain("G0", "probes.csv", "platform=platform.csv", "gmt=sets.gmt", "top=12")
    assert "G0" not in table("enrichment-sets")["genes"][0].split()
    assert table("coexpression")["gene"][0] == "dim_at"  # so the brighter probe stood for G0


def test_survival_counts_each_patient_once_and_asks_for_the_coding(explain):
    keys = ["G20,G21", "first, v2.csv", "survival=second.csv"]
    with pytest.raises(MetafsError, match="event_value="):
        explain(*keys)
    with pytest.raises(MetafsError, match=r"survival\.classes="):
        explain(*keys, "event_value=2")
    printed = explain(*keys, "event_value=2", "survival.classes=tumour")
    assert "In 30 patients of second with 24 events, 1 of 2 genes" in printed
    assert "these curves" not in printed
    assert table("survival-cox").set_index("gene").loc["G20", "95% low"] > 1


def test_survival_columns_that_look_like_genes(explain):
    data = cohort(0, "a").iloc[::2]
    genes = data.filter(like="G")
    genes.insert(40, "T1", data["os_time"])
    genes.insert(50, "E1", data["status"])
    genes.to_csv("odd.csv")
    assert "24 events" in explain("G20", "odd.csv", "time=T1", "event=E1", "event_value=2")
    assert not {"T1", "E1"} & set(table("coexpression")["gene"])


def test_confirmation_leaves_out_shared_patients_and_needs_the_same_direction(explain):
    new = cohort(1, "second")
    both = pd.concat([cohort(0, "first").iloc[:10], new.assign(G1=20 - new["G1"])])
    both.replace({"label": {"tumour": "RCC", "normal": "control"}}).to_csv("both.csv")
    printed = explain("G0,G1,G50", "first, v2.csv", "confirm=both.csv")
    assert "10 samples that took part" in printed
    assert "'RCC' is taken as 'tumour'" in printed
    assert table("confirmation")["confirmed"].tolist() == [True, False, False]


def test_names_stay_text_and_odd_genes_are_drawn(tmp_path):
    name = "=<script>$x$</script>"
    data = cohort(0, "a").iloc[::2].rename(columns={"G0": name}).assign(G1=5.0, label=["x", "<b>", "z"] * 10)
    data.loc[data.index[:3], name] = np.nan
    data.to_csv("odd.csv")
    (tmp_path / "genes.txt").write_text(f"{name}\nG1\n")
    main(["genes.txt", "odd.csv", "event_value=2", "gmt=sets.gmt", "top=10", "out=page"])
    assert "<script>$x$" not in (tmp_path / "page/explain.html").read_text()
    assert table("expression")["gene"][0] == f"'{name}"
    assert table("expression")["p"].isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["G0"], "dataset=FILE"),
        (["outputs/gone"], "No such run folder"),
        (["."], "not a finished run"),
        (["A,B", "second.csv"], "none of the genes"),
        (["G0", "second.csv", "survivl=x"], "Did you mean 'survival'"),
        (["G0", "second.csv", "confirm.lable=x"], "Did you mean 'confirm.label'"),
        (["G0", "second.csv", "top=0"], "Invalid top=0"),
        (["G0", "second.csv", "gmt=gone.gmt"], "Cannot read gone.gmt"),
        (["G0", "second.csv", "time=os_tim"], "Did you mean 'os_time'"),
    ],
)
def test_bad_arguments(explain, arguments, message):
    with pytest.raises(MetafsError, match=message):
        explain(*arguments)
