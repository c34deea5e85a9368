"""From a user's file, object or catalogue name to a `Dataset`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from metafs.data.dataset import Dataset
    from metafs.data.loading import load, load_cohort

__all__ = ["Dataset", "load", "load_cohort"]


def __getattr__(name: str) -> Any:
    # Resolved on first use, so that the catalogue can be read without importing pandas.
    if name not in __all__:
        raise AttributeError(f"module 'metafs.data' has no attribute {name!r}")
    return getattr(import_module("metafs.data.dataset" if name == "Dataset" else "metafs.data.loading"), name)
