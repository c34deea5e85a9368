"""The command lines of predict and explain: paths first, then key=value. A value is taken as typed."""

import gzip
import os
import re
import textwrap
from collections.abc import Sequence
from typing import Any

from metafs.api import Field
from metafs.api.plugin import Parameters
from metafs.errors import MetafsError

_ASSIGNMENT = re.compile(r"(?:--)?([A-Za-z_][\w.]*)=(.*)", re.DOTALL)
_LISTS = ("exclude", "include", "classes")


class DataKeys(Parameters):
    label: str | None = Field(None, description="the class column")
    samples: str | None = Field(None, description="a sample sheet or CLS file")
    group: str | None = Field(None, description="the column that ties samples together, such as the patient")
    exclude: str | None = Field(None, description="columns that are not genes")
    classes: str | None = Field(None, description="use only the samples of these classes")
    platform: str | None = Field(None, description="a table of probes and their gene symbols")
    include: str | None = Field(None, description="columns that are genes, though they look clinical")
    genes_in: str | None = Field(None, description="rows or columns, where the table leaves doubt")
    sheet: str | None = Field(None, description="the name or number of a workbook's sheet")
    layer: str | None = Field(None, description="an AnnData layer, or the matrix of a MATLAB file")
    decimal: str | None = Field(None, description="point or comma, where the numbers leave doubt")

    def for_loading(self) -> dict[str, Any]:
        given = {key: value for key in DataKeys.fields() if (value := getattr(self, key)) is not None}
        return {key: items(value) if value.startswith("[") and key in _LISTS else value for key, value in given.items()}


def items(value: str) -> list[str]:
    """The parts of `a,b` or `[a,b]`. A file's name may hold commas."""
    if os.path.isfile(os.path.expanduser(value)):
        return [value]
    inner = value[1:-1] if value.startswith("[") and value.endswith("]") else value
    return [part for raw in inner.split(",") if (part := raw.strip().strip("'\""))]


def read_text(path: str) -> str:
    try:
        opener = gzip.open if path.endswith(".gz") else open
        with opener(os.path.expanduser(path), "rt", encoding="utf-8-sig") as file:
            return str(file.read())
    except (OSError, EOFError) as error:
        raise MetafsError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None
    except UnicodeDecodeError:
        raise MetafsError(f"{path} is not plain text in UTF-8.") from None


def wants_help(argv: Sequence[str]) -> bool:
    return "--help" in argv or "-h" in argv


def help_text(usage: str, keys: type[Parameters]) -> str:
    width = max(map(len, keys.fields())) + 4
    lines = (
        textwrap.fill(f"  {key:{width - 2}}{field.description}", 100, subsequent_indent=" " * width)
        for key, field in keys.fields().items()
    )
    return "\n".join([usage, "Keys:", *lines])


def split_arguments(argv: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
    positional, values = [], {}
    for argument in argv:
        assignment = _ASSIGNMENT.fullmatch(argument)
        if assignment and not os.path.exists(argument):
            key, value = assignment.groups()
            if key in values:
                raise MetafsError(f"{key}= is given twice.")
            values[key] = None if value in ("", "null") else value
        elif argument.startswith("--"):
            raise MetafsError(f"Unknown option '{argument}'. Settings are written key=value; --help lists them.")
        else:
            positional.append(argument)
    return positional, values
