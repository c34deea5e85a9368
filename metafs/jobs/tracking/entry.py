"""What MLflow is told of a run."""

import math

from metafs.jobs.config import flattened
from metafs.jobs.job import job_name, source_of
from metafs.results.heldout import HeldOut
from metafs.results.result import Result

_LONGEST_VALUE = 5000


def name(result: Result) -> str:
    """MLflow's table cuts a name short, so in a sweep the keys that tell its runs apart come first."""
    if not result.sweep:
        return result.name
    method_and_data = job_name(result.config, {})
    varied = result.name.removeprefix(f"{method_and_data} ")
    return result.name if varied == result.name else f"{varied} {method_and_data}"


def source(result: Result) -> str:
    """Where the data came from. Data in memory has only a name."""
    return str(source_of(result.config) or result.dataset.name)


def parameters(result: Result) -> dict[str, str]:
    """The config, by the keys of the command line. A dataset goes by its name, and its path is a tag."""
    flat = flattened(result.config) | {"dataset": result.dataset.name}
    return {key: str(value)[:_LONGEST_VALUE] for key, value in flat.items() if value is not None}


def tags(result: Result) -> dict[str, str]:
    symbols = result.symbols
    values = {
        "sweep": result.sweep,
        "panel": ", ".join(f"{symbols[gene]} ({gene})" if gene in symbols else gene for gene in result.genes),
        "data.source": source(result),
        "data.checksum": result.dataset.checksum,
        **{f"version.{name}": version for name, version in result.versions.items()},
    }
    return {key: value[:_LONGEST_VALUE] for key, value in values.items() if value}


def metrics(result: Result) -> list[tuple[str, float, int]]:
    """Names, values and steps. The step of a curve is the number of evaluations."""
    figures: dict[str, float | None] = {"subset_size": len(result.genes), "seconds": result.seconds}
    figures |= {f"search_{name}": value for name, value in result.search if isinstance(value, int | float)}
    if result.heldout:
        figures |= _heldout_figures(result.heldout)
    points = [(name, value, 0) for name, value in figures.items() if value is not None and math.isfinite(value)]
    for name, curve in (("best_fitness", result.mean_curve("best")), ("mean_fitness", result.mean_curve("mean"))):
        points += [(name, value, step) for step, value in zip(result.convergence_at, curve, strict=True)]
    return points


def _heldout_figures(heldout: HeldOut) -> dict[str, float | None]:
    figures: dict[str, float | None] = {"heldout_size": heldout.size, "majority_rate": heldout.majority_rate}
    for prefix, judged in {"heldout": heldout, **heldout.rivals}.items():
        figures |= {f"{prefix}_{name}": measure.value for name, measure in judged.measures.items()}
    if heldout.permutation:
        figures["permutation_p"] = heldout.permutation.p
    return figures
