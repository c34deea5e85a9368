"""Writes predictions and their summary, and never over anything else."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from metafs.errors import MetafsError
from metafs.files import write_whole
from metafs.results.folder import FILES
from metafs.results.predict.applied import Applied
from metafs.results.result import RESULT


def save_in(applied: Applied, folder: Path) -> Path:
    """Under a name that is free, or that holds these very predictions."""
    stem = f"predictions-{Path(applied.cohort.name).name}"
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        names = (f"{stem}.csv" if number == 1 else f"{stem}-{number}.csv" for number in count(1))
        path = next(path for name in names if _holds(path := folder / name, applied) or _claim(path))
        _write(path, applied)
    return path


def save_as(applied: Applied, path: Path) -> tuple[Path, Path | None]:
    """Where the predictions went, and where earlier ones of that name now are."""
    if path.is_dir():
        return save_in(applied, path), None
    if path.name in FILES and (path.parent / RESULT).exists():
        raise MetafsError(f"out={path} would overwrite a run's record. Choose another name.")
    with _writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        is_blank = path.is_file() and path.stat().st_size == 0 and not os.path.lexists(_summary_of(path))
        kept = None if is_blank or _holds(path, applied) or _claim(path) else _move_aside(path)
        _write(path, applied)
    return path, kept


def _summary_of(table: Path) -> Path:
    return table.with_name(f"{table.stem}.summary.json")


def _summary_text(applied: Applied) -> bytes:
    return json.dumps(applied.summary(), indent=1).encode()


def _holds(path: Path, applied: Applied) -> bool:
    contents = {path: applied.csv.encode(), _summary_of(path): _summary_text(applied)}
    return all(
        file.is_file() and file.stat().st_size == len(content) and file.read_bytes() == content
        for file, content in contents.items()
    )


def _claim(path: Path) -> bool:
    """Creating the file keeps a command that runs at the same time from taking its name."""
    if os.path.lexists(_summary_of(path)):
        return False
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def _move_aside(path: Path) -> Path | None:
    if not _are_predictions(path):
        taken = path if os.path.lexists(path) else _summary_of(path)
        raise MetafsError(f"out={path} would overwrite {taken}, which predict did not write. Choose another name.")
    names = (f"{path.stem}-earlier-{number}{path.suffix}" for number in count(1))
    kept = next(free for name in names if _claim(free := path.with_name(name)))
    _summary_of(path).replace(_summary_of(kept))
    if not path.exists():
        kept.unlink()
        return None
    return path.replace(kept)


def _are_predictions(path: Path) -> bool:
    """Whether the summary beside `path` is one of predict's, and `path`, if it is still there, its table."""
    try:
        if not {"format", "judged", "figures"} <= set(json.loads(_summary_of(path).read_bytes())):
            return False
        if not os.path.lexists(path):
            return True
        with path.open("rb") as file:
            header = file.readline(100_000).strip()
    except (OSError, ValueError, TypeError):
        return False
    return header.startswith(b"sample,") and header.endswith(b",note")


def _write(path: Path, applied: Applied) -> None:
    try:
        write_whole(path, applied.csv)
        write_whole(_summary_of(path), _summary_text(applied))
    finally:
        if path.stat().st_size == 0:
            path.unlink()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MetafsError(f"Cannot write to {path}: {error.strerror}. Choose another place with out=.") from None
