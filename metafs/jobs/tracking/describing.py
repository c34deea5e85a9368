"""From a run folder to what MLflow is told of it."""

import math
import uuid
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from metafs.errors import MetafsError
from metafs.jobs.config import flattened
from metafs.jobs.job import job_name, source_of
from metafs.jobs.tracking.entry import Entry
from metafs.results.folder import FILES
from metafs.results.heldout import HeldOut
from metafs.results.result import Result, read_result
from metafs.results.saving import earlier_runs

_LONGEST_VALUE = 5000


def entry_of(folder: Path) -> Entry:
    folder = folder.absolute()
    result = read_result(folder)
    try:
        started = int(datetime.fromisoformat(result.created).timestamp() * 1000)
        identity = uuid.UUID(result.id).hex
    except ValueError as error:
        raise MetafsError(f"The result in {folder} is damaged: {error}.") from None
    return Entry(
        id=identity,
        name=_name(result),
        sweep=result.sweep,
        started=started,
        ended=started + int(result.seconds * 1000),
        tags={"folder": str(folder), **_tags(result)},
        parameters=_parameters(result),
        metrics=_metrics(result),
        files=[str(folder / name) for name in FILES if (folder / name).exists()],
        replaced=_replaced(folder),
    )


def _replaced(folder: Path) -> dict[str, str]:
    places = {}
    for earlier in earlier_runs(folder):
        with suppress(ValueError):  # a damaged result, which may be why it was replaced
            places[uuid.UUID(read_result(earlier).id).hex] = str(earlier)
    return places


def _name(result: Result) -> str:
    """MLflow's table cuts a name short, so in a sweep the keys that tell its runs apart come first."""
    if not result.sweep:
        return result.name
    method_and_data = job_name(result.config, {})
    varied = result.name.removeprefix(f"{method_and_data} ")
    return result.name if varied == result.name else f"{varied} {method_and_data}"


def _source(result: Result) -> str:
    """Where the data came from. Data in memory has only a name."""
    return str(source_of(result.config) or result.dataset.name)


def _parameters(result: Result) -> dict[str, str]:
    """The config, by the keys of the command line. A dataset goes by its name, and its path is a tag."""
    flat = flattened(result.config) | {"dataset": result.dataset.name}
    return {key: str(value)[:_LONGEST_VALUE] for key, value in flat.items() if value is not None}


def _tags(result: Result) -> dict[str, str]:
    symbols = result.symbols
    values = {
        "sweep": result.sweep,
        "panel": ", ".join(f"{symbols[gene]} ({gene})" if gene in symbols else gene for gene in result.genes),
        "data.source": _source(result),
        "data.checksum": result.dataset.checksum,
        **{f"version.{name}": version for name, version in result.versions.items()},
    }
    return {key: value[:_LONGEST_VALUE] for key, value in values.items() if value}


def _metrics(result: Result) -> list[tuple[str, float, int]]:
    """Names, values and steps. The step of a curve is the number of evaluations."""
    figures: dict[str, float | None] = {"subset_size": len(result.genes), "seconds": result.seconds}
    figures |= {f"search_{name}": value for name, value in result.search if isinstance(value, int | float)}
    if result.heldout:
        figures |= _heldout_figures(result.heldout)
    if result.recovery:
        figures |= {name: value for name, value in result.recovery if isinstance(value, int | float)}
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
