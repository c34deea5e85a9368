"""Optimizers that maximised the same function with the same budget, on one dataset or on several."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from pydantic import Field

from metafs.results.heldout import Stored
from metafs.results.methods import SIZES, grouped, is_exact, labels, objective, objective_labels, optimizer_labels
from metafs.results.ranking import Entry, RankedSet
from metafs.results.result import Result, SearchRecord

Trace = list[tuple[int, float]]  # each new best fitness, with the evaluation that found it


class Trial(Stored):
    """One method on one problem. Its nth search met the same samples and splits as any other method's nth."""

    fitness: list[float]  # of each search
    size: float
    heldout: float | None = None
    along_search: dict[int, float] = Field(default_factory=dict)  # held out, by the evaluations spent
    traces: list[Trace] = Field(default_factory=list, exclude=True)  # too large for the stored leaderboard


class Problem(Stored):
    dataset: str
    cohort: str  # equal for datasets of the same patients
    checksum: str
    optimizers: dict[str, Trial]
    unsearched: dict[str, Trial] = Field(default_factory=dict)  # a prefilter's best genes, for the same classifier
    exact: Trial | None = None


class Contest(Stored):
    name: str  # of the function that is maximised
    conditions: str
    budget: int
    measure: str | None  # of the held-out figures
    problems: list[Problem]

    @property
    def optimizers(self) -> list[str]:
        return list(dict.fromkeys(name for problem in self.problems for name in problem.optimizers))


def contests(sets: Iterable[RankedSet]) -> list[Contest]:
    """Those in which an optimizer has a rival, or the optimum, to be compared with. The largest is first."""
    fields = [
        (ranked, entries)
        for ranked in sets
        for entries in grouped(filter(_has_budget, ranked.entries), lambda entry: objective(entry.settings)).values()
        if len(entries) > 1 or _exact_for(entries[0], ranked)
    ]
    alike = grouped(fields, lambda pair: (pair[0].conditions, pair[0].score_name, objective(pair[1][0].settings)))
    names = objective_labels([entries[0].settings for (_, entries), *_ in alike.values()])
    found = [_contest(name, group) for name, group in zip(names, alike.values(), strict=True)]
    return sorted(found, key=lambda one: (-sum(len(problem.optimizers) for problem in one.problems), one.name))


def _contest(name: str, fields: Sequence[tuple[RankedSet, list[Entry]]]) -> Contest:
    searchers = [entry for _, entries in fields for entry in entries]
    unsearched = {ranked: _unsearched_for(entries[0], ranked) for ranked, entries in fields}
    filters = [entry for entries in unsearched.values() for entry in entries]
    names = dict(zip(searchers, optimizer_labels([entry.settings for entry in searchers]), strict=True))
    names |= zip(filters, labels([entry.settings for entry in filters], ["optimizer", "prefilter"]), strict=True)
    problems = []
    for ranked, entries in fields:
        exact = _exact_for(entries[0], ranked)
        runs = min(len(run.result.runs) for entry in (*entries, exact) if entry for run in entry.runs)
        problems.append(
            Problem(
                dataset=ranked.dataset,
                cohort=ranked.cohort,
                checksum=entries[0].first.dataset.checksum,
                optimizers={names[entry]: _trial(entry, runs) for entry in sorted(entries, key=names.__getitem__)},
                unsearched={names[entry]: _trial(entry, 0) for entry in unsearched[ranked]},
                exact=_trial(exact, runs) if exact else None,
            )
        )
    first = fields[0][0]
    measure = first.best.ranked_by if first.validated else None
    return Contest(name=name, conditions=first.conditions, budget=first.budget or 0, measure=measure, problems=problems)


def _trial(entry: Entry, runs: int) -> Trial:
    """With the first so many searches on all samples of each seed, and those of its outer folds."""
    results = [run.result for run in entry.runs]
    searches = [(result, search) for result in results for search in (*result.runs[:runs], *result.folds)]
    by_seed = [{at.evaluations: at[entry.ranked_by].value for at in own.along_search} for own in entry.heldouts]
    shared = [spent for spent in (by_seed[0] if by_seed else ()) if all(spent in seed for seed in by_seed)]
    return Trial(
        fitness=[search.fitness for _, search in searches],
        size=entry.size,
        heldout=entry.score if entry.validated else None,
        along_search={spent: fmean(seed[spent] for seed in by_seed) for spent in shared},
        traces=[trace(result, search) for result, search in searches],
    )


def trace(result: Result, search: SearchRecord) -> Trace:
    """A run that has no record of its improvements has its convergence curve, rounded, which ends at its fitness."""
    if search.improvements:
        return search.improvements
    curve = zip(result.convergence_at, search.best, strict=True)
    earlier = [(spent, best) for spent, best in curve if best < search.best[-1]]
    return [*earlier, (result.convergence_at[len(earlier)], search.fitness)]


def _has_budget(entry: Entry) -> bool:
    return entry.runs[0].budget is not None


def _exact_for(searcher: Entry, ranked: RankedSet) -> Entry | None:
    exact = (entry for entry in ranked.entries if is_exact(entry.first))
    return next((entry for entry in exact if objective(entry.settings) == objective(searcher.settings)), None)


def _unsearched_for(searcher: Entry, ranked: RankedSet) -> list[Entry]:
    """The methods without a search that differ from this one in nothing else but their prefilter and size."""

    def judged_by(entry: Entry) -> str:
        keys = [key for key in entry.settings if key not in SIZES and not key.startswith("prefilter")]
        return objective({key: entry.settings[key] for key in keys})

    others = [entry for entry in ranked.entries if not _has_budget(entry) and not is_exact(entry.first)]
    return sorted((entry for entry in others if judged_by(entry) == judged_by(searcher)), key=lambda e: e.method)
