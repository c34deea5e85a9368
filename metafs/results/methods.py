"""The settings that make a run's method, and a name that tells it from the others. Cheap to import."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

from metafs.registry import KINDS
from metafs.results.result import Result
from metafs.search.recipe import Settings

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

MethodSettings: TypeAlias = Mapping[str, Any]  # by the keys of the command line

VERSION = "plugin version"
SIZES = ("max_genes", "size", "prefilter.keep")

# These say how often a method is tried, not what it is.
_REPLICATION = ("seed", "runs", "permutations")
_ALGORITHM = "optimizer.algorithm"
_NONE_MEANS = {"optimizer": "no search", "prefilter": "no prefilter"}


def searches(result: Result) -> bool:
    stopped_after_one_subset = result.search.evaluations == 1 and result.config["budget"] > 1
    return result.config["optimizer"]["name"] != "none" and not stopped_after_one_subset


def is_exact(result: Result) -> bool:
    return result.config["optimizer"]["name"] == "exhaustive"


def method_settings(result: Result) -> dict[str, Any]:
    """The keys that define a result's method, as typed on the command line, and its plugins' versions."""
    config = result.config
    flat: dict[str, Any] = {}
    for group in (*KINDS, "preprocess"):
        flat |= {group if key == "name" else f"{group}.{key}": value for key, value in config[group].items()}
    # An edited plugin is another method, whatever its name.
    flat |= {f"{kind}.{VERSION}": code for kind, code in result.versions.items() if kind in KINDS}
    ignored = _REPLICATION if searches(result) and not is_exact(result) else (*_REPLICATION, "budget")
    return flat | {key: config[key] for key in Settings.fields() if key in config and key not in ignored}


def without_sizes_of_datasets(results: Sequence[Result]) -> list[MethodSettings]:
    """Each result's settings. A size that differs only from one dataset to the next is part of the task."""
    settings = [method_settings(result) for result in results]
    by_dataset = grouped(range(len(results)), lambda number: results[number].dataset.checksum).values()
    within = {key for numbers in by_dataset for key in differing([settings[number] for number in numbers])}
    of_datasets = set(SIZES) & set(differing(settings)) - within
    return [{key: value for key, value in own.items() if key not in of_datasets} for own in settings]


def objective(settings: MethodSettings) -> str:
    """Equal for methods that maximise the same function on a dataset, so that their fitness values compare."""
    return _text(_of_objective(settings))


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def differing(settings: Sequence[MethodSettings]) -> list[str]:
    """The keys that take more than one value among the settings that have them."""
    keys = dict.fromkeys(key for values in settings for key in values)
    return [key for key in keys if len({repr(values[key]) for values in settings if key in values}) > 1]


def method_labels(settings: Sequence[MethodSettings]) -> list[str]:
    """Each names its optimizer and the plugins that differ. A lone method also names its classifier."""
    varied = differing(settings)
    kinds = [kind for kind in KINDS if kind == "optimizer" or kind in varied]
    is_alone = len(set(map(_text, settings))) == 1
    return labels(settings, [*kinds, "classifier"] if is_alone else kinds)


def optimizer_labels(settings: Sequence[MethodSettings]) -> list[str]:
    return labels([{key: own[key] for key in own if _is_of_optimizer(key)} for own in settings], ["optimizer"])


def objective_labels(settings: Sequence[MethodSettings]) -> list[str]:
    kinds = ["classifier", "fitness"]
    if "prefilter" in differing(settings):
        kinds.append("prefilter")
    return labels([_of_objective(own) for own in settings], kinds)


def labels(settings: Sequence[MethodSettings], kinds: Sequence[str]) -> list[str]:
    """These kinds' plugins, then the parameters that tell apart methods with the same ones."""
    keys = [_text(own) for own in settings]
    methods = dict(zip(keys, settings, strict=True))

    def plugins(key: str) -> str:
        return " + ".join(_plugin_label(kind, methods[key]) for kind in kinds)

    found = {}
    for stem, alike in grouped(methods, plugins).items():
        shown = differing([methods[key] for key in alike])
        endings = [name.rpartition(".")[2] for name in shown]
        short = {name: end if endings.count(end) == 1 else name for name, end in zip(shown, endings, strict=True)}
        for key in alike:
            values = ", ".join(f"{short[n]}={methods[key][n]}" for n in shown if methods[key].get(n) is not None)
            found[key] = f"{stem} ({values})" if values else stem
    # Settings may differ only in which keys they have.
    for label, alike in grouped(list(found), found.__getitem__).items():
        found |= {key: f"{label} #{number}" for number, key in enumerate(alike[1:], 2)}
    return [found[key] for key in keys]


def _is_of_optimizer(key: str) -> bool:
    """Whether a setting says how to search, where the others say what is to be maximised."""
    return key.partition(".")[0] in ("optimizer", "budget", "start_sizes")


def _of_objective(settings: MethodSettings) -> MethodSettings:
    return {key: value for key, value in settings.items() if not _is_of_optimizer(key)}


def _plugin_label(kind: str, settings: MethodSettings) -> str:
    name = str(settings[kind])
    if kind == "optimizer" and _ALGORITHM in settings:
        return f"{name} {settings[_ALGORITHM]}"
    return _NONE_MEANS.get(kind, name) if name == "none" else name


def _text(settings: MethodSettings) -> str:
    return json.dumps(settings, sort_keys=True)
