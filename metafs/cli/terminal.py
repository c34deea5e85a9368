"""Printing. Nothing is read as markup, so a gene named [red] stays one."""

import argparse
import os
import re
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from rich.console import Console

from metafs.errors import MetafsError
from metafs.wording import aligned

if TYPE_CHECKING:
    from rich.progress import Progress

console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise MetafsError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def say(text: str = "", style: str | None = None) -> None:
    encoding = console.encoding
    console.print(_CONTROL.sub(" ", text).encode(encoding, "replace").decode(encoding), style=style)


def show(lines: Iterable[tuple[str, str | None]]) -> None:
    """Each text in its style."""
    for text, style in lines:
        say(text, style)


def heading(text: str) -> None:
    say()
    say(text, "bold")


def warn(text: str) -> None:
    say(text, "yellow")


def table(rows: Iterable[Sequence[str]], header: Sequence[str] = (), right: Sequence[int] = ()) -> None:
    """Aligned columns that are never cut short. Those in `right` hold numbers."""
    lines = aligned([header, *rows] if header else rows, right)
    if header:
        say(lines.pop(0), "dim")
    for line in lines:
        say(line)


def progress_bar() -> "Progress":
    from rich import progress

    columns = progress.TextColumn("{task.description}", markup=False), progress.BarColumn()
    times = progress.TimeElapsedColumn(), progress.TimeRemainingColumn()
    return progress.Progress(*columns, progress.MofNCompleteColumn(), *times, console=console, refresh_per_second=5)


def short(path: Path) -> str:
    """The path as one would type it from here."""
    return shlex.quote(str(path.relative_to(os.getcwd()) if path.is_relative_to(os.getcwd()) else path))
