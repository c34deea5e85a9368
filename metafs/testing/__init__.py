"""The contract tests that every built-in plugin passes, for plugin authors. They work under any test runner.

A broken contract raises `PluginError` with the plugin's name and the rule.
"""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from metafs.api import Plugin
from metafs.testing import classifiers, fitnesses, optimizers, prefilters
from metafs.testing.classifiers import check_scorer
from metafs.testing.support import require
from metafs.testing.targets import serves_its_other_targets

__all__ = ["check_plugin", "check_scorer", "checks_for"]

_CHECKS: dict[str, Any] = {
    "optimizer": optimizers.CHECKS,
    "fitness": fitnesses.CHECKS,
    "prefilter": prefilters.CHECKS,
    "classifier": classifiers.CHECKS,
}


def checks_for(kind: str, targets: Sequence[str] = ("classes",)) -> list[Callable[[Any], None]]:
    """The checks of one kind, each a function of a plugin instance, to parametrize a test with."""
    checks: list[Callable[[Any], None]] = [describes_itself]
    if "classes" in targets:
        checks += _CHECKS[kind]
    sees_outcomes = kind != "optimizer"
    return [*checks, serves_its_other_targets] if sees_outcomes and set(targets) != {"classes"} else checks


def check_plugin(plugin: Plugin | type[Plugin]) -> None:
    """Run every check. A class is tested with its default parameters."""
    instance = plugin() if isinstance(plugin, type) else plugin
    for check in checks_for(instance.kind, instance.targets):
        check(instance)


def describes_itself(plugin: Plugin) -> None:
    require(re.fullmatch(r"[A-Za-z_][\w-]*", plugin.name), plugin, "needs a name that can be typed as a config value")
    require(type(plugin).__doc__, plugin, "needs a docstring, whose first line `metafs list` shows")
    try:
        rebuilt = plugin.from_values(json.loads(json.dumps(plugin.values())))
    except (TypeError, ValueError):
        rebuilt = None
    require(rebuilt == plugin, plugin, "has parameters that do not survive JSON, in which runs record them")
