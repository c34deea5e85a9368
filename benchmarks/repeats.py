"""Held-out accuracy on simulated repeats of one individual, and the cost of finding them.

python benchmarks/repeats.py [--cohorts 16]
"""

import argparse
import time
import tracemalloc
from contextlib import redirect_stdout
from dataclasses import dataclass
from io import StringIO

import numpy as np
import pandas as pd

import metafs
from metafs.data.groups import find_groups
from metafs.data.study import Study


@dataclass(frozen=True)
class Kind:
    title: str
    individuals: int = 24
    repeats: int = 2
    genes: int = 300
    alike: float = 0.8  # the share of a gene's variance that an individual's repeats share
    name: str = "S{row}"
    column: str | None = None
    counts: bool = False


_QUICK = {"budget": 300, "validation.repeats": 1, "n_jobs": 1}
KINDS = [
    Kind("`P07_rep2`, weakly alike", genes=60, alike=0.5, name="P{who:02}_rep{n}"),
    Kind("`T2_707`, weakly alike", genes=60, alike=0.5, name="T{n}_7{who:02}"),
    Kind("A column `origin`, weakly alike", genes=60, alike=0.5, column="x{who}"),
    Kind("TCGA barcodes in a sheet", genes=60, alike=0.5, column="TCGA-ZZ-Q0{who:02}-01{letter}"),
    Kind("Unmarked pairs"),
    Kind("Unmarked pairs, weakly alike", alike=0.4),
    Kind("Unmarked triplicates", individuals=16, repeats=3),
    Kind("Unmarked pairs, 20 genes", genes=20, alike=0.9),
    Kind("Unmarked pairs, counts of unequal depth", counts=True),
]


def simulated(kind: Kind, seed: int, marker: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The matrix and its sheet. Only G0 differs between the classes, by `marker`."""
    rng, who = np.random.default_rng(seed), np.repeat(np.arange(kind.individuals), kind.repeats)
    is_case = rng.permutation(kind.individuals)[who] % 2
    X = np.sqrt(kind.alike) * rng.normal(size=(kind.individuals, kind.genes))[who]
    X += np.sqrt(1 - kind.alike) * rng.normal(size=X.shape) + rng.normal(9, 1.5, kind.genes)
    X[:, 0] += marker * is_case
    if kind.counts:
        X = rng.poisson(2 ** (X + rng.normal(-2, 1, (len(who), 1))))
    parts = [
        {"row": row, "who": each, "n": row % kind.repeats + 1, "letter": "ABC"[row % kind.repeats]}
        for row, each in enumerate(who)
    ]
    names = pd.Index([kind.name.format(**part) for part in parts], name="sample")
    sheet = pd.DataFrame({"class": np.where(is_case, "case", "control")}, names)
    if kind.column:
        sheet["origin"] = [kind.column.format(**part) for part in parts]
    return pd.DataFrame(X, names).add_prefix("G"), sheet


def runs(kind: Kind, cohorts: int, marker: float = 0, **keys: str) -> list[metafs.Result]:
    results = []
    for seed in range(cohorts):
        matrix, sheet = simulated(kind, seed, marker)
        with redirect_stdout(StringIO()):
            results.append(metafs.run(matrix, samples=sheet, label="class", **_QUICK, **keys))
    return results


def accuracy(results: list[metafs.Result]) -> str:
    return f"{np.mean([result.heldout.balanced_accuracy.value for result in results]):.2f}"


def cost(samples: int, genes: int) -> str:
    X = np.random.default_rng(0).standard_normal((samples, genes), dtype=np.float32)
    names = [f"S{row}" for row in range(samples)]
    tracemalloc.start()
    start = time.process_time()
    find_groups(Study(X, [], names), names, ["a", "b"] * (samples // 2), None)
    seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{samples:,} x {genes:,}: {seconds:.1f} CPU s, {peak / 1e6:.0f} MB beside the matrix"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cohorts", type=int, default=16)
    cohorts = parser.parse_args().cohorts
    print("| Repeats | No signal | The same with `group=none` | With a marker | Marker in the panel |")
    print("|---|---|---|---|---|")
    for kind in KINDS:
        few = max(cohorts // 4, 1)
        planted = runs(kind, few, marker=4)
        figures = accuracy(runs(kind, cohorts)), accuracy(runs(kind, few, group="none")), accuracy(planted)
        found = sum("G0" in result.genes for result in planted)
        print(f"| {kind.title} | {' | '.join(figures)} | {found} of {few} |", flush=True)
    print(cost(10_000, 20_000))
    print(cost(30_000, 2_000))


if __name__ == "__main__":
    main()
