import csv
import io
import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest

from metafs.cli.report import main
from metafs.errors import MetafsError
from metafs.report.blocks import Section, Table
from metafs.report.sections import verdicts
from metafs.report.stored import save_sections
from metafs.results.heldout import Gain, HeldOut
from metafs.results.result import DataSummary
from metafs.task.measure import Measure


def rows(page, name):
    return list(csv.DictReader(io.StringIO(page.files[name])))


def drawn_text(svg):
    return {"".join(node.itertext()) for node in ElementTree.fromstring(svg).findall(".//{*}text")}


def test_a_run_has_its_figures_and_verdicts_in_one_file(analysed, report):
    result = analysed(permutations=19, validation={"folds": 2, "repeats": 1})
    page = report(result)
    for name in ("confusion", "roc", "by-size", "gap", "permutations", "convergence", "gene-frequency"):
        assert page.files[f"run-{name}.svg"] in page.embedded and rows(page, f"run-{name}.data.csv")
    assert {text for name, text in page.files.items() if name != "traces.csv"} == page.embedded
    assert not re.search(r'(src|href)="(?!data:|#)|url\(|@import', page.html)
    assert f"{result['heldout']['balanced_accuracy']:.1%}" in page.text
    assert f"{100 * result['heldout']['top_k']['balanced_accuracy']:.1f} (" in page.text and "above chance" in page.text
    genes = {row["Gene"]: row for row in rows(page, "gene-frequency.csv")}
    assert {gene: float(row["Chosen (%)"]) / 100 for gene, row in genes.items()} == pytest.approx(
        result["gene_frequency"]
    )
    assert "g5 (r = " in genes["g0"]["Correlated stand-ins"]


@pytest.mark.parametrize("config", [{"runs": 4}, {"optimizer": "none"}])
def test_without_validation_no_figure_claims_to_be_held_out(analysed, report, config):
    page = report(analysed(validation={"name": "none"}, **config))
    assert "Nothing was held out" in page.text and "Held-out" not in page.text


def test_leave_one_out_still_has_a_roc_curve(analysed, report):
    page = report(analysed(validation={"folds": 30, "repeats": 1}, optimizer="none"))
    assert float(rows(page, "classes.csv")[1]["AUC"]) > 0.9


def test_users_text_stays_text(analysed, report):
    names = ["<b>x</b>", "=1+1", "$x$", "_a_b%"]
    page = report(analysed(name="</title><b>", classes=names, genes=names, optimizer="none", max_genes=12))
    assert "<b>" not in page.html.replace("<b>metafs</b>", "") and "</title><b>" in page.text
    assert set(names) <= drawn_text(page.files["run-confusion.svg"]) & drawn_text(page.files["run-gene-frequency.svg"])
    assert any(text.startswith("_a_b%: AUC") for text in drawn_text(page.files["run-roc.svg"]))
    assert "'=1+1" in [row["Gene"] for row in rows(page, "panel.csv")]
    for escaped in (r"\textless{}b\textgreater{}", r"\$x\$", r"\_a\_b\%"):
        assert escaped in page.files["panel.tex"]


def test_added_sections_survive_and_stale_exports_do_not(nested, report, tmp_path):
    (tmp_path / "result.json").write_text(json.dumps(nested))
    save_sections(tmp_path, "explain", [Section("Biology", [Table("old", "Old", ["p"], [[np.float64(0.25)]])])])
    assert "Biology" in report().text
    (tmp_path / "report_files" / "mine.csv").write_text("kept")
    save_sections(tmp_path, "explain", [Section("Biology", [Table("new", "New", ["p"], [[0.5]])])])
    assert {"old.csv", "new.csv", "mine.csv"} & set(report().files) == {"new.csv", "mine.csv"}


def test_a_study_shows_spread_over_runs_and_a_curve_over_size(analysed, report):
    optimizers = ["ga", *({"name": "daco", "size": size} for size in (1, 2, 3))]
    results = [analysed(optimizer=optimizer, runs=5, validation={"name": "none"}) for optimizer in optimizers]
    page = report(*results)
    row = next(row for row in rows(page, "toy-ranking.csv") if row["Method"] == "daco (size=1)")
    accuracies = [100 * search["accuracy"] for search in results[1]["runs"]]
    assert float(row["Search accuracy (%)"]) == pytest.approx(np.mean(accuracies))
    assert float(row["Search accuracy (%) SD"]) == pytest.approx(np.std(accuracies, ddof=1))
    assert {"toy-optimizer-size.svg", "toy-pareto.svg", "toy-convergence.svg"} <= set(page.files)


