"""The command lines of predict and explain: paths first, then key=value. A value is taken as typed."""

import gzip
import os
import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from metafs.api.plugin import Parameters
from metafs.errors import MetafsError, unknown
from metafs.jobs.config import LISTS, DataKeys, pick

_Keys = TypeVar("_Keys", bound=Parameters)
_ASSIGNMENT = re.compile(r"(?:--)?([A-Za-z_][\w.]*)=(.*)", re.DOTALL)
DATA_KEYS = [key for key in DataKeys.fields() if key != "dataset"]


def read_keys(values: Mapping[str, Any], keys: type[_Keys], *cohorts: str) -> tuple[_Keys, list[dict[str, Any]]]:
    """The command's own keys, and the data keys under each of the prefixes `cohorts`."""
    known = [*keys.fields(), *(prefix + key for prefix in cohorts for key in DATA_KEYS)]
    for key in values:
        if key not in known:
            raise unknown("key", key, known)
    options = [
        {
            key: items(value) if key in LISTS and value.startswith("[") else value
            for key in DATA_KEYS
            if (value := values.get(prefix + key)) is not None
        }
        for prefix in cohorts
    ]
    return keys.from_values({key: value for key, value in pick(keys, values).items() if value is not None}), options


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
    lines = [usage]
    for title, fields in (("Keys:", keys.fields()), ("Data keys:", {key: DataKeys.fields()[key] for key in DATA_KEYS})):
        described = (f"  {key:17}{field.description}" for key, field in fields.items())
        lines += [title, *(textwrap.fill(line, 100, subsequent_indent=" " * 19) for line in described), ""]
    return "\n".join(lines).rstrip()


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
