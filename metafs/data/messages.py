"""Wording shared by the notes and errors of loading."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from metafs.errors import MetafsError


def listing(names: Iterable[object], most: int = 8) -> str:
    texts = [shorten(str(name)) for name in names]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def shorten(text: str, most: int = 60) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most - 3]}..."


@contextmanager
def about(source: object) -> Iterator[None]:
    """Puts the file's name before any complaint."""
    try:
        yield
    except MetafsError as error:
        raise MetafsError(f"{source}: {error}") from None
    except MemoryError:
        raise MetafsError(f"{source}: too large for the memory that this process may use.") from None
    except OSError as error:
        raise MetafsError(f"{source}: {error.strerror or error}.") from None


@contextmanager
def reading(kind: str) -> Iterator[None]:
    """Around a library's reader, which may raise anything at a damaged file."""
    try:
        yield
    except (MetafsError, MemoryError):
        raise
    except Exception as error:
        raise MetafsError(f"cut off, damaged or not {kind} ({shorten(str(error), 160)}).") from None


def optional_module(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise MetafsError(f'reading it needs {name}. In the metafs folder, run: pip install ".[h5ad]"') from None
