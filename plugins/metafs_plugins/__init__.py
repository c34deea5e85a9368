"""The built-in plugins. They reach metafs through the same entry point and hooks as anyone else's."""

import pkgutil
from importlib import import_module
from typing import Any

from metafs.api import Floats, Folds, Ints, Scorer, hookimpl
from metafs_plugins.scorers import find_scorer


def _plugins_in(folder: str) -> list[Any]:
    """Every named plugin class defined in the folder's public modules."""
    package = import_module(f"{__name__}.{folder}")
    modules = [
        import_module(f"{package.__name__}.{module.name}")
        for module in pkgutil.iter_modules(package.__path__)
        if not module.name.startswith("_")
    ]
    return [
        value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, type) and value.__module__ == module.__name__ and "name" in vars(value)
    ]


@hookimpl
def metafs_optimizers() -> list[Any]:
    return _plugins_in("optimizers")


@hookimpl
def metafs_fitnesses() -> list[Any]:
    return _plugins_in("fitness")


@hookimpl
def metafs_prefilters() -> list[Any]:
    return _plugins_in("prefilters")


@hookimpl
def metafs_classifiers() -> list[Any]:
    return _plugins_in("classifiers")


@hookimpl(trylast=True)
def metafs_scorer(estimator: Any, X: Floats, y: Ints, folds: Folds) -> Scorer | None:
    return find_scorer(estimator, X, y, folds)
