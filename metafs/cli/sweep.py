"""A sweep, as the terminal shows it."""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from joblib import effective_n_jobs

from metafs.cli.config.composer import Composer
from metafs.cli.config.overrides import quoted_for_hydra
from metafs.cli.rankings import show_rankings
from metafs.cli.terminal import heading, progress_bar, say, short, show, warn
from metafs.cli.track import finish_tracking
from metafs.errors import MetafsError
from metafs.files import write_whole
from metafs.jobs.config import Config
from metafs.jobs.job import Job
from metafs.jobs.sweep.plan import Plan, lacks_plugin, set_aside_outdated
from metafs.jobs.sweep.pool import Ended, Pool
from metafs.jobs.tracking.tracker import Tracker
from metafs.registry import registry
from metafs.results.folder import EARLIER
from metafs.results.saving import check_writable
from metafs.wording import count

if TYPE_CHECKING:
    from metafs.jobs.sweep.launcher import Launcher
    from metafs.task.task import Task

FAILURES = "failures.txt"


def sweep(
    choices: list[Config],
    composer: Composer,
    folder_key: str,
    launched: bool,
    tracker: Tracker,
    conclude: Callable[[list[Job]], None] = show_rankings,
) -> int:
    """`conclude` is given the finished jobs, to say what they found."""
    plan = Plan()
    plan.compose(choices, composer.config)
    if not plan.configs:
        raise MetafsError(" ".join(plan.causes))
    usable = next(chosen for chosen in choices if not lacks_plugin(chosen))
    folder, n_jobs = composer.folder(folder_key, usable), composer.n_jobs(usable)
    check_writable(folder)
    for failure in registry().failures:
        warn(failure)
    resume = f"The same command with hydra.sweep.dir={short(folder)} does only the unfinished jobs."
    with _launcher(composer, folder) if launched else _pool(n_jobs, len(plan.configs)) as runner:
        plan.look_up(folder, _sweep_name(folder), _show_data)
        if not plan.finished and not plan.pending:
            raise MetafsError(" ".join(plan.causes))
        total = len(plan.finished) + len(plan.pending) + len(plan.failures)
        _begin(plan, total, folder, tracker)
        try:
            if plan.pending:
                _follow(runner.run(plan.pending, cache(warn)), plan, tracker)
            conclude(plan.finished)
        except KeyboardInterrupt:
            warn(resume)
            raise
        finally:
            _show_failures(plan.failures, total, folder / FAILURES)
    if plan.failures:
        say(resume)
    say()
    say(f"Files:   {short(folder)}")
    if plan.finished:
        _write_report(folder)
        finish_tracking(tracker, folder)
    return 1 if plan.failures else 0


def _launcher(composer: Composer, folder: Path) -> "AbstractContextManager[Launcher]":
    from metafs.jobs.sweep.launcher import Launcher

    in_folder = f"hydra.sweep.dir={quoted_for_hydra(str(folder))}"
    return nullcontext(Launcher(lambda overrides: composer.compose((in_folder, *overrides)), folder))


def _pool(n_jobs: int, jobs: int) -> AbstractContextManager[Pool]:
    return closing(Pool(effective_n_jobs(n_jobs), jobs))


def _begin(plan: Plan, total: int, folder: Path, tracker: Tracker) -> None:
    state = f"{len(plan.finished):,} already done, {len(plan.pending):,} to run"
    heading(f"{count(total, 'job')} in {short(folder)}: {state}")
    for cause in plan.causes:
        warn(f"Some jobs cannot run: {cause}")
    folder.mkdir(parents=True, exist_ok=True)
    if outdated := set_aside_outdated(folder, plan):
        warn(f"Moved {count(outdated, 'result')} of other code or data to {EARLIER}/ in each job's folder.")
    for job in plan.finished:
        tracker.log(Path(job.folder))


def _write_report(folder: Path) -> None:
    from metafs.report.build import write_report

    try:
        say(f"Report:  {short(write_report(folder, warn=warn))}")
    except (MetafsError, OSError) as error:
        warn(f"The results are saved, but their report is not. {error}")


def _sweep_name(folder: Path) -> str:
    """Also the name of its MLflow experiment."""
    homes = [home for home in (Path.cwd() / "outputs", Path.cwd()) if home in folder.parents]
    return (folder.relative_to(homes[0]) if homes else folder).as_posix()[-250:]


def _show_data(task: "Task") -> None:
    from metafs.results.summary import data_lines
    from metafs.validation.records import data_summary

    show(data_lines(data_summary(task)))


def _follow(endings: Iterator[Ended], plan: Plan, tracker: Tracker) -> None:
    with progress_bar() as display:
        task = display.add_task("Jobs", total=len(plan.finished) + len(plan.pending), completed=len(plan.finished))
        for job, failure in endings:
            if failure is None:
                plan.finished.append(job)
                tracker.log(Path(job.folder))
            else:
                plan.failures.append((job.name, failure))
                display.update(task, description=f"Jobs ({len(plan.failures):,} failed)")
            display.advance(task)


def _show_failures(failures: list[tuple[str, str]], total: int, log: Path) -> None:
    if not failures:
        log.unlink(missing_ok=True)
        log.with_suffix(".json").unlink(missing_ok=True)
        return
    write_whole(log, "".join(f"{name}\n{cause}\n\n" for name, cause in failures))
    write_whole(log.with_suffix(".json"), json.dumps(failures))  # for the report
    heading(f"{len(failures):,} of {count(total, 'job')} failed, and are in no table (details in {short(log)})")
    for name, cause in failures:
        first_line = cause.partition("\n")[0]
        say(f"  {name}: {first_line}", "red")
