"""Reads a run, or all the runs below a folder, and writes their page."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from metafs.errors import MetafsError
from metafs.report.blocks import Block, Table, Text
from metafs.report.wording import listed
from metafs.results.folder import find_runs
from metafs.results.ranking import distinct, name_runs
from metafs.results.result import RESULT, Result, read_result
from metafs.wording import count

REPORT = "report.html"
FAILURES = "failures.json"  # a sweep's failed jobs, each as [name, cause]


def write_report(folder: Path, control: str | None = None, warn: Callable[[str], None] | None = None) -> Path:
    """`control` is the method that the others are tested against. `warn` is told of each run that is left out."""
    results, damaged = _read(folder)
    if warn:
        for cause in damaged.values():
            warn(f"Left out: {cause}")
    # Imported late, so that a mistyped folder does not wait for matplotlib and SciPy.
    from metafs.report.page import write_page
    from metafs.report.sections.single import run_page
    from metafs.report.sections.sweep import sweep_page

    paths = dict(zip(name_runs(results.values()), results, strict=True))
    kept = distinct(paths)
    if len(kept) == 1:
        page = run_page(kept[0], paths[kept[0]])
        if len(paths) > 1:
            page.subtitle += f"; the {len(paths):,} folders here are copies or repeats of this run"
    else:
        page = sweep_page(folder, {run: path.relative_to(folder) for run, path in paths.items()}, control)
    cautions = _failed_jobs(folder)
    if damaged:
        names = listed([path.relative_to(folder).as_posix() for path in damaged])
        cautions.append(Text(f"Left out, as {RESULT} cannot be read: {names}.", "caution"))
    page.sections[0].blocks = [*cautions, *page.sections[0].blocks]
    write_page(folder / REPORT, page)
    return folder / REPORT


def _read(folder: Path) -> tuple[dict[Path, Result], dict[Path, MetafsError]]:
    """The results by folder, and the runs that cannot be read. One of those costs only itself."""
    results, errors = {}, {}
    for run in sorted(find_runs(folder), key=_natural):
        try:
            results[run] = read_result(run)
        except MetafsError as error:
            errors[run] = error
    if not results:
        raise next(iter(errors.values()), MetafsError(f"No finished run in {folder}: no {RESULT} in it or below it."))
    return results, errors


def _failed_jobs(folder: Path) -> list[Block]:
    rows: list = []
    for path in sorted(folder.rglob(FAILURES)):
        try:
            rows += [[name, cause.partition("\n")[0]] for name, cause in json.loads(path.read_bytes())]
        except (OSError, ValueError, TypeError, AttributeError):
            rows.append([path.relative_to(folder).as_posix(), "This list of failed jobs cannot be read."])
    if not rows:
        return []
    caution = Text(f"{count(len(rows), 'job')} failed, and no table or test below counts them.", "caution")
    return [caution, Table("failures", "Failed jobs", ["Job", "Cause"], rows, limit=20)]


def _natural(path: Path) -> list[Any]:
    """Job 2 comes before job 10."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", str(path))]
