"""The figures and tests of a survival run, on simulated cohorts: python -m benchmarks.outcomes.calibration [COHORTS]

Genes share a few strong factors, as real ones do. That is the hard case, as every fold then picks much the same genes.
"""

import sys
from dataclasses import replace

import numpy as np

from benchmarks.markdown import table
from metafs.api import Pairs, survival_outcome
from metafs.search.recipe import Recipe
from metafs.search.training import Training
from metafs.task.survival import Survival
from metafs.task.survival_statistics import logrank, two_sided
from metafs.task.task import Task
from metafs.validation.judging import judge
from metafs.validation.nested import FoldResult
from metafs.validation.resampling import Resampling

PATIENTS, NEW_PATIENTS, GENES, FACTORS, MARKERS = 150, 1500, 100, 3, 6
RECIPE = Recipe.from_config({"size": 6, "budget": 100})


def cohort(seed: int, hazard_ratio: float | None, with_age: bool) -> Task:
    """Six genes follow a process with this hazard ratio for each standard deviation. None shuffles the follow-up."""
    rng, everyone = np.random.default_rng(seed), PATIENTS + NEW_PATIENTS
    process, age = rng.normal(size=(2, everyone))
    X = rng.normal(size=(everyone, FACTORS)) @ rng.normal(0, 0.5, (FACTORS, GENES)) + rng.normal(size=(everyone, GENES))
    X[:, :MARKERS] += np.outer(process, np.resize([1.5, -1.5], MARKERS))
    risk = np.log(hazard_ratio or 2) * process + 0.4 * age
    death, leaving = rng.exponential(np.exp(-risk)), rng.uniform(0, 3, everyone)
    y = survival_outcome(np.minimum(death, leaving).round(2), death < leaving)
    task = Task.from_arrays(X + np.linspace(6, 10, GENES), Survival(y if hazard_ratio else rng.permutation(y)))
    return replace(task, covariates=age[:, None]) if with_age else task


def validated(everyone: Task) -> tuple[Task, list[FoldResult], float]:
    """A run's outer folds, without the comparisons that are not under test, and their true C in new patients."""
    task, new = everyone.take(np.arange(PATIENTS)), everyone.take(np.arange(PATIENTS, len(everyone)))
    folds, risks = [], []
    for split in Resampling().splits(task, seed=0):
        training, held_out = Training(RECIPE, task.take(split.train), split.number), task.take(split.test)
        selection = training.select()
        model, clinical = training.model(selection.places), training.clinical_model()
        own, rival = (each.predict(held_out.values(each.needs), held_out.covariates) for each in (model, clinical))
        folds.append(FoldResult(split, selection, own, {"clinical": rival}))
        risks.append(model.predict(new.values(model.needs), new.covariates).scores[:, 0])
    return task, folds, float(Pairs(new.target.y).concordance(np.array(risks)).mean())


def figures(task: Task, folds: list[FoldResult], truth: float) -> dict[str, float]:
    heldout = judge(task, folds, [])
    groups, gain = heldout.survival.risk_groups, heldout.rivals["clinical"].gain
    plain_p = two_sided(logrank(np.array(groups.high), survival_outcome(groups.time, groups.event)))
    return {
        "mean C": heldout.c_index.value,
        "its interval covers": heldout.c_index.low <= truth <= heldout.c_index.high,
        "risk groups differ": groups.p is not None and groups.p < 0.05,
        "by a plain log-rank test": plain_p < 0.05,
        "gain differs from 0": gain.p < 0.05,
        "gain is above 0": gain.verdict == "better",
    }


if __name__ == "__main__":
    shuffled = int(sys.argv[1]) if len(sys.argv) > 1 else 500
    rows = []
    for hazard_ratio, with_age in ((None, False), (None, True), (1, True), (2, False), (2, True), (3, True)):
        cohorts = shuffled // 5 if hazard_ratio else shuffled
        found = [figures(*validated(cohort(seed, hazard_ratio, with_age))) for seed in range(cohorts)]
        means = {name: np.mean([each[name] for each in found]) for name in found[0]}
        title = (f"hazard ratio {hazard_ratio}" if hazard_ratio else "shuffled") + (", with age" if with_age else "")
        rows.append([title, str(cohorts), *(format(v, ".3f" if k == "mean C" else ".1%") for k, v in means.items())])
        print(rows[-1], file=sys.stderr, flush=True)
    print(table(["Follow-up", "Cohorts", *means], rows))
