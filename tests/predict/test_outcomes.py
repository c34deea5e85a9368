"""Panels for survival and continuous outcomes."""

import numpy as np
import pandas as pd
import pytest

import metafs
from metafs.cli.predict import main
from metafs.errors import MetafsError

GENES = [f"G{number}" for number in range(40)]


def patients(seed, count=300):
    """Two genes and the stage set the hazard and the response."""
    rng = np.random.default_rng(seed)
    X = np.random.default_rng(99).uniform(6, 12, 40) + rng.normal(size=(count, 40))
    table = pd.DataFrame(X, pd.Index([f"P{seed}-{i}" for i in range(count)], name="sample"), GENES)
    stage = rng.choice(["I", "III"], count)
    risk = table["G0"] - table["G1"] + 1.5 * (stage == "III")
    risk -= risk.mean()
    time, end = rng.exponential(20 * np.exp(-risk)), rng.uniform(20, 80, count)
    outcomes = {"months": np.minimum(time, end), "died": (time < end) * 1, "ic50": risk + rng.normal(0, 0.5, count)}
    return table.assign(stage=stage, **outcomes)


def trained(**keys):
    return metafs.run(patients(0), size=2, validation="none", n_jobs=1, progress=False, exclude="ic50", **keys)


@pytest.fixture(scope="module")
def survival():
    return trained(time="months", event="died", covariates="stage")


def test_survival_gives_risk_group_and_a_calibrated_chance(survival, tmp_path, capsys):
    survival.save(tmp_path)
    new = patients(1, 600)
    new.to_csv(tmp_path / "new.csv")
    main([str(tmp_path), str(tmp_path / "new.csv"), "at=12"])
    table = pd.read_csv(tmp_path / "predictions-new.csv")
    assert list(table) == ["sample", "risk", "group", "survival_at_12", "event", "time", "note"]
    alive = (new["months"] > 12).to_numpy()  # nobody is censored so early
    for _, group in table.groupby("group"):
        assert group["survival_at_12"].mean() == pytest.approx(alive[group.index].mean(), abs=0.08)
    assert "On 600 samples of known outcome" in capsys.readouterr().out
    assert survival.panel.predict(new).attrs["figures"]["c_index"]["value"] > 0.75
    reversed_ = new.assign(
        G0=new["G1"] - new["G1"].mean() + new["G0"].mean(), G1=new["G0"] - new["G0"].mean() + new["G1"].mean()
    )
    assert survival.panel.predict(reversed_).attrs["figures"]["c_index"]["value"] < 0.45


def test_covariates_are_needed_and_may_have_gaps(survival):
    one = patients(1).iloc[[0]][survival.genes]
    early, late = (survival.panel.predict(one.assign(stage=stage))["risk"][0] for stage in ("I", "iii"))
    assert late - early == pytest.approx(1.5, abs=0.5)
    with pytest.warns(UserWarning, match="missing covariates"):
        assert early < survival.panel.predict(one.assign(stage=None))["risk"][0] < late
    for table, keys, message in [
        (one, {}, "stage"),
        (one.assign(stage="IV"), {}, "knows only I, III"),
        (one.assign(stage="I"), {"at": 500}, "outside the training follow-up"),
        (one.assign(stage="I"), {"prevalence": 0.1}, "two classes"),
    ]:
        with pytest.raises(MetafsError, match=message):
            survival.panel.predict(table, **keys)


def test_a_continuous_value_is_predicted_in_its_unit():
    panel, new = trained(label="ic50", covariates="stage").panel, patients(1)
    table = panel.predict(new)
    assert list(table) == ["sample", "predicted", "label", "note"]
    assert np.std(table["predicted"] - table["label"]) < 0.7
    assert table.attrs["figures"]["r"]["value"] == pytest.approx(np.corrcoef(table["predicted"], new["ic50"])[0, 1])
    assert panel.predict(new.rename(columns={"ic50": "dose"}), label="dose").attrs["figures"] == table.attrs["figures"]
