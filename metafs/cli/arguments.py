"""The `key=value` words of every command. Text is taken as typed, so paths and names need only the shell's quotes."""

import os
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from pydantic.fields import FieldInfo

from metafs.api.plugin import Parameters
from metafs.data.keys import SOURCES, DataKeys
from metafs.errors import MetafsError, unknown
from metafs.jobs.config import names_a_path
from metafs.jobs.keys import takes
from metafs.text import items, read_text, split_names  # noqa: F401

_Keys = TypeVar("_Keys", bound=Parameters)
_ASSIGNMENT = re.compile(r"(?:--|\+{1,2})?([A-Za-z_][\w./@-]*)=(.*)", re.DOTALL)
QUOTED = r"""'[^']*'|"[^"]*\""""
DATA_KEYS = [key for key in DataKeys.fields() if key not in SOURCES]


def split_arguments(words: Iterable[str], overrides: bool = False) -> tuple[list[str], dict[str, str]]:
    """The words that set no key, such as paths, and the text given for each key.

    Among a run's `overrides` there are no paths, and the last of a key's values counts, as in Hydra.
    """
    positional, texts = [], {}
    for word in words:
        assignment = _ASSIGNMENT.fullmatch(word)
        if assignment and (overrides or not os.path.exists(word)):
            key, text = assignment.groups()
            if key in texts and not overrides:
                raise MetafsError(f"{key}= is given twice.")
            texts[key] = text
        elif word.startswith("--"):
            raise MetafsError(f"Unknown option '{word}'. Settings are written key=value; --help lists them.")
        else:
            positional.append(word)
    return positional, texts


def read_value(key: str, text: str, field: FieldInfo) -> str | list[str] | None:
    """None for `null` or nothing, a list where the field takes one, and otherwise the text for the field to check."""
    if text in ("", "null"):
        return None
    if names_a_path(key, text):
        return text
    if takes(field.annotation, list):
        return split_names(text)
    return text[1:-1] if re.fullmatch(QUOTED, text) else text


def read_keys(texts: Mapping[str, str], keys: type[_Keys], *prefixes: str) -> tuple[_Keys, list[dict[str, Any]]]:
    """The command's own keys, and the data keys under each of the prefixes."""
    known = [*keys.fields(), *(prefix + key for prefix in prefixes for key in DATA_KEYS)]
    for key in texts:
        if key not in known:
            raise unknown("key", key, known)
    data_fields = {key: DataKeys.fields()[key] for key in DATA_KEYS}
    own = keys.from_values(_given(texts, keys.fields()))
    return own, [_given(texts, data_fields, prefix) for prefix in prefixes]


def _given(texts: Mapping[str, str], fields: Mapping[str, FieldInfo], prefix: str = "") -> dict[str, Any]:
    values = {key: read_value(key, texts.get(prefix + key, ""), field) for key, field in fields.items()}
    return {key: value for key, value in values.items() if value is not None}


def wants_help(argv: Sequence[str]) -> bool:
    return "--help" in argv or "-h" in argv


def help_text(usage: str, keys: type[Parameters]) -> str:
    data_fields = {key: DataKeys.fields()[key] for key in DATA_KEYS if key not in keys.fields()}
    lines = [usage]
    for title, fields in (("Keys:", keys.fields()), ("Data keys:", data_fields)):
        described = (f"  {key:17}{field.description}" for key, field in fields.items())
        lines += [title, *(textwrap.fill(line, 100, subsequent_indent=" " * 19) for line in described), ""]
    return "\n".join(lines).rstrip()
