"""From the keys that a user sets to a whole, validated config. The command and `metafs.run` share all of this."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import yaml

from metafs.api.plugin import Parameters, Plugin
from metafs.data.catalogue import CATALOGUE
from metafs.data.keys import DataKeys
from metafs.errors import MetafsError, unknown
from metafs.jobs.keys import (
    FILE_KEYS,
    PLAIN_KEYS,
    PRESETS,
    SECTIONS,
    check_key,
    defaults,
    is_list,
    pick,
    top_level_keys,
)
from metafs.registry import KINDS, registry
from metafs.search.recipe import DEFAULT_PLUGINS, Recipe
from metafs.task.keys import TaskKeys
from metafs.text import split_names
from metafs.validation.resampling import Resampling

Config: TypeAlias = dict[str, Any]

_PACKAGE = Path(__file__).parents[1]
# A wheel carries conf/ inside the package; a checkout has it beside.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"


def validated(config: Mapping[str, Any]) -> Config:
    """The config as result.json records it: complete, typed, and with absolute paths."""
    for key in config:
        if key not in top_level_keys():
            raise unknown("key", key, top_level_keys())
    if config.get("cohorts") and config.get("dataset"):
        raise MetafsError("cohorts= takes the place of dataset=. Give only one of them.")
    checked = {
        **Recipe.from_config(config).as_config(),
        "validation": Resampling.from_values(config["validation"], "validation.").values(),
        **_data_keys(config),
        **TaskKeys.from_values(pick(TaskKeys, config)).values(),
        **{key: config.get(key) for key in PRESETS},
    }
    return checked | {key: _located(checked[key], may_be_folder=key == "cohorts") for key in FILE_KEYS}


def _data_keys(config: Mapping[str, Any]) -> Config:
    """`dataset` is None where the data is in memory, or in `cohorts`."""
    given = pick(DataKeys, config)
    if "dataset" in given and given["dataset"] is None:
        del given["dataset"]
        return DataKeys.from_values(given).values() | {"dataset": None}
    return DataKeys.from_values(given).values()


def config_from_keys(keys: Mapping[str, Any]) -> Config:
    """The config that the command makes of the same keys, without Hydra.

    A plugin or a section may also be given as a mapping, and a plugin as itself. One that is not installed stays in
    the config as that object, which `Recipe.from_config` takes.
    """
    uninstalled = {kind: keys[kind] for kind in KINDS if _is_uninstalled(kind, keys.get(kind))}
    chosen = flattened({key: _plain(value) for key, value in keys.items() if key not in uninstalled})
    for key, value in chosen.items():
        check_key(key, chosen)
        if key.partition(".")[0] in uninstalled:
            raise MetafsError(f"{key} cannot be set beside a ready plugin. Give it when you make the plugin.")
        if is_list(key) and isinstance(value, str) and not names_a_path(key, value):
            chosen[key] = split_names(value)
    if chosen.get("study") is not None:
        raise MetafsError("study belongs to a sweep: python -m metafs -m study=NAME")
    # Left nameless, an uninstalled plugin meets no condition of a preset's `when`.
    composed: Config = _composed(chosen) | {kind: {} for kind in uninstalled}
    return validated(with_keys(composed, chosen) | uninstalled) | uninstalled


def completed(stored: Config) -> Config:
    """A stored config with the settings that did not exist then, as its experiment sets them now."""
    experiment = stored.get("experiment")
    if not (CONF / "experiment" / f"{experiment}.yaml").is_file():
        return validated(stored)
    chosen = {"experiment": experiment} | {kind: stored[kind]["name"] for kind in KINDS}
    return validated(_merged(with_keys(_composed(chosen), chosen), stored))


def names_a_path(key: str, text: str) -> bool:
    """Then it is taken whole, whatever commas or quotes it has."""
    return key in FILE_KEYS and os.path.exists(os.path.expanduser(text))


def _composed(chosen: Mapping[str, Any]) -> Config:
    """What Hydra makes of conf/: the defaults, the four plugins' options, and the experiment over them."""
    files = [CONF / "config.yaml"]
    if chosen.get("experiment") is not None:
        files.append(preset_file("experiment", chosen["experiment"]))
    presets = [yaml.safe_load(file.read_bytes()) for file in files]
    options = [option for preset in presets for option in preset.pop("defaults", []) if isinstance(option, dict)]
    names = dict(DEFAULT_PLUGINS)
    for option in options:
        names |= {group.removeprefix("override /"): name for group, name in option.items()}
    config = base_config()
    for kind in KINDS:
        config[kind] = plugin_config(registry().find(kind, str(chosen.get(kind, names[kind]))).plugin)
    for preset in presets:
        config = _merged(config, preset)
    return config


