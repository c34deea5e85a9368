"""From the keys that a user sets to a whole, validated config. The command and `metafs.run` share all of this."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import yaml
from pydantic import field_validator
from pydantic.fields import FieldInfo

from metafs.api import Field
from metafs.api.plugin import Parameters, Plugin
from metafs.data.catalogue import CATALOGUE
from metafs.data.keys import LISTS, PATHS, DataKeys
from metafs.errors import MetafsError, unknown
from metafs.registry import KINDS, registry
from metafs.search.preprocess import Preprocess
from metafs.search.recipe import DEFAULT_PLUGINS, Recipe, Settings
from metafs.text import split_names
from metafs.validation.resampling import Resampling

Config: TypeAlias = dict[str, Any]

_PACKAGE = Path(__file__).parents[1]
# A wheel carries conf/ inside the package; a checkout has it beside.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"

PRESETS = ("experiment", "study")
SECTIONS: dict[str, type[Parameters]] = {"preprocess": Preprocess, "validation": Resampling}


class Resources(Parameters):
    n_jobs: int = Field(-1, ge=-1, le=4096, description="cores to use, -1 for all; it changes no result")

    @field_validator("n_jobs")
    @classmethod
    def _check_cores(cls, n_jobs: int) -> int:
        if n_jobs == 0:
            raise ValueError("it should be 1 or more, or -1 for all cores")
        return n_jobs


# The keys that are typed without a dot. A new field of one of these needs no other code.
PLAIN_KEYS: tuple[type[Parameters], ...] = (Settings, DataKeys, Resources)


def plain_fields() -> dict[str, FieldInfo]:
    return {key: field for parameters in PLAIN_KEYS for key, field in parameters.fields().items()}


def top_level_keys() -> list[str]:
    return [*KINDS, *SECTIONS, *plain_fields(), *PRESETS]


def defaults(parameters: type[Parameters]) -> Config:
    """Each field's default; a field without one is absent."""
    fields = parameters.fields().items()
    return {key: field.get_default(call_default_factory=True) for key, field in fields if not field.is_required()}


def pick(parameters: type[Parameters], config: Mapping[str, Any]) -> Config:
    return {key: config[key] for key in parameters.fields() if key in config}


def validated(config: Mapping[str, Any]) -> Config:
    """The config as result.json records it: complete, typed, and with absolute paths."""
    for key in config:
        if key not in top_level_keys():
            raise unknown("key", key, top_level_keys())
    checked = {
        **Recipe.from_config(config).as_config(),
        "validation": Resampling.from_values(config["validation"], "validation.").values(),
        **_data_keys(config),
        **{key: config.get(key) for key in PRESETS},
    }
    return checked | {key: _located(checked[key], may_be_folder=key in LISTS) for key in PATHS}


def _data_keys(config: Mapping[str, Any]) -> Config:
    """`dataset` is None where the data came from memory."""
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
        if key in LISTS and isinstance(value, str) and not (key in PATHS and os.path.exists(value)):
            chosen[key] = split_names(value)
        if key.partition(".")[0] in uninstalled:
            raise MetafsError(f"{key} cannot be set beside a ready plugin. Give it when you make the plugin.")
    if chosen.get("study") is not None:
        raise MetafsError("study belongs to a sweep: python -m metafs -m study=NAME")
    files = [CONF / "config.yaml"]
    if chosen.get("experiment") is not None:
        files.append(preset_file("experiment", chosen["experiment"]))
    presets = [yaml.safe_load(file.read_bytes()) for file in files]
    names = dict(DEFAULT_PLUGINS)
    for preset in presets:
        for option in preset.pop("defaults", []):
            if isinstance(option, dict):
                names |= {group.removeprefix("override /"): name for group, name in option.items()}
    config = base_config()
    for kind in KINDS:
        config[kind] = plugin_config(registry().find(kind, str(chosen.get(kind, names[kind]))).plugin)
    for preset in presets:
        config = _merged(config, preset)
    for kind in uninstalled:
        config[kind] = {}  # so that a preset's `when` does not take it for the plugin that it replaces
    return validated(with_keys(config, chosen) | uninstalled) | uninstalled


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


def check_key(key: str, chosen: Mapping[str, Any]) -> None:
    """Refuse an unknown key or plugin. This needs neither Hydra nor the data, so the answer comes at once."""
    head, dot, _ = key.partition(".")
    if head not in top_level_keys():
        # `ants=20` most likely lacks its group.
        for group in (*KINDS, *SECTIONS):
            if f"{group}.{key}" in _keys_of(group):
                raise MetafsError(f"Unknown key '{key}'. Did you mean '{group}.{key}'?")
        raise unknown("key", key, top_level_keys())
    plugin = str(chosen.get(head, ""))
    if head in KINDS and plugin.isidentifier():
        registry().find(head, plugin)
    names_a_parameter = bool(dot) or key == "preprocess"
    if names_a_parameter and key not in _keys_of(head):
        raise unknown("key", key, _keys_of(head, plugin) or [head])


def _keys_of(group: str, plugin: str = "") -> list[str]:
    """The parameters of a section, of the named plugin, or else of all plugins of a kind."""
    if group in SECTIONS:
        owners = [SECTIONS[group]]
    else:
        entries = registry().entries.get(group, {})
        names = [plugin] if plugin in entries else list(entries)
        owners = [entry.plugin for name in names for entry in entries[name]]
    return list(dict.fromkeys(f"{group}.{name}" for owner in owners for name in owner.fields() if name != "name"))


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
        if isinstance(value, Mapping):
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
