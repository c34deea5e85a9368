"""The CSV files of a run folder."""

from collections.abc import Mapping, Sequence
from typing import Any

from metafs.files import csv_text


def panel_csv(result: Mapping[str, Any]) -> str:
    symbols, frequency = result["symbols"], result["gene_frequency"]
    rows = [(gene, symbols.get(gene, ""), round(frequency[gene], 4)) for gene in result["genes"]]
    return csv_text(("gene", "symbol", "frequency"), rows)


def predictions_csv(result: Mapping[str, Any], samples: Sequence[str]) -> str:
    """A row for each sample and repeat, in the order of `samples`."""
    scores = [f"{result['heldout']['scores']}_{name}" for name in result["dataset"]["classes"]]
    rows = [
        (sample, fold["repeat"], fold["fold"], truth, predicted, *values)
        for fold in result["folds"]
        for sample, truth, predicted, values in zip(
            fold["samples"], fold["truth"], fold["predicted"], fold["scores"], strict=True
        )
    ]
    place = {sample: number for number, sample in enumerate(samples)}
    rows.sort(key=lambda row: (place[row[0]], row[1]))
    return csv_text(("sample", "repeat", "fold", "class", "predicted", *scores), rows)
