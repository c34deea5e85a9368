"""Reads `key=value` words: by Hydra's grammar, except that paths and names need no quoting."""

import csv
import os
import re
from collections.abc import Iterable
from typing import Any, TypeAlias

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Override, Quote, QuotedString
from hydra.errors import HydraException

from metafs.cli.config.words import split_words
from metafs.data.catalogue import CATALOGUE
from metafs.errors import MetafsError
from metafs.jobs.config import LISTS, PATHS, DataKeys
from metafs.registry import registry

Axes: TypeAlias = dict[str, list[Any]]  # each key with the values that it takes

MOST_JOBS = 100_000
_FOLDERS = ("hydra.run.dir", "hydra.sweep.dir")
_QUOTED = r"""'[^']*'|"[^"]*\""""
_HYDRA_SYNTAX = re.compile(rf"({_QUOTED})(,({_QUOTED}|\w+))*|(choice|glob|range|sort|shuffle)\(.*\)|null")
_UNSUPPORTED = {
    "hydra.sweep.subdir": "a job's folder is named after its settings, which is how a sweep resumes",
    "hydra/sweeper": "a sweep is always the grid of the values given",
    "hydra.sweeper": "a sweep is always the grid of the values given",
}


def read_overrides(words: Iterable[str], sweeping: bool) -> tuple[Axes, list[str]]:
    """The keys of metafs with their values, and the overrides of Hydra's own settings."""
    texts, hydra = split_words(words)
    axes = {key: _values(key, text, sweeping) for key, text in texts.items()}
    for key, values in axes.items():
        if len(values) > 1 and not sweeping:
            raise MetafsError(f"{key}={texts[key]} gives several values. Add -m to sweep over them.")
    return axes, [_hydra_override(word) for word in hydra]


def _hydra_override(word: str) -> str:
    key, _, text = word.lstrip("+").partition("=")
    for start, reason in _UNSUPPORTED.items():
        if key.startswith(start):
            raise MetafsError(f"{key} cannot be set: {reason}.")
    if key not in _FOLDERS or re.fullmatch(_QUOTED, text):
        return word
    if not text:
        raise MetafsError(f"{key} needs a folder.")
    return f"{key}={QuotedString(os.path.expanduser(text), Quote.single).with_quotes()}"


def _values(key: str, text: str, sweeping: bool) -> list[Any]:
    if key in PATHS and _is_file(text):
        return [text.replace("${", r"\${")]
    if key not in DataKeys.fields() or _HYDRA_SYNTAX.fullmatch(text):
        return _by_grammar(key, text)
    if not text:
        return [None]
    if key in LISTS:
        # A comma never sweeps here: exclude=age,batch would otherwise let each of the two into one job.
        lists = re.split(r"(?<=\]),(?=\[)", text) if text[0] + text[-1] == "[]" else [f"[{text}]"]
        return [_names(one[1:-1]) for one in lists]
    return _split(key, text) if sweeping or _all_datasets(key, text) else [text]


def _names(text: str) -> list[str]:
    quote = "'" if text.startswith("'") or re.search(r",\s*'", text) else '"'
    return [name.strip() for name in next(csv.reader([text], quotechar=quote, skipinitialspace=True)) if name.strip()]


def _all_datasets(key: str, text: str) -> bool:
    return key == "dataset" and all(part in CATALOGUE or _is_file(part) for part in text.split(","))


def _split(key: str, text: str) -> list[Any]:
    """At each comma that is not part of an existing file's name."""
    parts, values = text.split(","), []
    while parts:
        files = [end for end in range(2, len(parts) + 1) if key in PATHS and _is_file(",".join(parts[:end]))]
        end = max(files, default=1)
        value, parts = ",".join(parts[:end]), parts[end:]
        values.append(None if value == "null" else value[1:-1] if re.fullmatch(_QUOTED, value) else value)
    return values


def _is_file(text: str) -> bool:
    return os.path.isfile(os.path.expanduser(text))


def _by_grammar(key: str, text: str) -> list[Any]:
    try:
        override = OverridesParser.create().parse_overrides([f"key={text}"])[0]
    except HydraException:
        return [text]  # the key's own check then names the fault
    if not override.is_sweep_override():
        return [override.value()]
    if not override.is_discrete_sweep():
        raise MetafsError(f"{key}={text} is no list of values. Use a,b,c or range(start,stop,step).")
    values = _swept(key, override)
    if not values:
        raise MetafsError(f"{key}={text} gives no value.")
    return values


def _swept(key: str, override: Override) -> list[Any]:
    pattern = override.value()
    if isinstance(pattern, Glob):
        return pattern.filter(list(CATALOGUE if key == "dataset" else registry().entries.get(key, ())))
    values = []
    for value in override.sweep_iterator():
        values.append(Override._convert_value(value))
        if len(values) > MOST_JOBS:
            raise MetafsError(f"{key} has more than {MOST_JOBS:,} values, the limit of a sweep.")
    return values
