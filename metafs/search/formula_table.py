"""A formula as people and spreadsheets read it: a table of terms, and the steps that use them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from metafs.data.scale import SCALES
from metafs.files import csv_text
from metafs.search.formula import Formula

FORMULA = "formula.csv"
_IN_TRAINING = {
    "log10": " For log10 values, as in training, the amount is 10^x.",
    "logged": " The training values were taken for log2.",
    "lfq": " In intensities like those of training, a zero is a missing value.",
}


def formula_table(
    formula: Formula, genes: Sequence[str], symbols: Sequence[str], covariates: Sequence[str] = ()
) -> tuple[list[str], list[list[Any]]]:
    """The header and the rows: one for each gene and coded covariate, then the intercept and any cut-off."""
    link, filling, reading = formula.link, formula.filling, formula.link.reading()
    weight_names = [f"weight:{name}" for name in reading.names] if len(reading.names) > 1 else ["weight"]
    if formula.curves is None:
        assert formula.floor_shares is not None
        more_names, more = ["floor_share"], formula.floor_shares[None]
    else:
        points = range(1, len(formula.curves.inputs) + 1)
        more_names = [f"{axis}{point}" for axis in "xy" for point in points]
        more = np.vstack([formula.curves.inputs, formula.curves.outputs])
    header = ["term", "name", "symbol", *weight_names, "typical", *more_names]

    gene_weights = link.slope * formula.weights @ reading.combination
    rows = [
        ["gene", gene, symbol, *weights.tolist(), float(typical), *own.tolist()]
        for gene, symbol, weights, typical, own in zip(
            genes, symbols, gene_weights, formula.typical, more.T, strict=True
        )
    ]
    count = len(filling.center)
    covariate_weights = filling.factors[:, None] * np.reshape(link.weights, (count, len(formula.offset)))
    names = covariates or [f"covariate {number + 1}" for number in range(count)]
    for name, weights, typical in zip(names, covariate_weights @ reading.combination, filling.center, strict=True):
        rows.append(["covariate", name, "", *weights.tolist(), typical])
    at_zero = link.linear(formula.offset[None], filling.apply(np.zeros((1, count)), 1))[0]
    rows.append(["intercept", "", "", *(at_zero @ reading.combination).tolist()])
    if reading.cutoffs is not None:
        rows.append(["cutoff", "", "", *reading.cutoffs])
    return header, [row + [""] * (len(header) - len(row)) for row in rows]


def formula_steps(formula: Formula) -> list[str]:
    """How to get from one sample's measurements to its answer, in the names of `formula_table`."""
    reading = formula.link.reading()
    steps = _portable_steps(formula) if formula.portable else _curve_steps(formula)
    if formula.filling.center:
        steps.append(
            "A covariate's value is its number, or 1 or 0 for a category. A missing one takes its typical value."
        )
    each = "Each class's score" if len(reading.names) > 1 else "The score"
    return [*steps, f"{each} is the intercept plus the sum of weight x value.", *reading.sentences]


def what_is_weighted(formula: Formula) -> str:
    """The steps in brief."""
    if formula.portable:
        return "The weights are for log2 values or minus Ct. They sum to zero, so no other gene is needed."
    return f"The weights are for each gene's value on its curve. {formula.why_not_portable()}"


def formula_csv(formula: Formula, genes: Sequence[str], symbols: Sequence[str], covariates: Sequence[str] = ()) -> str:
    """The table, with the steps in a last column of their own so that the others hold only numbers."""
    header, rows = formula_table(formula, genes, symbols, covariates)
    blanks = [""] * (len(header) - 2)
    steps = [["step", str(number), *blanks, text] for number, text in enumerate(formula_steps(formula), 1)]
    return csv_text([*header, "how"], [*([*row, ""] for row in rows), *steps])


def _portable_steps(formula: Formula) -> list[str]:
    in_training = _IN_TRAINING.get(formula.scale, "")
    return [
        "Each gene's amount is its count or intensity, 2^x for a log2 value, or 2^-Ct for qPCR cycles. Zero, a "
        "negative intensity and Undetermined (Ct 40 or more) are an amount of 0. The weights sum to zero, so no "
        f"normalisation is needed.{in_training}",
        "A missing gene's amount is 2^(typical + level), where level is the mean of log2(amount) - typical over the "
        "genes with an amount above 0.",
        "The sample's floor is the sum of floor_share x amount. A measured gene's value is log2 of its amount or of "
        "the floor, whichever is larger.",
    ]


def _curve_steps(formula: Formula) -> list[str]:
    kind = SCALES[formula.scale]
    units = {"ct": "minus the Ct", "log10": "the log10 value times 3.32193"}.get(
        formula.scale, "as in the training file"
    )
    if kind.portable and not kind.is_logged:
        units = "log2 of the value"
    return [
        f"{formula.why_not_portable()}",
        f"Each gene's x is {units}; a missing one is its typical value. Its value is read off the straight lines "
        "through (x1, y1), (x2, y2) and so on, and stays at the first or last y beyond them.",
    ]
