"""Panels in use: Golub's split, an array's panel on RNA-seq, and how `predict` treats values on other scales.

python -m benchmarks.panel_use DATA_DIR

DATA_DIR holds, at any depth, Leukemia.arff, Leukemia_split.csv, gse40435_expanded.csv, kirc_tumor_normal.csv and the
families of benchmarks/platforms.py.
"""

import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import metafs
from benchmarks.platforms import FAMILIES, SIZE
from metafs import Dataset, MetafsError
from metafs.data.scale import log_values
from metafs.results.panel import Panel

DRAWS, SINGLE_SAMPLES = 50, 3
RNG = np.random.default_rng(0)
CHANGES = {  # of log2 values; none is named with scale=
    "log2": lambda X: X,
    "log2 + 1": lambda X: X + 1,
    "unlogged": lambda X: 2**X,
    "unlogged / 1000": lambda X: 2**X / 1000,
    "simulated cycles": lambda X: 26 - (X - np.nanmedian(X)) + RNG.normal(0, 0.5, X.shape[1]),
}


def trained(data: Any, **keys: Any) -> Panel:
    return metafs.run(data, validation="none", n_jobs=1, progress=False, **keys).panel


def frame(data: Dataset) -> pd.DataFrame:
    return pd.DataFrame(data.X, pd.Index(data.samples, name="sample"), data.genes)


def show(title: str, panel: Panel, table: pd.DataFrame) -> None:
    print(f"{title}: {len(panel.genes)} genes; {table.attrs['scale']}", *table.attrs["warnings"], sep="\n")
    print(pd.DataFrame(table.attrs["figures"]).round(3), end="\n\n")


def golub(data: Dataset, is_test: np.ndarray) -> None:
    table = frame(data).assign(label=data.y)
    panel = trained(table[~is_test])
    show("Golub's split", panel, panel.predict(table[is_test]))


def kidney(array: Dataset, sequenced: Dataset) -> None:
    # Upstream, the sequenced SLC12A3 was taken from the wrong gene.
    panel = trained(array, candidates=sorted(set(sequenced.genes) & set(array.genes) - {"SLC12A3"}))
    show("Kidney, no references", panel, panel.predict(sequenced))
    for counts in ({"control": 10}, {"control": 3, "disease": 3}):
        found = []
        for _ in range(DRAWS):
            drawn = [RNG.choice(sequenced.samples[sequenced.y == name], n, replace=False) for name, n in counts.items()]
            figures = panel.predict(sequenced, reference=np.concatenate(drawn).tolist()).attrs["figures"]
            found.append({name: figure["value"] for name, figure in figures.items()})
        print(f"References {counts}, {DRAWS} draws:\n{pd.DataFrame(found).quantile([0.05, 0.5, 0.95]).round(3)}\n")


def verdict(panel: Panel, table: pd.DataFrame, expected: pd.Series) -> str:
    """`expected` holds the calls of the model itself on the unchanged log2 values."""
    try:
        found = panel.predict(table)
    except MetafsError as error:
        return "asks for scale=" if "scale=ct" in str(error) else "withheld"
    calls = found["predicted"].dropna()
    if calls.empty:
        return "withheld"
    return "same calls" if (calls == expected[table.index].to_numpy()[calls.index]).all() else "other calls"


def verdicts(panel: Panel, cohort: Dataset) -> Iterator[dict[str, str]]:
    """With only the panel's genes in the file: on all samples, class by class, and on some single samples."""
    logs = pd.DataFrame(log_values(cohort.X, cohort.scale), frame(cohort).index, cohort.genes)[panel.needs]
    calls = panel.model.answer(panel.model.levels(logs.to_numpy(), "log2")).calls
    expected = pd.Series(np.array(panel.classes)[calls], logs.index)
    parts = [("cohorts", cohort.y != "")] + [("one class", cohort.y == name) for name in np.unique(cohort.y)]
    parts += [("one sample", [row]) for row in RNG.choice(len(logs), SINGLE_SAMPLES, replace=False)]
    for change, apply in CHANGES.items():
        changed = apply(logs)
        for part, rows in parts:
            yield {"values": change, "of": part, "verdict": verdict(panel, changed.iloc[rows], expected)}


def other_scales(folder: Path) -> None:
    """Each cohort's panel, from two thirds of its samples, meets the other third and the family's next cohort."""
    found = []
    for family, (label, classes) in FAMILIES.items():
        paths = sorted(next(folder.rglob(family)).glob("*.parquet"))
        cohorts = [metafs.load(path, label=label, classes=classes) for path in paths]
        for cohort, other in zip(cohorts, cohorts[1:] + cohorts[:1], strict=True):
            is_new = np.zeros(len(cohort.y), dtype=bool)
            is_new[np.argsort(cohort.y, kind="stable")[::3]] = True
            panel = trained(
                cohort.only(~is_new), size=SIZE, candidates=np.intersect1d(cohort.genes, other.genes).tolist()
            )
            for where, new in (("own cohort", cohort.only(is_new)), ("another cohort", other)):
                found += [{"from": where} | each for each in verdicts(panel, new)]
    table = pd.DataFrame(found)
    print(pd.crosstab([table["from"], table["values"]], [table["of"], table["verdict"]]).to_string())


def main(folder: Path) -> None:
    def find(name: str) -> Path:
        return next(folder.rglob(name))

    warnings.simplefilter("ignore", UserWarning)
    golub(metafs.load(find("Leukemia.arff")), pd.read_csv(find("Leukemia_split.csv"))["split"].to_numpy() == "test")
    kidney(metafs.load(find("gse40435_expanded.csv")), metafs.load(find("kirc_tumor_normal.csv")))
    other_scales(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
