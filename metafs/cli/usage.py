"""`--help`, `--version` and `--cfg`."""

import json
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

from metafs.api.plugin import Parameters
from metafs.cli.terminal import heading, say, table
from metafs.data.keys import DataKeys
from metafs.jobs.config import CONF, Config
from metafs.jobs.keys import SECTIONS, Resources, defaults
from metafs.registry import registry
from metafs.search.recipe import DEFAULT_PLUGINS, Settings
from metafs.task.keys import TaskKeys
from metafs.version import version

if TYPE_CHECKING:
    from metafs.cli.config.composer import Composer

_USAGE = (
    ("metafs [key=value ...]", "one run, as in: metafs dataset=study.csv max_genes=10"),
    ("metafs -m key=a,b ...", "a sweep, as in: metafs -m optimizer=aco,ga seed='range(5)'"),
    ("metafs list [KIND]", "the plugins with their parameters, and the datasets"),
    ("metafs report DIR", "one HTML page on a run or a sweep"),
    ("metafs leaderboard [optimizer=NAME]", "a hundred optimizers' stored results, and the place of yours"),
    ("metafs predict RUN_DIR DATA", "classify new samples with a run's panel"),
    ("metafs explain RUN_DIR", "the biology of a run's panel"),
    ("metafs repeat RUN_DIR", "run it again, and check that the result is the same"),
    ("metafs ui [DIR]", "open MLflow, at the latest runs or those of a folder"),
    ("metafs track DIR", "log the finished runs that MLflow lacks"),
)
_OUTPUT = (
    ("hydra.run.dir=DIR", "the run's folder; by default a fresh one under outputs/"),
    ("hydra.sweep.dir=DIR", "the sweep's folder; give it again to resume"),
    ("hydra/launcher=slurm", "run a sweep's jobs on SLURM"),
    ("--cfg job", "print the config and run nothing"),
    ("--config-dir DIR", "a folder with your own experiment/ and study/ presets"),
)


def show_help() -> int:
    say("metafs: metaheuristic gene selection, judged on held-out samples.")
    heading("Usage")
    table(_USAGE)
    heading("Method (parameters as in prefilter.keep=100; see `metafs list`)")
    rows = [(f"{kind}={name}", ", ".join(registry().entries[kind])) for kind, name in DEFAULT_PLUGINS.items()]
    for group, what in (("experiment", "a paper's settings"), ("study", "with -m, all of a paper's sweeps")):
        rows.append((f"{group}=null", f"{what}: {', '.join(sorted(p.stem for p in (CONF / group).glob('*.yaml')))}"))
    table(rows)
    heading("Data")
    table(parameter_rows(DataKeys))
    heading("Genes and classes")
    table(parameter_rows(TaskKeys))
    heading("Search and validation")
    sections = [row for name, section in SECTIONS.items() for row in parameter_rows(section, name)]
    table([*parameter_rows(Settings), *sections, *parameter_rows(Resources)])
    heading("Output")
    table(_OUTPUT)
    return 0


def show_version() -> int:
    say(f"metafs {version()}")
    return 0


def parameter_rows(parameters: type[Parameters], section: str = "") -> list[tuple[str, str]]:
    """`key=default` and the description of each field."""
    values, rows = defaults(parameters), []
    for name, field in parameters.fields().items():
        key = section if name == "name" else f"{section}.{name}".lstrip(".")
        description = field.description or ""
        choices = _literal_choices(field.annotation)
        if not all(choice in description for choice in choices):
            description += f" ({', '.join(choices)})"
        rows.append((f"{key}={_typed(values.get(name, '???'))}", description))
    return rows


def _literal_choices(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return [str(choice) for choice in get_args(annotation)]
    return [choice for part in get_args(annotation) for choice in _literal_choices(part)]


def show_configs(choices: list[Config], composer: "Composer", part: str, resolve: bool) -> int:
    """A YAML document for each distinct job."""
    from omegaconf import OmegaConf

    from metafs.cli.config.composer import plain_errors

    documents = []
    for chosen in choices:
        config = composer.config(chosen) | {"n_jobs": composer.n_jobs(chosen)}
        shown = {} if part == "hydra" else config
        with plain_errors():
            if part != "job":
                shown["hydra"] = OmegaConf.to_container(composer.whole(chosen).hydra, resolve=resolve)
            documents.append(OmegaConf.to_yaml(json.loads(json.dumps(shown, default=str))))
    print("---\n".join(dict.fromkeys(documents)), end="")
    return 0


def _typed(value: Any) -> str:
    return json.dumps(value) if value is None or isinstance(value, bool) else str(value)
