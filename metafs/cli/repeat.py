"""`metafs repeat RUN_DIR`: the same run again, from its record."""

from pathlib import Path

from metafs.cli.config.composer import Composer
from metafs.cli.config.overrides import read_overrides
from metafs.cli.run import run
from metafs.cli.terminal import Parser, say, short, warn
from metafs.data.keys import PATHS
from metafs.errors import MetafsError
from metafs.jobs.config import validated
from metafs.jobs.job import Job, plugin_names
from metafs.jobs.tracking.tracker import Tracker
from metafs.results.folder import RESULT, read_result
from metafs.results.versions import versions

_FINDINGS = ("genes", "search", "heldout", "gene_frequency", "runs", "folds")


def main(argv: list[str]) -> int:
    parser = Parser(prog="metafs repeat", description="Run again from a run's record, and compare the results.")
    parser.add_argument("folder", type=Path, metavar="RUN_DIR")
    parser.add_argument("overrides", nargs="*", metavar="key=value", help=f"hydra.run.dir, n_jobs, {', '.join(PATHS)}")
    arguments = parser.parse_args(argv)
    folder = arguments.folder.parent if arguments.folder.name == RESULT else arguments.folder
    earlier = read_result(folder)
    axes, hydra_overrides = read_overrides(arguments.overrides, sweeping=False)
    chosen = {key: value for key, [value] in axes.items()}
    for key in chosen:
        if key not in (*PATHS, "n_jobs"):
            raise MetafsError(f"A repeat cannot change {key}; it takes hydra.run.dir, n_jobs and moved files' paths.")
    config, composer = validated(earlier["config"] | chosen), Composer(hydra_overrides)
    for name, now in versions(plugin_names(config)).items():
        if earlier["versions"].get(name) != now:
            warn(f"{name} was {earlier['versions'].get(name)} and is now {now}.")
    job = Job(config, earlier["name"], str(composer.folder("hydra.run.dir", chosen)))
    with Tracker() as tracker:
        result = run(job, composer.n_jobs(chosen), tracker, earlier["dataset"]["checksum"])
    different = [key for key in _FINDINGS if result[key] != earlier[key]]
    if different:
        raise MetafsError(f"The repeat differs from {short(folder.absolute())} in: {', '.join(different)}.")
    say(f"The result is identical to that of {short(folder.absolute())}.")
    return 0
