import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr

import metafs
from metafs.cli.explain import main
from metafs.errors import MetafsError
from metafs.explain import plots
from metafs.report.blocks import Text
from metafs.report.stored import load_sections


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
    monkeypatch.setattr(plots, "survival_curves", lambda *_: [])

    def run(*arguments):
        assert main([*arguments, "out=page"]) == 0
        return capsys.readouterr().out

    return run


def saved_run(data, **keys):
    quick = {"optimizer": "none", "prefilter": "snr", "classifier": "ridge", "prefilter.keep": 5}
    result = metafs.run(data, **quick | keys)
    result.save("run")
    return result


def table(name, folder="page/explain_files"):
    return pd.read_csv(f"{folder}/{name}.csv")


def test_a_run_gets_every_section_in_its_report(tmp_path, capsys):
    saved_run("second.csv", **{"prefilter.keep": 3})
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


@pytest.mark.parametrize(
    ("change", "scale", "heading", "factor"),
    [
        (lambda X: X, "log2", "log2 fold change", 1),
        (lambda X: X / 3, "log10", "log10 fold change", 1 / 3),
        (lambda X: X - 8, "logged", "log fold change", 1),
        (lambda X: X - 8, "zscores", "difference in z-score", 1),
    ],
)
def test_a_small_logged_file_keeps_its_values_and_its_unit(explain, change, scale, heading, factor):
    data = cohort(0, "a")
    change(data.filter(like="G")).join(data[["label", "patient"]]).to_csv("data.csv")
    assert "paired t-test on 30 pairs" in explain("G0", "data.csv", f"scale={scale}")
    means, found = data.groupby("label")["G0"].mean(), table("expression").iloc[0]
    assert found["contrast"] == "tumour vs normal"
    assert found[heading] == pytest.approx(factor * (means["tumour"] - means["normal"]))


def test_dominant_genes_and_depth_do_not_move_the_rest(explain):
    rng, is_case = np.random.default_rng(0), np.arange(40) % 2 == 1
    shares = 2 ** rng.normal(6, 2, 300) * 2 ** rng.normal(0, 0.2, (40, 300))
    shares[is_case, :5] = 0.3 / 0.7 * shares[is_case, 5:].sum(axis=1, keepdims=True) / 5
    shares[is_case, 5] *= 4
    counts = rng.poisson(shares / shares.sum(axis=1, keepdims=True) * np.where(is_case, 4e5, 1e5)[:, None])
    pd.DataFrame(counts).add_prefix("G").assign(label=np.where(is_case, "case", "ctrl")).to_csv("n.csv", index=False)
    explain(",".join(f"G{i}" for i in range(300)), "n.csv", "top=1")
    found = table("expression")
    assert set(found["contrast"]) == {"case vs ctrl"}
    assert (found["adjusted p"][:6] < 1e-6).all()
    assert (found["adjusted p"][6:] < 0.05).sum() <= 1
    assert found["log2 fold change"][5] == pytest.approx(2, abs=0.3)


def test_classes_of_one_sample_do_not_defeat_the_pairing(explain):
    pools = cohort(2, "pool").iloc[[0, 2]].assign(label=["pool a", "pool b"])
    pd.concat([cohort(0, "a"), pools]).to_csv("data.csv")
    printed = explain("G0", "data.csv")
    assert "paired t-test on 30 pairs" in printed
    assert "left out: pool a, pool b" in printed


def test_classes_are_compared_within_batches(explain):
    data, second_batch = cohort(0, "a").iloc[:, :81], (np.arange(60) % 2 == 0) ^ (np.arange(60) < 12)
    data["G30"] += 3 * second_batch
    data.assign(batch=np.where(second_batch, "B", "A")).to_csv("data.csv")
    assert "1 of 2 genes differ" in explain("G0,G30", "data.csv")
    assert "2 of 2 genes differ" in explain("G0,G30", "data.csv", "batch=none")


def test_every_symbol_of_a_probe_is_found_and_each_gene_counts_once(explain, tmp_path):
    symbols = {"G0": "FLJ35700 /// TCF21", "G1": "MIR3646 /// HNF4A", "G2": "AQP2", "G3": "IDS"}
    pd.Series(symbols, name="Gene symbol").to_csv("platform.csv", index_label="ID")
    (tmp_path / "genes.txt").write_text("IDS\nTCF21\nG1\naqp2\nAQP2\nnope\nNOPE\n")
    for genes in ("genes.txt", "IDS,TCF21,G1,aqp2,AQP2,nope,NOPE"):
        assert "Not measured in second: nope." in explain(genes, "second.csv", "platform=platform.csv")
        assert table("expression")["symbol"].tolist() == ["IDS", "TCF21", "HNF4A", "AQP2"]


