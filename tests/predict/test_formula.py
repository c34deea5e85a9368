"""The default panel on other scales and platforms."""

import json

import numpy as np
import pandas as pd
import pytest

import metafs
from metafs.cli.predict import main
from metafs.errors import MetafsError
from metafs.results.panel import Panel

TWO = {"normal": 30, "tumour": 20}
SCALES = {
    "log2": lambda X: X,
    "shifted": lambda X: X - 9,
    "raw": lambda X: 2**X,
    "faint": lambda X: 2**X / 1000,
    "counts": lambda X: (2**X * 40).round(),
}


def trained(table, **keys):
    return metafs.run(table, size=6, n_jobs=1, progress=False, **{"validation": "none"} | keys)


def on(table, change):
    return change(table.drop(columns="label")).assign(label=table["label"])


@pytest.fixture(scope="module")
def result(simulate):
    return trained(simulate(TWO), validation={"folds": 3, "repeats": 1})


@pytest.fixture(scope="module")
def new(simulate):
    return simulate(TWO, 1, "N")


@pytest.mark.parametrize("then", ["log2", "counts"])
def test_its_own_genes_give_the_same_answers_on_any_scale_alone_or_together(simulate, new, then):
    panel = trained(on(simulate(TWO), SCALES[then])).panel
    expected = panel.predict(new)
    assert (expected["predicted"] == expected["label"]).all()
    for change in SCALES.values():
        values = on(new, change)
        for rows, table in ((slice(None), values), (slice(None), values[panel.genes]), ([40], values[panel.genes])):
            found = panel.predict(table.iloc[rows])["probability_tumour"]
            np.testing.assert_allclose(found, expected["probability_tumour"].iloc[rows], atol=1e-3)


def test_the_saved_formula_has_no_training_values_and_knows_its_samples(simulate, result, new, tmp_path):
    result.save(tmp_path)
    assert all(gene in (tmp_path / "formula.csv").read_text() for gene in result.genes)
    assert "X" not in json.loads((tmp_path / "panel.json").read_text())["model"]
    loaded = Panel.load(tmp_path / "panel.json")
    pd.testing.assert_frame_equal(loaded.predict(new), result.panel.predict(new))
    mixed = pd.concat([simulate(TWO).round(3).rename(index=str.lower), simulate(TWO, 1)])
    notes = loaded.predict(on(mixed, SCALES["raw"]))["note"]
    assert (notes == "training sample").tolist() == [True] * 50 + [False] * 50


def test_cycles_need_their_key_and_then_give_the_same_calls(result, new, tmp_path):
    panel, cycles = result.panel, 35 - new[result.genes]
    for table in (cycles, cycles.iloc[[0]], cycles - 26):
        with pytest.raises(MetafsError, match=r"run against the panel's scale.*scale=ct"):
            panel.predict(table)
        found, expected = panel.predict(table, scale="ct"), panel.predict(new.loc[table.index])
        np.testing.assert_allclose(found["probability_tumour"], expected["probability_tumour"], atol=1e-6)
    result.save(tmp_path)
    cycles = cycles.astype(object)
    cycles.iloc[0, 0] = "Undetermined"
    cycles.to_csv(tmp_path / "plate.csv")
    main([str(tmp_path), str(tmp_path / "plate.csv")])
    table = pd.read_csv(tmp_path / "predictions-plate.csv")
    assert table["predicted"][1:].tolist() == new["label"][1:].tolist()
    assert table["note"][0] == "a gene was not detected, and took the floor"
    assert panel.predict(cycles.iloc[[0]])["predicted"][0] == table["predicted"][0]


def test_a_panel_from_cycles_reads_cycles_and_refuses_logs_without_their_key(simulate, new):
    panel = trained(on(simulate(TWO), lambda X: 35 - X), scale="ct").panel
    expected = panel.predict(on(new, lambda X: 33 - X))
    assert (expected["predicted"] == expected["label"]).all()
    with pytest.raises(MetafsError, match="scale=log2"):
        panel.predict(new)
    for found in (panel.predict(new, scale="log2"), panel.predict(on(new, SCALES["raw"]))):
        np.testing.assert_allclose(found["probability_tumour"], expected["probability_tumour"], atol=1e-6)


