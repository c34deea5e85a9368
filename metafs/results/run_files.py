"""The files of a run folder."""

import json

from metafs.files import csv_text
from metafs.results.convergence import convergence_png
from metafs.results.result import RESULT, Result

_PREDICTION_COLUMNS = {
    "classes": ["class", "predicted"],
    "continuous": ["value", "predicted"],
    "survival": ["time", "event", "group", "risk"],
}


def run_files(result: Result) -> dict[str, str | bytes]:
    files: dict[str, str | bytes] = {"panel.csv": _panel_csv(result), "convergence.png": convergence_png(result)}
    if result.heldout:
        files["predictions.csv"] = _predictions_csv(result, result.heldout.scores)
    if any(search.front for search in result.runs):
        files["front.csv"] = _front_csv(result)
    return {**files, **result.panel.files(), RESULT: _result_json(result)}


def _result_json(result: Result) -> str:
    """A line for each field: indenting the curves would triple the file."""
    fields = (f"{json.dumps(key)}: {json.dumps(value, default=str)}" for key, value in result.stored().items())
    return "{\n  " + ",\n  ".join(fields) + "\n}\n"


def _panel_csv(result: Result) -> str:
    rows = [(gene, result.symbols.get(gene, ""), round(result.gene_frequency[gene], 4)) for gene in result.genes]
    return csv_text(("gene", "symbol", "frequency"), rows)


def _front_csv(result: Result) -> str:
    rows = [
        (number, point.size, point.error, point.fitness, " ".join(point.genes))
        for number, search in enumerate(result.runs, 1)
        for point in search.front
    ]
    return csv_text(("run", "size", "search_error", "search_fitness", "genes"), rows)


def _predictions_csv(result: Result, kind_of_score: str) -> str:
    """A row for each sample and repeat, in the file's order."""
    score_columns = [f"{kind_of_score}_{name}" for name in result.dataset.classes]
    columns = _PREDICTION_COLUMNS[result.dataset.target] + score_columns
    rows_of: dict[str, list[tuple[object, ...]]] = {sample: [] for sample in result.dataset.sample_names}
    for fold in result.folds:
        for sample, truth, predicted, scores in zip(fold.samples, fold.truth, fold.predicted, fold.scores, strict=True):
            cells = [*_listed(truth), predicted, *_listed(scores)]
            rows_of.setdefault(sample, []).append((sample, fold.repeat, fold.fold, *cells[: len(columns)]))
    header = ("sample", "repeat", "fold", *columns)
    return csv_text(header, [row for rows in rows_of.values() for row in rows])


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]