def test_a_second_explain_keeps_the_first_ones_sections_and_exports(explain, tmp_path):
    saved_run("second.csv")
    first = ["run", "gmt=sets.gmt", "top=11", "confirm=first, v2.csv"]
    main(first)
    exports = {path: path.read_bytes() for path in (tmp_path / "run/report_files").glob("*.csv")}
    page = (tmp_path / "run/report.html").read_text()
    assert {"confirmation.csv", "enrichment-sets.csv"} <= {path.name for path in exports}
    assert "(2)" not in "".join(section.title for section in load_sections(tmp_path / "run"))
    main(["run", "top=5", "survival.classes=tumour", "event_value=2"])
    main(first)
    assert all(path.read_bytes() == content for path, content in exports.items())
    assert "Skipped for second" in page
    assert "Skipped for second" not in (tmp_path / "run/report.html").read_text()
    titles = [section.title for section in load_sections(tmp_path / "run")]
    assert titles[2:] == ["Survival", "Co-expression", "Co-expression (2)", "Enrichment"]
    assert table("coexpression.2", "run/report_files")["rank"].max() == 5


def test_a_page_of_its_own_overwrites_nothing(explain, tmp_path):
    explain("G0", "second.csv")
    assert "earlier explanation is kept" in explain("G1", "second.csv")
    assert table("expression")["gene"].tolist() == ["G1"]
    assert table("expression", "page/earlier/explain-1/explain_files")["gene"].tolist() == ["G0"]
    (tmp_path / "mine.html").write_text("my notes")
    with pytest.raises(MetafsError, match="not an explanation"):
        main(["G0", "second.csv", "out=mine.html"])
    assert (tmp_path / "mine.html").read_text() == "my notes"


def outcomes(seed, effect):
    """120 patients and 400 genes, of which the first three shorten life and raise a drug's IC50 by `effect`."""
    rng = np.random.default_rng(seed)
    X = rng.normal(8, 1, (120, 400))
    risk = effect * (X[:, :3] - 8).sum(axis=1)
    time, end = rng.exponential(np.exp(-risk)), rng.uniform(0.2, 2, 120)
    clinical = {"os_years": np.minimum(time, end), "os_event": (time < end) * 1, "ic50": risk + rng.normal(size=120)}
    return pd.DataFrame(clinical).join(pd.DataFrame(X).add_prefix("G")).rename(index=lambda row: f"c{seed}x{row:05}")


@pytest.mark.parametrize("effect", [0, 1])
@pytest.mark.parametrize("keys", [{"label": "os_event"}, {"time": "os_years", "event": "os_event"}], ids=str)
def test_the_hazard_ratio_in_the_runs_own_cohort_is_out_of_fold(explain, keys, effect):
    outcomes(0, effect).to_csv("own.csv", index_label="sample")
    outcomes(1, effect).to_csv("new.csv", index_label="sample")
    metafs.run("own.csv", budget=200, size=6, **keys).save("run")
    for arguments, is_out_of_fold in (([], True), (["survival=new.csv"], False)):
        assert ("out-of-fold score" in explain("run", *arguments)) == is_out_of_fold
        score = table("survival-cox").iloc[0]
        assert score["gene"].startswith("panel score")
        assert (score["95% low"] > 1) == bool(effect)


def test_a_run_that_held_nothing_out_gets_no_score_in_its_own_cohort(explain):
    outcomes(0, 0).to_csv("own.csv", index_label="sample")
    saved_run("own.csv", label="os_event", validation="none")
    assert "the run held none out" in explain("run")
    assert not table("survival-cox")["gene"].str.startswith("panel").any()


@pytest.mark.parametrize("effect", [0, 1])
def test_a_continuous_outcome_is_correlated_out_of_fold_and_confirmed(explain, effect):
    own = outcomes(0, effect)
    own.to_csv("own.csv", index_label="sample")
    outcomes(1, effect).to_csv("new.csv", index_label="sample")
    metafs.run("own.csv", label="ic50", budget=200, size=6).save("run")
    printed = explain("run", "confirm=new.csv")
    p = float(re.search(r"out-of-fold panel score .* \(p = (.*)\)", printed)[1])
    assert (p < 0.05) == bool(effect)
    confirmed = table("confirmation").query("confirmed")["gene"]
    assert set(confirmed) == ({"G0", "G1", "G2"} if effect else set())
    found = table("correlation").iloc[0]
    expected = pearsonr(own[found["gene"]], own["ic50"])
    assert (found["r"], found["p"]) == pytest.approx((expected.statistic, expected.pvalue), rel=1e-4)


def test_a_run_on_several_cohorts_is_compared_within_them(explain):
    for seed in range(3):
        cohort(seed, f"site{seed}").iloc[:, :81].to_csv(f"cohort{seed}.csv")
    saved_run(None, cohorts=[f"cohort{seed}.csv" for seed in range(3)])
    assert "ANOVA within 3 batches" in explain("run")


def test_probes_map_to_symbols(explain):
    data = cohort(0, "a").rename(columns={f"G{i}": f"{1000 + i}_at" for i in range(80)})
    data.insert(1, "dim_at", data["1000_at"] - 3)
    data.to_csv("probes.csv")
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
