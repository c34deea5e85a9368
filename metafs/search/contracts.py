"""Checks on what plugins return, so that a fault is reported under the plugin's name."""

from collections.abc import Callable
from typing import Any

import numpy as np

from metafs.api import Bools, Floats, LargeModel, Plugin, Samples
from metafs.errors import MetafsError, PluginError


def call(plugin: Plugin, method: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return method(*arguments)
    except (MetafsError, MemoryError):
        raise
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise _broken(plugin, f"failed in {method.__name__}(): {cause}") from error


def checked_masks(plugin: Plugin, answer: Any, genes: int) -> Bools:
    masks = np.asarray(answer)
    if masks.dtype != bool or masks.shape[1:] != (genes,) or not len(masks):
        raise _broken(
            plugin, f"returned {masks.dtype} of shape {masks.shape}, not a boolean (candidates, {genes}) matrix"
        )
    return masks


def checked_fitness(plugin: Plugin, answer: Any, subsets: int) -> Floats:
    values = _numbers(plugin, answer, subsets, "subset")
    if not 0 <= values.min() <= values.max() <= 1:
        raise _broken(plugin, "returned NaN" if np.isnan(values).any() else "returned a value outside [0, 1]")
    return values


def checked_gene_scores(plugin: Plugin, answer: Any, genes: int) -> Floats:
    scores = _numbers(plugin, answer, genes, "gene")
    if np.isnan(scores).any():
        raise _broken(plugin, "returned NaN")
    if scores.max() == -np.inf:
        raise _broken(plugin, "left out every gene")
    return scores


def checked_large_model(plugin: Plugin, answer: Any, samples: Samples) -> LargeModel:
    if not isinstance(answer, LargeModel) or not len(answer.genes):
        raise _broken(plugin, "returned no LargeModel with at least one gene")
    shape = (len(np.unique(answer.genes)), samples.response.shape[1])
    if np.shape(answer.weights) != shape or not np.isfinite(answer.weights).all():
        raise _broken(plugin, f"returned a LargeModel whose weights are not a finite {shape} matrix")
    return answer


def _numbers(plugin: Plugin, answer: Any, count: int, each: str) -> Floats:
    values = np.asarray(answer)
    if values.shape != (count,) or values.dtype.kind not in "biuf":
        raise _broken(plugin, f"returned {values.dtype} of shape {values.shape}, not {count} numbers, one a {each}")
    return values.astype(np.float64, copy=False)


def _broken(plugin: Plugin, what: str) -> PluginError:
    return PluginError(f"The {plugin.kind} '{plugin.name}' {what}.")