def test_probes_are_matched_by_symbol_and_the_strongest_is_taken(result, new):
    probes = pd.concat([new[result.genes].add_prefix("ILMN_1"), new[result.genes].add_prefix("ILMN_2") * 0 + 2], axis=1)
    platform = pd.DataFrame({"ID": probes.columns, "symbol": result.genes * 2})
    found = result.panel.predict(probes, platform=platform)
    np.testing.assert_allclose(found["probability_tumour"], result.panel.predict(new)["probability_tumour"])


def test_probabilities_and_predictive_values_follow_the_prevalence(result, new):
    usual, rare = (result.panel.predict(new[result.genes], prevalence=share) for share in (None, 0.01))
    assert usual.attrs["prevalence"] == {"normal": 0.6, "tumour": 0.4}
    odds = [table["probability_tumour"] / table["probability_normal"] for table in (usual, rare)]
    np.testing.assert_allclose(odds[1] / odds[0], (1 / 99) / (40 / 60))
    assert rare["predicted"].equals(usual["predicted"])
    found, missed = result.heldout.sensitivity.low, 1 - result.heldout.specificity.low
    assert rare.attrs["run_figures"]["ppv"]["low"] == pytest.approx(found / (found + 99 * missed))
    mislabelled = new.assign(label=["tumour"] * 5 + ["normal"] * 30 + ["tumour"] * 15)
    ppv = result.panel.predict(mislabelled, prevalence=0.1).attrs["figures"]["ppv"]["value"]
    assert ppv == pytest.approx(0.1 * 15 / 20 / (0.1 * 15 / 20 + 0.9 * 5 / 30))


def test_the_cutoff_can_be_moved(result, new):
    between = new[result.genes].iloc[[0]].to_numpy() * np.linspace(0, 1, 41)[:, None]
    between = pd.DataFrame(between + new[result.genes].iloc[[40]].to_numpy() * np.linspace(1, 0, 41)[:, None])
    between = between.set_axis(result.genes, axis=1)

    def tumours(**keys):
        return (result.panel.predict(between, **keys)["predicted"] == "tumour").sum()

    assert (
        tumours(sensitivity=0.5) < tumours() < tumours(specificity=0.5) == tumours(sensitivity=0.5, positive="normal")
    )


def test_a_new_platform_gets_classes_unless_the_cutoff_cannot_hold(result, new):
    weights = result.panel.formula.weights[:, 1]
    harmless = np.array([1, 1, -1, -1, 0, 0]) * 2.0
    harmless -= weights * (weights @ harmless) / (weights @ weights)
    found = result.panel.predict(new[result.genes] + harmless)
    assert (found.attrs["scale"], found["predicted"].tolist()) == ("new platform", new["label"].tolist())
    moved = (new[result.genes] + 5 * np.sign(weights)).assign(label=new["label"])
    with pytest.warns(UserWarning, match="cut-off will not hold"):
        found = result.panel.predict(moved, scale="log2")
    assert found["predicted"].isna().all()
    assert found.attrs["figures"]["auc"]["value"] == 1
    found = result.panel.predict(moved, scale="log2", reference=["N0", "N1", "N40", "N41"])
    assert found["predicted"].equals(found["label"])


def test_z_scores_fractions_and_a_stray_sample_get_no_class(result, new):
    with pytest.warns(UserWarning, match="z-scores"):
        assert result.panel.predict(on(new, lambda X: (X - X.mean()) / X.std()))["predicted"].isna().all()
    with pytest.warns(UserWarning, match="fractions"):
        assert result.panel.predict(on(new, lambda X: 1 / (1 + np.exp(8 - X))))["predicted"].isna().all()
    for nothing in (0, np.nan):
        with pytest.warns(UserWarning, match="N0: no answer"):
            assert result.panel.predict(new[result.genes].iloc[[0]] * nothing)["predicted"].isna().all()
    values = new[result.genes].copy()
    values.iloc[3] = 2 ** values.iloc[3]
    with pytest.warns(UserWarning, match="N3: no answer"):
        assert result.panel.predict(values)["predicted"].isna().tolist() == [row == 3 for row in range(50)]
