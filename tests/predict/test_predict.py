import json

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import StandardScaler

from metafs.cli.predict import main
from metafs.errors import MetafsError
from metafs.results.panel import PANEL, Panel

TWO = {"normal": 20, "tumour": 20}


@pytest.mark.parametrize("classifier", ["ridge", "knn", "svm", "nb", "lda", "dt"])
@pytest.mark.parametrize("counts", [TWO, {**TWO, "cyst": 15}])
def test_answers_are_those_of_the_estimator(simulate, train, predict, classifier, counts):
    old, new = simulate(counts), simulate(counts, 1, "N")
    panel = train(old, classifier, preprocess={"genes": "standard", "samples": "none"})
    scaler = StandardScaler().fit(old[panel.genes])
    model = panel.model.estimator().fit(
        scaler.transform(old[panel.genes]), np.unique(old["label"], return_inverse=True)[1]
    )
    values = scaler.transform(new[panel.genes])
    rows, summary = predict(new)
    assert summary["warnings"] == []
    if classifier != "dt":  # its ties are broken by the seed
        assert [row["predicted"] for row in rows] == np.array(sorted(counts))[model.predict(values)].tolist()
    if classifier in ("knn", "nb", "lda"):
        assert [float(row["probability_tumour"]) for row in rows] == pytest.approx(model.predict_proba(values)[:, -1])
    assert summary["figures"]["accuracy"]["value"] == np.mean([row["predicted"] == row["label"] for row in rows])


@pytest.mark.parametrize("preprocess", [{}, {"samples": "center"}, {"samples": "standard"}])
def test_alone_reordered_and_among_extra_genes_as_in_a_batch(simulate, train, predict, preprocess):
    train(simulate(TWO), preprocess=preprocess)
    new = simulate(TWO, 1, "N").drop(columns="label")
    batch, _ = predict(new)
    assert predict(new.iloc[:, ::-1].assign(EXTRA=new["G9"] * 1.5))[0] == batch
    assert predict(new.T)[0] == batch
    assert predict(new.iloc[[25]])[0] == [batch[25]]


def test_only_the_panels_genes_are_needed(simulate, train, predict, tmp_path):
    train(simulate(TWO))
    new, panel = simulate(TWO, 1, "N").drop(columns="label"), Panel.load(tmp_path / PANEL)
    assert panel.needs == panel.genes
    assert predict(new[panel.genes].rename(columns=str.lower))[0] == predict(new)[0]
    with pytest.raises(MetafsError, match=f"1 of the panel's 4 genes: {panel.genes[2]}"):
        predict(new.drop(columns=panel.genes[2]))


def test_counts_need_five_more_genes_at_most_and_ignore_depth(simulate, train, predict):
    def counts(seed, depth):
        table = simulate(TWO, seed, f"D{seed}-")
        table.iloc[:, :120] = (2 ** table.iloc[:, :120] * depth).round()
        return table.assign(G100=0, G101=0)

    panel = train(counts(0, 1), "knn", preprocess={})
    assert len(panel.needs) <= len(panel.genes) + 5
    _, summary = predict(counts(1, 10)[[*panel.needs, "label"]])
    assert (summary["scale"], summary["figures"]["accuracy"]["value"]) == ("same", 1)
    assert predict(counts(1, 1)[panel.needs].iloc[[0]] * 0)[0][0]["predicted"] == ""
    with pytest.raises(MetafsError, match=f"reference genes.* lacks 1 of them: {panel.needs[-1]}"):
        predict(counts(1, 1).drop(columns=panel.needs[-1]))


def test_missing_values_are_noted_and_too_many_get_no_class(simulate, train, predict, tmp_path):
    train(simulate(TWO))
    new, genes = simulate(TWO, 1, "N"), Panel.load(tmp_path / PANEL).genes
    new.loc["N0", genes[0]] = new.loc["N1", genes[:3]] = np.nan
    rows, summary = predict(new)
    assert (rows[0]["predicted"], rows[1]["predicted"], summary["judged"]) == ("normal", "", 39)
    assert "replaced" in rows[0]["note"]


def test_training_samples_are_not_counted_as_new(simulate, train, predict):
    old = simulate(TWO)
    train(old, genes=8)
    assert predict(old.round(2))[1]["held_out"] is False
    assert predict(old.set_axis([f"renamed{i}" for i in range(40)]))[1]["held_out"] is False
    _, summary = predict(pd.concat([old, simulate({"normal": 4, "tumour": 5}, 1, "N")]))
    assert (summary["held_out"], summary["judged"]) == (True, 9)
    assert predict(simulate(TWO, 1))[1]["judged"] == 40  # the same names on other samples


