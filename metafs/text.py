"""Names as users give them: in a list that they type, or in a text file."""

import csv
import gzip
import os
import re
from collections.abc import Callable

from metafs.errors import MetafsError

_HEADING = re.compile(r"(gene|probe)?[ _.]?(s|id|name|symbol|list)?s?|identifier|panel", re.IGNORECASE)


def items(text: str) -> list[str]:
    """The parts of `a,b`, `[a,b]` or `['a, b',c]`. The name of an existing file stays whole, commas and all."""
    if is_file(text):
        return [text]
    return split_names(text)


def split_names(text: str) -> list[str]:
    inner = text[1:-1] if text.startswith("[") and text.endswith("]") else text
    quote = "'" if re.search(r"(^|,)\s*'", inner) else '"'
    [names] = csv.reader([inner.replace("\n", ",").replace("\r", "")], quotechar=quote, skipinitialspace=True)
    return [name.strip() for name in names if name.strip()]


def gene_list(given: str | list[str], known: Callable[[str], object]) -> list[str]:
    """Typed names, and those in any file among them. `known` tells a gene called IDS from a heading."""
    names = []
    for item in items(given) if isinstance(given, str) else given:
        if is_file(item):
            names += _genes_in_file(item, known)
        elif item.endswith((".txt", ".csv", ".tsv")):
            raise MetafsError(f"No such gene list: {item}")
        else:
            names += [item] if known(item) else re.split(r"[;\s]+", item)
    if not names:
        raise MetafsError(f"The gene list '{given}' is empty.")
    return list(dict.fromkeys(names))


def _genes_in_file(path: str, known: Callable[[str], object]) -> list[str]:
    """All on one line, or the first of each line."""
    lines = [line for line in read_text(path).splitlines() if line.strip(" \t,;") and not line.startswith("#")]
    cells = re.split(r"[,;\s]+", lines[0]) if len(lines) == 1 else [re.split(r"[,;\t]", line)[0] for line in lines]
    names = [name for cell in cells if (name := cell.strip().strip("'\""))]
    has_heading = len(names) > 1 and _HEADING.fullmatch(names[0]) and not known(names[0])
    return names[1:] if has_heading else names


def is_file(text: str) -> bool:
    return os.path.isfile(os.path.expanduser(text))


def read_text(path: str) -> str:
    try:
        opener = gzip.open if path.endswith(".gz") else open
        with opener(os.path.expanduser(path), "rt", encoding="utf-8-sig") as file:
            return str(file.read())
    except (OSError, EOFError) as error:
        raise MetafsError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None
    except UnicodeDecodeError:
        raise MetafsError(f"{path} is not plain text in UTF-8.") from None
