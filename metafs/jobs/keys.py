"""The keys of a run. Each is a typed field of a class listed here, and needs no other code to appear everywhere."""

from collections.abc import Mapping
from typing import Any, get_args, get_origin

from pydantic import field_validator
from pydantic.fields import FieldInfo

from metafs.api import Field
from metafs.api.plugin import Parameters
from metafs.data.keys import PATHS, DataKeys
from metafs.errors import MetafsError, unknown
from metafs.registry import KINDS, registry
from metafs.search.preprocess import Preprocess
from metafs.search.recipe import Settings
from metafs.task.keys import GENE_LISTS, TaskKeys
from metafs.validation.resampling import Resampling


class Resources(Parameters):
    n_jobs: int = Field(-1, ge=-1, le=4096, description="cores to use, -1 for all; it changes no result")

    @field_validator("n_jobs")
    @classmethod
    def _check_cores(cls, n_jobs: int) -> int:
        if n_jobs == 0:
            raise ValueError("it should be 1 or more, or -1 for all cores")
        return n_jobs


PLAIN_KEYS: tuple[type[Parameters], ...] = (Settings, DataKeys, TaskKeys, Resources)  # typed without a dot
SECTIONS: dict[str, type[Parameters]] = {"preprocess": Preprocess, "validation": Resampling}
PRESETS = ("experiment", "study")
FILE_KEYS = (*PATHS, *GENE_LISTS)  # those that may name a file


def plain_fields() -> dict[str, FieldInfo]:
    return {key: field for parameters in PLAIN_KEYS for key, field in parameters.fields().items()}


def top_level_keys() -> list[str]:
    return [*KINDS, *SECTIONS, *plain_fields(), *PRESETS]


def takes(annotation: Any, kind: type) -> bool:
    """Whether a field of this type takes, for example, a list."""
    return kind in (annotation, get_origin(annotation)) or any(takes(part, kind) for part in get_args(annotation))


def is_list(key: str) -> bool:
    return key in plain_fields() and takes(plain_fields()[key].annotation, list)


def defaults(parameters: type[Parameters]) -> dict[str, Any]:
    """Each field's default; a field without one is absent."""
    fields = parameters.fields().items()
    return {key: field.get_default(call_default_factory=True) for key, field in fields if not field.is_required()}


def pick(parameters: type[Parameters], config: Mapping[str, Any]) -> dict[str, Any]:
    return {key: config[key] for key in parameters.fields() if key in config}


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
