"""The searches' traces as one CSV file, which IOHanalyzer reads."""

from collections.abc import Iterable, Iterator

from metafs.files import csv_text
from metafs.results.contest import trace
from metafs.results.methods import grouped, objective_labels, optimizer_labels, searches
from metafs.results.ranking import Run

TRACES = "traces.csv"
_HEADER = ("evaluations", "fitness", "problem", "algorithm", "dimension", "run")


def trace_files(runs: Iterable[Run]) -> dict[str, str]:
    """The file by its name, or nothing where no run searched."""
    rows = list(_rows([run for run in runs if searches(run.result)]))
    return {TRACES: csv_text(_HEADER, rows)} if rows else {}


def _rows(runs: list[Run]) -> Iterator[tuple]:
    """A row for each improvement, and one for the last evaluation. Only fitness values of one problem compare."""
    settings = [run.settings for run in runs]
    named = zip(runs, objective_labels(settings), optimizer_labels(settings), strict=True)
    for (problem, algorithm), alike in grouped(named, lambda each: (f"{each[0].dataset}: {each[1]}", each[2])).items():
        found = [(run.result, search) for run, *_ in alike for search in (*run.result.runs, *run.result.folds)]
        for number, (result, search) in enumerate(found, 1):
            points = dict(trace(result, search))
            points.setdefault(search.evaluations, max(points.values()))
            candidates = min(result.config["prefilter"].get("keep") or result.dataset.genes, result.dataset.genes)
            yield from ((*point, problem, algorithm, candidates, number) for point in points.items())
