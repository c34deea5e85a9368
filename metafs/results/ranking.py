"""Which runs may be compared, what to call their methods, and how they rank. Cheap to import."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, TypeVar

from metafs.registry import KINDS
from metafs.results.heldout import HeldOut
from metafs.results.result import FoldRecord, Result, SearchRecord
from metafs.results.summary import validation_words
from metafs.search.recipe import Settings
from metafs.task.measure import notation

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

VERSION = "plugin version"

# These say how often a method is tried, not what it is.
_REPLICATION = ("seed", "runs", "permutations")
_SEARCH_MEASURES = {"classes": "accuracy", "survival": "c_index", "continuous": "c_index"}
_ALSO_TABULATED = ("accuracy", "r_squared")  # beside the measures that methods are tested by
_NONE_MEANS = {"optimizer": "no search", "prefilter": "no prefilter"}


@dataclass(frozen=True, eq=False)
class Run:
    """A result with the names of its dataset and method, which are distinct whenever the things are."""

    result: Result
    dataset: str
    method: str

    @property
    def seed(self) -> int:
        return self.result.config["seed"]

    @property
    def budget(self) -> int | None:
        """None for a method that does not search."""
        return self.result.config["budget"] if _searches(self.result) else None

    @property
    def scheme(self) -> str:
        """How the samples are split for the score that ranks this run."""
        config = self.result.config
        words = validation_words(config["validation"])
        if self.result.heldout:
            return words
        each_search_splits_anew = config["cv"] != "loo" and config["runs"] > 1
        return f"{words}, cv={config['cv']}" + (f", runs={config['runs']}" if each_search_splits_anew else "")

    @property
    def splits(self) -> tuple[int, str]:
        return self.seed, self.result.heldout.splits if self.result.heldout else ""


@dataclass(frozen=True, eq=False)
class Entry:
    """One method on one dataset, with a run for each seed."""

    method: str
    runs: list[Run]

    @property
    def first(self) -> Result:
        return self.runs[0].result

    @cached_property
    def heldouts(self) -> list[HeldOut]:
        """One for each seed, or none."""
        return [run.result.heldout for run in self.runs if run.result.heldout]

    @property
    def searches(self) -> list[SearchRecord]:
        """The searches on all samples."""
        return [search for run in self.runs for search in run.result.runs]

    @property
    def folds(self) -> list[FoldRecord]:
        return [fold for run in self.runs for fold in run.result.folds]

    @property
    def validated(self) -> bool:
        return bool(self.heldouts)

    @property
    def searched_by(self) -> str:
        """The measure in which a search scores itself."""
        return _SEARCH_MEASURES[self.first.dataset.target]

    @property
    def ranked_by(self) -> str:
        return self.heldouts[0].ranked_by if self.validated else self.searched_by

    @property
    def compared_by(self) -> list[str]:
        """The held-out measures that a table of methods shows, with the headline first."""
        if not self.validated:
            return []
        paired = [name for name, measure in self.heldouts[0].measures.items() if measure.by_fold]
        names = dict.fromkeys([self.ranked_by, *_ALSO_TABULATED, *paired])
        return [name for name in names if self.by_seed(name)]

    def by_seed(self, measure: str) -> list[float]:
        """Empty unless every run has this held-out measure."""
        values = [heldout[measure].value for heldout in self.heldouts if measure in heldout.measures]
        return values if len(values) == len(self.runs) else []

    @property
    def held_out_as_searched(self) -> float | None:
        """The held-out figure in the search's own measure, if there is one. A search's score leaves covariates out."""
        values = self.by_seed(self.searched_by)
        return fmean(values) if values and not self.first.dataset.covariates else None

    @property
    def search_score(self) -> float:
        return fmean(run.result.search.accuracy for run in self.runs)

    @property
    def seconds(self) -> float:
        return fmean(run.result.seconds for run in self.runs)

    @cached_property
    def score(self) -> float:
        """The held-out headline, or the search's own score where nothing was held out."""
        return fmean(self.by_seed(self.ranked_by)) if self.validated else self.search_score

    @cached_property
    def size(self) -> float:
        """The mean size of the panels that `score` is about."""
        return fmean((run.result.heldout or run.result.search).size for run in self.runs)


@dataclass(frozen=True, eq=False)
class RankedSet:
    """Methods that met the same splits of one dataset with the same budget, best first; ties go to fewer genes."""

    dataset: str
    scheme: str
    seeds: tuple[int, ...]
    budget: int | None
    entries: list[Entry]

    @property
    def best(self) -> Entry:
        return self.entries[0]

    @property
    def validated(self) -> bool:
        return self.best.validated

    @property
    def score_name(self) -> str:
        title = notation(self.best.ranked_by).title
        return f"held-out {title}" if self.validated else f"search {title} (optimistic)"

    @property
    def conditions(self) -> str:
        """What the entries share, in words."""
        if len(self.seeds) == 1:
            seeds = f"seed {self.seeds[0]}"
        elif len(self.seeds) <= 5:
            seeds = f"seeds {', '.join(map(str, self.seeds))}"
        else:
            seeds = f"seeds {self.seeds[0]} to {self.seeds[-1]} ({len(self.seeds):,})"
        budget = "no search" if self.budget is None else f"budget {self.budget:,}"
        return f"{self.scheme}; {seeds}; {budget}"


