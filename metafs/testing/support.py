"""What the checks of all kinds share."""

import numpy as np

from metafs.api import Floats, Ints, Plugin
from metafs.errors import PluginError


def require(holds: object, plugin: Plugin, otherwise: str) -> None:
    if not holds:
        raise PluginError(f"The {plugin.kind} '{plugin.name}' {otherwise}.")


def planted(classes: int, samples: int = 42, genes: int = 12) -> tuple[Floats, Ints]:
    """Standardised noise, in which the gene `genes // 2 + c` marks class c."""
    y = np.arange(samples) % classes
    X = np.random.default_rng(classes).normal(size=(samples, genes))
    X[np.arange(samples), genes // 2 + y] += 5
    return (X - X.mean(axis=0)) / X.std(axis=0), y
