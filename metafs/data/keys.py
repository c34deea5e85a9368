"""The keys that say how to read a source. They are the same on the command line, in a config and in Python.

`--help` reads this module, so it imports neither pandas nor a reader.
"""

import os
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from metafs.api.plugin import Parameters
from metafs.data.cells import to_text


def as_names(names: Any) -> list[str]:
    """From a list, or from one string with commas."""
    if isinstance(names, str):
        names = names.split(",")
    elif not isinstance(names, Iterable):
        names = [names]
    return [text for name in names if (text := to_text(name))]


def _one_name(value: Any) -> str | None:
    if isinstance(value, Iterable) and not isinstance(value, str):
        raise ValueError("it should be one name")
    return to_text(value) or None


def _several_names(value: Any) -> list[str] | None:
    return as_names(value) or None


def _text_or_names(value: Any) -> str | list[str] | None:
    """A string stays whole, as one class may have a comma in its name."""
    return value if isinstance(value, str) else _several_names(value)


def _joined_names(value: Any) -> str | None:
    return _one_name(",".join(as_names(value)) if isinstance(value, list | tuple) else value)


def _path_or_table(value: Any) -> Any:
    if value is None or hasattr(value, "iloc"):
        return value
    if not isinstance(value, str | int | os.PathLike):
        raise ValueError("it should be a path or a DataFrame")
    return str(value)


Name = Annotated[str | None, BeforeValidator(_one_name)]
Names = Annotated[list[str] | None, BeforeValidator(_several_names)]
JoinedNames = Annotated[str | None, BeforeValidator(_joined_names)]
TextOrNames = Annotated[str | list[str] | None, BeforeValidator(_text_or_names)]
PathOrTable = Annotated[Any, AfterValidator(_path_or_table)]

SOURCES = ("dataset", "cohorts")  # keys that name the data, where the others say how to read it
PATHS = ("dataset", "cohorts", "samples", "platform")  # keys that may name a file


class DataKeys(Parameters):
    """`dataset`, and the keywords of `metafs.load`."""

    dataset: str = Field("colon", min_length=1, description="a catalogue name, a GEO accession or a path")
    cohorts: TextOrNames = Field(
        None, description="in place of dataset: a folder, or a list, of several cohorts' files"
    )
    label: Name = Field(None, description="the column of classes or values; null takes the one plausible column")
    target: Literal["auto", "classes", "continuous", "survival"] = Field(
        "auto", description="classes, continuous or survival; auto goes by the columns"
    )
    time: Names = Field(None, description="the column of survival times, or DEATH_COLUMN,FOLLOW_UP_COLUMN")
    event: Name = Field(None, description="the column that says whether the event happened")
    event_value: Names = Field(None, description="the values in it that mean the event, such as 2 or Dead")
    covariates: Names = Field(None, description="clinical columns that are always in the model, as in age,stage")
    samples: PathOrTable = Field(None, description="a sample sheet, a CLS file or a series matrix")
    group: Name = Field(None, description="the column that ties samples together; none ties only exact copies")
    batch: JoinedNames = Field(
        None, description="the column of batches, plates or sites; none ignores a recognised one"
    )
    scale: Name = Field(None, description="overrules the detected scale: counts, raw, lfq, log2, ct and others")
    classes: TextOrNames = Field(None, description="the classes to keep, as in a,b")
    exclude: Names = Field(None, description="columns that are not genes")
    include: Names = Field(None, description="columns that are genes, though they look clinical")
    platform: PathOrTable = Field(None, description="a GEO platform, or a table of probes and symbols")
    genes_in: Literal["rows", "columns"] | None = Field(
        None, description="rows or columns, where the table leaves doubt"
    )
    sheet: Name = Field(None, description="the name or number of a workbook's sheet")
    layer: Name = Field(None, description="an AnnData layer, a MATLAB variable, or one of a table's quantities")
    decimal: Literal["point", "comma"] | None = Field(None, description="point or comma, where the numbers leave doubt")
