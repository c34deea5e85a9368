import numpy as np
import pandas as pd
import pytest

from metafs.data import load
from metafs.errors import MetafsError
from metafs.results.panel import PANEL, Panel

TWO, SKEWED = {"normal": 20, "tumour": 20}, {"normal": 10, "tumour": 70}
OFFSETS = np.random.default_rng(5).normal(0, 3, 120)
CHANGES = {
    "shifted": lambda X: X + 3,
    "unlogged": lambda X: 2**X,
    "standardised": lambda X: (X - X.mean()) / X.std(),
    "other platform": lambda X: 1.6 * X + OFFSETS,
}


def changed(table, change):
    return change(table.drop(columns="label")).assign(label=table["label"])


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_another_scale_gets_scores_and_classes_only_once_aligned(simulate, train, predict, change):
    train(simulate(TWO), "knn")
    new = changed(simulate(SKEWED, 1, "N"), change)
    rows, summary = predict(new)
    assert {row["predicted"] for row in rows} == {""}
    assert "score_tumour" in rows[0]
    assert list(summary["figures"]) == ["auc"]
    assert summary["figures"]["auc"]["value"] > 0.95
    with pytest.raises(MetafsError, match="different scale"):
        predict(new.iloc[[40]])
    _, summary = predict(new, "reference=N0,N1,N2,N20,N21,N22")
    assert (summary["scale"], summary["judged"]) == ("aligned", 74)
    assert summary["figures"]["accuracy"]["value"] > 0.97


def test_only_the_references_labels_are_read(simulate, train, predict, tmp_path):
    train(simulate(TWO))
    new = changed(simulate(SKEWED, 1, "N"), CHANGES["shifted"])
    (tmp_path / "references.csv").write_text("sample;class\nN0;normal\n\nN1;Normal\nN2;normal\n")
    answers = [
        [(row["predicted"], row["score_tumour"]) for row in predict(table, *keys)[0]]
        for table, *keys in [
            (new, "reference=N0,N1,N2"),
            (new.drop(columns="label"), "reference=[N0,N1,N2]", "reference_class=normal"),
            (new.assign(label=new["label"].to_numpy()[::-1]), f"reference={tmp_path / 'references.csv'}"),
        ]
    ]
    assert answers[0] == answers[1] == answers[2]
    assert [answer for answer, _ in answers[0]] == new["label"].tolist()
    with pytest.raises(MetafsError, match="reference_class="):
        predict(new.drop(columns="label"), "reference=N0")
    with pytest.raises(MetafsError, match="reference sample or file 'N999'"):
        predict(new, "reference=N999")
    with pytest.raises(MetafsError, match="swapped"):
        predict(new.assign(label=new["label"].to_numpy()[::-1]), "reference=N0,N79")


@pytest.mark.parametrize("counts", [{"tumour": 200}, {"normal": 200}, {"tumour": 1}, SKEWED])
def test_no_class_mix_raises_an_alarm(simulate, train, predict, counts):
    train(simulate({"normal": 35, "tumour": 8}))
    rows, summary = predict(simulate(counts, 1, "N"))
    assert (summary["scale"], summary["warnings"]) == ("same", [])
    assert all(row["predicted"] for row in rows)


def test_one_foreign_sample_spares_the_others(simulate, train, predict):
    train(simulate(TWO))
    new = simulate(TWO, 1, "N")
    new.iloc[3, :120] = 2 ** new.iloc[3, :120].astype(float)
    assert [row["sample"] for row in predict(new)[0] if not row["predicted"]] == ["N3"]


def test_a_shift_towards_the_other_class_shows_in_the_other_genes(simulate, train, predict, tmp_path):
    train(simulate(TWO), genes=1)
    gene, old = Panel.load(tmp_path / PANEL).genes[0], simulate(TWO)
    gap = old.groupby("label")[gene].mean().diff().iloc[1]
    assert predict(changed(simulate({"normal": 20}, 1, "N"), lambda X: X + gap))[1]["scale"] == "different"


def test_golubs_test_set_is_classified_and_its_logs_are_not(shared, train, predict, tmp_path):
    data = load(shared / "benchmarks/Leukemia.arff")
    table = pd.DataFrame(data.X, pd.Index(data.samples, name="sample"), data.genes).assign(label=data.y)
    test = (pd.read_csv(shared / "benchmarks/Leukemia_split.csv")["split"] == "test").to_numpy()
    train(table[~test], genes=10)
    rows, summary = predict(table[test])
    assert (summary["warnings"], summary["judged"]) == ([], 34)
    assert summary["figures"]["accuracy"]["value"] > 0.85
    panel = table.loc[test, [*Panel.load(tmp_path / PANEL).genes, "label"]]
    for row in range(0, 34, 4):
        assert predict(panel.iloc[[row]])[0][0]["predicted"] == rows[row]["predicted"]
    assert predict(panel[panel["label"] == "AML"])[1]["scale"] == "same"
    with pytest.raises(MetafsError, match="look logged"):
        predict(changed(panel.iloc[[0]], lambda X: np.log2(X.clip(lower=1))))