def test_figures_follow_the_positive_class(simulate, train, predict):
    train(simulate(TWO))
    new = simulate(TWO, 1, "N")
    new.loc[["N0", "N1"], "label"], new.loc["N2", "label"] = "TUMOUR", "unheard of"
    _, summary = predict(new)
    figures = {name: figure["value"] for name, figure in summary["figures"].items()}
    assert (summary["positive"], figures["sensitivity"], figures["specificity"]) == ("tumour", 20 / 22, 1)
    assert predict(new, "positive=normal")[1]["figures"]["specificity"]["value"] == 20 / 22


def test_a_classifier_that_changed_is_reported(simulate, train, predict, tmp_path):
    train(simulate(TWO), {"name": "rf", "n_estimators": 10})
    assert predict(simulate(TWO, 1, "N"))[1]["warnings"] == []
    stored = json.loads((tmp_path / PANEL).read_text())
    (tmp_path / PANEL).write_text(json.dumps(stored | {"model": stored["model"] | {"seed": 5}}))
    assert "differs from the saved one" in predict(simulate(TWO, 1, "N"))[1]["warnings"][0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 99}, "newer metafs"),
        ({"model": {"X": "AAAA"}}, "damaged"),
        ({"outcome": {"classes": {"one": 40}}}, "damaged"),
        ({"model": {"classifier": {"name": "gone"}}}, "'gone'"),
    ],
)
def test_a_bad_panel_is_refused(simulate, train, predict, tmp_path, change, message):
    train(simulate(TWO))
    stored = json.loads((tmp_path / PANEL).read_text())
    stored |= {key: stored[key] | value if isinstance(value, dict) else value for key, value in change.items()}
    (tmp_path / PANEL).write_text(json.dumps(stored))
    with pytest.raises(MetafsError, match=message):
        predict(simulate(TWO, 1))


def test_the_command_line(simulate, train, predict, tmp_path, capsys):
    assert main(["--help"]) == 0
    assert "reference_class" in capsys.readouterr().out
    with pytest.raises(MetafsError, match="not a finished run"):
        main([str(tmp_path), "colon"])
    with pytest.raises(MetafsError, match="Did you mean 'label'"):
        main([str(tmp_path), "colon", "lable=x"])
    train(simulate(TWO))
    new = simulate(TWO, 1, "=N")
    assert predict(new)[0][0]["sample"] == "'=N0"
    new.to_csv(path := tmp_path / "mine.csv")
    with pytest.raises(MetafsError, match="overwrite"):
        main([str(tmp_path), str(path), f"out={path}"])
    main([str(tmp_path / PANEL), str(path)])
    assert (tmp_path / "predictions-mine.csv").exists()


def test_python_gives_the_commands_table_and_writes_nothing(simulate, train, predict, tmp_path):
    panel, new = train(simulate(TWO)), simulate(TWO, 1, "N")
    before = sorted(tmp_path.iterdir())
    table = panel.predict(new, positive="normal")
    assert sorted(tmp_path.iterdir()) == before
    _, summary = predict(new, "positive=normal")
    pd.testing.assert_frame_equal(table, pd.read_csv(tmp_path / "out.csv", keep_default_na=False), check_dtype=False)
    assert table.attrs["figures"] == summary["figures"]
    alone = panel.predict(new.iloc[30])
    assert alone.loc[0, ["sample", "predicted"]].tolist() == ["N30", "tumour"]
    with pytest.raises(MetafsError, match="Did you mean 'reference'"):
        panel.predict(new, references="N1")


def test_genes_match_as_other_tools_spell_them(simulate, train):
    def named(table, pattern):
        return table.rename(columns={f"G{number}": pattern.format(number) for number in range(120)})

    old, new = simulate(TWO), simulate(TWO, 1, "N")
    expected = train(old).predict(new)
    for then, now in [("ENSG{:011}.5", "ENSG{:011}.7"), ("HLA-{}", "HLA.{}"), ("ZQ{0}|{0}", "ZQ{}")]:
        panel = train(named(old, then))
        pd.testing.assert_frame_equal(panel.predict(named(new, now)), expected)
        pd.testing.assert_frame_equal(
            panel.predict(named(new, now).drop(columns="label").T), expected.drop(columns="label")
        )


def test_a_control_class_is_not_the_positive_one(simulate, train):
    def relabelled(table):
        return table.replace({"label": {"normal": "ctrl", "tumour": "case"}})

    assert train(relabelled(simulate(TWO))).predict(relabelled(simulate(TWO, 1, "N"))).attrs["positive"] == "case"
