"""Metaheuristic gene selection, judged on held-out samples."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from metafs.data import Dataset, load
    from metafs.errors import MetafsError
    from metafs.python_run import run
    from metafs.results.result import Result
    from metafs.search.scoring import predict_subsets
    from metafs.selector import GeneSelector

__all__ = ["Dataset", "GeneSelector", "MetafsError", "Result", "load", "predict_subsets", "run"]

# Resolved on first use, so that `--help` does not wait for scikit-learn.
_HOMES = {
    "Dataset": "metafs.data",
    "GeneSelector": "metafs.selector",
    "MetafsError": "metafs.errors",
    "Result": "metafs.results.result",
    "run": "metafs.python_run",
    "load": "metafs.data",
    "predict_subsets": "metafs.search.scoring",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'metafs' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
