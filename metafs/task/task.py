"""Samples, what is to be predicted of them, and the role of every other column."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from metafs.api import Floats, Ints
from metafs.data import Dataset
from metafs.data.scale import detect_scale
from metafs.task.batches import can_compare_within, check_enough_to_hold_out, crossed, merged, without_offsets
from metafs.task.classes import Classes
from metafs.task.continuous import Continuous
from metafs.task.covariates import Coding
from metafs.task.gene_roles import gene_roles
from metafs.task.keys import TaskKeys
from metafs.task.survival import Survival
from metafs.task.target import Target


def _no_genes() -> Ints:
    return np.zeros(0, dtype=np.int64)


@dataclass(frozen=True, eq=False)
class Task:
    """The samples `rows` of `data`. Every task taken from it shares its matrix, so a fold costs no copy."""

    data: Dataset
    rows: Ints
    target: Target
    groups: Ints | None = None  # samples of one group never straddle a split
    batches: Ints | None = None  # samples are compared within these only; a cohort is one batch, or several
    cohorts: Ints | None = None
    covariates: Floats | None = None  # (samples, columns), always in the model
    required: Ints = field(default_factory=_no_genes)  # columns that the panel must have
    banned: Ints = field(default_factory=_no_genes)
    notes: tuple[str, ...] = ()  # on the roles, beyond the dataset's own

    @classmethod
    def of(cls, data: Dataset, keys: TaskKeys | None = None) -> "Task":
        data, keys = data.for_search(), keys or TaskKeys()
        genes, cohorts = gene_roles(data, keys), codes_of(data.cohorts)
        task = cls(
            data,
            np.arange(len(data.samples)),
            target_of(data).with_keys(keys),
            groups=codes_of(data.groups),
            batches=cohorts,
            cohorts=cohorts,
            covariates=Coding.of(data).apply(data.annotations) if data.covariates else None,
            required=genes.required,
            banned=genes.banned,
            notes=tuple(genes.notes),
        )
        if data.batches is not None:
            task = task._with_batches(data.batches)
        if task.batches is None:
            return task
        first_samples = np.unique(task.batches, return_index=True)[1]
        names = () if data.cohorts is None else tuple(data.cohorts[first_samples].tolist())
        return replace(task, target=task.target.within(task.batches, names))

    def _with_batches(self, names: np.ndarray) -> "Task":
        batches = np.unique(names, return_inverse=True)[1]
        if self.cohorts is not None:
            batches = crossed(self.cohorts, batches)
        if can_compare_within(self.target, batches):
            return replace(self, batches=batches)
        note = "Too few samples share a batch with another outcome to compare within batches"
        if self.cohorts is not None:
            return replace(self, notes=(*self.notes, f"{note}, so they are compared within cohorts."))
        groups = merged(self.units, batches)
        check_enough_to_hold_out(self.target, groups, names)
        return replace(self, groups=groups, notes=(*self.notes, f"{note}, so whole batches are held out."))

    @classmethod
    def from_arrays(cls, X: Floats, y: ArrayLike | Target, groups: ArrayLike | None = None) -> Self:
        """Genes and samples are named by their positions. `y` is a target, or the samples' classes."""
        target = y if isinstance(y, Target) else Classes.of(y)
        samples, genes = (np.arange(count).astype(str) for count in X.shape)
        data = Dataset("array", X, np.array(target.strata_names)[target.strata], genes, samples, scale=detect_scale(X))
        return cls(data, np.arange(len(samples)), target, codes_of(groups))

    def take(self, rows: Ints) -> Self:
        roles = {name: getattr(self, name) for name in ("groups", "batches", "cohorts", "covariates")}
        taken = {name: values[rows] for name, values in roles.items() if values is not None}
        return replace(self, rows=self.rows[rows], target=self.target.take(rows), **taken)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def X(self) -> Floats:
        """The file's values for all genes. For a part of the samples this is a copy: `values` is cheaper."""
        is_whole = np.array_equal(self.rows, np.arange(len(self.data.samples)))
        return self.data.X if is_whole else self.data.X[self.rows]

    def values(self, columns: Ints) -> Floats:
        """The file's values for these genes."""
        return self.data.X[np.ix_(self.rows, columns)]

    def without_batches(self, values: Floats) -> tuple[Floats, Floats]:
        """Preprocessed values of any genes less the batches' offsets, and each gene's variance between batches."""
        if self.batches is None:
            return values, np.zeros(values.shape[1])
        return without_offsets(values, self.target.response, self.batches)

    @property
    def strata(self) -> Ints:
        """What every fold should hold in the same shares."""
        return self.target.strata if self.batches is None else crossed(self.target.strata, self.batches)

    @property
    def genes(self) -> np.ndarray:
        return self.data.genes

    @property
    def samples(self) -> np.ndarray:
        return self.data.samples[self.rows]

    @property
    def units(self) -> Ints:
        """What counts as one independent observation: each sample's group, or else the sample."""
        return self.rows if self.groups is None else self.groups

    @cached_property
    def checksum(self) -> str:
        """Covers all that a result depends on. With no further roles it is the dataset's own."""
        roles = {name: getattr(self, name) for name in ("batches", "cohorts", "covariates", "required", "banned")}
        if len(self) < len(self.data.samples):
            roles["rows"] = self.rows
        used = {name: values.tolist() for name, values in roles.items() if values is not None and len(values)}
        return sha256(repr((self.data.checksum, used)).encode()).hexdigest() if used else self.data.checksum


def target_of(data: Dataset) -> Target:
    if data.outcome is None:
        return Classes.of(data.y)
    return (Survival if data.target == Survival.kind else Continuous)(data.outcome, data.outcome_name)


def codes_of(names: ArrayLike | None) -> Ints | None:
    return None if names is None else np.unique(names, return_inverse=True)[1]
