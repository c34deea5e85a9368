"""Finds the installed plugins through pluggy, and builds them by name."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

import pluggy

from metafs.api import BaseOptimizer, Classifier, Fitness, Plugin, Prefilter, hooks
from metafs.errors import MetafsError, PluginError, unknown
from metafs.version import DISTRIBUTION, version

KINDS: dict[str, tuple[type[Plugin], str]] = {
    "optimizer": (BaseOptimizer, "metafs_optimizers"),
    "classifier": (Classifier, "metafs_classifiers"),
    "fitness": (Fitness, "metafs_fitnesses"),
    "prefilter": (Prefilter, "metafs_prefilters"),
}


@dataclass(frozen=True)
class Entry:
    plugin: type[Plugin]
    origin: str


class Registry:
    """The plugins by kind and name. A package that fails to load lands in `failures` and spares the rest."""

    def __init__(self) -> None:
        self.manager = _new_manager()
        self.entries: dict[str, dict[str, list[Entry]]] = {kind: {} for kind in KINDS}
        self.failures: list[str] = []

    def load_installed(self) -> None:
        for point in entry_points(group="metafs"):
            origin = _origin(point)
            try:
                self.register(point.load(), origin)
            except (Exception, SystemExit) as error:
                cause = " ".join(f"{type(error).__name__}: {error}".split())
                self.failures.append(f"Plugin '{point.name}' ({point.value}, from {origin}) failed to load: {cause}")

    def register(self, module: object, origin: str) -> None:
        """Add the hook implementations of a module or object, all of them or none."""
        alone = _new_manager()
        alone.register(module)
        alone.check_pending()
        found = []
        for kind, (base, hook) in KINDS.items():
            for plugin in (plugin for answer in getattr(alone.hook, hook)() for plugin in answer):
                if not (isinstance(plugin, type) and issubclass(plugin, base) and hasattr(plugin, "name")):
                    raise PluginError(f"{hook} must return subclasses of {base.__name__} with a name, not {plugin!r}")
                found.append((kind, plugin))
        self.manager.register(module)
        for kind, plugin in found:
            self.entries[kind].setdefault(plugin.name, []).append(Entry(plugin, origin))

    def find(self, kind: str, name: str) -> Entry:
        if name not in self.entries[kind]:
            raise MetafsError(" ".join([str(unknown(kind, name, self.entries[kind])), *self.failures]))
        first, *rivals = self.entries[kind][name]
        if rivals:
            raise PluginError(f"Two plugins define the {kind} '{name}': {first.origin} and {rivals[0].origin}.")
        return first

    def build(self, kind: str, choice: str | Mapping[str, Any] | Plugin) -> Any:
        """A plugin from its name, or from a mapping of `name` and parameters. A ready one passes through."""
        if isinstance(choice, KINDS[kind][0]):
            return choice
        values = dict(choice) if isinstance(choice, Mapping) else {"name": choice}
        return self.find(kind, str(values.pop("name", None))).plugin.from_values(values, f"{kind}.")


def _origin(point: EntryPoint) -> str:
    if point.dist is None:
        return point.value
    # A checkout's installed metadata stays behind its commits.
    return f"{point.dist.name} {version() if point.dist.name == DISTRIBUTION else point.dist.version}"


def _new_manager() -> pluggy.PluginManager:
    manager = _Manager("metafs")
    manager.add_hookspecs(hooks)
    return manager


class _Manager(pluggy.PluginManager):
    def parse_hookimpl_opts(self, plugin: object, name: str) -> Any:
        options = super().parse_hookimpl_opts(plugin, name)
        if options is None and name.startswith("metafs_") and callable(getattr(plugin, name)):
            raise PluginError(f"{name} lacks the @hookimpl decorator")
        return options


@cache
def registry() -> Registry:
    installed = Registry()
    installed.load_installed()
    return installed
