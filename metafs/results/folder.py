"""Finding and reading run folders. A run is finished once its result.json exists."""

import json
import os
from pathlib import Path
from typing import Any

from metafs.errors import MetafsError

FORMAT = 1
RESULT = "result.json"
FILES = ("panel.csv", "predictions.csv", "convergence.png", "panel.json", RESULT)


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


def read_result(run: Path) -> dict[str, Any]:
    path = run / RESULT
    try:
        result = json.loads(path.read_bytes())
    except OSError as error:
        raise MetafsError(f"{run} is not a finished run: cannot read {RESULT} ({error.strerror}).") from None
    except ValueError as error:
        raise MetafsError(f"{path} is damaged: {error}.") from None
    if not isinstance(result, dict) or not isinstance(result.get("format"), int):
        raise MetafsError(f"{path} was not written by metafs.")
    if result["format"] > FORMAT:
        raise MetafsError(f"{path} has format {result['format']}, from a newer metafs; upgrade to read it.")
    return result
