"""How a panel of 12 genes does in a cohort that it never saw, beside two rivals.

python benchmarks/platforms.py COHORTS_DIR [FAMILY ...] [key=value ...]

COHORTS_DIR holds a folder for each of FAMILIES. Our figures come from `metafs.run` and `Panel.predict`, on each
cohort's own values. A class that is withheld counts as a coin toss, and so does a tied vote of the pairs.
"""

import sys
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

import metafs
from metafs import Dataset
from metafs.api import Bools, Floats, roc_area
from metafs.cli.arguments import split_arguments

FAMILIES = {  # the label, and its classes with the positive one last
    "glioma": ("grade", ["III", "IV"]),
    "tuberculosis": ("TBStatus", ["LTBI", "PTB"]),
    "ovarian": ("summarygrade", ["low", "high"]),
    "colorectal": ("msi", ["MSS", "MSI"]),
    "colorectal_500": ("msi", ["MSS", "MSI"]),
}
SIZE = 12
GENES_PAIRED = 1000


def figures(calls: Floats, scores: Floats, positive: Bools) -> dict[str, float]:
    """A call is 1 for the positive class, 0 for the other, and 0.5 for a coin toss."""
    return {
        "balanced accuracy": 50 * (calls[positive].mean() + 1 - calls[~positive].mean()),
        "AUC": 100 * roc_area(np.nan_to_num(scores, nan=np.nanmedian(scores)), positive),
    }


def top_scoring_pairs(X: Floats, positive: Bools) -> list[tuple[int, int]]:
    """Disjoint pairs whose order differs most between the classes, with ties broken by rank (Tan et al. 2005)."""
    ranks = rankdata(np.nan_to_num(X, nan=np.nanmedian(X)), axis=1).astype(np.float32)
    weights = np.where(positive, 1 / positive.sum(), -1 / (~positive).sum()).astype(np.float32)
    genes = np.argsort(-np.abs(weights @ ranks) / (ranks.std(axis=0) + 1))[:GENES_PAIRED]
    ranks = ranks[:, genes]
    gains = sum(weight * (sample[:, None] > sample) for weight, sample in zip(weights, ranks, strict=True))
    shifts = (weights @ ranks).astype(float)
    gains = gains.round(5) + 1e-10 * (shifts[:, None] - shifts)
    pairs = []
    for _ in range(SIZE // 2):
        pair = list(np.unravel_index(gains.argmax(), gains.shape))
        pairs.append((int(genes[pair[0]]), int(genes[pair[1]])))
        gains[pair], gains[:, pair] = -np.inf, -np.inf
    return pairs


def standardised(joined: Dataset) -> Dataset:
    """What no single sample could have: each gene with a mean of 0 and a spread of 1 in each cohort."""
    by_cohort = pd.DataFrame(joined.X).groupby(joined.cohorts)
    z = (joined.X - by_cohort.transform("mean")) / (by_cohort.transform("std") + 1e-9)
    return replace(joined, X=z.to_numpy(), scale="zscores")


def some_cohorts(joined: Dataset, names: list[str]) -> Dataset:
    rows = np.isin(joined.cohorts, names)
    by_sample = {field: getattr(joined, field) for field in ("X", "y", "samples", "groups", "batches", "cohorts")}
    taken = {field: values[rows] for field, values in by_sample.items() if values is not None}
    return replace(joined, annotations=joined.annotations[rows], **taken)


def family_rows(folder: Path, keys: dict[str, Any]) -> Iterator[dict[str, Any]]:
    label, classes = FAMILIES[folder.name]
    files = {path.stem: metafs.load(path, label=label, classes=classes) for path in sorted(folder.glob("*.parquet"))}
    joined = metafs.load(cohorts=files)
    z, keys = standardised(joined), {"size": SIZE, "validation": "none", "n_jobs": 1, "progress": False} | keys
    for name in files:
        others = [other for other in files if other != name]
        for mode, training, tested in (("all other cohorts", others, [name]), ("one other cohort", [name], others)):
            part = some_cohorts(joined, training)
            if len(training) == 1:  # as a user would: the file itself, held to the genes that the others measure
                ours = metafs.run(files[name], candidates=joined.genes.tolist(), **keys).panel
            else:
                ours = metafs.run(part, **keys).panel
            on_z = metafs.run(some_cohorts(z, training), **keys).panel
            pairs = top_scoring_pairs(part.X, part.y == classes[1])
            for cohort in tested:
                new, where = some_cohorts(joined, [cohort]), {"trained on": mode, "family": folder.name}
                positive, code = new.y == classes[1], on_z.classes.index(classes[1])
                yield where | {"method": "metafs"} | our_figures(ours, files[cohort], classes[1])
                votes = np.mean([new.X[:, first] > new.X[:, second] for first, second in pairs], axis=0)
                yield where | {"method": "six pairs"} | figures(np.sign(votes - 0.5) / 2 + 0.5, votes, positive)
                answers = on_z.model.predict(some_cohorts(z, [cohort]).X[:, on_z.model.needs])
                calls = (answers.calls == code).astype(float)
                yield where | {"method": "standardised"} | figures(calls, answers.scores[:, code], positive)


def our_figures(panel: Any, cohort: Dataset, positive: str) -> dict[str, float]:
    with warnings.catch_warnings(action="ignore"):
        table = panel.predict(cohort)
    withheld = table["predicted"].isna().to_numpy()
    calls = np.where(withheld, 0.5, table["predicted"] == positive)
    scores = table.get(f"probability_{positive}", table.get(f"score_{positive}")).to_numpy()
    return figures(calls, scores, cohort.y == positive) | {"withheld": 100 * withheld.mean()}


def main(arguments: list[str]) -> None:
    (folder, *families), keys = split_arguments(arguments)
    rows = pd.DataFrame(row for family in families or FAMILIES for row in family_rows(Path(folder, family), keys))
    by_family = rows.groupby(["trained on", "method", "family"]).mean()
    print(by_family.unstack("family").round(1).T.to_string(), end="\n\n")
    print(by_family.groupby(["trained on", "method"]).mean().round(1).to_string())


if __name__ == "__main__":
    main(sys.argv[1:])
