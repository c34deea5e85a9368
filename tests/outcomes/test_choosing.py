"""Which target a file and its keys select, and what is refused."""

import numpy as np
import pytest

from metafs import MetafsError, load
from metafs.task.covariates import Coding, Filling
from metafs.task.task import Task


@pytest.fixture
def table(make_cohort):
    return make_cohort(60, 30)


@pytest.mark.parametrize(
    ("time", "event", "words"),
    [
        ("os_months", "os_event", [0, 1]),
        ("OS.time", "OS", [0, 1]),
        ("Overall Survival (Months)", "Overall Survival Status", ["0:LIVING", "1:DECEASED"]),
        ("days_to_last_followup", "vital_status", ["Alive", "Dead"]),
        ("time_to_relapse", "relapse", ["no", "yes"]),
        ("t.dmfs", "e.dmfs", [0, 1]),
        ("OS", "OS_status", [0, 1]),
        ("survival", "status", [0, 1]),
        ("overall_survival", "death", ["no", "yes"]),
        ("follow_up_months", "outcome", ["alive", "dead"]),
        ("futime", "fustat", [0, 1]),
        ("time", "status", [0, 1]),
        ("Surv_time", "Surv_status", ["Alive", "Dead"]),
        ("PFS_MONTHS", "PFS_STATUS", ["0:CENSORED", "1:PROGRESSION"]),
        ("DFS_MONTHS", "DFS_STATUS", ["0:DiseaseFree", "1:Recurred/Progressed"]),
        ("rfs_time", "recurrence", [0, 1]),
        ("drfs_years", "drfs_event", [False, True]),
    ],
)
def test_follow_up_alone_is_survival(table, time, event, words):
    renamed = table.drop(columns=["stage", "os_months", "os_event"])
    data = load(renamed.assign(**{time: table.os_months, event: np.array(words)[table.os_event]}))
    assert data.target == "survival"
    assert data.outcome.tolist() == list(zip(table.os_event == 1, table.os_months, strict=True))
    assert len(data.genes) == 30


@pytest.mark.parametrize("event", ["cens", "censored", "alive", "vital_status"])
def test_a_flag_that_could_run_either_way_is_asked_about(table, event):
    with pytest.raises(MetafsError, match="event_value="):
        load(table.drop(columns="stage").rename(columns={"os_event": event}))


def test_follow_up_beside_classes_is_asked_about(table):
    with pytest.raises(MetafsError, match=r"follow-up \(os_months, os_event\), or stage.*time=.*label="):
        load(table)
    assert load(table, covariates="stage").target == load(table, time="os_months").target == "survival"
    assert load(table, label="stage").target == load(table.rename(columns={"stage": "class"})).target == "classes"
    assert load(table.drop(columns="stage").assign(label=table.os_event.map({0: "a", 1: "b"}))).target == "survival"
    assert "counts censored patients" in " ".join(load(table, label="os_event").notes)


def test_one_of_two_endpoints_is_found_from_either_column(table):
    both = table.assign(pfs_days=table.os_months * 9, pfs_event=1 - table.os_event)
    assert load(both, event="pfs_event").outcome_name == "pfs_days"
    assert load(both, time="os_months").outcome["event"].tolist() == (table.os_event == 1).tolist()


def test_patients_without_follow_up_are_counted_and_set_aside(table):
    table.loc[table.index[:3], "os_months"] = np.nan
    table.loc[table.index[5], "os_event"] = np.nan
    data = load(table, target="survival")
    assert "Set aside 4 samples with no follow-up" in " ".join(data.notes)
    assert data.outcome["time"].tolist() == table.dropna().os_months.tolist()
    assert set(load(table, target="survival", label="stage", classes="I").annotations.stage) == {"I"}


