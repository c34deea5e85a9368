"""From the names in `require=`, `ban=` and `candidates=` to columns of the matrix."""

from dataclasses import dataclass

import numpy as np

from metafs.api import Ints
from metafs.data import Dataset
from metafs.data.messages import listing
from metafs.data.names import GeneIndex
from metafs.errors import MetafsError
from metafs.task.keys import TaskKeys
from metafs.text import gene_list


@dataclass(frozen=True)
class GeneRoles:
    required: Ints
    banned: Ints
    notes: list[str]


def gene_roles(data: Dataset, keys: TaskKeys) -> GeneRoles:
    nothing = np.zeros(0, dtype=np.int64)
    if not (keys.require or keys.ban or keys.candidates):
        return GeneRoles(nothing, nothing, [])
    index = GeneIndex(data.genes.tolist(), None if data.symbols is None else data.symbols.tolist())
    notes: list[str] = []
    required, banned, candidates = (
        _look_up(key, getattr(keys, key), index, data, notes) for key in ("require", "ban", "candidates")
    )
    barred = np.zeros(len(data.genes), dtype=bool)
    barred[_every_column(banned)] = True
    needed = set()
    for name, columns in required.items():
        allowed = [column for column in columns if not barred[column]]
        if not allowed:
            raise MetafsError(f"{name} is both required and banned.")
        needed.add(_brightest(data, allowed))
    if keys.candidates:
        barred |= ~np.isin(np.arange(len(barred)), _every_column(candidates))
    barred[_every_column(required)] = True  # a required gene's other probes
    barred[list(needed)] = False
    if barred.all():
        raise MetafsError("ban= leaves no gene to choose from.")
    return GeneRoles(np.array(sorted(needed), dtype=np.int64), np.flatnonzero(barred), notes)


def _look_up(
    key: str, given: str | list[str] | None, index: GeneIndex, data: Dataset, notes: list[str]
) -> dict[str, list[int]]:
    """Each name's columns. A list made for another platform may name genes that this one lacks."""
    if not given:
        return {}
    found = {name: index.columns(name) for name in gene_list(given, known=index.columns)}
    absent = [name for name, columns in found.items() if not columns]
    if len(absent) == len(found) or (absent and key == "require"):
        hint = f"Its genes look like {listing(data.genes[:3])}."
        if data.symbols is None:
            hint += " To name probes by symbol, give platform=."
        raise MetafsError(f"{key}= names {listing(absent)}, which {data.name} lacks. {hint}")
    if absent:
        notes.append(f"{key}= names {len(absent):,} that the data lacks: {listing(absent)}.")
    return {name: columns for name, columns in found.items() if columns}


def _every_column(found: dict[str, list[int]]) -> list[int]:
    return [column for columns in found.values() for column in columns]


def _brightest(data: Dataset, probes: list[int]) -> int:
    """A panel counts genes, so one probe stands for each. No label is used to pick it."""
    return probes[int(np.argmax(np.nansum(data.X[:, probes], axis=0)))]
