"""The words of a run or a sweep: to each key its values, which may be written in Hydra's grammar."""

import os
import re
from collections.abc import Iterable
from itertools import islice
from typing import Any, TypeAlias

from metafs.cli.arguments import QUOTED, read_value, split_arguments
from metafs.data.catalogue import CATALOGUE
from metafs.data.keys import PATHS
from metafs.data.planted import PLANTED, is_planted
from metafs.errors import MetafsError
from metafs.jobs.config import names_a_path
from metafs.jobs.keys import check_key, is_list, plain_fields, takes
from metafs.registry import KINDS, registry
from metafs.text import is_file

Axes: TypeAlias = dict[str, list[Any]]  # each key with the values that it takes

MOST_JOBS = 100_000
_FOLDERS = ("hydra.run.dir", "hydra.sweep.dir")
_HYDRA_SWEEP = re.compile(rf"({QUOTED})(,({QUOTED}|\w+))+|(choice|glob|range|sort|shuffle)\(.*\)")
_UNSUPPORTED = {
    "hydra.sweep.subdir": "a job's folder is named after its settings, which is how a sweep resumes",
    "hydra/sweeper": "a sweep is always the grid of the values given",
    "hydra.sweeper": "a sweep is always the grid of the values given",
}


def split_overrides(words: Iterable[str]) -> tuple[dict[str, str], list[str]]:
    """The text given for each key of metafs, and the words that are Hydra's own. It does not import Hydra."""
    words = list(words)
    hydra = [word for word in words if word.lstrip("+").startswith(("hydra.", "hydra/"))]
    positional, typed = split_arguments((word for word in words if word not in hydra), overrides=True)
    for word in [*positional, *(word for word in hydra if "=" not in word)]:
        raise MetafsError(f"Expected key=value, not '{word}'. Put quotes around a value that has spaces.")
    short_names = {f"{group}.name": group for group in (*KINDS, "validation")}
    texts = {short_names.get(key, key): text for key, text in typed.items()}
    for key in texts:
        check_key(key, texts)
    return texts, hydra


def read_overrides(words: Iterable[str], sweeping: bool) -> tuple[Axes, list[str]]:
    """The keys of metafs with their values, and the overrides of Hydra's own settings."""
    texts, hydra = split_overrides(words)
    axes = {key: _values(key, text, sweeping) for key, text in texts.items()}
    for key, values in axes.items():
        if len(values) > 1 and not sweeping:
            raise MetafsError(f"{key}={texts[key]} gives several values. Add -m to sweep over them.")
    return axes, [_hydra_override(word) for word in hydra]


def quoted_for_hydra(text: str) -> str:
    from hydra.core.override_parser.types import Quote, QuotedString

    return QuotedString(text, Quote.single).with_quotes()


def _hydra_override(word: str) -> str:
    key, _, text = word.lstrip("+").partition("=")
    for start, reason in _UNSUPPORTED.items():
        if key.startswith(start):
            raise MetafsError(f"{key} cannot be set: {reason}.")
    if key not in _FOLDERS or re.fullmatch(QUOTED, text):
        return word
    if not text:
        raise MetafsError(f"{key} needs a folder.")
    return f"{key}={quoted_for_hydra(os.path.expanduser(text))}"


def _values(key: str, text: str, sweeping: bool) -> list[Any]:
    if names_a_path(key, text):
        return [text.replace("${", r"\${")]
    field = plain_fields().get(key)
    is_text = field is not None and (key in PATHS or takes(field.annotation, str))
    if field is None or not is_text or _is_hydra_sweep(key, text):
        return _by_grammar(key, text)
    if is_list(key):
        # Only [a,b],[c] sweeps: exclude=age,batch would otherwise let each of the two into one job.
        parts = re.split(r"(?<=\]),(?=\[)", text)
    elif sweeping or _all_datasets(key, text):
        parts = _split_between_files(key, text)
    else:
        parts = [text]
    return [read_value(key, part, field) for part in parts]


def _is_hydra_sweep(key: str, text: str) -> bool:
    quoted_names = is_list(key) and text.startswith(("'", '"'))
    return bool(_HYDRA_SWEEP.fullmatch(text)) and not quoted_names


def _all_datasets(key: str, text: str) -> bool:
    return key == "dataset" and all(part in CATALOGUE or is_planted(part) or is_file(part) for part in text.split(","))


def _split_between_files(key: str, text: str) -> list[str]:
    """At each comma that is not part of an existing file's name or of a quoted value."""
    if re.fullmatch(QUOTED, text):
        return [text]
    parts, values = text.split(","), []
    while parts:
        files = [end for end in range(2, len(parts) + 1) if key in PATHS and is_file(",".join(parts[:end]))]
        end = max(files, default=1)
        values.append(",".join(parts[:end]))
        parts = parts[end:]
    return values


def _by_grammar(key: str, text: str) -> list[Any]:
    # Imported late, so that a mistyped key is answered at once.
    from hydra.core.override_parser.overrides_parser import OverridesParser
    from hydra.core.override_parser.types import Glob, Override
    from hydra.errors import HydraException

    try:
        override = OverridesParser.create().parse_overrides([f"key={text}"])[0]
    except HydraException:
        return [text]  # the key's own check then names the fault
    value = override.value()
    if not override.is_sweep_override():
        return [value]
    if not override.is_discrete_sweep():
        raise MetafsError(f"{key}={text} is no list of values. Use a,b,c or range(start,stop,step).")
    if isinstance(value, Glob):
        names = [*CATALOGUE, *PLANTED] if key == "dataset" else list(registry().entries.get(key, ()))
        values: list[Any] = [name for name in value.filter(names) if not _is_unusable_plugin(key, name)]
    else:
        values = [Override._convert_value(one) for one in islice(override.sweep_iterator(), MOST_JOBS + 1)]
    if not values:
        raise MetafsError(f"{key}={text} gives no value.")
    if len(values) > MOST_JOBS:
        raise MetafsError(f"{key} has more than {MOST_JOBS:,} values, the limit of a sweep.")
    return values


def _is_unusable_plugin(kind: str, name: str) -> bool:
    """Whether it refuses its own defaults, as a wrapper does whose library is not installed."""
    if kind not in KINDS:
        return False
    plugin = registry().entries[kind][name][0].plugin
    if any(field.is_required() for field in plugin.fields().values()):
        return False
    try:
        plugin.from_values({})
    except MetafsError:
        return True
    return False
