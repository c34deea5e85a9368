"""Finding run folders. A run is finished once its result.json exists."""

import os
from pathlib import Path

from metafs.errors import MetafsError
from metafs.results.result import RESULT

EARLIER = "earlier"  # holds the folder's replaced runs, as 1, 2, ...
FILES = ("panel.csv", "predictions.csv", "convergence.png", "panel.json", "formula.csv", "front.csv", RESULT)


def find_runs(folder: Path) -> list[Path]:
    """The folder itself if it is a finished run, else the finished runs below it."""
    if not folder.is_dir():
        raise MetafsError(f"No such folder: {folder}")
    runs = []
    for parent, children, files in os.walk(folder):
        if RESULT in files:
            runs.append(Path(parent))
            children.clear()
        children[:] = [child for child in children if not _holds_copies(Path(parent, child))]
    return sorted(runs)


def _holds_copies(folder: Path) -> bool:
    """Unfinished saves, MLflow's copies of the runs' files, and results that were replaced."""
    if folder.name == EARLIER:
        return all(child.name.isdigit() for child in folder.glob("[!.]*"))
    return folder.name.startswith(".") or folder.name == "mlartifacts"
