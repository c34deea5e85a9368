"""The default nested run on large simulated cohorts, beside an earlier release: CPU time, and peak memory.

python -m benchmarks.large_cohorts --before OLD/bin/python [counts methylation classes sparse]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.large_run import MARKERS_A_CLASS, SHAPES

SPARSE_SHAPE, SPARSE_CLASSES = (30_000, 20_000), 5
MANY_WORKERS = 8


def write_sparse(path: Path) -> None:
    """Single-cell counts, about 5% filled."""
    import anndata
    import pandas as pd
    from scipy import sparse

    rng, (cells, genes) = np.random.default_rng(0), SPARSE_SHAPE
    y = rng.integers(SPARSE_CLASSES, size=cells)
    means = np.tile(rng.lognormal(-3.9, 1.6, genes), (SPARSE_CLASSES, 1))
    for mean in means:
        mean[rng.choice(genes, MARKERS_A_CLASS, replace=False)] += 1
    blocks = [
        sparse.csr_matrix(rng.poisson(means[codes] * rng.lognormal(0, 0.3, (len(codes), 1))).astype(np.float32))
        for codes in np.array_split(y, 100)
    ]
    labels = pd.DataFrame({"type": pd.Categorical([f"T{code}" for code in y])}, index=np.arange(cells).astype(str))
    anndata.AnnData(sparse.vstack(blocks), obs=labels).write_h5ad(path)


def measured(python: str, source: str, n_jobs: int, folder: str) -> dict[str, float]:
    """In a process of its own, so that the peak is this run's."""
    is_ours = python == sys.executable
    environment = {name: value for name, value in os.environ.items() if is_ours or name != "PYTHONPATH"}
    command = [python, "-P", str(Path(__file__).resolve().with_name("large_run.py")), source, str(n_jobs)]
    printed = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, check=True).stdout
    return json.loads(printed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cohorts", nargs="*", default=[*SHAPES, "sparse"])
    parser.add_argument("--before", type=os.path.abspath, help="the Python of an environment with the earlier release")
    arguments = parser.parse_args()
    print(f"| Cohort | Before | Now | Speed-up | Peak, 1 worker | {MANY_WORKERS} workers | Allowed | Accuracy |")
    print("|---" * 8 + "|")
    for cohort in arguments.cohorts:
        with tempfile.TemporaryDirectory() as folder:
            source, before, allowed = cohort, None, 3e9
            if cohort == "sparse":
                source = str(Path(folder, "cells.h5ad"))
                write_sparse(Path(source))
            else:
                allowed = 0.5e9 + 12 * SHAPES[cohort][0] * SHAPES[cohort][1]
                before = arguments.before and measured(arguments.before, source, 1, folder)
            one, many = (measured(sys.executable, source, n_jobs, folder) for n_jobs in (1, MANY_WORKERS))
        cells = [
            f"{before['seconds']:.1f} s, {before['peak'] / 1e9:.1f} GB, {before['accuracy']:.1%}" if before else "",
            f"{one['seconds']:.1f} s",
            f"{before['seconds'] / one['seconds']:.1f}x" if before else "",
            *(f"{peak / 1e9:.2f} GB" for peak in (one["peak"], many["peak"], allowed)),
            f"{one['accuracy']:.1%}",
        ]
        print(f"| {cohort} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
