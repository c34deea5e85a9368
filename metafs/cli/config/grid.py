"""The jobs of a sweep or a study, as the keys that each one sets."""

import re
from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

from omegaconf import OmegaConf

from metafs.cli.config.composer import Composer, plain_errors
from metafs.cli.config.overrides import MOST_JOBS, Axes, read_overrides
from metafs.errors import MetafsError, unknown
from metafs.jobs.config import Config
from metafs.registry import KINDS, registry


class _Sweep(NamedTuple):
    axes: Axes
    kept: set[str]  # the keys that make a control what it is, which the command line leaves alone


def expand(axes: Axes, composer: Composer) -> list[Config]:
    """Every combination of the values, for each sweep of the study if there is one."""
    sweeps = []
    for study in axes.get("study", [None]):
        sweeps += [axes] if study is None else _narrowed(_study(study, composer), axes | {"study": [study]})
    if not sweeps:
        raise MetafsError("No job of the study has all of these settings.")
    count = sum(prod(map(len, sweep.values())) for sweep in sweeps)
    if count > MOST_JOBS:
        raise MetafsError(f"This sweep has {count:,} jobs; the limit is {MOST_JOBS:,}.")
    jobs = [dict(zip(sweep, values, strict=True)) for sweep in sweeps for values in product(*sweep.values())]
    fitted = [{key: value for key, value in job.items() if _applies(key, job, composer)} for job in jobs]
    unused = {key for job in jobs for key in job} - {key for job in fitted for key in job}
    if unused:
        raise _no_plugin_has(min(unused), jobs, composer)
    return fitted


def _no_plugin_has(key: str, jobs: list[Config], composer: Composer) -> MetafsError:
    kind = key.partition(".")[0]
    used = dict.fromkeys(_plugin_name(kind, job, composer) for job in jobs)
    keys = [f"{kind}.{name}" for plugin in used for name in registry().find(kind, plugin).plugin.fields()]
    return MetafsError(f"With {kind}={','.join(used)}: {unknown('key', key, keys)}")


def _plugin_name(kind: str, job: Config, composer: Composer) -> str:
    return str(job[kind] if kind in job else composer.layered({"experiment": job.get("experiment")})[kind]["name"])


def _applies(key: str, job: Config, composer: Composer) -> bool:
    """A plugin's parameter goes to the jobs whose plugin has it."""
    kind, dot, parameter = key.partition(".")
    if not dot or kind not in KINDS:
        return True
    entries = registry().entries[kind].get(_plugin_name(kind, job, composer))
    return not entries or parameter in entries[0].plugin.fields()


def _study(name: str, composer: Composer) -> list[_Sweep]:
    path = composer.preset("study", name)
    with plain_errors():
        study: Any = OmegaConf.to_container(OmegaConf.load(path))
    if not isinstance(study, dict) or not _are_lines(study.get("sweeps")) or not _are_lines(study.get("controls", [])):
        raise MetafsError(f"{path} needs `sweeps`: a list of lines such as 'optimizer=aco,ga classifier=svm'.")
    across = study.get("across", {})
    if not isinstance(across, dict) or not all(map(_are_lines, across.values())):
        raise MetafsError(f"In {path}, `across` should give each name a list of lines such as 'dataset=colon size=4'.")
    common, controls = _axes(str(study.get("all", ""))), list(map(_axes, study.get("controls", [])))
    lines, sweeps = [*controls, *map(_axes, study["sweeps"])], []
    for crossed in product(*([_axes(line) for line in each] for each in across.values())):
        for line in lines:
            shared = _shared([*crossed, line])
            kept = set(line).difference(*crossed) if line in controls else set()
            if all(shared.values()):
                sweeps.append(_Sweep(common | shared, kept))
    return sweeps


def _are_lines(lines: Any) -> bool:
    return isinstance(lines, list) and all(isinstance(line, str) for line in lines)


def _axes(line: str) -> Axes:
    """A long list of values may go on after a space or a line break."""
    return read_overrides(re.sub(r",\s+", ",", line).split(), sweeping=True)[0]


def _shared(sweeps: Sequence[Axes]) -> Axes:
    """Every key of these sweeps, with the values that all who set it agree on."""
    shared: Axes = {}
    for sweep in sweeps:
        shared |= {key: [v for v in values if v in shared.get(key, values)] for key, values in sweep.items()}
    return shared


def _narrowed(sweeps: list[_Sweep], given: Axes) -> list[Axes]:
    """Values that the study has pick their jobs; new values take the place of the study's."""
    narrowed = []
    for sweep, kept in sweeps:
        changed = dict(sweep)
        for key, values in given.items():
            if key in kept:
                continue
            known = [value for other in sweeps for value in other.axes.get(key, ())]
            if key in sweep:
                # Parameters written for one plugin mean nothing to another.
                replaceable = not any(name.startswith(f"{key}.") for name in sweep)
                changed[key] = [v for v in values if v in sweep[key] or (v not in known and replaceable)]
            elif not known:
                changed[key] = values
        if all(changed.values()):
            narrowed.append(changed)
    return narrowed
