import csv
import io
import json
import math
from dataclasses import replace

import numpy as np
import pytest

from metafs.data import Dataset
from metafs.errors import MetafsError
from metafs.search.formula import Formula
from metafs.search.formula_table import formula_csv
from metafs.search.recipe import Recipe
from metafs.search.student import Student
from metafs.search.training import Training
from metafs.task.keys import TaskKeys
from metafs.task.task import Task


def cohort(scale, samples=160, genes=60, classes=2, shift=2.0, markers=6, seed=0):
    """Markers that are all raised, among genes of any brightness. Counts have many zeros and uneven depth."""
    rng = np.random.default_rng(seed)
    y = np.arange(samples) % classes
    logs = rng.normal(0, 0.7, (samples, genes)) + np.linspace(-1, 11, genes)[rng.permutation(genes)]
    logs[:, :2] += 0.5 - logs[:, :2].mean(axis=0)
    for marker in range(markers):
        logs[:, marker] += shift * (1 + (marker < 2)) * (y == classes - 1 - marker % max(classes - 1, 1))
    X = {
        "log2": lambda: logs,
        "counts": lambda: rng.poisson(2**logs * rng.lognormal(0, 0.5, (samples, 1))).astype(float),
        "zscores": lambda: (2**logs - np.mean(2**logs, axis=0)) / np.std(2**logs, axis=0),
    }[scale]()
    names = np.char.add("g", np.arange(genes).astype(str))
    return Dataset("made", X, np.char.add("c", y.astype(str)), names, np.arange(samples).astype(str), scale=scale)


def trained(data, rows=60, keys=None, covariates=None, **config):
    task = replace(Task.of(data, TaskKeys(**keys or {})), covariates=covariates)
    training = Training(Recipe.from_config({"budget": 500} | config), task.take(np.arange(rows)))
    return training.model(training.select().places)


def as_a_spreadsheet(text, sample):
    """Each score less its cut-off, and the scores, by the steps that the file gives and nothing else."""
    rows = list(csv.DictReader(io.StringIO(text)))
    genes = [row for row in rows if row["term"] == "gene"]
    value = {row["name"]: sample[row["name"]] for row in rows if row["term"] in ("gene", "covariate")}
    if "floor_share" in rows[0]:
        gaps = [math.log2(value[g["name"]]) - float(g["typical"]) for g in genes if value[g["name"]] > 0]
        for gene in genes:
            if math.isnan(value[gene["name"]]):
                value[gene["name"]] = 2 ** (float(gene["typical"]) + sum(gaps) / len(gaps))
        floor = sum(float(gene["floor_share"]) * value[gene["name"]] for gene in genes)
        value |= {gene["name"]: math.log2(max(value[gene["name"]], floor)) for gene in genes}
    else:
        for gene in genes:
            x, y = ([float(gene[f"{axis}{point}"]) for point in range(1, 8)] for axis in "xy")
            own = value[gene["name"]]
            value[gene["name"]] = np.interp(float(gene["typical"]) if math.isnan(own) else own, x, y)
    columns = [name for name in rows[0] if name.startswith("weight")]
    term = {row["term"]: row for row in rows}
    scores = [
        float(term["intercept"][column])
        + sum(float(row[column]) * value[row["name"]] for row in rows if row["name"] in value)
        for column in columns
    ]
    return np.subtract(scores, [float(term["cutoff"][column]) for column in columns]), np.array(scores)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("scale", ["counts", "zscores"])
