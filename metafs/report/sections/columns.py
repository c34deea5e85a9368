"""The measures that tables give for a method on a dataset."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from metafs.report import measures
from metafs.report.blocks import Cell
from metafs.report.wording import Unit, mean_and_spread
from metafs.results.ranking import Entry

STABILITY = "Nogueira's index: 1 for the same genes every time, 0 for random ones."


@dataclass(frozen=True)
class Column:
    name: str
    title: str
    meaning: str
    cell: Callable[[Entry], Cell | None]
    spread_over: str = "searches"


def columns(like: Entry) -> list[Column]:
    """For methods with the target and the validation of this one. The first column is the score that ranks."""
    searched = Unit(like.searched_by)
    found = [_heldout(measure, measure == like.ranked_by) for measure in like.compared_by]
    found.append(
        Column(
            f"search-{like.searched_by}",
            searched.heading("Search"),
            "What the searches on all samples scored themselves, so optimistic.",
            lambda entry: searched.mean([search.accuracy for search in entry.searches]),
        )
    )
    fitness = Column(
        "fitness",
        "Fitness",
        "What the searches on all samples maximised. It compares only methods that differ in their optimizer alone.",
        lambda entry: mean_and_spread([search.fitness for search in entry.searches], ".4f"),
    )
    found.insert(0 if like.by_fitness else len(found), fitness)
    if like.first.recovery:
        found += [
            _planted("recall", "Recall (%)", "The share of the planted markers that the final panel holds."),
            _planted("false_discovery_rate", "False discoveries (%)", "The share of its genes that were not planted."),
        ]
    # "Genes" is always the size of the panels that the ranking score is about.
    if like.validated:
        found.append(Column("fold-size", "Genes", "The size of the panels that were tested.", _fold_size, "seeds"))
    final = "Genes in the final panel" if like.validated else "Genes"
    return [
        *found,
        Column("size", final, "The size of the panels found on all samples.", _size),
        Column("stability", "Stability", STABILITY, _stability),
        Column("time", "Time (s)", "Wall time of a run, with all its searches and folds.", _seconds),
    ]


def _heldout(measure: str, is_headline: bool) -> Column:
    unit, name = Unit(measure), measure.replace("_", "-")
    return Column(
        name if is_headline else f"heldout-{name}",
        unit.heading("Held-out"),
        "On samples that nothing was fitted to.",
        lambda entry: unit.mean(entry.by_seed(measure)),
        "seeds",
    )


def _planted(figure: str, title: str, meaning: str) -> Column:
    def cell(entry: Entry) -> Cell | None:
        shares = [100 * getattr(run.result.recovery, figure) for run in entry.runs if run.result.recovery]
        return mean_and_spread(shares, ".0f") if shares else None

    return Column(figure.replace("_", "-"), title, meaning, cell, "seeds")


def _fold_size(entry: Entry) -> Cell:
    return mean_and_spread([heldout.size for heldout in entry.heldouts])


def _size(entry: Entry) -> Cell:
    return mean_and_spread([search.size for search in entry.searches])


def _stability(entry: Entry) -> Cell | None:
    index = measures.stability(entry)
    return None if math.isnan(index) else Cell(index, f"{index:.2f}")


def _seconds(entry: Entry) -> Cell:
    return Cell(entry.seconds, format(entry.seconds, ".2f" if entry.seconds < 10 else ",.0f"))
