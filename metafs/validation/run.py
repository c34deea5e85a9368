"""A whole run: the searches on all samples, the outer folds, and the reruns on shuffled outcomes."""

import uuid
from datetime import UTC, datetime
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits

from metafs.api.plugin import summary_of
from metafs.errors import MetafsError
from metafs.registry import KINDS
from metafs.results.panel import Panel
from metafs.results.result import PluginRecord, Result, SearchScore
from metafs.results.versions import versions
from metafs.search.recipe import Recipe
from metafs.search.training import Selection, Training, budget_of
from metafs.task.task import Task
from metafs.validation import records
from metafs.validation.judging import judge
from metafs.validation.nested import FoldResult, validate_fold
from metafs.validation.permutations import rerun_shuffled
from metafs.validation.progress import Progress
from metafs.validation.recovery import recovery
from metafs.validation.resampling import OuterSplit, Resampling, folds_in_a_repeat
from metafs.validation.waiting import announce_slow_path, watching
from metafs.validation.workers import affordable_workers, map_searches


def run(
    task: Task, recipe: Recipe, resampling: Resampling, n_jobs: int | None = -1, progress: Progress | None = None
) -> Result:
    """Select a panel from all samples, and judge the same procedure on held-out ones."""
    created = datetime.now(UTC)
    settings = recipe.settings
    recipe.check_serves(task.target.kind)
    task.target.check_learnable()
    splits = resampling.splits(task, settings.seed)
    if settings.permutations and not splits:
        raise MetafsError("permutations needs validation=nested, as it tests the held-out accuracy.")
    training_sets = len(splits) * (1 + settings.permutations)
    if task.covariates is not None:  # each fold also searches without them
        training_sets += len(splits)
    evaluations = budget_of(recipe) * (settings.runs + training_sets)
    # One BLAS thread keeps sums in one order, and so results equal, at any number of workers.
    with threadpool_limits(limits=1), watching(progress or Progress(), training_sets, n_jobs) as forecast:
        training = Training(recipe, task)
        announce_slow_path(training, evaluations, n_jobs, forecast)
        forecast.begin(evaluations)
        workers = affordable_workers(training, n_jobs)
        searches: list[Any] = [partial(training.select, number, n_jobs) for number in range(settings.runs)]
        validate = partial(validate_fold, task, recipe, by_size=resampling.by_size)
        searches += [partial(validate, split, n_jobs) for split in splits]
        done = map_searches(lambda search, advance: search(advance), searches, workers, forecast.advance)
        rerun = partial(rerun_shuffled, task, recipe, resampling, n_jobs)
        shuffled = map_searches(rerun, range(settings.permutations), workers, forecast.advance)
        result = _result(task, training, resampling, done[: settings.runs], done[settings.runs :], shuffled, created)
    result.seconds = round(forecast.clock.seconds, 3)
    return result


def _result(
    task: Task,
    training: Training,
    resampling: Resampling,
    runs: list[Selection],
    folds: list[FoldResult],
    shuffled: list[float],
    created: datetime,
) -> Result:
    recipe = training.recipe
    final = max(runs, key=lambda selection: (selection.search.fitness, -len(selection.columns)))
    selections = [*runs, *(fold.selection for fold in folds)]
    adaptations = _split_notes(training, resampling, [fold.split for fold in folds])
    adaptations += [note for selection in selections for note in selection.adaptations]
    curve_at = final.search.convergence.evaluations
    searches = [records.search_record(task, selection, curve_at) for selection in runs]
    plugins = {kind: getattr(recipe, kind) for kind in KINDS}
    result = Result(
        id=uuid.uuid4().hex,
        name=f"{recipe.optimizer.name} {recipe.classifier.name} {task.data.name}",
        created=created.isoformat(timespec="milliseconds"),
        seconds=0,
        config=recipe.as_config() | {"validation": resampling.values(), "dataset": task.data.name},
        versions=versions(plugins),
        plugins={kind: PluginRecord(summary=summary_of(own), citation=own.citation) for kind, own in plugins.items()},
        dataset=records.data_summary(task, training.prepared.steps.transform),
        genes=task.genes[final.columns].tolist(),
        panel=SearchScore(accuracy=final.accuracy, fitness=final.search.fitness, size=len(final.columns)),
        search=records.mean_search(searches),
        heldout=judge(task, folds, shuffled) if folds else None,
        compiled=final.compiled,
        adaptations=list(dict.fromkeys(adaptations)),
        convergence_at=curve_at.tolist(),
        runs=searches,
        folds=[records.fold_record(task, fold, curve_at) for fold in folds],
        **records.gene_records(training, final, selections),
    )
    if task.data.markers:
        result.recovery = recovery(task.data.markers, result.genes, [fold.genes for fold in result.folds])
    model = training.model(final.places)
    return result.with_panel(Panel.of(task, model, result.heldout, cohorts_left_out=resampling.name == "cohorts"))


def _split_notes(training: Training, resampling: Resampling, splits: list[OuterSplit]) -> list[str]:
    task, cv = training.task, training.recipe.settings.cv
    inner_folds = cv if isinstance(cv, int) and training.distillation is None else 0
    return resampling.notes(splits) + task.target.notes_on_folds(max(folds_in_a_repeat(splits), inner_folds))
