"""What MLflow is told of a run."""

from collections.abc import Mapping
from typing import Any

from metafs.jobs.config import flattened
from metafs.jobs.job import job_name
from metafs.results.convergence import mean_curve

Record = Mapping[str, Any]

_LONGEST_VALUE = 5000


def name(result: Record) -> str:
    """MLflow's table cuts a name short, so in a sweep the keys that tell its runs apart come first."""
    method_and_data = job_name(result["config"], {})
    if not result["sweep"] or not result["name"].startswith(f"{method_and_data} "):
        return result["name"]
    return f"{result['name'].removeprefix(f'{method_and_data} ')} {method_and_data}"


def source(result: Record) -> str:
    """Where the data came from. Data in memory has only a name."""
    config = result["config"]
    return str(config.get("cohorts") or config["dataset"] or result["dataset"]["name"])


def parameters(result: Record) -> dict[str, str]:
    """The config, by the keys of the command line. A dataset goes by its name, and its path is a tag."""
    flat = flattened(result["config"]) | {"dataset": result["dataset"]["name"]}
    return {key: str(value)[:_LONGEST_VALUE] for key, value in flat.items() if value is not None}


def tags(result: Record) -> dict[str, str]:
    symbols = result["symbols"]
    values = {
        "sweep": result["sweep"],
        "panel": ", ".join(f"{symbols[gene]} ({gene})" if gene in symbols else gene for gene in result["genes"]),
        "data.source": source(result),
        "data.checksum": result["dataset"]["checksum"],
        **{f"version.{name}": version for name, version in result["versions"].items()},
    }
    return {key: value[:_LONGEST_VALUE] for key, value in values.items() if value}


def metrics(result: Record) -> list[tuple[str, float, int]]:
    """Names, values and steps. The step of a curve is the number of evaluations."""
    search, heldout = result["search"], result["heldout"]
    figures = {"subset_size": len(result["genes"]), "seconds": result["seconds"]}
    figures |= {f"search_{key}": search[key] for key in ("accuracy", "fitness", "size", "evaluations")}
    if heldout:
        figures |= {f"heldout_{key}": heldout[key] for key in ("accuracy", "balanced_accuracy", "size")}
        figures["majority_rate"] = heldout["majority_rate"]
        if heldout["top_k"]:
            figures["top_k_balanced_accuracy"] = heldout["top_k"]["balanced_accuracy"]
        if heldout["permutation"]:
            figures["permutation_p"] = heldout["permutation"]["p"]
    curves = [
        (f"{which}_fitness", value, step)
        for which in ("best", "mean")
        for step, value in zip(result["convergence_at"], mean_curve(result, which), strict=True)
    ]
    return [(name, value, 0) for name, value in figures.items()] + curves
