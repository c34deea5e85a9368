"""Which runs may be compared, and how they rank. Cheap to import."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

from metafs.results.heldout import HeldOut
from metafs.results.methods import (
    MethodSettings,
    grouped,
    is_exact,
    method_labels,
    objective,
    searches,
    without_sizes_of_datasets,
)
from metafs.results.result import FoldRecord, Result, SearchRecord
from metafs.results.summary import validation_words
from metafs.task.measure import notation

_SEARCH_MEASURES = {"classes": "accuracy", "survival": "c_index", "continuous": "c_index"}
_ALSO_TABULATED = ("accuracy", "r_squared")  # beside the measures that methods are tested by


@dataclass(frozen=True, eq=False)
class Run:
    """A result with the names of its dataset and method, which are distinct whenever the things are."""

    result: Result
    dataset: str
    method: str
    settings: MethodSettings  # that define the method

    @property
    def seed(self) -> int:
        return self.result.config["seed"]

    @property
    def budget(self) -> int | None:
        """None for a method that does not search, and for one that tries every subset."""
        return self.result.config["budget"] if searches(self.result) and not is_exact(self.result) else None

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
    by_fitness: bool = False  # nothing was held out, and all its rivals had the same function to maximise

    @property
    def settings(self) -> MethodSettings:
        return self.runs[0].settings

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
        if self.validated:
            return self.heldouts[0].ranked_by
        return "fitness" if self.by_fitness else self.searched_by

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

    @cached_property
    def fitness(self) -> float:
        """The mean over the searches on all samples."""
        return fmean(search.fitness for search in self.searches)

    @property
    def seconds(self) -> float:
        return fmean(run.result.seconds for run in self.runs)

    @cached_property
    def headline(self) -> float:
        """The held-out headline, or the search's own score where nothing was held out."""
        return fmean(self.by_seed(self.ranked_by)) if self.validated else self.search_score

    @property
    def score(self) -> float:
        """The figure that `ranked_by` names."""
        return self.fitness if self.by_fitness else self.headline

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
    def cohort(self) -> str:
        """Equal for datasets of the same patients."""
        datasets = [run.result.dataset for entry in self.entries for run in entry.runs]
        return next((data.cohort for data in datasets if data.cohort), datasets[0].checksum)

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
        if self.budget is not None:
            budget = f"budget {self.budget:,}"
        else:
            budget = "every subset" if any(is_exact(entry.first) for entry in self.entries) else "no search"
        return f"{self.scheme}; {seeds}; {budget}"


def ranking_table(ranked: RankedSet) -> tuple[list[str], list[list[str]]]:
    """The header and rows for a terminal."""

    def written(measure: str, values: list[float]) -> str:
        return format(fmean(values), ".1%" if notation(measure).is_share else ".3f") if values else ""

    names, rows = ranked.best.compared_by, []
    for place, entry in enumerate(ranked.entries, 1):
        heldout = [written(name, entry.by_seed(name)) for name in names]
        searched = written(entry.searched_by, [entry.search_score])
        rest = searched, f"{entry.fitness:.4f}", f"{entry.size:.1f}", f"{entry.seconds:.1f}"
        rows.append([str(place), entry.method, *heldout, *rest])
    titles = [notation(name).title for name in names]
    return ["#", "method", *titles, "search (optimistic)", "fitness", "genes", "seconds"], rows


def name_runs(results: Iterable[Result]) -> list[Run]:
    """A `Run` for each result, in order."""
    results = list(results)
    settings, datasets = without_sizes_of_datasets(results), _dataset_labels(results)
    return [
        Run(result, datasets[result.dataset.checksum], method, own)
        for result, method, own in zip(results, method_labels(settings), settings, strict=True)
    ]


def distinct(runs: Iterable[Run]) -> list[Run]:
    """Copies and repeats of a run are no new evidence: only the fullest, then the latest, of them is kept."""

    def fullness(run: Run) -> tuple[int, int, str]:
        return run.result.config["runs"], run.result.config["permutations"], run.result.created

    repeats = grouped(runs, lambda run: (run.dataset, run.method, run.scheme, run.splits))
    return [max(same, key=fullness) for same in repeats.values()]


def ranked_sets(runs: Iterable[Run]) -> list[RankedSet]:
    """Every distinct run, in at least one set.

    A method without a budget stands beside each budget. One that lacks a seed gets a set of the seeds it has,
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
    if not entries[0].validated and len(entries) > 1 and len({objective(entry.settings) for entry in entries}) == 1:
        entries = [replace(entry, by_fitness=True) for entry in entries]
    return sorted(entries, key=lambda entry: (-round(entry.score, 12), entry.size, entry.method))


def _dataset_labels(results: Sequence[Result]) -> dict[str, str]:
    """By checksum. Datasets of one name are told apart by what they predict, or else by the checksum itself."""
    datasets = {result.dataset.checksum: result for result in reversed(results)}
    labels = {}
    for name, alike in grouped(datasets.values(), lambda result: result.dataset.name).items():
        roles = [_roles(result) for result in alike]
        for result, role in zip(alike, roles, strict=True):
            detail = role if role and roles.count(role) == 1 else result.dataset.checksum[:6]
            labels[result.dataset.checksum] = name if len(alike) == 1 else f"{name} [{detail}]"
    return labels


def _roles(result: Result) -> str:
    outcome = result.dataset.outcome_name or result.config.get("label")
    return " + ".join(filter(None, [outcome, *result.dataset.covariates]))
