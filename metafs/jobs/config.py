"""The keys of a config that the core does not define, and the check of a whole config."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import field_validator

from metafs.api import Field
from metafs.api.plugin import Parameters
from metafs.data.catalogue import CATALOGUE
from metafs.errors import unknown
from metafs.registry import KINDS
from metafs.search.preprocess import Preprocess
from metafs.search.recipe import Recipe, Settings, Validation

Config: TypeAlias = dict[str, Any]

_PACKAGE = Path(__file__).parents[1]
# A wheel carries conf/ inside the package; a checkout has it beside.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"

LISTS = ("exclude", "include", "classes")
PATHS = ("dataset", "samples", "platform")
PRESETS = ("experiment", "study")
SECTIONS: dict[str, type[Parameters]] = {"preprocess": Preprocess, "validation": Validation}


class DataKeys(Parameters):
    """`dataset` and the keywords of `metafs.load`, which is too slow to import for `--help`."""

    dataset: str = Field("colon", min_length=1, description="a catalogue name, a GEO accession or a path")
    label: str | int | None = Field(None, description="the class column; null takes the one plausible column")
    samples: str | None = Field(None, description="a sample sheet or CLS file")
    group: str | int | None = Field(None, description="the column that ties samples together; none for no column")
    classes: list[str | int] | str | None = Field(None, description="the classes to keep, as in a,b")
    exclude: list[str | int] | str | None = Field(None, description="columns that are not genes")
    include: list[str | int] | str | None = Field(None, description="columns that are genes, though they look clinical")
    platform: str | None = Field(None, description="a GEO platform, or a table of probes and symbols")
    genes_in: str | None = Field(None, description="rows or columns, where the table leaves doubt")
    sheet: str | int | None = Field(None, description="the name or number of a workbook's sheet")
    layer: str | None = Field(None, description="an AnnData layer, or the matrix variable of a MATLAB file")
    decimal: str | None = Field(None, description="point or comma, where the numbers leave doubt")


class Resources(Parameters):
    n_jobs: int = Field(-1, ge=-1, le=4096, description="cores to use, -1 for all; it changes no result")

    @field_validator("n_jobs")
    @classmethod
    def _check_cores(cls, n_jobs: int) -> int:
        if n_jobs == 0:
            raise ValueError("it should be 1 or more, or -1 for all cores")
        return n_jobs


def top_level_keys() -> list[str]:
    return [*KINDS, *SECTIONS, *Settings.fields(), *DataKeys.fields(), *Resources.fields(), *PRESETS]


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
    data = DataKeys.from_values(pick(DataKeys, config)).values()
    return {
        **Recipe.from_config(config).as_config(),
        "validation": Validation.from_values(config["validation"], "validation.").values(),
        **data,
        **{key: _located(data[key]) for key in PATHS},
        **{key: config.get(key) for key in PRESETS},
    }


def flattened(config: Mapping[str, Any]) -> Config:
    """The keys as they are typed: `optimizer`, `optimizer.ants`, `budget`."""
    flat: Config = {}
    for key, value in config.items():
        if isinstance(value, Mapping):
            flat |= {key if name == "name" else f"{key}.{name}": inner for name, inner in value.items()}
        else:
            flat[key] = value
    return flat


def _located(source: str | None) -> str | None:
    if source is None or source in CATALOGUE or not os.path.isfile(os.path.expanduser(source)):
        return source
    return os.path.abspath(os.path.expanduser(source))
