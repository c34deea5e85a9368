"""`metafs repeat RUN_DIR`: the same run again, from its record."""

from pathlib import Path

from metafs.cli.config.composer import Composer
from metafs.cli.config.overrides import read_overrides
from metafs.cli.terminal import Parser, heading, say, short, warn
from metafs.errors import MetafsError
from metafs.jobs.changes import changed_findings, changed_reading, changed_settings, changed_versions
from metafs.jobs.config import Config, completed
from metafs.jobs.job import Job, source_of
from metafs.jobs.keys import FILE_KEYS
from metafs.jobs.source import load_task
from metafs.jobs.tracking.tracker import Tracker
from metafs.results.result import RESULT, Result, read_result
from metafs.results.saving import check_writable


def main(argv: list[str]) -> int:
    parser = Parser(prog="metafs repeat", description="Run again from a run's record, and compare the results.")
    parser.add_argument("folder", type=Path, metavar="RUN_DIR")
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="hydra.run.dir, n_jobs, or a moved file")
    arguments = parser.parse_args(argv)
    folder = (arguments.folder.parent if arguments.folder.name == RESULT else arguments.folder).expanduser()
    earlier = read_result(folder)
    axes, hydra_overrides = read_overrides(arguments.overrides, sweeping=False)
    chosen = {key: value for key, [value] in axes.items()}
    config = _config(earlier, chosen)
    with Tracker() as tracker:
        # Imported while MLflow is.
        from metafs.cli.run import run
        from metafs.jobs.same_data import check_same_data

        composer = Composer(hydra_overrides)
        destination = composer.folder("hydra.run.dir", chosen)
        check_writable(destination)
        task = load_task(config)
        of_data = check_same_data(earlier, folder, config, task)
        result = run(Job(config, earlier.name, str(destination)), task, composer.n_jobs(chosen), tracker)
    changes = changed_versions(earlier, result) + changed_settings(earlier.config, config)
    changes += of_data + changed_reading(earlier, result)
    if changes:
        heading("Changed since that run")
        for change in changes:
            warn(f"  {change}")
    say()
    if findings := changed_findings(earlier, result):
        raise MetafsError(f"The repeat differs from {short(folder.absolute())} in: {'; '.join(findings)}.")
    say(f"The result is identical to that of {short(folder.absolute())}.")
    return 0


def _config(earlier: Result, chosen: Config) -> Config:
    for key in chosen:
        if key not in (*FILE_KEYS, "n_jobs"):
            raise MetafsError(f"A repeat cannot change {key}; it takes hydra.run.dir, n_jobs and moved files' paths.")
    config = earlier.config | chosen
    if not source_of(config):
        raise MetafsError("That run took its data from memory. Save the data in a file, and add dataset=FILE.")
    return completed(config)
