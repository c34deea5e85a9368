"""One run, as the terminal shows it."""

from pathlib import Path
from typing import Any

from metafs.cli import summary
from metafs.cli.terminal import progress_bar, say, short, warn
from metafs.cli.track import finish_tracking
from metafs.errors import MetafsError
from metafs.jobs.job import Job
from metafs.jobs.source import load_data
from metafs.jobs.tracking.tracker import Tracker
from metafs.results.saving import check_writable
from metafs.validation.run import Progress


class _Bar(Progress):
    def __init__(self) -> None:
        self.display = progress_bar()

    def begin(self, evaluations: int) -> None:
        self.task = self.display.add_task("Evaluations", total=evaluations)
        self.display.start()

    def advance(self, evaluations: int) -> None:
        self.display.advance(self.task, evaluations)

    def say(self, message: str) -> None:
        warn(message)

    def close(self) -> None:
        if self.display.tasks:
            self.display.stop()


def run(job: Job, n_jobs: int, tracker: Tracker, checksum: str | None = None) -> dict[str, Any]:
    """Returns the result. With a `checksum`, other data is refused."""
    folder = Path(job.folder)
    check_writable(folder)
    data = load_data(job.config)
    if checksum not in (None, data.checksum):
        raise MetafsError(f"{job.config['dataset']} no longer holds the data of that run: its checksum differs.")
    summary.show_data(data, job.config)
    summary.show_method(job.config)

    from metafs.jobs.execute import execute

    bar = _Bar()
    try:
        result = execute(job, data, n_jobs, bar)
    finally:
        bar.close()
    tracker.log(folder)
    summary.show_result(result)
    say()
    say(f"Files:   {short(folder)}")
    say(f"Report:  python -m metafs report {short(folder)}")
    finish_tracking(tracker, folder)
    return result