def base_config() -> Config:
    """The default of every key but the plugins'."""
    config = {name: defaults(section) for name, section in SECTIONS.items()}
    for parameters in PLAIN_KEYS:
        config |= defaults(parameters)
    return config


def plugin_config(plugin: type[Plugin]) -> Config:
    """A plugin's name and defaults. A default that YAML cannot hold is left to the plugin."""
    plain = str | int | float | list | tuple | None
    return {"name": plugin.name} | {key: value for key, value in defaults(plugin).items() if isinstance(value, plain)}


def with_keys(composed: Config, chosen: Mapping[str, Any]) -> Config:
    """The defaults and preset, then those settings under the preset's `when` that apply, then the chosen keys."""
    config = {key: value for key, value in composed.items() if key not in ("when", "hydra")}
    facts = {f"{key}={value}" for key, value in flattened(config).items()}
    for condition, settings in composed.get("when", {}).items():
        if condition in facts:
            config = _merged(config, settings)
    if chosen.get("cohorts", config.get("cohorts")):
        config = _merged(config, {"dataset": None, "validation": {"name": "cohorts"}})
    for key, value in chosen.items():
        section, dot, name = key.partition(".")
        if dot:
            config = _merged(config, {section: {name: value}})
        elif key == "validation":
            config = _merged(config, {key: {"name": "none" if value is None else value}})
        elif key not in KINDS:
            config[key] = value
    return config


def preset_file(group: str, name: object, folders: Sequence[Path] = (CONF,)) -> Path:
    """The file of an experiment or a study, from the first of the folders that has it."""
    files = {file.stem: file for folder in reversed(folders) for file in sorted((folder / group).glob("*.yaml"))}
    if str(name) not in files:
        raise unknown(group, name, files)
    return files[str(name)]


def _is_uninstalled(kind: str, choice: object) -> bool:
    if not isinstance(choice, KINDS[kind][0]):
        return False
    return all(entry.plugin is not type(choice) for entry in registry().entries[kind].get(choice.name, []))


def _plain(value: Any) -> Any:
    if isinstance(value, Plugin):
        return {"name": value.name, **value.values()}
    if isinstance(value, Parameters):
        return value.values()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _merged(config: Config, settings: Mapping[str, Any]) -> Config:
    merged = dict(config)
    for key, value in settings.items():
        merged[key] = config.get(key, {}) | value if isinstance(value, dict) else value
    return merged


def flattened(config: Mapping[str, Any]) -> Config:
    """The keys as they are typed: `optimizer`, `optimizer.ants`, `budget`."""
    flat: Config = {}
    for key, value in config.items():
        if key in (*KINDS, *SECTIONS) and isinstance(value, Mapping):
            flat |= {key if name == "name" else f"{key}.{name}": inner for name, inner in value.items()}
        else:
            flat[key] = value
    return flat


def _located(source: Any, may_be_folder: bool) -> Any:
    """A file by its absolute path. A name stays as it is."""
    if isinstance(source, list):
        return [_located(one, may_be_folder) for one in source]
    if not isinstance(source, str) or source in CATALOGUE:
        return source
    path = os.path.abspath(os.path.expanduser(source))
    return path if os.path.isfile(path) or (may_be_folder and os.path.isdir(path)) else source
