"""The figures and tests of a run, on simulated cohorts: python -m benchmarks.outcomes.calibration

Genes share a few strong factors, as real ones do. That is the hard case, as every fold then picks much the same genes.
"""

import sys
from dataclasses import replace

import numpy as np

from benchmarks.markdown import table
from metafs.api import Pairs, survival_outcome
from metafs.search.recipe import Recipe
from metafs.search.training import Training
from metafs.task.continuous import Continuous
from metafs.task.survival import Survival
from metafs.task.survival_statistics import logrank, two_sided
from metafs.task.task import Task
from metafs.validation.judging import judge
from metafs.validation.nested import FoldResult
from metafs.validation.resampling import Resampling

PATIENTS, NEW_PATIENTS, GENES, FACTORS, MARKERS = 150, 1500, 100, 3, 6
RECIPE = Recipe.from_config({"size": 6, "budget": 100})
# How many cohorts for each (hazard ratio, with age, continuous).
DESIGNS = {
    (None, False, False): 500,
    (None, True, False): 500,
    (1, True, False): 100,
    (2, False, False): 100,
    (2, True, False): 100,
    (3, True, False): 100,
    (None, True, True): 200,
    (3, True, True): 100,
}
COLUMNS = {
    "C or r": ".3f",
    "interval covers": ".1%",
    "AUC over time": ".3f",
    "R squared": ".3f",
    "risk groups reject": ".1%",
    "a plain log-rank test": ".1%",
    "gain": "+.3f",
    "gain rejects": ".1%",
}


def cohort(seed: int, hazard_ratio: float | None, with_age: bool, continuous: bool = False) -> Task:
    """Six genes follow a process with this hazard ratio for each standard deviation. None shuffles the outcome.

    The continuous outcome is minus the logarithm of the time of death, with no censoring.
    """
    rng, everyone = np.random.default_rng(seed), PATIENTS + NEW_PATIENTS
    process, age = rng.normal(size=(2, everyone))
    X = rng.normal(size=(everyone, FACTORS)) @ rng.normal(0, 0.5, (FACTORS, GENES)) + rng.normal(size=(everyone, GENES))
    X[:, :MARKERS] += np.outer(process, np.resize([1.5, -1.5], MARKERS))
    risk = np.log(hazard_ratio or 2) * process + 0.4 * age
    death, leaving = rng.exponential(np.exp(-risk)), rng.uniform(0, 3, everyone)
    y = survival_outcome(np.minimum(death, leaving).round(2), death < leaving)
    target = Continuous(-np.log(death)) if continuous else Survival(y)
    target = target if hazard_ratio else target.take(rng.permutation(everyone))
    task = Task.from_arrays(X + np.linspace(6, 10, GENES), target)
    return replace(task, covariates=age[:, None]) if with_age else task


def validated(everyone: Task) -> tuple[Task, list[FoldResult], float]:
    """A run's outer folds, without the comparisons that are not under test, and their true C or r in new patients."""
    task, new = everyone.take(np.arange(PATIENTS)), everyone.take(np.arange(PATIENTS, len(everyone)))
    folds, risks = [], []
    for split in Resampling().splits(task, seed=0):
        training, held_out = Training(RECIPE, task.take(split.train), split.number), task.take(split.test)
        selection = training.select()
        model, clinical = training.model(selection.places), training.clinical_model()
        own, rival = (each.predict(held_out.values(each.needs), held_out.covariates) for each in (model, clinical))
        folds.append(FoldResult(split, selection, own, {"clinical": rival}))
        risks.append(model.predict(new.values(model.needs), new.covariates).scores[:, 0])
    y = new.target.y
    truths = Pairs(y).concordance(np.array(risks)) if y.dtype.names else np.corrcoef(y, risks)[0, 1:]
    return task, folds, float(truths.mean())


def figures(task: Task, folds: list[FoldResult], truth: float) -> dict[str, float]:
    heldout = judge(task, folds, [])
    found = {
        "C or r": heldout.headline.value,
        "interval covers": heldout.headline.low <= truth <= heldout.headline.high,
    }
    if task.covariates is not None:
        gain = heldout.rivals["clinical"].gain
        found |= {"gain": gain.lead.value, "gain rejects": gain.p < 0.05}
    if heldout.survival is None:
        return found | {"R squared": heldout.r_squared.value}
    groups = heldout.survival.risk_groups
    plain_p = two_sided(logrank(np.array(groups.high), survival_outcome(groups.time, groups.event)))
    return found | {
        "AUC over time": np.mean([area for _, area, _, _ in heldout.survival.auc_by_time]),
        "risk groups reject": groups.p is not None and groups.p < 0.05,
        "a plain log-rank test": plain_p < 0.05,
    }


def row(design: tuple[float | None, bool, bool], found: list[dict[str, float]]) -> list[str]:
    hazard_ratio, with_age, continuous = design
    title = "continuous" if continuous else "survival"
    title += f", hazard ratio {hazard_ratio}" if hazard_ratio else ", shuffled"
    cells = [title + (", with age" if with_age else ""), str(len(found))]
    for name, spec in COLUMNS.items():
        cells.append(format(np.mean([each[name] for each in found]), spec) if name in found[0] else "")
    return cells


if __name__ == "__main__":
    rows = []
    for design, cohorts in DESIGNS.items():
        rows.append(row(design, [figures(*validated(cohort(seed, *design))) for seed in range(cohorts)]))
        print(rows[-1], file=sys.stderr, flush=True)
    print(table(["Outcome", "Cohorts", *COLUMNS], rows))