def sweep(variant, datasets, **more):
    scores = {"aco": 0.6, "ga": 0.7, "de": 0.8}
    return [variant(name, f"d{d}", score + d / 100, **more) for d in range(datasets) for name, score in scores.items()]


def test_a_clear_winner_over_enough_datasets_is_named(variant, report, undrawn):
    page = report(*sweep(variant, 7), arguments=["--control", "ga"])
    assert "the methods differ" in page.text and "de did better than ga; aco did worse than ga" in page.text
    assert "Too few" not in page.text and "datasets-critical-difference.svg" in page.files
    table = {row["Method"]: float(row["d2"]) for row in rows(page, "datasets-balanced-accuracy.csv")}
    assert table == pytest.approx({"aco": 62, "ga": 72, "de": 82})
    assert r"\textbf{82.0}" in page.files["datasets-balanced-accuracy.tex"]
    assert [row["Verdict"] for row in rows(page, "d0-tests.csv")] == ["better", "worse"]


def test_neither_one_cohort_nor_seeds_nor_copies_add_datasets(variant, report, undrawn):
    results = sweep(variant, 7) + sweep(variant, 7, seed=1)
    for result in results:
        result["dataset"]["cohort"] = "same" if result["dataset"]["name"] < "d3" else None
    page = report(*results, *results[:5])
    assert "Over 5 independent datasets" in page.text and "d0, d1 and d2 hold the same patients" in page.text
    assert "Too few datasets" in page.text and "copies or repeats of another run: 5 folders" in page.text
    assert {row["Verdict"] for row in rows(page, "datasets-tests.csv")} == {"control", "cannot be told apart"}


def test_equal_methods_cannot_be_told_apart(variant, report, undrawn):
    page = report(*(variant(name, f"d{d}", 0.8) for d in range(8) for name in ("aco", "ga", "de")))
    assert "the 3 methods cannot be told apart" in page.text


def test_a_missing_job_leaves_a_named_gap(variant, report, undrawn):
    page = report(*sweep(variant, 7)[:-1])
    assert "leave out d6" in page.text and "Over 6 independent datasets" in page.text
    assert rows(page, "datasets-balanced-accuracy.csv")[2]["d6"] == ""


def test_the_summary_hides_no_dropped_method_failed_job_or_group(variant, report, undrawn, tmp_path):
    (tmp_path / "failures.json").write_text(json.dumps([["de d1", "Out of memory\nTraceback"]]))
    others = [variant("pso", score=budget / 1000, budget=budget) for budget in (501, 502, 503, 504)]
    summary = report(*sweep(variant, 2)[:-1], *others).text.partition("Each dataset")[0]
    assert "no run of de on d1" in summary and "leave out de" in summary
    assert "1 job failed" in summary and "Out of memory" in summary and "Traceback" not in summary
    assert all(f"(budget=50{digit}) has 50.{digit}%" in summary for digit in "1234")


def test_each_run_of_a_sweep_opens_with_its_genes_and_convergence(variant, report, undrawn, tmp_path):
    (tmp_path / "1").mkdir()
    (tmp_path / "1" / "convergence.png").touch()
    result = variant("ga")
    page = report(variant("aco"), result)
    assert '<a href="report_files/run-2.html">ga</a>' in page.html
    assert all(f"<td>{gene}</td>" in page.files["run-2.html"] for gene in result["genes"])
    assert 'src="../1/convergence.png"' in page.files["run-2.html"]


def test_the_roc_is_about_the_positive_class(analysed, report):
    page = report(analysed(classes=("case", "ctrl"), optimizer="none"))
    assert any(text.startswith("case: AUC") for text in drawn_text(page.files["run-roc.svg"]))


def test_two_budgets_are_two_comparisons(variant, report, undrawn):
    page = report(variant("aco", budget=10), variant("ga", budget=10), variant("de", budget=20))
    assert [{row["Method"] for row in rows(page, f"{n}-toy-ranking.csv")} for n in (1, 2)] == [{"aco", "ga"}, {"de"}]


