"""The figures of docs/predict.md: the default panel on Golub's split and across platforms, and the scale alarms.

python benchmarks/panel_use.py DATA_DIR

DATA_DIR holds, at any depth, Leukemia_split.csv, gse40435_expanded.csv, kirc_tumor_normal.csv and the files in FILES.
"""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from metafs.results.predict.classify import classify
from metafs.results.predict.outcome import Outcome
from metafs.results.predict.scale import check_scale

from metafs import Dataset, load
from metafs.results.panel import Panel, panel_text, read_panel
from metafs.results.predict.matching import match
from metafs.search.recipe import Recipe, Validation
from metafs.validation.run import analyse

FILES = ("Colon.arff", "Leukemia.arff", "Brain_Tumor1.mat", "Brain_Tumor2.mat", "9_Tumors.mat", "Prostate_Tumor.arff")
CHANGES = {
    "unchanged": lambda X: X,
    "x 2": lambda X: X * 2,
    "x 10": lambda X: X * 10,
    "logged": lambda X: np.log2(np.maximum(X, 1)),
}
DRAWS, SPLITS = 100, 5


def trained(data: Dataset) -> Panel:
    analysis = analyse(Recipe.from_config({}), Validation(name="none"), data.X, data.y, data.groups, n_jobs=1)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "panel.json")).write_text(panel_text(analysis, data, {}))
        return read_panel(path)


def samples(data: Dataset, rows: np.ndarray) -> Dataset:
    return Dataset(data.name, data.X[rows], data.y[rows], data.genes, data.samples[rows])


def genes(data: Dataset, names: list[str]) -> Dataset:
    kept = np.isin(data.genes, names)
    return replace(data, X=data.X[:, kept], genes=data.genes[kept], symbols=None)


def show(panel: Panel, cohort: Dataset) -> None:
    print(*Outcome.of(panel, cohort, classify(panel, cohort)).lines(), f"Genes: {panel.genes}\n", sep="\n")


def across_platforms(array: Dataset, sequenced: Dataset) -> None:
    # Upstream, the sequenced SLC12A3 was taken from the wrong gene.
    panel = trained(genes(array, sorted(set(sequenced.genes) - {"SLC12A3"})))
    show(panel, sequenced)
    rng = np.random.default_rng(0)
    for counts in ({"control": 10}, {"control": 3, "disease": 3}, {"control": 10, "disease": 10}):
        found = []
        for _ in range(DRAWS):
            references = {
                int(row): panel.classes.index(name)
                for name, count in counts.items()
                for row in rng.choice(np.flatnonzero(sequenced.y == name), count, replace=False)
            }
            figures = Outcome.of(panel, sequenced, classify(panel, sequenced, references)).figures
            found.append({name: figure.value for name, figure in figures.items()})
        print(f"References {counts}, {DRAWS} draws:\n{pd.DataFrame(found).quantile([0.05, 0.5, 0.95]).round(3)}\n")


def verdicts(panel: Panel, cohort: Dataset) -> Iterator[tuple[str, str]]:
    """On the samples all together, class by class, and one by one."""
    matched, y = match(panel, cohort), cohort.y
    parts = {"cohort": [y != ""], "class": [y == name for name in np.unique(y)], "sample": np.eye(len(y), dtype=bool)}
    for part, masks in parts.items():
        for rows in masks:
            check = check_scale(panel, replace(matched, X=matched.X[rows]))
            yield part, "withheld" if check.cause else "warned" if check.doubt or check.unusual.all() else "silent"


def alarms(datasets: list[Dataset]) -> None:
    """Panels from 60% of each class meet the other samples."""
    found, rng = [], np.random.default_rng(0)
    for data in datasets * SPLITS:
        training = np.zeros(len(data.y), dtype=bool)
        for rows in (np.flatnonzero(data.y == name) for name in np.unique(data.y)):
            training[rng.choice(rows, max(2, round(0.6 * len(rows))), replace=False)] = True
        panel, new = trained(samples(data, training)), samples(data, ~training)
        for given, cohort in (("all genes", new), ("panel only", genes(new, panel.needs))):
            for change, apply in CHANGES.items():
                found += [(change, given, *each) for each in verdicts(panel, replace(cohort, X=apply(cohort.X)))]
    change, given, part, verdict = np.array(found).T
    print(
        pd.crosstab(
            [change, given], [part, verdict], rownames=["values", "file"], colnames=["of", "verdict"]
        ).to_string()
    )


def main(folder: Path) -> None:
    def find(name: str) -> Path:
        return next(folder.rglob(name))

    golub, test = load(find("Leukemia.arff")), pd.read_csv(find("Leukemia_split.csv"))["split"].to_numpy() == "test"
    show(trained(samples(golub, ~test)), samples(golub, test))
    across_platforms(load(find("gse40435_expanded.csv")), load(find("kirc_tumor_normal.csv")))
    alarms([load(find(name)) for name in FILES])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
