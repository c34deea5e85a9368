"""The command from start to exit. These rows read the wall clock, so they need an idle machine."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from statistics import median

import psutil
from sklearn.model_selection import cross_val_predict

from benchmarks.measure import Options, Row, distinct_subsets, duration, estimator_of, splits_of, timed, top_genes
from benchmarks.searches import BUDGET

SEARCHES = 11


def _run(arguments: list[str], repeats: int, succeeds: bool = True) -> tuple[float, float]:
    """The median seconds and the peak gigabytes, after a run that compiles and makes the store."""
    seconds, gigabytes = [], []
    environment = {key: value for key, value in os.environ.items() if not key.endswith("_NUM_THREADS")}
    environment["MLFLOW_DISABLE_TELEMETRY"] = "true"
    environment.pop("MLFLOW_TRACKING_URI", None)
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(repeats + 1):
            start = time.perf_counter()
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            with subprocess.Popen([sys.executable, *arguments], cwd=folder, env=environment, **quiet) as process:
                gigabytes.append(_peak_gigabytes(process))
            seconds.append(time.perf_counter() - start)
            if (process.returncode == 0) != succeeds:
                raise SystemExit(f"python {' '.join(arguments)} ended with status {process.returncode}.")
    return median(seconds[1:]), max(gigabytes[1:])


def _peak_gigabytes(process: subprocess.Popen[bytes]) -> float:
    """Waits for the process, and returns the most resident memory that it and its children held together."""
    peak, root = 0, psutil.Process(process.pid)
    while True:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(member.memory_info().rss for member in [root, *root.children(recursive=True)]))
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(0.01)
            return peak / 1e9


def command_rows(options: Options) -> Iterator[Row]:
    seconds, gigabytes = _run(["-m", "metafs", "optimizer=daco", "classifier=knn"], 3)
    X, y = top_genes("colon", 100)
    estimator, splits = estimator_of("knn", y), splits_of(10, y)
    masks = distinct_subsets(50, X.shape[1], 10)
    each = median(timed(cross_val_predict, estimator, X[:, mask], y, cv=splits)[0] for mask in masks)
    theirs = each * SEARCHES * BUDGET
    work = "`metafs optimizer=daco classifier=knn`"
    detail = f"{duration(seconds)} against {SEARCHES * BUDGET:,} evaluations of {duration(each)}"
    yield Row(work, theirs / seconds, 150, detail)
    yield Row(f"{work}, memory", gigabytes, 1, "all its processes together", "GB")


def startup_rows(options: Options) -> Iterator[Row]:
    imports, _ = _run(["-c", "import sklearn, mlflow"], 3)
    for argument in "--help", "list", "optimiser=daco":
        seconds, _ = _run(["-m", "metafs", argument], 5, succeeds="=" not in argument)
        detail = f"{duration(seconds)}, of {duration(imports)} to import scikit-learn and MLflow"
        yield Row(f"`metafs {argument}`", 100 * seconds / imports, 25, detail, "%")
