"""Sections that other commands add to a run's report, kept as data in the run's folder."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter

from metafs.errors import MetafsError
from metafs.files import write_whole
from metafs.report.blocks import Section

FORMAT = 1
_SUFFIX = ".sections.json"


def save_sections(run: Path, name: str, sections: Sequence[Section]) -> None:
    """Replaces the sections saved under that name."""
    content = {"format": FORMAT, "sections": [asdict(section) for section in sections]}
    write_whole(run / f"{name}{_SUFFIX}", json.dumps(content))


def load_sections(run: Path) -> list[Section]:
    return [section for path in sorted(run.glob(f"*{_SUFFIX}")) for section in _read(path)]


def _read(path: Path) -> list[Section]:
    try:
        content = json.loads(path.read_bytes())
        if content["format"] <= FORMAT:
            return TypeAdapter(list[Section]).validate_python(content["sections"])
    except (OSError, ValueError, KeyError, TypeError):
        raise MetafsError(f"{path} is damaged; delete it, or repeat the command that wrote it.") from None
    raise MetafsError(f"{path} has format {content['format']}, from a newer metafs; upgrade to read it.")
