"""Finding run folders. A run is finished once its result.json exists."""

import os
from pathlib import Path

from metafs.errors import MetafsError
from metafs.results.result import RESULT

FILES = ("panel.csv", "predictions.csv", "convergence.png", "panel.json", "formula.csv", RESULT)


def find_runs(folder: Path) -> list[Path]:
    """The folder itself if it is a finished run, else the finished runs below it."""
    if not folder.is_dir():
        raise MetafsError(f"No such folder: {folder}")
    runs = []
    for parent, children, files in os.walk(folder):
        if RESULT in files:
            runs.append(Path(parent))
        # MLflow keeps copies of the runs' files.
        children[:] = [] if RESULT in files else [c for c in children if c[0] != "." and c != "mlartifacts"]
    return sorted(runs)
