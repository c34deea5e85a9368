"""`metafs track DIR`, and what every command says of its tracking."""

from pathlib import Path

from metafs.cli.terminal import Parser, say, short, warn
from metafs.errors import MetafsError
from metafs.jobs.tracking.store import DATABASE, Store, configure_mlflow, plain_cause
from metafs.jobs.tracking.tracker import Tracker
from metafs.results.folder import find_runs
from metafs.wording import count


def main(argv: list[str]) -> int:
    parser = Parser(prog="metafs track", description="Log the finished runs that the MLflow store lacks.")
    parser.add_argument("folders", nargs="*", type=Path, default=[Path("outputs")], metavar="DIR")
    folders = parser.parse_args(argv).folders
    runs = list(dict.fromkeys(run.absolute() for folder in folders for run in find_runs(folder)))
    if not runs:
        raise MetafsError(f"No finished run in {', '.join(map(str, folders))}.")
    with Tracker() as tracker:
        for run in runs:
            tracker.log(run)
        new, failures = tracker.wait()
    store = Store.current()
    for own in (Store.at(folder / DATABASE) for folder in folders if (folder / DATABASE).is_file()):
        if own.database != store.database:
            _mend(own)
    say(f"Logged {count(new, 'run')} to {store}; it already had {len(runs) - new - len(failures):,}.")
    for cause in dict.fromkeys(failures.values()):
        failed = [run for run in failures if failures[run] == cause]
        others = f" and {len(failed) - 1:,} more" if len(failed) > 1 else ""
        warn(f"Not logged: {short(failed[0])}{others}: {cause}")
    return 1 if failures else 0


def _mend(store: Store) -> None:
    """Point a store that was moved with its folder at the new place of its files."""
    configure_mlflow()
    from metafs.jobs.tracking.database import open_store

    try:
        with store.lock():
            open_store(store)
    except Exception as error:
        warn(plain_cause(error))


def finish_tracking(tracker: Tracker, folder: Path) -> None:
    _, failures = tracker.wait()
    store = Store.current()
    if failures:
        warn(f"MLflow tracking failed for {count(len(failures), 'run')} ({store}): {next(iter(failures.values()))}")
        warn(f"The results are saved. Log them later with: python -m metafs track {short(folder)}")
    else:
        say(f"MLflow:  {store if store.uri.startswith('http') else 'python -m metafs ui'}")
