"""The single runs of a sweep: a table of them all, and a short page for each."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TypeAlias

from metafs.report.blocks import Block, Link, Page, Picture, Section, Table, Text
from metafs.report.sections.single import summary, titled
from metafs.report.wording import Unit
from metafs.results.ranking import Entry, Run

RunLinks: TypeAlias = Mapping[Run, str]  # the file name of each run's short page

_CONVERGENCE = "convergence.png"


def short_page(run: Run, sweep: Path, folder: Path) -> Page:
    """It draws nothing anew, so a sweep can afford one for every run. `folder` is the run's, within the sweep's."""
    blocks: list[Block] = [Text(f"For every figure of this run, give its folder to the report command: {folder}")]
    if (sweep / folder / _CONVERGENCE).exists():
        blocks.insert(0, Picture("Convergence", (".." / folder / _CONVERGENCE).as_posix()))
    return titled(run, [summary(Entry(run.method, [run])), Section("Search", blocks)])


def all_runs(folders: Mapping[Run, Path], links: RunLinks, counted: Collection[Run]) -> Table:
    entries = {run: Entry(run.method, [run]) for run in folders}
    heldout = {name: Unit(name) for entry in entries.values() for name in entry.compared_by}
    searched = {entry.searched_by: Unit(entry.searched_by) for entry in entries.values()}
    rows: list = []
    for run, entry in entries.items():
        scores = [unit.mean(entry.by_seed(name)) for name, unit in heldout.items()]
        scores += [
            unit.cell(entry.search_score) if name == entry.searched_by else None for name, unit in searched.items()
        ]
        names = [Link(folders[run].as_posix(), links[run]), run.dataset, run.method]
        rows.append([*names, run.seed, run.budget, *scores, entry.size, entry.seconds, run in counted])
    titles = [unit.heading("Held-out") for unit in heldout.values()] + [
        unit.heading("Search") for unit in searched.values()
    ]
    header = ["Folder", "Dataset", "Method", "Seed", "Budget", *titles, "Genes", "Time (s)", "Counted"]
    caption = "By folder, not ranked. A folder's name opens that run's genes and convergence."
    return Table("runs", "Every run", header, rows, caption, {"Genes": ".1f", "Time (s)": ".1f"})
