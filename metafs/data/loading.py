"""Reads a source into a `Dataset`."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metafs.data.catalogue import CATALOGUE
from metafs.data.dataset import Dataset
from metafs.errors import MetafsError

Names = str | int | Sequence[str | int] | None


def load(
    source: Any,
    *,
    label: str | int | None = None,
    samples: Any = None,
    group: str | int | None = None,
    exclude: Names = None,
    classes: Names = None,
    platform: Any = None,
) -> Dataset:
    entry = CATALOGUE.get(source) if isinstance(source, str) else None
    path = Path(os.environ.get("METAFS_DATA", ""), entry.file) if entry else Path(source)
    ids = None
    if source == "colon":
        with np.load(Path(__file__).parent / "colon" / "colon.npz") as stored:
            X, y, genes = stored["X"], stored["y"], stored["genes"]
    elif not path.is_file():
        raise MetafsError(f"{path}: no such file.")
    elif path.suffix == ".mat":
        from scipy.io import loadmat

        held = loadmat(path)
        X, y = (held["X"], held["Y"].ravel()) if "X" in held else (held["data"][:, 1:], held["data"][:, 0])
        y, genes = y.astype(int), np.array([f"gene_{i + 1}" for i in range(X.shape[1])])
    elif path.suffix == ".arff":
        lines = [line for line in path.read_text().splitlines() if line.strip()]
        genes = np.array([line.split()[1] for line in lines if line.lower().startswith("@attr")][:-1])
        cells = np.array([line.replace("?", "nan").split(",") for line in lines if line[0] not in "@%"])
        X, y = cells[:, :-1], cells[:, -1]
    else:
        frame = pd.read_csv(path, index_col=0)
        column = label or next((name for name in ("class", "label") if name in frame), None)
        y = frame.pop(column).to_numpy() if column else np.full(len(frame), "")
        frame = frame.select_dtypes("number")
        X, genes, ids = frame.to_numpy(), frame.columns.to_numpy(), frame.index.to_numpy().astype(str)
    seen = Counter(genes)
    genes = np.array([g if seen[g] == 1 else f"{g}#{i + 1}" for i, g in enumerate(genes)])
    ids = np.array([f"sample_{i + 1}" for i in range(len(X))]) if ids is None else ids
    return Dataset(
        source if entry else path.stem,
        np.ascontiguousarray(X, dtype=float),
        y.astype(str),
        genes,
        ids,
        annotations=pd.DataFrame(index=ids),
        cohort=entry.cohort if entry else None,
    )


def load_cohort(source: Any, *, genes: Sequence[str] | None = None, **options: Any) -> Dataset:
    return load(source, **options)
