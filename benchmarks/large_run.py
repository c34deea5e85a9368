"""One default nested run on a large simulated cohort: prints its CPU seconds, peak memory and accuracy as JSON.

`large_cohorts.py` starts this with each release's Python, so it imports nothing else from this folder.
"""

import json
import re
import sys
import time
from pathlib import Path

import numpy as np

import metafs

# samples, genes, classes
SHAPES = {"counts": (1000, 60_000, 2), "methylation": (200, 450_000, 2), "classes": (10_000, 20_000, 30)}
MARKERS_A_CLASS = 20


def simulated(kind: str, samples: int, genes: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Filled row by row, so that making the matrix takes no more memory than holding it."""
    rng = np.random.default_rng(0)
    y = rng.permutation(samples) % classes
    centres = np.tile(rng.normal(3, 3, genes), (classes, 1))
    for centre in centres:
        centre[rng.choice(genes, MARKERS_A_CLASS, replace=False)] += 1
    X = np.empty((samples, genes))
    for row, code in zip(X, y, strict=True):
        logs = centres[code] + rng.normal(0, 0.7, genes)
        if kind == "methylation":
            row[:] = 1 / (1 + np.exp(3 - logs))
        else:
            row[:] = rng.poisson(2 ** (logs + rng.normal(0, 0.5)))
    return X, y


def accuracy_of(data: metafs.Dataset, n_jobs: int) -> float:
    if hasattr(metafs, "run"):
        return metafs.run(data, n_jobs=n_jobs, progress=False).heldout.balanced_accuracy.value
    # The release that the speed-ups are measured against has no `metafs.run`.
    from metafs.core.analysis import analyse
    from metafs.core.settings import Recipe, Validation
    from metafs.record.result import describe

    analysis = analyse(Recipe.from_config({}), Validation(), data.X, data.y, None, n_jobs)
    return describe(analysis, data)["heldout"]["balanced_accuracy"]


def dataset_of(kind: str, samples: int, genes: int, classes: int) -> metafs.Dataset:
    X, y = simulated(kind, samples, genes, classes)
    scale = {"scale": "fractions" if kind == "methylation" else "counts"} if hasattr(metafs, "run") else {}
    names = np.char.add("G", np.arange(genes).astype("U6")), np.char.add("S", np.arange(samples).astype("U6"))
    return metafs.Dataset(kind, X, y.astype("U2"), *names, **scale)


def main(source: str, n_jobs: int) -> None:
    kind = source if source in SHAPES else "counts"
    accuracy_of(dataset_of(kind, 300, 3000, SHAPES[kind][2]), 1)  # imports and compiling are not timed
    data = dataset_of(source, *SHAPES[source]) if source in SHAPES else metafs.load(source, label="type")
    start = time.process_time()
    accuracy = accuracy_of(data, n_jobs)
    # The peak that getrusage reports starts from the parent's.
    peak = 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
    print(json.dumps({"seconds": time.process_time() - start, "peak": peak, "accuracy": accuracy}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
