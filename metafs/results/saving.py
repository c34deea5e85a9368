"""Writes a run folder so that it is never half there, and an earlier run in it is never lost."""

import os
import shutil
import uuid
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from filelock import FileLock

from metafs.errors import MetafsError
from metafs.files import write_whole
from metafs.results.folder import RESULT

EARLIER = "earlier"
# These may describe an earlier run, though the new one writes no such file.
_DERIVED = ("predictions.csv", "report.html", "report_files", "explain.sections.json")


def check_writable(folder: Path) -> None:
    """Fail before the work, not after it."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise MetafsError(f"Cannot write to {folder}: {nearest} is not a folder.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise MetafsError(f"Cannot write to {folder}: no permission for {nearest}.")


def save_run(folder: Path, files: Mapping[str, str | bytes]) -> list[str]:
    """Write the files, result.json last. Returns what the user should be told."""
    if not folder.exists() and _create(folder, files):
        return []
    with FileLock(folder / ".lock"):
        kept = _set_aside(folder, list(dict.fromkeys([RESULT, *files, *_DERIVED])))
        for name in sorted(files, key=lambda name: name == RESULT):
            write_whole(folder / name, files[name])
    return [f"The folder's earlier files are kept in {kept}."] if kept else []


def _create(folder: Path, files: Mapping[str, str | bytes]) -> bool:
    """A new folder appears whole. False if another process made it first."""
    staging = folder.with_name(f".{uuid.uuid4().hex[:8]}.partial")
    staging.mkdir(parents=True)
    try:
        for name, content in files.items():
            write_whole(staging / name, content)
        with suppress(OSError):
            staging.rename(folder)
            return True
        folder.mkdir(exist_ok=True)
        return False
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _set_aside(folder: Path, names: list[str]) -> Path | None:
    present = [name for name in names if (folder / name).exists()]
    if not present:
        return None
    kept = next(path for number in count(1) if not (path := folder / EARLIER / str(number)).exists())
    kept.mkdir(parents=True)
    for name in present:
        (folder / name).rename(kept / name)
    return kept
