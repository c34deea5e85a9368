"""Which runs may be compared, what to call their methods, and how they rank. Cheap to import."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, TypeAlias, TypeVar

from metafs.registry import KINDS
from metafs.search.recipe import Settings

Result: TypeAlias = Mapping[str, Any]
T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

VERSION = "plugin version"

# These say how often a method is tried, not what it is.
_REPLICATION = ("seed", "runs", "permutations")
_NONE_MEANS = {"optimizer": "no search", "prefilter": "no prefilter"}


@dataclass(frozen=True, eq=False)
class Run:
    """A result with the names of its dataset and method, which are distinct whenever the things are."""

    result: Result
    dataset: str
    method: str

    @property
    def seed(self) -> int:
        return self.result["config"]["seed"]

    @property
    def budget(self) -> int | None:
        """None for a method that does not search."""
        return self.result["config"]["budget"] if _searches(self.result) else None

    @property
    def scheme(self) -> str:
        """How the samples are split for the score that ranks this run."""
        config = self.result["config"]
        if self.result["heldout"]:
            return f"nested validation, {config['validation']['folds']} folds x {config['validation']['repeats']}"
        if config["cv"] == "loo":
            return "no validation, cv=loo"
        # Each of the `runs` searches draws its own split.
        return f"no validation, cv={config['cv']}" + f", runs={config['runs']}" * (config["runs"] > 1)

    @property
    def splits(self) -> tuple[int, str]:
        return self.seed, (self.result["heldout"] or {}).get("splits", "")


@dataclass(frozen=True, eq=False)
class Entry:
    """One method on one dataset, with a run for each seed."""

    method: str
    runs: list[Run]

    @property
    def validated(self) -> bool:
        return bool(self.runs[0].result["heldout"])

    def mean(self, *keys: str) -> float | None:
        """A field of result.json over the seeds, as in `mean("heldout", "accuracy")`; None where it is absent."""
        values: list[Any] = [run.result for run in self.runs]
        for key in keys:
            values = [value and value.get(key) for value in values]
        return None if None in values else fmean(values)

    @cached_property
    def score(self) -> float:
        """Held-out balanced accuracy, or search accuracy where nothing was held out."""
        return self.mean(*(("heldout", "balanced_accuracy") if self.validated else ("search", "accuracy"))) or 0.0

    @cached_property
    def size(self) -> float:
        """The mean size of the panels that `score` is about."""
        return self.mean("heldout" if self.validated else "search", "size") or 0.0


@dataclass(frozen=True, eq=False)
class RankedSet:
    """Methods that met the same splits of one dataset with the same budget, best first; ties go to fewer genes."""

    dataset: str
    scheme: str
    seeds: tuple[int, ...]
    budget: int | None
    entries: list[Entry]

    @property
    def validated(self) -> bool:
        return self.entries[0].validated

    @property
    def score_name(self) -> str:
        return "held-out balanced accuracy" if self.validated else "search accuracy (optimistic)"

    @property
    def conditions(self) -> str:
        """What the entries share, in words."""
        seeds = ", ".join(map(str, self.seeds))
        if len(self.seeds) > 5:
            seeds = f"{self.seeds[0]} to {self.seeds[-1]} ({len(self.seeds):,})"
        budget = "no search" if self.budget is None else f"budget {self.budget:,}"
        return f"{self.scheme}; seed{'s' * (len(self.seeds) > 1)} {seeds}; {budget}"


def name_runs(results: Iterable[Result]) -> list[Run]:
    """A `Run` for each result, in order."""
    results = list(results)
    settings = [method_settings(result) for result in results]
    keys = [json.dumps(values, sort_keys=True) for values in settings]
    methods = _method_labels(dict(zip(keys, settings, strict=True)))
    datasets = _dataset_labels(results)
    return [
        Run(result, datasets[result["dataset"]["checksum"]], methods[key])
        for result, key in zip(results, keys, strict=True)
    ]


def distinct(runs: Iterable[Run]) -> list[Run]:
    """Copies and repeats of a run are no new evidence: only the fullest, then the latest, of them is kept."""

    def fullness(run: Run) -> tuple[int, int, str]:
        return run.result["config"]["runs"], run.result["config"]["permutations"], str(run.result.get("created"))

    repeats = grouped(runs, lambda run: (run.dataset, run.method, run.scheme, run.splits))
    return [max(same, key=fullness) for same in repeats.values()]


def ranked_sets(runs: Iterable[Run]) -> list[RankedSet]:
    """Every distinct run, in at least one set.

    A method that does not search stands beside each budget. One that lacks a seed gets a set of the seeds it has,
    where the others join it on those seeds alone.
    """
    sets = []
    for (dataset, scheme), alike in grouped(distinct(runs), lambda run: (run.dataset, run.scheme)).items():
        methods = [{run.splits: run for run in own} for own in grouped(alike, lambda run: run.method).values()]
        having = defaultdict(list)
        for own in methods:
            for run in own.values():
                having[run.splits, run.budget].append(own)
        wanted = dict.fromkeys((tuple(sorted(own)), next(iter(own.values())).budget) for own in methods)
        searched = {splits for splits, budget in wanted if budget is not None}
        for splits, budget in wanted:
            if budget is None and splits in searched:
                continue
            entries = [
                Entry(own[splits[0]].method, [own[each] for each in splits])
                for spent in {budget, None}
                for own in having[splits[0], spent]
                if all(each in own for each in splits)
            ]
            entries.sort(key=lambda entry: (-round(entry.score, 12), entry.size, entry.method))
            sets.append(RankedSet(dataset, scheme, tuple(seed for seed, _ in splits), budget, entries))
    return sorted(sets, key=lambda one: (one.dataset, one.scheme, -len(one.seeds), one.seeds, one.budget or 0))


def method_settings(result: Result) -> dict[str, Any]:
    """The keys that define a result's method, as typed on the command line, and its plugins' versions."""
    config = result["config"]
    flat: dict[str, Any] = {}
    for group in (*KINDS, "preprocess"):
        flat |= {group if key == "name" else f"{group}.{key}": value for key, value in config[group].items()}
    # An edited plugin is another method, whatever its name.
    flat |= {f"{kind}.{VERSION}": code for kind, code in (result.get("versions") or {}).items() if kind in KINDS}
    ignored = _REPLICATION if _searches(result) else (*_REPLICATION, "budget")
    return flat | {key: config[key] for key in Settings.fields() if key in config and key not in ignored}


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def differing(settings: Sequence[Mapping[str, Any]]) -> list[str]:
    """The keys that take more than one value among the settings that have them."""
    keys = dict.fromkeys(key for values in settings for key in values)
    return [key for key in keys if len({repr(values[key]) for values in settings if key in values}) > 1]


def _searches(result: Result) -> bool:
    config = result["config"]
    return config["optimizer"]["name"] != "none" and not result["search"]["evaluations"] == 1 < config["budget"]


def _method_labels(methods: Mapping[str, Mapping[str, Any]]) -> dict[str, str]:
    """The plugins that differ, then the parameters that tell apart methods with the same plugins."""
    varied = differing(list(methods.values()))
    kinds = [kind for kind in KINDS if kind == "optimizer" or kind in varied]
    if len(methods) == 1:
        kinds.append("classifier")

    def plugins(key: str) -> str:
        names = ((kind, methods[key][kind]) for kind in kinds)
        return " + ".join(_NONE_MEANS.get(kind, name) if name == "none" else name for kind, name in names)

    labels = {}
    for stem, keys in grouped(methods, plugins).items():
        shown = differing([methods[key] for key in keys])
        endings = [name.rpartition(".")[2] for name in shown]
        short = {name: end if endings.count(end) == 1 else name for name, end in zip(shown, endings, strict=True)}
        for key in keys:
            values = ", ".join(f"{short[n]}={methods[key][n]}" for n in shown if methods[key].get(n) is not None)
            labels[key] = f"{stem} ({values})" if values else stem
    # Settings may differ only in which keys they have.
    for label, keys in grouped(list(labels), labels.__getitem__).items():
        labels |= {key: f"{label} #{number}" for number, key in enumerate(keys[1:], 2)}
    return labels


def _dataset_labels(results: Sequence[Result]) -> dict[str, str]:
    names = {result["dataset"]["checksum"]: result["dataset"]["name"] for result in reversed(results)}
    return {
        checksum: name if len(checksums) == 1 else f"{name} [{checksum[:6]}]"
        for name, checksums in grouped(names, names.__getitem__).items()
        for checksum in checksums
    }
