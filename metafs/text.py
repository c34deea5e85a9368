"""Names as users give them: in a list that they type, or in a text file."""

import csv
import gzip
import os
import re

from metafs.errors import MetafsError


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
