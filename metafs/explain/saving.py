"""Stores an explanation, in a run's folder or as a page of its own, without losing an earlier one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from filelock import FileLock

from metafs.errors import MetafsError
from metafs.explain.remarks import says_skipped
from metafs.report.blocks import Figure, Page, Section, Text
from metafs.report.page import write_page
from metafs.report.stored import load_sections, save_sections
from metafs.results.saving import EARLIER, check_writable

_NAME = "explain"
_PAGE_TITLE = "From genes to biology"
_ADDED = "Added by a later explain"


def add_to_run(run: Path, sections: Sequence[Section], keys: str) -> None:
    """A section that says something new goes after the earlier ones of its title, with the `keys` that made it."""
    try:
        with FileLock(run / ".lock"):
            stored = load_sections(run)
            for section in sections:
                _add(stored, section, keys)
            save_sections(run, _NAME, stored)
    except OSError as error:
        raise MetafsError(f"Cannot write in {run}: {error.strerror}. Give a place with out=.") from None


def _add(stored: list[Section], section: Section, keys: str) -> None:
    places = [place for place, old in enumerate(stored) if re.sub(r" \(\d+\)$", "", old.title) == section.title]
    if not places:
        stored.append(section)
    elif says_skipped(stored[places[0]].blocks[0]):
        stored[places[0]] = section
    elif not says_skipped(section.blocks[0]) and all(_content(stored[place]) != _content(section) for place in places):
        origin = Text(f"{_ADDED}, with {keys or 'no keys'}.")
        stored.insert(places[-1] + 1, Section(f"{section.title} ({len(places) + 1})", [origin, *section.blocks]))


def _content(section: Section) -> list:
    """What a section says, however its figures were drawn."""
    content: list = []
    for block in section.blocks:
        if isinstance(block, Section):
            content += [block.title, _content(block)]
        elif isinstance(block, Figure):
            content.append(replace(block, svg=""))
        elif not (isinstance(block, Text) and block.text.startswith(_ADDED)):
            content.append(block)
    return content


def check_page(page: Path) -> None:
    """Refuses a place that cannot be written, or that holds anything but an earlier explanation."""
    check_writable(page.absolute().parent)
    if page.exists() and not (page.is_file() and f"<h1>{_PAGE_TITLE}".encode() in page.read_bytes()):
        raise MetafsError(f"{page} exists and is not an explanation, so it stays. Give another place with out=.")


def write_own_page(page: Path, subtitle: str, sections: Sequence[Section]) -> Path | None:
    """Returns where an earlier explanation in the same place is now kept."""
    check_page(page)
    kept = None
    if page.exists():
        kept = next(path for number in count(1) if not (path := page.parent / EARLIER / f"{_NAME}-{number}").exists())
        try:
            kept.mkdir(parents=True)
            for path in (page, exports_of(page)):
                if path.exists():
                    path.rename(kept / path.name)
        except OSError as error:
            raise MetafsError(f"Cannot move the earlier {page} to {kept}: {error.strerror}.") from None
    write_page(page, Page(_PAGE_TITLE, subtitle, sections))
    return kept


def exports_of(page: Path) -> Path:
    return page.with_name(f"{page.stem}_files")