def test_the_file_alone_gives_the_calls_and_probabilities(scale, classes):
    data = cohort(scale, classes=classes)
    age = np.random.default_rng(1).normal(60, 10, (160, 1)) + 8 * (data.y == "c0")[:, None]
    formula = trained(data, rows=61, covariates=age, size=5)
    new = data.X[61:, formula.columns]
    new[::7, 1] = np.nan
    genes = data.genes[formula.columns].tolist()
    text, answers = formula_csv(formula, genes, [""] * 5, ["age"]), formula.predict(new, age[61:])
    assert scale != "counts" or (new == 0).any()
    for values, years, call, chances in zip(new, age[61:, 0], answers.calls, answers.scores, strict=True):
        margins, scores = as_a_spreadsheet(text, dict(zip(genes, values, strict=True)) | {"age": years})
        if classes == 2:
            assert (call, chances[1]) == (margins[0] > 0, pytest.approx(1 / (1 + math.exp(-scores[0]))))
        else:
            assert (call, chances) == (margins.argmax(), pytest.approx(np.exp(scores) / np.exp(scores).sum()))
    assert np.mean(np.char.add("c", answers.calls.astype(str)) == data.y[61:]) > 0.85


def test_no_common_factor_or_platform_changes_an_answer():
    data = cohort("counts")
    formula = trained(data, size=6, keys={"require": "g0,g1"})
    counts = data.X[60:, formula.columns]
    assert formula.portable and np.array_equal(formula.needs, formula.columns) and (counts == 0).sum() > 10
    factors, expected = np.random.default_rng(0).lognormal(0, 2, (100, 1)), formula.predict(counts).scores
    with np.errstate(divide="ignore"):
        cycles = np.minimum(30 - np.log2(counts * factors.clip(0.1, 10)), 40)
    assert formula.predict(counts * factors).scores == pytest.approx(expected)
    assert formula.answer(formula.levels(cycles, "ct")).scores == pytest.approx(expected)


def test_a_sample_with_nothing_detected_is_taken_as_typical():
    formula = trained(cohort("log2"), size=4)
    empty = formula.answer(formula.levels(np.array([[0.0] * 4, [np.nan] * 4]), "counts")).scores
    assert empty == pytest.approx(np.full((2, 2), 0.5), abs=0.05)


@pytest.mark.parametrize(("scale", "size", "cause"), [("log2", 1, "a single gene"), ("zscores", 4, "z-scores")])
def test_a_formula_says_why_it_is_not_portable(scale, size, cause):
    data = cohort(scale)
    formula = trained(data, size=size)
    assert not formula.portable and cause in formula.why_not_portable()
    assert np.mean(formula.predict(data.X[60:, formula.needs]).calls == np.arange(100) % 2) > 0.9


@pytest.mark.parametrize("scale", ["log2", "zscores"])
def test_json_keeps_the_answers_and_damage_is_noticed(scale):
    data = cohort(scale)
    formula = trained(data)
    stored, new = json.loads(json.dumps(formula.stored(), allow_nan=False)), data.X[60:, formula.needs]
    assert np.array_equal(Formula.from_stored(stored).predict(new).scores, formula.predict(new).scores)
    with pytest.raises(ValueError, match="do not agree"):
        Formula.from_stored(stored | {"weights": stored["weights"][1:]})


def test_calls_on_noise_are_not_sure():
    sure = []
    for seed in range(12):
        data = cohort("log2", samples=140, genes=1000, markers=0, seed=seed)
        formula = trained(data, rows=40, size=12)
        sure.append(np.mean(formula.predict(data.X[40:, formula.needs]).scores.max(axis=1) > 0.9))
    assert np.mean(sure) < 0.03


def test_probabilities_come_true_at_the_training_prevalence():
    stated, truth = [], []
    for seed in range(5):
        data = cohort("log2", samples=2000, classes=4, shift=0.35, markers=18, seed=seed)
        formula = trained(replace(data, y=np.where(data.y == "c3", "case", "ctrl")), rows=400)
        assert formula.link.shares == [0.25, 0.75]
        stated.append(formula.predict(data.X[400:, formula.needs]).scores[:, 0])
        truth.append(data.y[400:] == "c3")
    stated, truth = np.concatenate(stated), np.concatenate(truth)
    for low, high in (0, 0.1), (0.1, 0.4), (0.4, 1):
        inside = (low <= stated) & (stated < high)
        assert stated[inside].mean() == pytest.approx(truth[inside].mean(), abs=0.05)


