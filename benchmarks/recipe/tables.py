"""Markdown tables from the measurements: {dataset: {method: figures}}."""

from typing import Any

import numpy as np

from benchmarks.markdown import table
from benchmarks.recipe.measure import ABLATIONS, PAPERS, RECIPE, SAME_SIZE, VALIDATION
from metafs.task.intervals import corrected_t

Results = dict[str, dict[str, Any]]


def tables(development: Results, confirmation: Results) -> str:
    baselines = [method for method in next(iter(development.values())) if method not in (RECIPE, *PAPERS, *ABLATIONS)]
    small = [method for method in baselines if method.endswith(SAME_SIZE)]
    best_small, best_any = (max(among, key=lambda m: _mean(development, m, "own")) for among in (small, baselines))
    rivals = list(dict.fromkeys([*PAPERS, best_small, best_any]))
    large = sorted(set(baselines) - set(small), key=lambda method: -_mean(confirmation, method, "own"))
    field = list(dict.fromkeys([RECIPE, *PAPERS, *small, best_any, large[0], "all genes"]))
    simulated = {name: found for name, found in development.items() if name.startswith("simulated")}
    real = {name: found for name, found in development.items() if name not in simulated}
    return "\n\n".join(
        [
            f"Best baselines on the development data: {best_small}; {best_any}.",
            _by_dataset(confirmation, [RECIPE, *rivals]),
            table(
                ["Method", "Development", "Confirmation", "Recipe's lead", "Under logistic", "Genes", "Stability"],
                (
                    [method, f"{_mean(development, method, 'own'):.1%}", *_summary(confirmation, method)]
                    for method in field
                ),
            ),
            table(
                ["Instead", "Simulated", "Real", "Recipe's lead", "Under logistic", "Genes", "Stability"],
                (
                    [method, f"{_mean(simulated, method, 'own'):.1%}", *_summary(real, method)]
                    for method in [RECIPE, *ABLATIONS]
                ),
            ),
        ]
    )


def _by_dataset(results: Results, methods: list[str]) -> str:
    rows = (
        [
            f"{name} ({found[RECIPE]['classes']})",
            *(f"{np.mean(found[m]['own']):.1%} ({found[m]['size']:.1f})" for m in methods),
        ]
        for name, found in results.items()
    )
    return table(["Dataset (classes)", *methods], rows)


def _summary(results: Results, method: str) -> list[str]:
    stability = _mean(results, method, "stability")
    return [
        f"{_mean(results, method, 'own'):.1%}",
        "" if method == RECIPE else _lead(results, method),
        f"{_mean(results, method, 'logistic'):.1%}",
        f"{_mean(results, method, 'size'):,.1f}",
        "" if np.isnan(stability) else f"{stability:.2f}",
    ]


def _lead(results: Results, method: str) -> str:
    """The mean paired difference in points. Datasets are independent, so their half-widths add in quadrature."""
    leads = [
        corrected_t(100 * np.subtract(found[RECIPE]["own"], found[method]["own"]), VALIDATION.folds)[0]
        for found in results.values()
    ]
    mean = np.mean([lead.value for lead in leads])
    half = np.linalg.norm([lead.high - lead.value for lead in leads]) / len(leads)
    return f"{mean:+z.1f} ({mean - half:+.1f} to {mean + half:+.1f})"


def _mean(results: Results, method: str, figure: str) -> float:
    return float(np.mean([np.mean(found[method][figure]) for found in results.values()]))
