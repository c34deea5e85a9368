"""Optimizers that maximised the same function: who searches best, and what that buys."""

from collections.abc import Sequence

from metafs.report import standings as words
from metafs.report.blocks import Block, Section
from metafs.report.plots import contest as plots
from metafs.results.standings import Standings
from metafs.search.recipe import DEFAULT_PLUGINS

_MOST_NAMED = 8
_NAMED_IN_A_CROWD = 5


def contest_blocks(name: str, standings: Standings, drawn: bool = True, wanted: Sequence[str] = ()) -> list[Block]:
    """The figures name the `wanted` optimizers, the control, the default and the best."""
    tables: list[Block] = [*words.tables(name, standings)]
    if len(standings.problems) > 1:
        tables.append(Section("Fitness on each dataset", [words.fitness_by_dataset(name, standings)], folded=True))
    figures = _figures(name, standings, named(standings, wanted)) if drawn else []
    return [*words.findings(standings), *figures, *tables]


def named(standings: Standings, wanted: Sequence[str] = ()) -> plots.Named:
    best_first = [standings.names[number] for number in standings.order]
    preferred = dict.fromkeys([standings.control, *wanted, DEFAULT_PLUGINS["optimizer"], *best_first])
    most = _MOST_NAMED if len(best_first) <= _MOST_NAMED else _NAMED_IN_A_CROWD + len(wanted)
    return {name: look for look, name in enumerate([name for name in preferred if name in best_first][:most])}


def _figures(name: str, standings: Standings, shown: plots.Named) -> list[Block]:
    figures: list[Block] = []
    if len(standings.names) > _MOST_NAMED:
        figures.append(plots.mean_ranks(name, standings, shown))
    if standings.anytime:
        figures.append(plots.anytime(name, standings, shown))
    if len(standings.along_search) > 1:
        figures.append(plots.along_search(name, standings, shown))
    if standings.contest.measure and len(standings.names) > 1:
        figures.append(plots.fitness_against_heldout(name, standings, shown))
    return figures