@pytest.mark.parametrize(("key", "truth"), [("sensitivity", 1), ("specificity", 0)])
def test_the_cutoff_gives_new_samples_the_wanted_share(key, truth):
    reached = []
    for seed in range(8):
        data = cohort("log2", samples=700, shift=0.3, seed=seed)
        formula, plain = trained(data, rows=100, keys={key: 0.95}), trained(data, rows=100)
        new = data.X[100 + truth :: 2, formula.needs]
        assert np.array_equal(plain.with_cutoff(**{key: 0.95}).predict(new).calls, formula.predict(new).calls)
        reached.append([np.mean(model.predict(new).calls == truth) for model in (formula, plain)])
    aimed, balanced = np.mean(reached, axis=0)
    assert aimed == pytest.approx(0.95, abs=0.03) and balanced < 0.85


@pytest.mark.parametrize(
    ("classes", "keys", "config", "cause"),
    [
        (2, {"sensitivity": 0.9, "specificity": 0.9}, {}, "cannot set both"),
        (3, {"sensitivity": 0.9}, {}, "two classes"),
        (2, {"sensitivity": 0.9}, {"classifier": "knn"}, "classifier=knn gives none"),
    ],
)
def test_a_cutoff_that_cannot_be_set_is_refused(classes, keys, config, cause):
    with pytest.raises(MetafsError, match=cause):
        trained(cohort("log2", classes=classes), keys=keys, **config)


@pytest.mark.parametrize("scale", ["log2", "zscores"])
@pytest.mark.parametrize(("samples", "genes"), [(12, 30), (40, 3000)])
def test_a_lone_marker_is_kept_with_few_others(scale, samples, genes):
    sizes = []
    for seed in range(8):
        data = cohort("log2", samples=samples, genes=genes, markers=1, seed=seed)
        if scale == "zscores":
            data = replace(data, X=(data.X - data.X.mean(axis=0)) / data.X.std(axis=0), scale=scale)
        formula = trained(data, rows=samples)
        assert formula.columns[np.abs(formula.weights[:, 0]).argmax()] == 0 or len(formula.columns) == 2
        assert 0 in formula.columns
        sizes.append(len(formula.columns))
    assert np.median(sizes) <= 3


def test_the_size_grows_with_the_signal_up_to_max_genes():
    data = cohort("log2", samples=400, genes=200, shift=0.25, markers=80)
    sizes = [len(trained(data, rows=400, max_genes=most).columns) for most in (5, None, 30)]
    assert sizes[0] == 5 and 10 <= sizes[1] <= 12 < sizes[2] <= 30


def test_markers_that_fill_the_candidates_get_a_steady_gene_to_be_compared_with():
    data = cohort("log2", genes=1000, markers=0)
    data.X[:, :220] += 2.0 * (data.y == "c1")[:, None]
    formula = trained(data, size=4, budget=5000)
    assert formula.columns.max() >= 220
    assert np.mean(formula.predict(data.X[60:, formula.needs]).calls == np.arange(100) % 2) > 0.85


@pytest.mark.parametrize("detected", [0, 3])
def test_a_silent_gene_does_not_pass_for_a_steady_one(detected):
    rng, data = np.random.default_rng(0), cohort("counts", genes=300)
    X = rng.poisson(0.05, data.X.shape).astype(float)
    X[:, 0] = rng.poisson(6 * (data.y == "c1"))
    X[:, 1 : 1 + detected] = rng.poisson(20 * rng.lognormal(0, 0.3, (160, detected)))
    formula = trained(replace(data, X=X), size=2, budget=5000)
    assert formula.portable if detected else "no gene is detected" in formula.why_not_portable()
    assert np.mean(formula.predict(X[60:, formula.needs]).calls == np.arange(100) % 2) > 0.9


