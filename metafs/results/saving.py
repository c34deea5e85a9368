"""Writes a run folder so that it is never half there, and an earlier run in it is neither lost nor left in sight."""

import os
import shutil
import uuid
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from filelock import FileLock

from metafs.errors import MetafsError
from metafs.results.folder import EARLIER, FILES
from metafs.results.result import RESULT

# What a run writes, and what `predict`, `explain` and `report` add to its folder.
_OF_A_RUN = (*FILES, "predictions-*.csv", "*.summary.json", "*.sections.json")
_PAGES = ("report", "explain")


def check_writable(folder: Path) -> None:
    """Fail before the work, not after it."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise MetafsError(f"Cannot write to {folder}: {nearest} is not a folder.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise MetafsError(f"Cannot write to {folder}: no permission for {nearest}.")


def save_run(folder: Path, files: Mapping[str, str | bytes]) -> list[str]:
    """Nothing in the folder moves until all the new files are written. Returns what the user should be told."""
    is_new = not folder.exists()
    staging = (folder.parent if is_new else folder) / f".{uuid.uuid4().hex[:8]}.partial"
    try:
        staging.mkdir(parents=True)
        for name, content in files.items():
            (staging / name).write_bytes(content.encode() if isinstance(content, str) else content)
        if is_new:
            with suppress(OSError):  # another process made it first
                staging.rename(folder)
                return []
        folder.mkdir(exist_ok=True)
        # result.json comes last, as it marks a finished run.
        kept = _replace_run(folder, [staging / name for name in sorted(files, key=lambda name: name == RESULT)])
    except OSError as error:
        spared = " The run that was there is unchanged." if (folder / RESULT).exists() else ""
        raise MetafsError(f"Cannot save the run in {folder}: {error.strerror or error}.{spared}") from None
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return [f"The folder's earlier files are kept in {kept}."] if kept else []


def set_aside(folder: Path) -> None:
    """Move the folder's run to `earlier`, where reports do not look."""
    _replace_run(folder, [])


def earlier_runs(folder: Path) -> list[Path]:
    return [result.parent for result in folder.glob(f"{EARLIER}/*/{RESULT}")]


def _replace_run(folder: Path, incoming: list[Path]) -> Path | None:
    """Returns where the old files went, if there were any."""
    with FileLock(folder / ".lock"):
        outgoing = _files_of_run(folder, [path.name for path in incoming])
        kept = next(path for number in count(1) if not (path := folder / EARLIER / str(number)).exists())
        if outgoing:
            kept.mkdir(parents=True)
        _move_all([(path, kept / path.name) for path in outgoing] + [(path, folder / path.name) for path in incoming])
    return kept if outgoing else None


def _files_of_run(folder: Path, others: Iterable[str]) -> list[Path]:
    """With result.json first. The user's own files stay where they are."""
    names = [RESULT, *others]
    for pattern in _OF_A_RUN:
        names += [path.name for path in folder.glob(pattern)]
    # With out=, predictions and pages go by other names. Each is known by what is written beside it.
    names += [path.name.removesuffix(".summary.json") + ".csv" for path in folder.glob("*.summary.json")]
    pages = [record.parent.name.removesuffix("_files") for record in folder.glob("*_files/.written")]
    for page in (*_PAGES, *pages):
        names += [f"{page}.html", f"{page}_files"]
    return [folder / name for name in dict.fromkeys(names) if os.path.lexists(folder / name)]


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """All of them or none."""
    done = []
    try:
        for source, destination in moves:
            source.rename(destination)
            done.append((source, destination))
    except BaseException:
        for source, destination in reversed(done):
            destination.rename(source)
        raise
