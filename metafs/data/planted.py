"""Simulated cohorts whose markers are known. Importing this module costs little, so `list` stays quick."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from metafs.api import Floats

if TYPE_CHECKING:
    import pandas as pd

SAMPLES = 120
_GENES_IN_A_MODULE, _MODULE_CORRELATION = 20, 0.4
_ADDITIVE_SHIFT, _REDUNDANT_SHIFT = 1.0, 1.3  # between the classes, in standard deviations
_COPIES, _COPY_CORRELATION = "abcde", 0.85
_PAIR_CORRELATION = 0.9


@dataclass(frozen=True)
class Design:
    """How many genes a cohort has, and how many markers of each kind."""

    genes: int
    description: str
    additive: int = 0
    redundant: int = 0
    pairs: int = 0


PLANTED = {
    "planted": Design(1000, "4 additive markers, 2 redundant ones and 2 pairs", additive=4, redundant=2, pairs=2),
    "planted_additive": Design(1000, "8 markers that each add a little", additive=8),
    "planted_redundant": Design(1000, "4 markers, each shown by any of 5 genes", redundant=4),
    "planted_pairs": Design(100, "2 pairs of genes that tell nothing alone", pairs=2),
}
_NAME = re.compile(rf"({'|'.join(PLANTED)})(?:_([0-9]{{1,9}}))?")


@dataclass(frozen=True)
class Marker:
    """One piece of information about the class."""

    kind: str  # additive, redundant or pair
    genes: tuple[str, ...]

    def is_in(self, panel: Collection[str]) -> bool:
        """A pair needs both of its genes. Any one of a redundant marker's will do."""
        present = [gene in panel for gene in self.genes]
        return all(present) if self.kind == "pair" else any(present)


def is_planted(name: str) -> bool:
    """Whether this is a design's name, with or without a seed, as in planted_pairs_7."""
    return bool(_NAME.fullmatch(name))


def simulate(name: str) -> tuple["pd.DataFrame", tuple[Marker, ...]]:
    """A table of log2 values with the column `class`, and its markers."""
    import pandas as pd

    parts = _NAME.fullmatch(name)
    assert parts is not None
    # Unlike a Generator's, these numbers are the same in every release of NumPy.
    design, rng = PLANTED[parts[1]], np.random.RandomState([list(PLANTED).index(parts[1]), int(parts[2] or 0)])
    is_case = np.arange(SAMPLES) % 2 == 1
    side = np.where(is_case, 0.5, -0.5)
    # A marker's noise is shared with a module of genes that say nothing of the class.
    modules = rng.normal(size=(design.genes // _GENES_IN_A_MODULE, SAMPLES))
    noise = (_alike(modules[gene % len(modules)], _MODULE_CORRELATION, rng) for gene in range(design.genes))

    planted: list[tuple[str, dict[str, Floats]]] = []
    for number in range(1, design.additive + 1):
        shift = rng.choice([-1, 1]) * _ADDITIVE_SHIFT * side
        planted.append(("additive", {f"additive_{number}": next(noise) + shift}))
    for number in range(1, design.redundant + 1):
        shared, shift = next(noise), rng.choice([-1, 1]) * _REDUNDANT_SHIFT * side
        copies = {f"redundant_{number}{copy}": _alike(shared, _COPY_CORRELATION, rng) + shift for copy in _COPIES}
        planted.append(("redundant", copies))
    for number in range(1, design.pairs + 1):
        # The two rise together in cases, and go opposite ways in controls. Each alone is the same in both classes.
        shared = next(noise)
        first, second = (_alike(shared, _PAIR_CORRELATION, rng) for _ in "ab")
        planted.append(("pair", {f"pair_{number}a": first, f"pair_{number}b": np.where(is_case, second, -second)}))

    columns = {gene: values for _, genes in planted for gene, values in genes.items()}
    columns |= {f"noise_{number}": next(noise) for number in range(1, design.genes - len(columns) + 1)}
    table = pd.DataFrame(columns, index=[f"sample_{number}" for number in range(1, SAMPLES + 1)])
    table = (table.iloc[:, rng.permutation(design.genes)] + rng.uniform(7, 11, design.genes)).round(3)
    table.insert(0, "class", np.where(is_case, "case", "control"))
    return table, tuple(Marker(kind, tuple(genes)) for kind, genes in planted)


def _alike(shared: Floats, correlation: float, rng: np.random.RandomState) -> Floats:
    """A gene of variance 1. Any two that are made from the same `shared` have this correlation."""
    return np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * rng.normal(size=len(shared))