def test_a_filter_alone_is_not_undone_by_markers_that_all_rise():
    data = cohort("log2", markers=12)
    formula = trained(data, optimizer="none", max_genes=2)
    assert np.mean(formula.predict(data.X[60:, formula.needs]).calls == np.arange(100) % 2) > 0.95


@pytest.mark.parametrize("scale", ["log2", "zscores"])
def test_an_outlying_sample_is_not_learnt_from(scale):
    data = cohort(scale)
    noisy = data.X.copy()
    noisy[5] += np.random.default_rng(0).normal(0, 6, 60)
    recipe, task = Recipe.from_config({"budget": 100}), Task.of(data)
    spoilt = Training(recipe, Task.of(replace(data, X=noisy))).select()
    assert np.array_equal(spoilt.columns, Training(recipe, task.take(np.delete(np.arange(160), 5))).select().columns)
    assert len(spoilt.adaptations) == 1 and "sample 5 " in spoilt.adaptations[0]


def test_a_rare_class_that_differs_in_every_gene_is_kept():
    data = cohort("log2")
    rare = np.arange(160) < 8
    data = replace(data, X=data.X + rare[:, None] * np.random.default_rng(0).normal(0, 4, 60), y=rare.astype(str))
    assert len(Training(Recipe.from_config({}), Task.of(data)).task) == 160


def test_wild_training_values_cost_a_curved_formula_little():
    data = cohort("zscores", shift=0.8)
    wild = data.X + 1000 * (np.random.default_rng(0).random(data.X.shape) < 0.02)
    right = []
    for X in data.X, wild:
        formula = trained(replace(data, X=X), size=6)
        right.append(np.mean(formula.predict(data.X[60:, formula.needs]).calls == np.arange(100) % 2))
    assert right[1] > right[0] - 0.05 > 0.8


@pytest.mark.parametrize("balanced", [True, False])
@pytest.mark.parametrize("rows", [30, 4])
def test_the_student_agrees_with_plain_least_squares(balanced, rows):
    rng = np.random.default_rng(0)
    values, scores, taught = rng.normal(size=(rows, 12)), rng.normal(size=(rows, 3)), rng.normal(size=(12, 3))
    penalties, balance = rng.uniform(1, 3, 12), rng.uniform(1, 2, 12)
    student = Student(values, scores, taught, penalties, balance if balanced else None)
    design = np.vstack([values, np.diag(np.sqrt(penalties))])
    wanted = np.vstack([scores, np.sqrt(penalties)[:, None] * taught])

    def fit(places):
        free = np.linalg.svd(balance[None, places])[2][1:].T if balanced and len(places) > 1 else np.eye(len(places))
        weights = free @ np.linalg.lstsq(design[:, places] @ free, wanted, rcond=None)[0]
        return weights, 1 - np.sum((wanted - design[:, places] @ weights) ** 2) / np.sum(wanted**2)

    order = student.forward(7, np.array([4]))
    for size in range(1, 8):
        places = order[:size]
        assert student.weights(places) == pytest.approx(fit(places)[0])
        assert student.explained(np.isin(np.arange(12), places)[None])[0] == pytest.approx(fit(places)[1])
        others = [fit([*places[:-1], gene])[1] for gene in range(12) if gene not in places[:-1]]
        assert size == 1 or fit(places)[1] == pytest.approx(max(others))


def test_large_subsets_that_share_most_genes_score_as_each_does_alone():
    rng = np.random.default_rng(0)
    values, scores, taught = rng.normal(size=(90, 60)), rng.normal(size=(90, 3)), rng.normal(size=(60, 3))
    student = Student(values, scores, taught, rng.uniform(1, 3, 60), rng.uniform(1, 2, 60))
    masks = (np.arange(60) < 40) ^ (rng.random((5, 60)) < 0.03)
    beside_one_gene = student.explained(np.vstack([masks, np.arange(60) == 59]))[:-1]
    assert student.explained(masks) == pytest.approx(beside_one_gene)
    assert student.forward(40, np.array([4]))[:20].tolist() == student.forward(20, np.array([4])).tolist()
