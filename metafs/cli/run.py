"""One run, as the terminal shows it."""

from pathlib import Path

from metafs.cli.progress import ProgressBar
from metafs.cli.terminal import say, short, show
from metafs.cli.track import finish_tracking
from metafs.jobs.execute import execute
from metafs.jobs.job import Job
from metafs.jobs.tracking.tracker import Tracker
from metafs.results.result import Result
from metafs.results.summary import data_lines, method_lines, result_lines
from metafs.task.task import Task
from metafs.validation.records import data_summary


def run(job: Job, task: Task, n_jobs: int, tracker: Tracker) -> Result:
    folder = Path(job.folder)
    show([*data_lines(data_summary(task)), *method_lines(job.config)])
    with ProgressBar() as bar:
        result = execute(job, task, n_jobs, bar)
    tracker.log(folder)
    show(result_lines(result))
    say()
    say(f"Files:   {short(folder)}")
    say(f"Report:  python -m metafs report {short(folder)}")
    finish_tracking(tracker, folder)
    return result