def test_numbers_are_continuous_unless_they_could_be_classes(table):
    data = load(table.assign(G7=np.exp(table.drug_response)), label="drug_response")
    assert (data.target, data.outcome.tolist()) == ("continuous", table.drug_response.tolist())
    assert "G7" not in data.genes
    scored = table.assign(pain=np.arange(60) % 6, subtype=np.arange(60) % 6)
    with pytest.raises(MetafsError, match="target=classes or target=continuous"):
        load(scored, label="pain")
    assert load(scored, label="subtype").target == "classes"
    for target in ("classes", "continuous"):
        assert load(scored, label="pain", target=target).target == target


@pytest.mark.parametrize(
    ("change", "keys", "message"),
    [
        ({"os_months": lambda t: t.os_months - 1}, {}, "negative times in os_months, for S0-"),
        ({"os_event": lambda t: t.os_event + 1}, {}, "holds 1, 2.*event_value="),
        ({"os_event": lambda t: (np.arange(60) < 3) * 1}, {}, "Too few events: 3 among 60"),
        ({"os_event": 1, "os_months": 5}, {"event_value": 1}, "No comparable pair"),
        ({}, {"label": "stage"}, "two outcomes"),
        ({}, {"target": "auto", "label": "os_months"}, "time of follow-up"),
        ({}, {"target": "continuous", "label": "stage"}, "not a finite number"),
        ({"arm": "A"}, {"covariates": "arm"}, "'arm' is constant"),
        ({}, {"covariates": "os_event"}, "is the outcome itself"),
        ({"pfs_days": range(60)}, {"event": "os_event", "covariates": "pfs_days"}, "it is follow-up"),
        ({}, {"covariates": "stag"}, "stage"),
        ({"ending": lambda t: t.os_event.map({0: "a", 1: "b"})}, {"covariates": "ending"}, "restates the outcome"),
        ({"span": lambda t: (t.os_months * 30).round()}, {"covariates": "age,span"}, "'span' restates the outcome"),
        ({"cause": lambda t: t.age.where(t.os_event == 1)}, {"covariates": "cause"}, "empty for exactly one outcome"),
        ({"age": lambda t: [">89", *range(59)]}, {"covariates": "age"}, "'>89', which is not a number"),
        ({"rank": lambda t: t.stage.str.len()}, {"target": "auto", "label": "stage", "covariates": "rank"}, "restates"),
    ],
)
def test_bad_input_names_its_cause(table, change, keys, message):
    with pytest.raises(MetafsError, match=message):
        Task.of(load(table.assign(**change), **{"target": "survival"} | keys)).target.check_learnable()


def test_covariates_are_filled_from_the_training_samples_only(table):
    table.loc[table.index[0], ["age", "stage"]] = None
    data = load(table, covariates="age,stage")
    coded = Task.of(data).covariates
    assert Coding.of(data).columns == ["age", "stage=I", "stage=II", "stage=III"]
    assert np.isnan(coded[0]).all()
    design = Filling.fit(coded[:30]).apply(coded, 60)
    assert not design[0].any()
    assert design[40, 0] == pytest.approx((table.age.iloc[40] - table.age[:30].mean()) / table.age[:30].std(ddof=0))
    with pytest.raises(MetafsError, match="holds IV, but the panel knows only I, II, III"):
        Coding.of(data).apply(table.assign(stage="IV"))


def test_cohorts_are_joined_in_one_unit_of_time(make_cohort):
    first, second = make_cohort(40, 30), make_cohort(40, 30, seed=1)
    in_years = second.assign(os_years=second.os_months / 12).drop(columns="os_months").rename(columns={"age": "Age"})
    data = load(cohorts={"a": first, "b": in_years}, covariates="age,stage")
    assert data.outcome["time"] == pytest.approx([*first.os_months, *second.os_months])
    assert Task.of(data).covariates[:, 0].tolist() == [*first.age, *second.age]
    with pytest.raises(MetafsError, match=r"different kinds of outcome \(a: survival, b: classes"):
        load(cohorts={"a": first.drop(columns="stage"), "b": second.drop(columns=["os_months", "os_event"])})
