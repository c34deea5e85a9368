"""`metafs leaderboard [optimizer=NAME]`: the field study's stored results, and a new optimizer's place among them."""

from collections.abc import Sequence
from pathlib import Path

from metafs.cli.config.composer import Composer
from metafs.cli.config.grid import expand
from metafs.cli.config.overrides import Axes, read_overrides
from metafs.cli.rankings import ranked_jobs, show_standings
from metafs.cli.sweep import sweep
from metafs.cli.terminal import Parser, heading, say, short, warn
from metafs.errors import MetafsError, unknown
from metafs.jobs.config import Config
from metafs.jobs.job import Job
from metafs.jobs.tracking.tracker import Tracker
from metafs.report.blocks import Page, Section, Text
from metafs.report.standings import placing
from metafs.report.wording import listed
from metafs.results.contest import contests
from metafs.results.leaderboard import CONTROL, STUDY, Leaderboard, place
from metafs.results.standings import Standings
from metafs.search.recipe import DEFAULT_PLUGINS

PAGE = "leaderboard.html"
_FOLDER = "hydra.sweep.dir"
_KEYS = ("optimizer", "dataset", "n_jobs")
_NO_RIVALS = (CONTROL, "none", "exhaustive")


def main(argv: list[str]) -> int:
    parser = Parser(
        prog="metafs leaderboard",
        description="Show the field study's leaderboard. With optimizer=NAME, run that optimizer and place it there.",
    )
    keys = f"optimizer and its parameters, dataset (to meet only some), n_jobs, {_FOLDER}"
    parser.add_argument("overrides", nargs="*", metavar="key=value", help=keys)
    axes, hydra_overrides = read_overrides(parser.parse_args(argv).overrides, sweeping=True)
    board = Leaderboard.load()
    if not axes and not hydra_overrides:
        for contest in board.contests:
            show_standings(Standings(contest), [DEFAULT_PLUGINS["optimizer"]])
        return 0
    _check_keys(axes, hydra_overrides, board)
    with Tracker() as tracker:
        composer = Composer(hydra_overrides)
        return sweep(_jobs(axes, composer), composer, _FOLDER, False, tracker, lambda jobs: _show_places(board, jobs))


def _check_keys(axes: Axes, hydra_overrides: Sequence[str], board: Leaderboard) -> None:
    others = [key for key in axes if key.partition(".")[0] not in _KEYS]
    others += [word.partition("=")[0] for word in hydra_overrides if not word.startswith(f"{_FOLDER}=")]
    if others:
        raise MetafsError(
            f"The leaderboard's problems are fixed, so it does not take {others[0]}. "
            f"To change them, run the study: metafs -m study={STUDY}"
        )
    if "optimizer" not in axes:
        raise MetafsError("Name the optimizer to place, as in optimizer=ga.")
    for name in axes["optimizer"]:
        if name in _NO_RIVALS:
            raise MetafsError(f"optimizer={name} is one of the leaderboard's controls. Name an optimizer to place.")
    for dataset in axes.get("dataset", ()):
        if dataset not in board.datasets:
            raise unknown("leaderboard dataset", dataset, board.datasets)


def _jobs(axes: Axes, composer: Composer) -> list[Config]:
    """The control's jobs in the study, each followed by the same for every newcomer."""
    of_newcomers = {key: values for key, values in axes.items() if key.startswith("optimizer")}
    shared = {key: values for key, values in axes.items() if key not in of_newcomers}
    study = expand(shared | {"study": [STUDY], "optimizer": [CONTROL]}, composer)
    controls = [job for job in study if job["optimizer"] == CONTROL]
    newcomers = expand(of_newcomers, composer)
    return [control | newcomer for control in controls for newcomer in ({}, *newcomers)]


def _show_places(board: Leaderboard, jobs: list[Job]) -> None:
    # Late, as Matplotlib is slow to import.
    from metafs.report.page import write_page
    from metafs.report.sections.contest import contest_blocks

    fresh = {contest.name: contest for contest in contests(ranked_jobs(jobs)) if CONTROL in contest.optimizers}
    summary: list[Text] = []
    sections = []
    for number, stored in enumerate(board.contests, 1):
        if stored.name not in fresh:
            summary.append(Text(f"{stored.name}: no job finished beside the control's.", "caution"))
            continue
        placed = place(stored, fresh[stored.name])
        if placed.changed:
            summary.append(Text(_changed(stored.name, placed.changed, board), "caution"))
        if placed.contest.problems:
            standings = Standings(placed.contest)
            show_standings(standings, [*placed.newcomers, DEFAULT_PLUGINS["optimizer"]])
            summary.append(Text(f"{stored.name}, on {len(standings.problems)} of its {len(stored.problems)} datasets:"))
            summary += [Text(placing(standings, name), "finding") for name in placed.newcomers]
            blocks = contest_blocks(f"contest-{number}", standings, wanted=placed.newcomers[:3])
            sections.append(Section(stored.name, blocks))
    heading("On the leaderboard")
    for text in summary:
        (warn if text.tone == "caution" else say)(f"  {text.text}")
    if not sections:
        raise MetafsError("Nothing could be placed on the leaderboard.")
    path = Path(jobs[0].folder).with_name(PAGE)
    write_page(path, Page("Leaderboard", board.contests[0].conditions, [Section("Summary", summary), *sections]))
    say(f"  The whole table is in {short(path)}")


def _changed(contest: str, datasets: list[str], board: Leaderboard) -> str:
    return (
        f"{contest}: left out {listed(datasets, len(datasets))}, where {CONTROL} no longer gets its stored results. "
        f"The data or the code has changed since metafs {board.versions['metafs']} stored them. "
        f"To compare there, run the study anew: metafs -m study={STUDY}"
    )
