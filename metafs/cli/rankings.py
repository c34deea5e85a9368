"""How a sweep's methods rank, as the terminal shows it."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from metafs.cli.terminal import heading, say, table, warn
from metafs.jobs.job import Job
from metafs.results.contest import contests
from metafs.results.ranking import RankedSet, name_runs, ranked_sets, ranking_table
from metafs.results.result import read_result

if TYPE_CHECKING:
    from metafs.results.standings import Standings

_MOST_ROWS, _ROWS_OF_A_LONG_TABLE = 40, 10


def ranked_jobs(jobs: Sequence[Job]) -> list[RankedSet]:
    return ranked_sets(name_runs(read_result(Path(job.folder)) for job in jobs))


def show_rankings(jobs: Sequence[Job]) -> None:
    sets = ranked_jobs(jobs)
    for ranked in sets:
        heading(f"{ranked.dataset}, ranked by {ranked.score_name}")
        say(f"  {ranked.conditions}", "dim")
        header, rows = ranking_table(ranked)
        _show_leading(header, rows, right=(0, *range(2, len(header))))
    for contest in contests(sets):
        from metafs.results.standings import Standings  # late, as SciPy's statistics are slow to import

        show_standings(Standings(contest))


def show_standings(standings: "Standings", wanted: Collection[str] = ()) -> None:
    """A long table keeps its first rows, the control's, and those of the `wanted` methods."""
    from metafs.report.standings import findings, tables

    heading(f"The optimizers of {standings.title}")
    say(f"  {standings.contest.conditions}", "dim")
    for block in tables("", standings):
        heading(f"  {block.title}")
        right = [column for column, is_number in enumerate(block.numeric()) if is_number]
        _show_leading(block.columns, block.texts(), right, {standings.control, *standings.unsearched, *wanted})
    say()
    for finding in findings(standings):
        (warn if finding.tone == "caution" else say)(f"  {finding.text}")


def _show_leading(header: list[str], rows: list[list[str]], right: Sequence[int], wanted: Collection[str] = ()) -> None:
    """The second column names the method."""
    shown = rows
    if len(rows) > _MOST_ROWS:
        shown = [row for number, row in enumerate(rows) if number < _ROWS_OF_A_LONG_TABLE or row[1] in wanted]
    table(shown, header, right)
    if len(shown) < len(rows):
        say(f"  and {len(rows) - len(shown):,} more", "dim")
