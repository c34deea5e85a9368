"""What differs between a stored run and its repeat. What the stored run does not record is no difference."""

import math
from typing import Any

from metafs.jobs.config import Config, flattened
from metafs.results.result import Result
from metafs.version import DISTRIBUTION
from metafs.wording import count

_FINDINGS = {"genes", "search", "heldout", "gene_frequency", "runs", "folds"}
_NOT_READING = {"name", "checksum", "file_digest", "notes", "sample_names"}
_ROUNDING = 1e-12  # sums may be taken in another order


def changed_versions(earlier: Result, now: Result) -> list[str]:
    changes = []
    for name, was in earlier.versions.items():
        current = now.versions.get(name, was)
        # Saying that metafs changed covers its built-in plugins, and its source.
        is_own = name == "source" or current.startswith(DISTRIBUTION)
        if current != was and not (is_own and earlier.versions.get("metafs") != now.versions["metafs"]):
            changes.append(f"{name} was {was} and is now {current}.")
    return changes


def changed_settings(earlier: Config, now: Config) -> list[str]:
    was = flattened(earlier)
    added = [f"{key}={value}" for key, value in flattened(now).items() if key not in was and value is not None]
    return [f"Settings that did not exist then: {' '.join(added)}."] if added else []


def changed_reading(earlier: Result, now: Result) -> list[str]:
    """In what was made of the data: its samples, genes, groups, scale and normalisation, and the reader's notes."""
    was = earlier.dataset.model_dump(exclude=_NOT_READING, exclude_unset=True)
    found = now.dataset.model_dump()
    changes = [
        f"dataset.{name} was {_shown(value)} and is now {_shown(found[name])}."
        for name, value in was.items()
        if value != found[name]
    ]
    return changes + [f"New note: {note}" for note in now.dataset.notes if note not in earlier.dataset.notes]


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} ({size})" for name, size in value.items()) or "none"
    return "none" if value in (None, "") else str(value)


def changed_findings(earlier: Result, now: Result) -> list[str]:
    """Fields of result.json, with the figures that matter most."""
    was = earlier.model_dump(include=_FINDINGS, exclude_unset=True)
    found = now.model_dump(include=_FINDINGS)
    details = {"genes": _genes_kept(earlier, now), "heldout": _headline_change(earlier, now)}
    return [f"{name} {details.get(name, '')}".strip() for name in was if not _agrees(was[name], found[name])]


def _agrees(was: Any, now: Any) -> bool:
    if isinstance(was, dict) and isinstance(now, dict):
        return all(key in now and _agrees(value, now[key]) for key, value in was.items())
    if isinstance(was, list | tuple) and isinstance(now, list | tuple):
        return len(was) == len(now) and all(map(_agrees, was, now))
    if isinstance(was, float) and isinstance(now, float):
        return math.isclose(was, now, abs_tol=_ROUNDING) or (math.isnan(was) and math.isnan(now))
    return bool(was == now)


def _genes_kept(earlier: Result, now: Result) -> str:
    kept = len(set(earlier.genes) & set(now.genes))
    return f"({kept} of the {count(len(earlier.genes), 'gene')} are among the {len(now.genes)} now)"


def _headline_change(earlier: Result, now: Result) -> str:
    if not (earlier.heldout and now.heldout):
        return ""
    was, found = earlier.heldout.headline, now.heldout.headline
    if was.name == found.name and str(was) == str(found):
        return f"(though {was.title} is the same)"
    return f"({was.title} was {was}, and {'it' if was.name == found.name else found.title} is now {found})"
