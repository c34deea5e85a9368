"""Pages of default runs, from the data to the folder, for each kind of target."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

import metafs
from metafs.report.build import write_report
from metafs.report.sections.formula import formula_sections
from metafs.report.sections.manuscript import manuscript
from metafs_plugins.optimizers.climb import Climb

QUICK = {"size": 3, "budget": 20, "n_jobs": 1, "validation.folds": 3, "validation.repeats": 1}


def cohort(target):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(8 + rng.normal(size=(90, 30)), columns=[f"G{number}" for number in range(30)])
    signal = table["G0"] - table["G1"]
    outcomes = {
        "classes": {"diagnosis": np.where(signal > 0, "tumour", "normal")},
        "continuous": {"response": signal + rng.normal(size=90)},
        "survival": {"os_months": rng.exponential(20 * np.exp(-signal)), "os_event": (rng.random(90) < 0.7) * 1},
    }
    return table.assign(age=rng.integers(40, 80, 90), **outcomes[target])


def saved(folder, target, **keys):
    label = {"label": "response"} if target == "continuous" else {}
    result = metafs.run(cohort(target), **QUICK | label | keys)
    result.save(folder)
    return result


def exported(folder, name):
    return list(csv.DictReader(io.StringIO((folder / "report_files" / name).read_text(encoding="utf-8"))))


def test_the_page_has_the_formula_and_the_predictive_values(tmp_path):
    result = saved(tmp_path, "classes", prevalence=0.05)
    page = write_report(tmp_path).read_text(encoding="utf-8")
    stored = pd.read_csv(tmp_path / "formula.csv", float_precision="round_trip")
    shown = {row["term"]: float(row["weight"]) for row in exported(tmp_path, "formula.csv")}
    assert [shown[gene] for gene in result.genes] == stored["weight"][stored["term"] == "gene"].tolist()
    measures = {row["Measure"]: float(row["Value"]) for row in exported(tmp_path, "measures.csv")}
    assert measures["Positive predictive value (%)"] == pytest.approx(100 * result.heldout.ppv.value)
    assert "a prevalence of 5%" in page and "the sum of weight x value" in page
    (tmp_path / "formula.csv").write_text("term,name,symbol,weight,how\ngene,G0,,heavy,\n")
    assert "no longer as the run wrote it" in formula_sections(tmp_path)[0].blocks[0].text


def test_a_survival_page_has_risk_groups_and_the_clinic(tmp_path):
    result = saved(tmp_path, "survival", covariates="age")
    write_report(tmp_path)
    steps, high = exported(tmp_path, "run-risk-groups.data.csv"), result.heldout.survival.risk_groups.high
    at_first = {row["Group"]: int(row["At risk"]) for row in reversed(steps)}
    assert at_first == {"high": sum(high), "low": len(high) - sum(high)}
    rivals = {row["Held out"]: float(row["Concordance"]) for row in exported(tmp_path, "rivals.csv")}
    assert rivals["genes and covariates"] == result.heldout.c_index.value > rivals["the covariates alone"]
    assert exported(tmp_path, "run-auc-by-time.data.csv") and exported(tmp_path, "run-random-genes.data.csv")
    assert not (tmp_path / "report_files" / "run-gap.svg").exists()  # the search's score has no covariates


def test_a_continuous_page_plots_each_sample(tmp_path):
    saved(tmp_path, "continuous")
    write_report(tmp_path)
    dots = pd.DataFrame(exported(tmp_path, "run-scatter.data.csv"))[["Measured", "Predicted"]].astype(float)
    assert sorted(dots["Measured"]) == pytest.approx(sorted(cohort("continuous")["response"]))
    assert dots.corr().iloc[0, 1] > 0.5


def test_a_sweep_ranks_each_target_by_its_own_measure(tmp_path):
    for target in "classes", "continuous", "survival":
        for optimizer in "climb", "random":
            saved(tmp_path / f"{target}-{optimizer}", target, optimizer=optimizer)
    page = write_report(tmp_path).read_text(encoding="utf-8")
    assert "3 groups" in page
    assert all(f"Ranked by held-out {title}." in page for title in ("balanced accuracy", "r", "concordance"))


def test_the_methods_paragraph_follows_the_record_and_cites_a_plugin():
    class Mine(Climb):
        """Climbs my way."""

        name = "mine"
        citation = "Author 2001, A title"

    result = metafs.run(cohort("classes"), **QUICK, optimizer=Mine(), ban="G5", seed=7)
    paragraph, *_, citations, _, _ = manuscript(result, has_formula=True).blocks
    expected = ["90 samples", "Climbs my way", "Author 2001", "20 evaluations", "not include G5", "3-fold", "seed 7"]
    assert all(words in paragraph.text for words in [*expected, str(result.heldout.headline)])
    assert ["optimizer=mine", Mine.citation] in citations.rows
