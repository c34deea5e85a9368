"""The report's error rates under the null, and its time for many runs.

python benchmarks/report.py errors
python benchmarks/report.py scaling
"""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

import metafs
from metafs.report.build import write_report
from metafs.results import statistics
from metafs.results.result import RESULT
from metafs.task.class_measures import balanced_by_fold
from metafs.task.task import Task
from metafs.validation.resampling import Resampling


def errors_across(datasets: int, methods: int, trials: int) -> dict[str, float]:
    """How often equal methods are called different. Datasets differ in level and noise, and rounding makes ties."""
    rng = np.random.default_rng(datasets * methods)
    critical = statistics.critical_difference(methods, datasets)
    found = []
    for _ in range(trials):
        level, noise = rng.uniform(0.6, 0.9, (datasets, 1)), rng.uniform(0.01, 0.05, (datasets, 1))
        scores = np.minimum(level + noise * rng.standard_t(4, (datasets, methods)), 1).round(2)
        overall, contrasts = statistics.across_datasets(scores, shuffles=499)
        rejected = overall.p < statistics.ALPHA
        found.append([rejected, any(c.differs for c in contrasts), rejected and np.ptp(overall.ranks) >= critical])
    return dict(zip(("Friedman", "Wilcoxon-Holm", "diagram"), np.mean(found, axis=0).tolist(), strict=True))


def errors_within(samples: int, methods: int, repeats: int, trials: int) -> dict[str, float]:
    """Each method picks the best 5 of its own 50 genes, which all carry the same signal, for a nearest centroid."""
    rng = np.random.default_rng(samples * methods)
    y = (np.arange(samples) % 3 == 0).astype(int)
    splits = Resampling(repeats=repeats).splits(Task.from_arrays(np.zeros((samples, 1)), y), 0)
    truth = np.concatenate([y[split.test] for split in splits])
    fold = np.concatenate([np.full(len(split.test), split.number - 1) for split in splits])
    found = []
    for _ in range(trials):
        X = rng.normal(size=(methods, samples, 50)) + 0.9 * y[:, None] * (np.arange(50) < 5)
        correct = np.concatenate(
            [_centroid(X, y, split.train, split.test) == y[split.test] for split in splits], axis=1
        )
        by_fold = np.array([balanced_by_fold(row, truth, fold) for row in correct])
        corrected = any(contrast.differs for contrast in statistics.within_dataset(by_fold, 5))
        # With endless folds the correction vanishes, which leaves the plain paired t-test.
        found.append([corrected, any(contrast.differs for contrast in statistics.within_dataset(by_fold, 10**12))])
    return dict(zip(("corrected t", "plain t"), np.mean(found, axis=0).tolist(), strict=True))


def _centroid(X: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    low, high = (X[:, train[y[train] == code]].mean(axis=1, keepdims=True) for code in (0, 1))
    gap = high - low
    weights = np.where(np.abs(gap) >= np.sort(np.abs(gap))[..., [-5]], gap, 0)
    return ((X[:, test] - (low + high) / 2) * weights).sum(axis=2) > 0


def report_errors() -> None:
    for datasets, methods in (6, 2), (8, 5), (12, 3), (12, 10), (30, 5):
        print(f"{datasets} datasets, {methods} methods:", errors_across(datasets, methods, 4000), flush=True)
    for samples, methods, repeats in (30, 2, 2), (60, 2, 2), (60, 5, 2), (60, 2, 10), (200, 2, 2):
        print(f"{samples} samples, {methods} methods, 5 x {repeats}:", errors_within(samples, methods, repeats, 2000))


def copies(result: dict, datasets: int, methods: int, seeds: int) -> Iterator[dict]:
    """One real result, relabelled as every run of a sweep."""
    for dataset, method, seed in product(range(datasets), range(methods), range(seeds)):
        config = result["config"] | {"seed": seed, "max_genes": 50 + method}
        yield result | {
            "config": config,
            "dataset": result["dataset"] | {"name": f"d{dataset}", "checksum": str(dataset)},
        }


def report_scaling() -> None:
    result = metafs.run("colon").stored()
    shapes = [(1, 1, 1), (10, 10, 2), (10, 10, 20), (1, 200, 1), (1, 2000, 1), (50, 4, 1), (500, 4, 1)]
    for shape in shapes:
        with tempfile.TemporaryDirectory() as scratch:
            for number, copy in enumerate(copies(result, *shape)):
                Path(scratch, str(number)).mkdir()
                Path(scratch, str(number), RESULT).write_text(json.dumps(copy))
            started = time.process_time()
            megabytes = write_report(Path(scratch)).stat().st_size / 1e6
            seconds = time.process_time() - started
        print(f"datasets, methods, seeds {shape}: {np.prod(shape)} runs, {seconds:.1f} CPU s, {megabytes:.1f} MB")


if __name__ == "__main__":
    tasks = {"errors": report_errors, "scaling": report_scaling}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=tasks)
    tasks[parser.parse_args().task]()
