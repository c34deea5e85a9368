"""The code behind a result: versions, and digests of the source that people edit without raising a version."""

import platform
import re
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from hashlib import sha256
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from metafs.api import Plugin
from metafs.registry import registry
from metafs.version import version

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "pandas", "hydra-core")
_IMPORT = re.compile(r"^\s*(?:from (\w+)[\w.]* import|import (.+))", re.MULTILINE)


def versions(plugins: Mapping[str, str | Plugin]) -> dict[str, str]:
    """Of metafs, its libraries, and each kind's plugin, which is given by its name or as itself."""
    found = dict(_own_versions())
    for kind, chosen in plugins.items():
        plugin = registry().find(kind, chosen).plugin if isinstance(chosen, str) else type(chosen)
        installed = [entry.origin for entry in registry().entries[kind].get(plugin.name, []) if entry.plugin is plugin]
        packages = frozenset(base.__module__.partition(".")[0] for base in plugin.__mro__)
        found[kind] = f"{installed[0] if installed else plugin.__module__} (source {_digest_with_helpers(packages)})"
    return found


@cache
def _own_versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in _LIBRARIES}
    source = _digest(_source_files("metafs"))
    return {"metafs": version(), "source": source, "python": platform.python_version(), **libraries}


@cache
def _digest_with_helpers(packages: frozenset[str]) -> str:
    """Of these packages, and of all that they import, even inside a function, apart from installed libraries."""
    names = sorted(packages - sys.stdlib_module_names - {"metafs"})
    files = []
    for name in names:  # grows as helpers are found
        for file in _source_files(name):
            files.append(file)
            names += [imported for imported in _imports(file) if imported not in names and _is_helper(imported)]
    return _digest(files)


def _imports(file: Path) -> list[str]:
    """The top-level names that a file imports. Parsing the built-in plugins would take ten times as long."""
    names = []
    for package, modules in _IMPORT.findall(file.read_text("utf-8", errors="replace")):
        names += [package] if package else re.findall(r"(?:^|,)\s*(\w+)", modules)
    return list(dict.fromkeys(names))


@cache
def _is_helper(name: str) -> bool:
    if name == "metafs" or name in sys.stdlib_module_names:
        return False
    installed_packages = [
        place for place in _places(name) if place.is_dir() and place.parent.name in ("site-packages", "dist-packages")
    ]
    return not installed_packages


def _source_files(name: str) -> list[Path]:
    files = []
    for place in _places(name):
        files += sorted(place.rglob("*.py")) if place.is_dir() else [place]
    return [file for file in files if file.is_file()]


def _places(name: str) -> list[Path]:
    """The folders of a top-level package, or the file of a module, without importing it."""
    try:
        spec = find_spec(name)
    except ValueError:  # a script or a notebook
        script = getattr(sys.modules[name], "__file__", None)
        return [Path(script)] if script else []
    if spec is None:
        return []
    if spec.submodule_search_locations:
        return [Path(folder) for folder in spec.submodule_search_locations]
    return [Path(spec.origin)] if spec.origin else []


def _digest(files: Iterable[Path]) -> str:
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:8]
