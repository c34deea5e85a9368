"""Splits `key=value` words and checks their names. It needs no Hydra, so a typing error is answered at once."""

from collections.abc import Iterable

from metafs.errors import MetafsError
from metafs.jobs.config import check_key
from metafs.registry import KINDS


def split_words(words: Iterable[str]) -> tuple[dict[str, str], list[str]]:
    """The text given for each key of metafs, and the words that are Hydra's own."""
    texts, hydra = {}, []
    for word in words:
        written, equals, text = word.partition("=")
        key = written.lstrip("+")
        if not equals:
            raise MetafsError(f"Expected key=value, not '{word}'. Put quotes around a value that has spaces.")
        if key.startswith(("hydra.", "hydra/")):
            hydra.append(word)
        else:
            texts[key.removesuffix(".name") if key.removesuffix(".name") in (*KINDS, "validation") else key] = text
    for key in texts:
        check_key(key, texts)
    return texts, hydra
