"""`metafs [key=value ...]`: reads the flags, then starts a run or a sweep."""

from argparse import Namespace
from pathlib import Path

from metafs.cli.config.overrides import read_overrides, split_overrides
from metafs.cli.terminal import Parser, warn
from metafs.errors import MetafsError
from metafs.jobs.tracking.tracker import Tracker
from metafs.registry import registry


def main(argv: list[str]) -> int:
    parser = Parser(prog="metafs", add_help=False, allow_abbrev=False)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("-h", "--help", action="store_true")
    parser.add_argument("--version", action="store_true")
    parser.add_argument("-m", "--multirun", action="store_true")
    parser.add_argument("-c", "--cfg", choices=("job", "hydra", "all"))
    parser.add_argument("--resolve", action="store_true")
    parser.add_argument("-cd", "--config-dir", type=Path)
    flags = parser.parse_intermixed_args(argv)
    if flags.help or flags.version:
        from metafs.cli import usage

        return usage.show_help() if flags.help else usage.show_version()
    if flags.config_dir and not flags.config_dir.is_dir():
        raise MetafsError(f"No such folder: {flags.config_dir}")
    split_overrides(flags.overrides)
    if flags.cfg:
        return _start(flags, None)
    # Importing MLflow takes as long as the whole run, so it begins first.
    with Tracker() as tracker:
        return _start(flags, tracker)


def _start(flags: Namespace, tracker: Tracker | None) -> int:
    from metafs.cli.config.composer import Composer
    from metafs.cli.config.grid import expand

    sweeping = flags.multirun or "hydra.mode=MULTIRUN" in flags.overrides
    axes, hydra_overrides = read_overrides(flags.overrides, sweeping)
    launched = any(word.startswith("hydra/launcher=") and not word.endswith("=basic") for word in hydra_overrides)
    if not sweeping and not flags.cfg and (launched or any(axes.get("study", ()))):
        raise MetafsError(f"{'hydra/launcher' if launched else 'study'} belongs to a sweep. Add -m.")
    composer = Composer(hydra_overrides, flags.config_dir and flags.config_dir.absolute())
    choices = expand(axes, composer)
    if tracker is None:
        from metafs.cli.usage import show_configs

        return show_configs(choices, composer, flags.cfg, flags.resolve)
    folder_key = _folder_key(hydra_overrides, sweeping)
    if sweeping:
        from metafs.cli.sweep import sweep

        return sweep(choices, composer, folder_key, launched, tracker)

    from metafs.jobs.job import Job, job_name
    from metafs.jobs.source import load_task
    from metafs.results.saving import check_writable

    [chosen] = choices
    config, n_jobs, folder = composer.config(chosen), composer.n_jobs(chosen), composer.folder(folder_key, chosen)
    for failure in registry().failures:
        warn(failure)
    check_writable(folder)
    task = load_task(config)

    from metafs.cli.run import run

    run(Job(config, job_name(config, chosen), str(folder)), task, n_jobs, tracker)
    return 0


def _folder_key(hydra_overrides: list[str], sweeping: bool) -> str:
    """If only the other kind of folder was given, that one is meant."""
    usual, other = ("hydra.sweep.dir", "hydra.run.dir") if sweeping else ("hydra.run.dir", "hydra.sweep.dir")
    given = {word.lstrip("+").partition("=")[0] for word in hydra_overrides}
    return other if other in given and usual not in given else usual
