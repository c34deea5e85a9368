"""`metafs report DIR`: one page for a run, or for all the runs below a folder."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from metafs.cli.terminal import Parser, say, warn
from metafs.errors import MetafsError
from metafs.report.blocks import Text
from metafs.report.wording import count, listed
from metafs.results.folder import RESULT, find_runs, read_result
from metafs.results.ranking import distinct, name_runs

REPORT = "report.html"
_FIELDS = ("config", "dataset", "genes", "search", "heldout", "runs", "folds", "stand_ins", "convergence_at")


def main(argv: Sequence[str]) -> int:
    parser = Parser(prog="metafs report", description=f"Write {REPORT} for a run or a sweep.")
    parser.add_argument("folder", metavar="DIR", type=Path, help="a run's folder, or any folder with runs below it")
    parser.add_argument(
        "--control",
        metavar="METHOD",
        help="the method, or its optimizer, that the others are tested against (default: random, else the first)",
    )
    arguments = parser.parse_args(argv)
    say(f"Report: {write_report(arguments.folder.expanduser(), arguments.control)}")
    return 0


def write_report(folder: Path, control: str | None = None) -> Path:
    results, damaged = _read(folder)
    # Imported late, so that --help and a mistyped folder do not wait for matplotlib and SciPy.
    from metafs.report.page import write_page
    from metafs.report.sections.single import run_sections
    from metafs.report.sections.sweep import sweep_sections
    from metafs.report.stored import load_sections

    paths = dict(zip(name_runs(results.values()), results, strict=True))
    kept = distinct(paths)
    if len(kept) == 1:
        run = kept[0]
        title, subtitle = f"Gene panel for {run.dataset}", f"{run.method}; {run.scheme}; seed {run.seed}"
        if len(paths) > 1:
            subtitle += f"; the {len(paths):,} folders here are copies or repeats of this run"
        sections = run_sections(run, load_sections(paths[run]))
    else:
        methods, datasets = {run.method for run in kept}, sorted({run.dataset for run in kept})
        on = listed(datasets) if len(datasets) < 3 else count(len(datasets), "dataset")
        title = f"{count(len(methods), 'method')} on {on}"
        subtitle = f"{count(len(kept), 'run')} in {folder.resolve().name}"
        sections = sweep_sections({run: path.relative_to(folder).as_posix() for run, path in paths.items()}, control)
    if damaged:
        names = listed([path.relative_to(folder).as_posix() for path in damaged])
        sections[0].blocks = [Text(f"Left out, as {RESULT} cannot be read: {names}.", "caution"), *sections[0].blocks]
    write_page(folder / REPORT, title, subtitle, sections)
    return folder / REPORT


def _read(folder: Path) -> tuple[dict[Path, dict[str, Any]], list[Path]]:
    """The results by folder name, and the runs that cannot be read. One of those costs only itself."""
    results, errors = {}, {}
    for run in sorted(find_runs(folder), key=_natural):
        try:
            result = read_result(run)
            if missing := [field for field in _FIELDS if field not in result]:
                raise MetafsError(f"{run / RESULT} is damaged: it lacks '{missing[0]}'.")
            results[run] = result
        except MetafsError as error:
            errors[run] = error
    if not results:
        raise next(iter(errors.values()), MetafsError(f"No finished run in {folder}: no {RESULT} in it or below it."))
    for cause in errors.values():
        warn(f"Left out: {cause}")
    return results, list(errors)


def _natural(path: Path) -> list[Any]:
    """Job 2 comes before job 10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", str(path)))]
