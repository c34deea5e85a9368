"""Which files `cohorts=` names, and the sample sheet and platform table that go with each."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from metafs.data.messages import listing
from metafs.errors import MetafsError

_COMPANIONS = ("samples", "platform")  # NAME.samples.csv and NAME.platform.txt go with NAME
_NOT_DATA = {".md", ".rst", ".pdf", ".html", ".png", ".json", ".yaml", ".log", ".py", ".r", ".sh", ".cls", ".gmt"}
_ABOUT_THE_DATA = {"readme", "license", "licence", "manifest", "notes"}
_COMPRESSED = (".gz", ".bz2", ".xz")


@dataclass(frozen=True)
class CohortSource:
    source: Any
    keys: dict[str, Path] = field(default_factory=dict)  # data keys of its own


def cohort_sources(given: Any, sheets: list[Any]) -> tuple[str, dict[str, CohortSource]]:
    """A name for them all, and each under its own. `sheets` were given by other keys, and so are no cohorts."""
    if isinstance(given, Mapping):
        name, sources = "cohorts", {str(title): _with_companions(source) for title, source in given.items()}
    else:
        several = given if isinstance(given, list | tuple) else [given]
        name, listed = _listed([os.fspath(one) if isinstance(one, os.PathLike) else one for one in several], sheets)
        sources = dict(zip(_names(listed), map(_with_companions, listed), strict=True))
    if len(sources) < 2:
        found = f"there is only {listing(sources)}" if sources else "it has no data file"
        raise MetafsError(f"cohorts= needs two or more cohorts, and {found}. For a single file use dataset=.")
    return name, sources


def _listed(given: list[Any], sheets: list[Any]) -> tuple[str, list[Any]]:
    if len(given) != 1 or not isinstance(given[0], str):
        return "cohorts", given
    folder = Path(given[0]).expanduser()
    if not folder.is_dir():
        if folder.exists():
            return "cohorts", given
        raise MetafsError(f"cohorts={given[0]}: no such folder.")
    taken = {Path(sheet).expanduser().resolve() for sheet in sheets if isinstance(sheet, str)}
    try:
        files = sorted(path for path in folder.iterdir() if _is_matrix(path) and path.resolve() not in taken)
    except OSError as error:
        raise MetafsError(f"cohorts={given[0]}: {error.strerror}.") from None
    return folder.resolve().name, [str(path) for path in files]


def _is_matrix(path: Path) -> bool:
    is_hidden = path.name.startswith((".", "~$"))
    is_about_data = path.suffix.lower() in _NOT_DATA or _stem(path).lower() in _ABOUT_THE_DATA
    return path.is_file() and not (is_hidden or is_about_data or _stem(path).rpartition(".")[2] in _COMPANIONS)


def _stem(path: Path) -> str:
    return Path(path.stem).stem if path.suffix.lower() in _COMPRESSED else path.stem


def _names(sources: list[Any]) -> list[str]:
    """Files of one name are told apart by their folders, or else by their places in the list."""
    paths = [Path(source if isinstance(source, str) else f"cohort {n}") for n, source in enumerate(sources, 1)]
    for names in ([_stem(path) for path in paths], [f"{path.parent.name}/{path.name}" for path in paths]):
        if len(set(names)) == len(names):
            return names
    return [f"{_stem(path)} {number}" for number, path in enumerate(paths, 1)]


def _with_companions(source: Any) -> CohortSource:
    if not isinstance(source, str | os.PathLike) or not (path := Path(source).expanduser()).is_file():
        return CohortSource(source)
    beside = {_stem(other): other for other in path.parent.iterdir()}
    return CohortSource(
        source, {key: beside[name] for key in _COMPANIONS if (name := f"{_stem(path)}.{key}") in beside}
    )