def test_many_runs_are_all_in_the_tables_and_few_in_a_figure(variant, report):
    page = report(*(variant(f"m{m}", score=m / 100, seed=seed) for m in range(40) for seed in range(3)))
    assert len(rows(page, "runs.csv")) == 120 and len(rows(page, "toy-ranking.csv")) == 40
    named = {text for text in drawn_text(page.files["toy-pareto.svg"]) if re.fullmatch(r"m\d+", text)}
    assert named == {f"m{m}" for m in range(32, 40)}


@pytest.mark.parametrize("content", ["{", '{"format": 1}', '{"format": 99}'])
def test_a_damaged_run_is_named_and_costs_only_itself(variant, report, undrawn, tmp_path, capsys, content):
    (tmp_path / "bad").mkdir()
    (tmp_path / "bad" / "result.json").write_text(content)
    with pytest.raises(MetafsError, match="bad"):
        main([str(tmp_path)])
    assert "cannot be read: bad" in report(variant("aco"), variant("ga")).text
    assert "Left out" in capsys.readouterr().out


def test_bad_arguments_get_a_message(variant, report, tmp_path):
    with pytest.raises(MetafsError, match="No such folder"):
        main([str(tmp_path / "absent")])
    with pytest.raises(MetafsError, match="No finished run"):
        main([str(tmp_path)])
    with pytest.raises(MetafsError, match="Did you mean 'aco'"):
        report(variant("aco"), variant("ga"), arguments=["--control", "acoo"])


@pytest.mark.parametrize(
    ("lead", "p", "words"), [(0.1, 0.01, "did better"), (-0.1, 0.01, "did worse"), (0.1, 0.2, "no more than noise")]
)
def test_the_top_k_comparison_is_put_in_words(nested, lead, p, words):
    heldout = HeldOut.model_validate(nested["heldout"])
    heldout.top_k.gains["balanced_accuracy"] = Gain(lead=Measure("balanced_accuracy", lead, -1, 1), p=p)
    data = DataSummary.model_validate(nested["dataset"])
    assert any(words in verdict.text for verdict in verdicts.of_run(heldout, data))


@pytest.mark.parametrize(("reruns", "p", "words"), [(9, 0.1, "Too few"), (99, 0.3, "cannot be told apart from chance")])
def test_a_permutation_test_that_does_not_reject_says_why(nested, reruns, p, words):
    heldout = nested["heldout"] | {"permutation": {"p": p, "balanced_accuracy": [0.5] * reruns}}
    assert words in verdicts.permutation(HeldOut.model_validate(heldout)).text


def test_the_control_is_random_search_and_never_the_winner(variant, report, undrawn):
    assert "Against aco" in report(variant("aco", score=0.6), variant("ga", score=0.9)).text
    assert "Against random" in report(variant("aco"), variant("ga"), variant("random", score=0.5)).text


def test_with_batches_the_roc_and_the_classes_agree_with_the_headline(analysed, report):
    batches = np.where((np.arange(30) % 2 == 0) ^ (np.arange(30) < 7), "x", "y")
    result = analysed(fields={"batches": batches}, prefilter="none", budget=1, max_genes=2)
    page, heldout = report(result), result["heldout"]
    alarms, hits = np.array([list(row.values()) for row in rows(page, "run-roc.data.csv")], dtype=float).T
    assert heldout["auc"] < 0.95 and np.trapezoid(hits, alarms) == pytest.approx(heldout["auc"], abs=0.005)
    recalls = [float(row["Sensitivity (%)"]) / 100 for row in rows(page, "classes.csv")]
    assert np.mean(recalls) == pytest.approx(heldout["balanced_accuracy"])
    assert "the batch alone" in drawn_text(page.files["run-rivals.svg"]) and "rest on all 30" in page.text


def test_each_left_out_cohort_has_its_row_in_the_forest_plot(analysed, report):
    cohorts = np.repeat(["north", "east", "west"], 10)
    result = analysed(fields={"cohorts": cohorts}, validation={"name": "cohorts"}, optimizer="none")
    page = report(result)
    drawn = {row[""]: float(row["Held-out balanced accuracy (%)"]) for row in rows(page, "run-cohorts.data.csv")}
    expected = {f"{name} (10)": 100 * own["balanced_accuracy"] for name, own in result["heldout"]["cohorts"].items()}
    assert drawn == pytest.approx(expected | {"all cohorts": 100 * result["heldout"]["balanced_accuracy"]})
    assert rows(page, "run-calibration.data.csv")