def ranking_table(ranked: RankedSet) -> tuple[list[str], list[list[str]]]:
    """The header and rows for a terminal."""

    def written(measure: str, values: list[float]) -> str:
        return format(fmean(values), ".1%" if notation(measure).is_share else ".3f") if values else ""

    names, rows = ranked.best.compared_by, []
    for place, entry in enumerate(ranked.entries, 1):
        heldout = [written(name, entry.by_seed(name)) for name in names]
        searched = written(entry.searched_by, [entry.search_score])
        rows.append([str(place), entry.method, *heldout, searched, f"{entry.size:.1f}", f"{entry.seconds:.1f}"])
    return ["#", "method", *(notation(name).title for name in names), "search (optimistic)", "genes", "seconds"], rows


def name_runs(results: Iterable[Result]) -> list[Run]:
    """A `Run` for each result, in order."""
    results = list(results)
    settings = [method_settings(result) for result in results]
    keys = [json.dumps(values, sort_keys=True) for values in settings]
    methods = _method_labels(dict(zip(keys, settings, strict=True)))
    datasets = _dataset_labels(results)
    return [
        Run(result, datasets[result.dataset.checksum], methods[key]) for result, key in zip(results, keys, strict=True)
    ]


def distinct(runs: Iterable[Run]) -> list[Run]:
    """Copies and repeats of a run are no new evidence: only the fullest, then the latest, of them is kept."""

    def fullness(run: Run) -> tuple[int, int, str]:
        return run.result.config["runs"], run.result.config["permutations"], run.result.created

    repeats = grouped(runs, lambda run: (run.dataset, run.method, run.scheme, run.splits))
    return [max(same, key=fullness) for same in repeats.values()]


def ranked_sets(runs: Iterable[Run]) -> list[RankedSet]:
    """Every distinct run, in at least one set.

    A method that does not search stands beside each budget. One that lacks a seed gets a set of the seeds it has,
    where the others join it on those seeds alone.
    """
    sets = []
    for (dataset, scheme), alike in grouped(distinct(runs), lambda run: (run.dataset, run.scheme)).items():
        methods = [Entry(method, own) for method, own in grouped(alike, lambda run: run.method).items()]
        with_budget = grouped(methods, lambda entry: entry.runs[0].budget)
        # Each method asks for a set with its own splits and budget.
        wanted = dict.fromkeys((frozenset(run.splits for run in e.runs), e.runs[0].budget) for e in methods)
        searched = {splits for splits, budget in wanted if budget is not None}
        for splits, budget in wanted:
            if budget is None and splits in searched:
                continue
            rivals = [entry for spent in {budget, None} for entry in with_budget.get(spent, [])]
            seeds = tuple(seed for seed, _ in sorted(splits))
            sets.append(RankedSet(dataset, scheme, seeds, budget, _ranked_on(splits, rivals)))
    return sorted(sets, key=lambda one: (one.dataset, one.scheme, -len(one.seeds), one.seeds, one.budget or 0))


def _ranked_on(splits: frozenset[tuple[int, str]], methods: Iterable[Entry]) -> list[Entry]:
    """The methods that met all of these splits, judged on these alone."""
    entries = []
    for method in methods:
        runs = [run for run in method.runs if run.splits in splits]
        if len(runs) == len(splits):
            entries.append(Entry(method.method, sorted(runs, key=lambda run: run.splits)))
    return sorted(entries, key=lambda entry: (-round(entry.score, 12), entry.size, entry.method))


def method_settings(result: Result) -> dict[str, Any]:
    """The keys that define a result's method, as typed on the command line, and its plugins' versions."""
    config = result.config
    flat: dict[str, Any] = {}
    for group in (*KINDS, "preprocess"):
        flat |= {group if key == "name" else f"{group}.{key}": value for key, value in config[group].items()}
    # An edited plugin is another method, whatever its name.
    flat |= {f"{kind}.{VERSION}": code for kind, code in result.versions.items() if kind in KINDS}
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
    stopped_after_one_subset = result.search.evaluations == 1 and result.config["budget"] > 1
    return result.config["optimizer"]["name"] != "none" and not stopped_after_one_subset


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
    names = {result.dataset.checksum: result.dataset.name for result in reversed(results)}
    return {
        checksum: name if len(checksums) == 1 else f"{name} [{checksum[:6]}]"
        for name, checksums in grouped(names, names.__getitem__).items()
        for checksum in checksums
    }
