"""Composes configs with Hydra: plugin options, then a preset, then the command line."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any

import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from metafs.errors import MetafsError
from metafs.jobs.config import CONF, Config, base_config, plugin_config, preset_file, validated, with_keys
from metafs.jobs.keys import Resources, pick
from metafs.registry import KINDS, registry
from metafs.search.recipe import DEFAULT_PLUGINS


class Composer:
    """Hydra runs once for each choice of options, since it takes longer than a small job does."""

    def __init__(self, hydra_overrides: Sequence[str] = (), config_dir: Path | None = None) -> None:
        self.folders = [folder for folder in (config_dir, CONF) if folder]
        self.overrides = list(hydra_overrides)
        if config_dir:
            self.overrides.append(f"hydra.searchpath=['file://{config_dir}']")
        self._composed: dict[tuple[str, ...], DictConfig] = {}
        self._plain: dict[tuple[str, ...], Config] = {}
        GlobalHydra.instance().clear()
        hydra.initialize_config_dir(str(CONF), job_name="metafs", version_base="1.3")
        _register_options()

    def preset(self, group: str, name: object) -> Path:
        """The file of an experiment or a study."""
        return preset_file(group, name, self.folders)

    def layered(self, chosen: Mapping[str, Any]) -> Config:
        """The config for these keys, not yet validated."""
        options = self._options(chosen)
        if options not in self._plain:
            self._plain[options] = _plain(self.compose(options))
        config = with_keys(self._plain[options], chosen)
        if "${" not in repr(config):
            return config
        with plain_errors():
            return _plain(OmegaConf.create(config), resolve=True)

    def config(self, chosen: Mapping[str, Any]) -> Config:
        return validated(self.layered(chosen))

    def n_jobs(self, chosen: Mapping[str, Any]) -> int:
        return Resources.from_values(pick(Resources, self.layered(chosen))).n_jobs

    def whole(self, chosen: Mapping[str, Any]) -> DictConfig:
        """The config with Hydra's own settings, under `hydra`."""
        whole = deepcopy(self.compose(self._options(chosen)))
        OmegaConf.set_struct(whole, False)
        whole.merge_with(self.layered(chosen))
        whole.hydra.job.override_dirname = ",".join(f"{key}={value}" for key, value in sorted(chosen.items()))
        return whole

    def folder(self, key: str, chosen: Mapping[str, Any]) -> Path:
        """`hydra.run.dir` or `hydra.sweep.dir`."""
        with plain_errors():
            return Path(str(OmegaConf.select(self.whole(chosen), key))).absolute()

    def compose(self, overrides: tuple[str, ...]) -> DictConfig:
        if overrides not in self._composed:
            with plain_errors():
                words = [*self.overrides, *overrides]
                self._composed[overrides] = hydra.compose("config", words, return_hydra_config=True)
        return self._composed[overrides]

    def _options(self, chosen: Mapping[str, Any]) -> tuple[str, ...]:
        options = [f"{kind}={registry().find(kind, str(chosen[kind])).plugin.name}" for kind in KINDS if kind in chosen]
        if chosen.get("experiment") is not None:
            options.append(f"experiment={self.preset('experiment', chosen['experiment']).stem}")
        return tuple(options)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Hydra's errors run to many lines, and suggest adding the key that was mistyped."""
    try:
        yield
    except (HydraException, OmegaConfBaseException, YAMLError) as error:
        text = str(error) or str(error.__cause__ or error.__context__)
        cause = " ".join(text.split()) if isinstance(error, YAMLError) else text.strip().partition("\n")[0]
        if "submitit_slurm" in cause:
            cause += ' For SLURM, run this in the metafs folder: pip install ".[slurm]"'
        raise MetafsError(f"Invalid config: {cause}") from None


def _plain(config: DictConfig, resolve: bool = False) -> Any:
    return OmegaConf.to_container(config, resolve=resolve)


def _register_options() -> None:
    store = ConfigStore.instance()
    for kind, entries in registry().entries.items():
        for name, (entry, *_) in entries.items():
            store.store(name, plugin_config(entry.plugin), group=kind)
    options = [{kind: name} for kind, name in DEFAULT_PLUGINS.items()]
    store.store("base", {"defaults": [*options, "_self_"], **base_config()})
